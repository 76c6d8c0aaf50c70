"""The standard scan and genotype probabilities against R, on published crosses."""

import numpy as np
import pytest

import qtlviz as qv

INSULIN = "log10_insulin_10wk"


@pytest.mark.parametrize(
    ("name", "trait", "options", "file", "column"),
    [
        ("b6btbr", INSULIN, {}, "b6btbr_slm", "slm"),
        ("b6btbr", INSULIN, {"interactive": ["sex"]}, "b6btbr_slm", "slm_sex_interactive"),
        ("iron", "liver", {}, "iron_slm", "slm"),
        ("grav2", "T240", {}, "grav2_slm", "slm"),
        ("bxd", "11280", {}, "bxd_slm", "slm"),
        ("hyper", "bp", {}, "hyper_slm", "slm"),
        ("listeria", "T264", {"covariates": []}, "listeria_slm", "slm"),
        ("kumar", "Avg_Counts", {}, "kumar_dglm", "slm"),
        ("nzo", "log_GLU_24", {"covariates": ["pgm"]}, "nzo_dglm", "slm"),
    ],
)
def test_lod(published, reference, shared, name, trait, options, file, column):
    if name == "listeria":
        cross = qv.read_cross(shared / "crosses" / "listeria" / "listeria.csv")
    else:
        cross = published(name)
    lod = qv.scan_slm(cross, trait, step=0, permutations=0, **options).lod.set_index("marker")
    theirs = reference(f"{file}.csv").set_index("marker")
    np.testing.assert_allclose(lod.loc[theirs.index, "slm"], theirs[column], atol=1e-4)


def test_genotype_probabilities(published, reference):
    labels = {"SS": "AA", "SY": "AA", "SB": "AB", "BS": "AB", "BB": "BB", "BY": "BB"}
    keys = ["id", "marker", "genotype"]
    theirs = reference("iron_genoprob.csv")
    theirs = theirs.assign(genotype=theirs["genotype"].map(labels)).groupby(keys)["prob"].sum()
    ours = published("iron").genotype_probabilities(step=0).set_index(keys)["prob"]
    np.testing.assert_allclose(ours.loc[theirs.index], theirs, atol=1e-5)


def test_insulin_findings(published):
    result = qv.scan_slm(published("b6btbr"), INSULIN)
    assert {"2", "7", "12", "19"} <= set(result.peaks()["chr"])
    assert result.thresholds().loc["slm", "autosome"] == pytest.approx(3.8, abs=0.2)


def test_selective_genotyping_is_stratified(published):
    result = qv.scan_slm(published("hyper"), "bp", permutations=0)
    assert sorted(np.bincount(result.design.strata)) == [92, 158]
    assert any("selective" in note for note in result.notes)
