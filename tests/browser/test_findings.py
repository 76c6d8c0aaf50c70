"""The published findings, reached through the page as a user would reach them."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("shared")


def top_of(trace):
    y = np.array(trace["y"], float)
    return trace["x"][np.nanargmax(y)], np.nanmax(y)


def peaks(tab):
    _, content = tab.download(tab.page.locator('[data-file="peaks.csv"]'))
    return pd.read_csv(io.BytesIO(content), dtype={"chr": str, "marker": str})


def open_published(tab, name):
    tab.open().page.get_by_role("combobox", name="Cross").select_option(f'"published:{name}"')
    tab.settle()


def test_kumar_has_a_qtl_on_chr_6_that_the_standard_scan_misses(tab, reference):
    open_published(tab, "kumar")
    assert tab.view["trait"] == ["Avg_Counts"]
    assert "chr 6" in tab.headline
    found = peaks(tab).query("chr == '6'").set_index("test")
    assert set(found.index) == {"mqtl", "vqtl", "mvqtl"}
    assert found.at["mqtl", "marker"] == "rs30314218"

    tab.press("6")
    expected = reference("kumar_dglm.csv").set_index("marker").loc["rs30314218"]
    curves = tab.traces("scan")
    at = np.abs(np.array(curves["Mean"]["x"]) - expected["pos"]).argmin()
    assert curves["Mean"]["y"][at] == pytest.approx(expected["mqtl"], abs=1e-3)
    assert curves["Variance"]["y"][at] == pytest.approx(expected["vqtl"], abs=1e-3)

    tab.click_point("scan", expected["pos"], 2)
    assert "rs30314218" in tab.page.inner_text(".locus > header")
    spread = tab.traces("mean-sd")
    assert all(spread[sex]["y"][-1] == min(spread[sex]["y"]) for sex in ("female", "male"))

    tab.press("Export scan").choose("Size", "Single column")
    name, png = tab.download("PNG")
    image = Image.open(io.BytesIO(png))
    assert name == "kumar-Avg_Counts-scan.png"
    assert image.info["dpi"][0] >= 300
    assert image.width / image.info["dpi"][0] * 25.4 == pytest.approx(85, abs=0.2)
    assert np.asarray(image.convert("L")).std() > 10
    tab.type("Width (mm)", "120")
    svg = tab.download("SVG")[1].decode()
    assert 'width="120mm"' in svg
    assert ">Position on chromosome 6 (cM)<" in svg
    assert tab.download("PDF")[1].startswith(b"%PDF")
    assert b"Plotly.newPlot" in tab.download("HTML")[1]

    tab.press("Close").press("Standard")
    assert tab.headline.startswith("No QTL")


def test_bailey_has_a_variance_qtl_on_chr_2_that_two_mice_inflate(tab):
    open_published(tab, "bailey")
    assert tab.view["trait"] == ["TOTREAR"]
    tab.choose("Scale", "Power 0.25")
    tab.page.get_by_text("More settings").click()
    tab.type("Step (cM)", "0").press("2")
    assert top_of(tab.traces("scan")["Variance"])[1] == pytest.approx(7.55, abs=0.01)

    # Drag across the histogram's left tail: everyone who reared under ten times.
    bars = tab.traces("histogram")[""]
    tab.page.mouse.move(*tab.pixel("histogram", 10**0.25 + 0.1, 20), steps=2)
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.pixel("histogram", bars["x"][0] - 0.2, 20), steps=4)
    tab.page.mouse.up()
    tab.press("Exclude and rescan")
    assert len(tab.view["exclude"]) == 2
    assert top_of(tab.traces("scan")["Variance"])[1] == pytest.approx(4.26, abs=0.01)
    found = peaks(tab).query("chr == '2'").set_index("test")
    assert found.at["vqtl", "marker"] == "2.65.484"
    assert "mqtl" not in found.index

    tab.press("Restore all")
    assert top_of(tab.traces("scan")["Variance"])[1] == pytest.approx(7.55, abs=0.01)


def test_nzo_glucose_has_a_profile_for_each_class(tab):
    open_published(tab, "nzo")
    tab.press("Standard").follow("Classes")
    assert (tab.view["trait"], tab.view["method"]) == (["log_GLU_24"], ["lcqtl"])
    profiles = tab.traces("class-profiles")
    first, second = (top_of(profiles[name]) for name in ("Class 1", "Class 2"))
    assert min(first[1], second[1]) > 1
    assert first != second

    tab.follow("Scan").choose("Colour by", "latent class")
    people = tab.traces("individuals")
    assert min(len(people[name]["y"]) for name in ("Class 1", "Class 2")) >= 15
