"""All three methods together, against the truth and the single-trait scans."""

import numpy as np
import pytest

import qtlviz as qv
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits

N = 300
PLANTED = {"mean": "1", "variance": "2", "classes": "3"}


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    loci = [(chromosome, 30) for chromosome in PLANTED.values()]
    cross, x = simulate_genotypes(N, "f2", even_map([60] * 4, 10, x_length=40), loci)
    noise, hidden = rng.normal(size=(7, N)), rng.random(N) < 0.5
    noise[:, :5] = np.nan
    cross = with_traits(
        cross,
        mean=noise[0] + 0.7 * x[:, 0],
        variance=noise[1] * np.exp(0.5 * x[:, 1]),
        classes=noise[2] + np.where(hidden, 3 + 1.6 * x[:, 2], -1.6 * x[:, 2]),
        null=noise[3],
        skewed=np.exp(0.4 * noise[4]),
        binary=(noise[5] > 0) * 1.0,
    )
    return qv.triage(cross, step=0)


def test_planted_traits_come_first_with_their_labels(result):
    table = result.table
    assert table["chr"][:3].to_dict() == PLANTED
    assert (table["q"] <= 0.05).tolist() == [True] * 3 + [False] * 3
    assert table.loc[["mean", "variance"], "kind"].tolist() == ["mean", "variance"]
    assert set(table.index[table["slm_misses"]]) == {"variance", "classes"}
    assert list(table.index[table["verdict"] == "distinct_classes"]) == ["classes"]
    assert table.at["classes", "verdict_q"] <= table.at["classes", "distinct_q"] < 0.05
    assert table["slm_misses_chr"].dropna().to_dict() == {"variance": "2", "classes": "3"}
    assert "misses a QTL in 2." in result.finding()


def test_a_method_that_refuses_a_trait_leaves_the_others_columns(result):
    row = result.table.loc["binary"]
    assert "binary" in row["reason"]
    assert row[["slm_lod", "q"]].notna().all()
    assert row[["vqtl_lod", "two_class_lod", "verdict"]].isna().all()
    assert row["flags"] == "few values"


@pytest.mark.parametrize("trait", ["variance", "null"])
def test_rows_agree_with_the_single_trait_scans(result, trait):
    row = result.table.loc[trait]
    dglm, lcqtl = (
        qv.scan(result.cross, result.settings_for(trait, t)) for t in ("vqtl", "two_class")
    )
    for test in result.tests:
        single = lcqtl if test == "two_class" else dglm
        locus = single.design.locate(row[f"{test}_chr"], row[f"{test}_pos"])
        assert row[f"{test}_lod"] == pytest.approx(single.lod[test][locus], abs=1e-8)
        p, expected = row[f"{test}_p"], single.p_genome()[test][locus]
        enough = 10 if test == "two_class" else 20
        assert abs(np.log(p / expected)) < 3 / np.sqrt(enough)
    assert row["verdict"] == lcqtl.verdict


def test_kumar_has_the_published_qtl_that_the_standard_scan_misses(published):
    table = qv.triage(published("kumar"), ["Avg_Counts"], ["slm", "dglm"], step=0).table
    row = table.loc["Avg_Counts"]
    assert (row["mqtl_marker"], row["slm_misses"]) == ("rs30314218", True)
    assert row["mqtl_lod"] == pytest.approx(4.63, abs=0.01)
    assert 0.002 < row["mqtl_p"] < 0.02
