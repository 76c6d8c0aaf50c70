"""The Data page: findings, remedies that can be undone, and the evidence."""

import runpy

import pytest

import qtlviz as qv
from tests.browser.driver import Server, assert_draws
from tests.browser.test_open_dialog import send
from tests.checks import faults


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    qv.write_csv(faults.messy()[0], path := tmp_path_factory.mktemp("lab") / "messy.csv")
    with Server(path) as server:
        yield server


def kinds(tab):
    found = tab.page.locator(".findings > li").evaluate_all("(all) => all.map((li) => li.id)")
    return {name.removeprefix("finding-") for name in found}


def test_each_finding_is_remedied_in_a_click_and_can_be_undone(messy, new_tab):
    tab, planted = new_tab(messy).open(page="data", data="traits"), faults.messy()[1]
    assert kinds(tab) == set(planted)
    for kind in planted:
        tab.page.locator(f"#finding-{kind} > .tools > button").click()
        assert kind not in kinds(tab.settle())
    assert tab.headline == "The checks found nothing wrong with this cross."
    assert kinds(tab.press("Undo: Swapped the alleles of marker 'c2m7'.")) == {"swapped"}
    tab.page.reload()
    assert kinds(tab.settle()) == {"swapped"}
    assert kinds(tab.press("Undo all")) == set(planted)


def test_the_evidence_marks_what_was_found(messy, new_tab):
    tab = new_tab(messy).open(page="data")
    assert "c3m8" in tab.plot("map").text_content()
    assert "c8m6" in tab.follow("Missing calls and segregation").plot("segregation").text_content()
    assert faults.messy()[1]["sex"][0] in tab.follow("Individuals").plot("sex").text_content()
    tab.follow("Traits").search("Trait to look at", "length").press("Set its spike aside")
    assert tab.view["remedies"] == ["blank-spike:length"]


def test_copied_code_gives_the_scan_of_a_remedied_cross_with_an_added_table(
    messy, new_tab, tmp_path, monkeypatch
):
    tab = new_tab(messy).open(page="data", data="traits", method="slm", permutations=0)
    table = faults.clean().phenotypes[["weight"]].set_axis(["gene"], axis=1)[::-1].to_csv()
    send(tab, {"genes.csv": table}, "main [data-upload]").press("Swap back").press("Move")
    tab.open(**tab.view | {"page": "scan", "trait": "gene"})
    tab.page.click(".menu summary")
    (tmp_path / "copied.py").write_text(tab.press("Copy as Python").page.inner_text("#code"))
    (tmp_path / "genes.csv").write_text(table)
    monkeypatch.chdir(tmp_path)
    result = runpy.run_path("copied.py")["result"]
    assert result.cross.markers.loc["c3m8", "chr"] == "3"
    assert_draws(tab.press("Close"), result)

    assert "tables" not in tab.follow("Data").press("Remove genes.csv").view
    assert len(tab.view["remedies"]) == 2
