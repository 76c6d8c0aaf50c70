import io

import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cross.simulate import with_traits
from tests.browser.driver import Server
from tests.triage.crosses import many_traits

ODD = "<b>=1+1</b> & '体重'"


@pytest.fixture(scope="module")
def served(private_home, tmp_path_factory):
    cross = many_traits(1500, hotspot=40)
    cross = cross.replace(phenotypes=cross.phenotypes.rename(columns={"gene40": ODD}))
    path = tmp_path_factory.mktemp("triage") / "genes.csv"
    qv.write_csv(with_traits(cross, flat=[2.5] * 150, batch=[1, 2, 3] * 50), path)
    with Server(path, QTLVIZ_THREADS=1) as server:
        yield server


def standard_only(tab):
    tab.open(page="triage")
    return tab.press("DGLM").press("lcQTL")


def names(tab):
    return tab.page.locator(".traits .name").all_inner_texts()


def back(tab):
    return tab.follow("Triage")


def test_rows_arrive_and_a_cancelled_run_resumes(new_tab, served):
    tab = standard_only(new_tab(served))
    assert "'batch' (a batch or group number)" in tab.page.inner_text("main")
    tab.choose("Scale", "Rank-normal").press("Scan 1,501 traits", wait=False)
    tab.page.get_by_role("heading", name="So far").wait_for(timeout=120_000)
    tab.press("Cancel")
    assert tab.headline.startswith("So far")
    assert len(names(tab)) == 15
    tab.press("Resume")
    assert "of 1,500 traits have a QTL" in tab.headline
    table = pd.read_csv(io.BytesIO(tab.download("CSV")[1]), index_col=0)
    assert (len(table), table.index[0]) == (1501, ODD)

    tab.page.locator(".traits tbody tr").first.click()
    tab.settle()
    assert (tab.view["trait"], tab.view["transform"]) == ([ODD], ["rank"])
    assert f"LOD {table['lod'].iloc[0]:.1f}" in tab.headline
    assert tab.view["locus"] == [f"1@{table['pos'].iloc[0]:g}"]

    back(tab.choose("Scale", "As is"))
    assert "rank-normal" in tab.page.inner_text(".headline")
    assert tab.press("Next").page.inner_text(".under").startswith("16–30 of 1,501")
    assert names(tab.press("Sort by Trait"))[:3] == [ODD, "flat", "gene0"]
    assert names(tab.press("Sort by Trait"))[0] == "gene999"
    assert names(tab.type("Find a trait", "GENE 149")) == [
        *(f"gene149{i}" for i in range(9, -1, -1)),
        "gene149",
        "gene1149",
    ]
    tab.type("Find a trait", "").press("Problems · 1")
    assert "2.5 in everyone" in tab.page.inner_text(".traits")


def test_the_maps_and_ticks_open_scans(new_tab, served):
    tab = standard_only(new_tab(served)).type("Only traits", "gene1, gene2, <b>")
    tab.choose("Permutations", "None: LODs only")
    tab.page.get_by_role("button", name="Scan ").click()
    tab.settle()

    heat = tab.plot("heat map").evaluate("(p) => p._fullData[0].y.map(String)")
    hot = [i for i, name in enumerate(heat) if name in {f"gene{k}" for k in (1, 2, *range(10, 30))}]
    assert max(hot) - min(hot) < 2 * len(hot), "traits that share a QTL lie together"

    dots = next(
        iter(tab.plot("peak map").evaluate("(p) => p._fullData.map(t => [t.x[0], t.y[0]])"))
    )
    lod_axis = tab.plot("peak map").evaluate("(p, y) => p._fullLayout.yaxis.d2l(y)", dots[1])
    tab.click_point("peak map", dots[0], lod_axis)
    assert (tab.view["trait"], tab.view["locus"][0][:2]) == ([ODD], "1@")
    peak = tab.view["locus"]

    back(tab).type("Find a trait", "<b>").click_point("heat map", dots[0], 0)
    assert (tab.view["trait"], tab.view["locus"]) == ([ODD], peak)

    back(tab).type("Find a trait", "")
    assert not tab.page.locator(".traits b, .figure a").count()
    first, second = names(tab)[1:3]
    tab.press(f"Overlay {first}").press(f"Overlay {second}").press("Overlay in one scan")
    assert (tab.view["trait"], tab.view["overlay"]) == ([first], [second])
    assert {first, second} <= set(tab.traces("scan"))


def test_numbered_traits_are_found_by_their_descriptions(tab, shared):
    tab.open(cross="published:bxd", page="triage").type("Only traits", "cerebellum")
    tab.page.get_by_role("button", name="Scan ").click()
    tab.settle().type("Find a trait", "volume")
    described = tab.page.locator(".traits .named small").all_inner_texts()
    assert described
    assert all("cerebellum" in text.lower() and "volume" in text.lower() for text in described)
