"""The Scan page's controls. What it draws is compared with what Python gives."""

import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.ui.server import Dashboard
from tests.browser.driver import assert_draws

ORDINARY = {"cross": "teaching:ordinary_qtl", "trait": "body_weight", "permutations": 100}


@pytest.fixture(scope="module")
def ordinary():
    return qv.datasets.load("ordinary_qtl")


def test_it_opens_on_a_finished_scan_and_back_and_reload_keep_the_view(tab):
    tab.open()
    cross = qv.datasets.load("variance_qtl")
    opening = qv.scan_dglm(cross, "activity")
    assert tab.headline == opening.finding()
    assert_draws(tab, opening)

    tab.press("sex in the variance").press("Genome-wide p").press("13")
    assert "Genome-wide p" in tab.plot("scan").text_content()
    changed = tab.view, tab.traces("scan")["Mean"]
    tab.page.reload()
    assert (tab.settle().view, tab.traces("scan")["Mean"]) == changed

    for _ in range(2):
        tab.page.go_back()
    assert_draws(
        tab.settle(), qv.scan_dglm(cross, "activity", variance_covariates=[], permutations=0)
    )
    tab.page.go_back()
    assert_draws(tab.settle(), opening)
    assert tab.button("sex in the variance").get_attribute("aria-pressed") == "true"


def test_a_peak_becomes_a_covariate_and_traits_overlay(tab, ordinary):
    tab.open(**ORDINARY, locus="1@0")
    peak = qv.scan_slm(ordinary, "body_weight", permutations=100).peaks().iloc[0]["marker"]
    tab.page.get_by_role("row").filter(has_text=peak).click()
    tab.press(f"Use {peak} as a covariate and rescan").press("sex interacting with the QTL")
    model = {"covariates": ["sex", peak], "interactive": "sex", "permutations": 0}
    assert_draws(tab, qv.scan_slm(ordinary, "body_weight", **model))
    assert peak not in tab.page.inner_text(".locus > header")

    tab.search("Overlay a trait", "insulin")
    drawn = np.array(tab.traces("scan")["insulin"]["y"], float)
    expected = qv.scan_slm(ordinary, "insulin", **model).lod["slm"]
    np.testing.assert_allclose(drawn[~np.isnan(drawn)], expected)


def test_a_clicked_individual_is_excluded_and_the_copied_code_gives_the_same(tab, ordinary):
    tab.open(**ORDINARY)
    males = tab.traces("individuals")["male"]
    top = int(np.argmax(males["y"]))
    tab.click_point("individuals", males["x"][top], males["y"][top]).press("Exclude and rescan")
    (heaviest,) = tab.view["exclude"]
    assert ordinary.column("body_weight")[heaviest] == males["y"][top]
    finding = tab.headline

    tab.page.get_by_text("Export", exact=True).first.click()
    report = tab.download("Report (HTML)")[1].decode()
    assert f"--exclude {heaviest}" in report or f"'{heaviest}'" in report.replace("&#39;", "'")
    tab.page.get_by_text("Export", exact=True).first.click()
    exec(tab.press("Copy as Python").page.inner_text("#code"), names := {})
    tab.page.keyboard.press("Escape")
    assert_draws(tab.settle(), names["result"])
    assert names["result"].finding() == finding

    tab.page.get_by_text("Export", exact=True).first.click()
    command = shlex.split(tab.press("Copy as command").page.inner_text("#code"))
    printed = subprocess.check_output([sys.executable, "app.py", *command[1:]], text=True)
    assert printed.startswith(finding)

    tab.press("Close").press(f"Restore {heaviest}")
    assert "exclude" not in tab.view


def test_bad_input_is_named_and_changes_nothing(tab):
    tab.open(cross="teaching:variance_qtl", trait="activity", method="dglm", permutations=50)
    before = tab.view, tab.headline
    tab.page.get_by_text("More settings").click()
    for step, cause in [
        (lambda: tab.type("Seed", "lots"), "seed is 'lots'"),
        (lambda: tab.type("Chromosomes", "1, 27"), "no chromosome '27'"),
        (lambda: tab.search("Add a covariate", "activity"), "is the trait"),
        (lambda: tab.choose("Family", "Poisson"), "Poisson"),
    ]:
        step()
        assert cause in tab.message
        assert (tab.view, tab.headline) == before
    assert tab.page.get_by_role("textbox", name="Seed").input_value() == "0"
    assert tab.page.get_by_role("combobox", name="Family").input_value() == '"gaussian"'

    tab.type("Permutations", "1,000")
    assert (tab.message, tab.view["permutations"]) == ("", ["1000"])


def test_cancel_keeps_the_curves_and_resume_starts_again(tab):
    tab.open(wait=False, **ORDINARY | {"permutations": 1_000_000, "step": 0.1})
    tab.page.locator('.headline [role="progressbar"]').wait_for()
    tab.press("Cancel")
    assert "cancelled" in tab.page.inner_text(".headline")
    assert np.nanmax(np.array(tab.traces("scan")["Standard"]["y"], float)) > 5
    tab.press("Resume", wait=False).press("Cancel")


def test_group_codes_strata_and_weights_among_40000_traits(new_tab):
    rng = np.random.default_rng(0)
    cross, _ = simulate_genotypes(60, "f2", even_map(spacing=40), [("1", 10.0)], seed=rng)
    columns = {"cage": rng.integers(1, 6, 60), "count": rng.integers(1, 9, 60)}
    cross = with_traits(cross, y=rng.normal(size=60), **columns)
    genes = pd.DataFrame(rng.normal(size=(60, 40_000)).round(2), cross.ids).add_prefix("gene ")
    cross = cross.with_phenotypes(genes)
    with Dashboard(cross) as running:
        tab = new_tab(running).open()
        tab.search("Trait", "gene 39999").press("Standard").press("cage in the mean")
        tab.press("Treat as groups").page.get_by_text("More settings").click()
        tab.search("Add a stratum", "cage").search("Weights", "count")
        options = {"categorical": "cage", "strata": "cage", "weights": "count"}
        expected = qv.scan_slm(cross, "gene 39999", covariates=["sex", "cage"], **options)
        assert_draws(tab, expected)
        assert tab.headline == expected.finding()

        with tab.page.expect_response("**/draw") as answer:
            tab.button("cage in the mean").click()
        assert len(answer.value.body()) < 300_000
