"""The follow-up panels, in a real browser."""

import pytest

import qtlviz as qv

KUMAR = {"cross": "published:kumar", "trait": "Avg_Counts", "method": "dglm", "permutations": 60}
BAILEY = {**KUMAR, "cross": "published:bailey", "trait": "TOTREAR", "transform": 0.25, "step": 0}


def answer(tab):
    return tab.page.locator(".answer p").first.inner_text()


def test_one_click_excludes_the_drivers_and_another_changes_the_scale(tab, shared):
    tab.open(**BAILEY, locus="2@38.6", panel="influence")
    assert "falls from 7.55 to 4.26" in answer(tab)
    tab.press("Exclude these 2 and rescan")
    assert len(tab.view["exclude"]) == 2
    assert "variance LOD of 4.26" in answer(tab)

    tab.follow("Scale")
    assert "variance peak on chr 2" in answer(tab)
    tab.page.get_by_role("cell", name="Poisson", exact=True).click()
    tab.settle()
    assert tab.view["family"] == ["poisson"] and "transform" not in tab.view


def test_effects_position_and_power_agree_with_python(tab, published):
    scan = qv.scan_dglm(published("kumar"), "Avg_Counts", permutations=0)
    peak = qv.choose_peak(scan, "6", 19, "mqtl")
    tab.open(**KUMAR, locus=f"6@{peak.pos}", test="mqtl", panel="effects")
    assert answer(tab) == qv.peak_effects(peak).finding()

    tab.follow("Position").choose("LOD drop", "2")
    assert answer(tab) == qv.position_intervals(peak).finding()
    assert tab.page.get_by_role("cell", name="2-LOD drop").is_visible()

    tab.follow("Power")
    estimated = tab.traces("power")["Standard"]["y"]
    assert estimated == pytest.approx(qv.sample_size(peak).table["slm"].tolist())
    tab.type("SD of BB", "-1")
    assert "above 0" in tab.message
    tab.type("Mean of BB", "24,5")
    assert tab.view["assume_mean2"] == ["24.5"] and "more than" in answer(tab)
    tab.press("Reset")
    assert tab.traces("power")["Standard"]["y"] == estimated


def test_a_suggested_variance_covariate_is_one_click_away(tab, published):
    tab.open(cross="published:nzo", trait="log_GLU_24", permutations=100, panel="other")
    scan = qv.scan_slm(published("nzo"), "log_GLU_24", permutations=100)
    assert answer(tab) == qv.multiple_qtl(scan).finding()
    tab.press("Model it with the DGLM")
    assert (tab.view["method"], tab.view["covariates"]) == (["dglm"], ["pgm"])
    assert tab.page.get_by_role("row", name="pgm 202").inner_text().endswith("yes")
    tab.search("Test a column", "total_fat")
    assert tab.page.get_by_role("cell", name="total_fat").is_visible()
