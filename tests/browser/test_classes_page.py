import io

import numpy as np
import pandas as pd

import qtlviz as qv

CLASSED = {"cross": "lesson:hidden_classes,1,300,3,-1,0.3", "page": "classes"}


def current_verdict(tab):
    return tab.page.inner_text(".ladder [aria-current]")


def test_from_the_verdict_to_the_cause_and_a_rescan(tab):
    tab.open(**CLASSED)
    assert tab.headline == "Two classes with different QTL effects."
    assert {"One class", "Two classes", "Class 1", "Class 2"} <= set(tab.traces("class-profiles"))
    assert len(tab.traces("reruns")["Reruns"]["x"]) == 19

    cross = qv.lesson("hidden_classes", 1, n=300, effect=3, other_effect=-1, share=0.3).cross
    result = qv.scan_lcqtl(cross, "trait", step=0, permutations=100, reruns=0)
    assert f"{result.delta_aicc:.1f}" in tab.page.inner_text(".facts")
    saved = pd.read_csv(io.BytesIO(tab.download("Membership CSV")[1]), dtype={"id": str})
    assert saved.set_index("id")["class"].to_dict() == result.assigned.to_dict()

    assert "true_class" in tab.page.get_by_role("row").filter(has_text="chosen").first.inner_text()
    assert set(tab.traces("residuals")) >= {"Standard", "Mean and variance", "Two classes"}
    tab.press("Add as a covariate, with the interactions, and rescan")
    assert any(name.endswith(" x true_class") for name in tab.view["covariates"])
    assert current_verdict(tab) in ("One class", "Mixture only")


def test_a_column_of_an_added_table_is_found_and_becomes_a_covariate(tab, tmp_path):
    simulation = qv.lesson("hidden_classes", 1, n=300, effect=3, other_effect=-1, share=0.3)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 50)), simulation.cross.ids).add_prefix("gene")
    table["<b>Ppy</b>"] = simulation.classes + rng.normal(0, 0.2, 300)
    table.to_csv(tmp_path / "expression.csv")

    tab.open(**CLASSED)
    with tab.page.expect_file_chooser() as choosing:
        tab.page.get_by_text("Add a table of traits").click()
    with tab.page.expect_request("**/draw"):
        choosing.value.set_files(tmp_path / "expression.csv")
    tab.settle()
    tab.page.get_by_role("cell", name="<b>Ppy</b>").click()
    tab.settle()
    assert sum(len(trace["y"]) for trace in tab.traces("factor").values()) == 300
    tab.press("Use <b>Ppy</b> as a covariate and rescan")
    assert tab.view["covariates"] == ["<b>Ppy</b>"]
    assert current_verdict(tab)


def test_a_class_peak_leads_to_its_individuals(tab):
    tab.open(**CLASSED)
    tab.page.get_by_role("table", name="class-peaks").get_by_role("row").nth(1).click()
    tab.settle()
    assert tab.view["locus"][0].startswith("2@")
    assert {"Class 1", "Class 2"} <= set(tab.traces("individuals"))


def test_nzo_opens_its_class_profiles_and_a_spike_is_named(tab, shared):
    tab.open(cross="published:nzo", trait="log_GLU_24").follow("Classes")
    assert max(filter(None, tab.traces("class-profiles")["Two classes"]["y"])) > 4
    assert "strong evidence" in tab.page.inner_text(".facts")
    tab.search("Trait", "INS_24")
    assert "a spike, not a class" in tab.page.inner_text("main")
    assert current_verdict(tab) != "Distinct classes"


def test_what_cannot_have_classes_gets_an_explanation(tab, shared):
    tab.open(cross="published:nzo", trait="pgm", method="lcqtl", page="classes")
    assert "'pgm' is binary" in tab.page.inner_text("main")
    tab.open(**CLASSED, trait="trait", method="lcqtl", exclude=list(range(31, 301)))
    assert "30 individuals are too few" in tab.page.inner_text("main")
    tab.follow("Run the standard scan")
    assert "Standard" in tab.traces("scan")
