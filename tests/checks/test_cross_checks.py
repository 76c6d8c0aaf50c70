"""Clean crosses raise next to nothing, and planted faults are found."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import qtlviz as qv
from qtlviz.analysis.checks.grids import linkage
from qtlviz.analysis.checks.phenotypes import related_traits
from qtlviz.cross.calls import AA, AB, BB, MISSING, NOT_AA, NOT_BB
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from tests.checks import faults


def named(cross):
    return {finding.kind: finding.names for finding in qv.check(cross).findings}


def test_clean_crosses_of_every_type_raise_almost_nothing():
    designs = [(40, 20), (150, 10), (120, 1.5)]
    crosses = [
        faults.clean(kind, n, spacing, seed, 0.4 * (kind in ("f2", "risib")))
        for kind in faults.TYPES
        for seed, (n, spacing) in enumerate(designs)
    ]
    # Segregation and likeness are each tested at a few percent a cross.
    assert sum(bool(named(cross)) for cross in crosses) <= 2


def test_siblings_that_match_by_chance_on_a_short_genome_are_not_copies():
    cross, _ = simulate_genotypes(300, "bc", even_map([80, 60], 3))
    assert len(np.unique(cross.calls, axis=0)) < 300
    assert named(cross) == {}


@pytest.mark.parametrize(("n", "spacing"), [(200, 5), (700, 1)])
def test_every_planted_fault_is_found_and_nothing_else(n, spacing):
    cross, expected = faults.messy(n, spacing)
    assert named(cross) == expected


def test_the_suggested_remedies_leave_no_likely_error():
    cross, _ = faults.messy()
    repaired = qv.apply_remedies(cross, qv.check(cross).remedies)
    assert not any(finding.serious for finding in qv.check(repaired).findings)


@pytest.mark.parametrize("kind", faults.TYPES)
def test_swapped_alleles_are_found_and_restored(kind):
    original = faults.clean(kind)
    names = ["c1m1", "c4m5", "c4m6", "c4m7", "c9m17"]
    (finding,) = qv.check(cross := faults.with_swapped(original, names)).findings
    assert (finding.kind, finding.names) == ("swapped", names)
    assert qv.apply_remedies(cross, finding.remedy).fingerprint == original.fingerprint


def test_swapped_alleles_on_the_x_are_restored_in_both_sexes_and_directions():
    original = faults.clean(reverse_share=0.5)
    (finding,) = qv.check(cross := faults.with_swapped(original, ["cXm5"])).findings
    assert qv.apply_remedies(cross, finding.remedy).fingerprint == original.fingerprint


@pytest.mark.parametrize("kind", faults.TYPES)
@pytest.mark.parametrize("listed", [("5", 33.0), ("2", 72.0), ("X", 12.0)])
def test_a_misplaced_marker_is_sent_back(kind, listed):
    cross = faults.with_misplaced(faults.clean(kind), "c2m5", *listed)
    moved = qv.apply_remedies(cross, (report := qv.check(cross)).findings[0].remedy)
    assert report.flagged("misplaced") == ["c2m5"]
    # Its true neighbours are at 15 and 25 cM.
    assert moved.markers.loc["c2m5", "chr"] == "2"
    assert 15 <= moved.markers.loc["c2m5", "pos"] <= 25


def test_a_block_of_misplaced_markers_and_one_from_an_end_are_found():
    cross = faults.clean()
    for i in range(3):
        cross = faults.with_misplaced(cross, f"c1m{7 + i}", "6", 41.0 + i)
    cross = faults.with_misplaced(cross, "c3m17", "9", 2.0)
    (finding,) = qv.check(cross).findings
    places = finding.cases.set_index("name")
    assert places["chromosome"].to_dict() == {"c1m7": "1", "c1m8": "1", "c1m9": "1", "c3m17": "3"}
    assert places.loc["c3m17", "cM"] > 75


@pytest.mark.parametrize(("kind", "reverse_share"), [("f2", 0.0), ("f2", 0.5), ("bc", 0.0)])
def test_wrong_sexes_are_found_where_the_x_shows_them(kind, reverse_share):
    original = faults.clean(kind, reverse_share=reverse_share)
    x = original.calls[:, original.markers["chr"] == "X"]
    females = np.flatnonzero((x == AB).sum(axis=1) > 5)[:3]
    males = np.flatnonzero(((x == BB).sum(axis=1) > 5) & original.is_male & ~original.is_reverse)
    rows = [*females, *males[:3]]
    (finding,) = qv.check(cross := faults.with_sex_flipped(original, rows)).findings
    assert sorted(finding.names) == sorted(original.ids[rows])
    assert qv.apply_remedies(cross, finding.remedy).fingerprint == original.fingerprint


def test_selection_is_told_from_a_bad_assay():
    cross = faults.clean(n=500)
    survivors = cross.calls[:, cross.markers.index.get_loc("c5m9")] != BB
    cross = qv.apply_remedies(cross, "drop-individuals:" + ",".join(cross.ids[~survivors]))
    (finding,) = qv.check(cross).findings
    assert (finding.kind, finding.serious, finding.names[0]) == ("distorted-regions", False, "c5m9")


def test_segregation_matches_scipy_and_allows_for_dominant_calls():
    def dominant(calls):
        calls[np.isin(calls[:, 0], [AA, AB]), 0] = NOT_BB

    cross = faults.edited(faults.clean(), dominant)
    counts = [np.bincount(cross.calls[:, i], minlength=6) for i in (0, 1)]
    tests = [(counts[0][[NOT_BB, BB]], [0.75, 0.25]), (counts[1][1:4], [0.25, 0.5, 0.25])]
    p = [
        stats.power_divergence(seen, seen.sum() * np.array(due), lambda_=0)[1]
        for seen, due in tests
    ]
    np.testing.assert_allclose(qv.check(cross).markers["distortion"][:2], -np.log10(p))


def test_crossovers_are_the_fewest_that_explain_the_calls():
    rows = {
        0: [AA, AA, MISSING, AA],
        2: [AA, MISSING, MISSING, BB],
        3: [AB, AA, AB, BB],
        1: [AA, NOT_BB, NOT_AA, NOT_BB],
    }
    cross, _ = simulate_genotypes(4, "f2", even_map([30], 10))
    report = qv.check(cross.replace(calls=np.array(list(rows.values()))))
    assert report.individuals["crossovers"].tolist() == list(rows)


@pytest.mark.parametrize("markers", [even_map([0]), even_map([0, 0], x_length=1)])
@pytest.mark.parametrize("fill", [None, MISSING, AA])
def test_degenerate_crosses_are_checked_and_drawn(markers, fill):
    cross, _ = simulate_genotypes(3, "f2", markers)
    if fill is not None:
        cross = cross.replace(calls=np.full_like(cross.calls, fill))
    report = qv.check(with_traits(cross, y=[1.5, 1.5, np.nan]))
    assert len(report.flagged("missing-individuals")) == (3 if fill == MISSING else 0)
    for what in ("map", "linkage", "missing genotypes", "segregation", "crossovers", "duplicates"):
        assert report.plot(what).data
    assert report.plot("trait", trait="y").data


@pytest.mark.parametrize("kind", ["f2", "bc", "risib"])
def test_the_heat_map_shows_the_true_recombination_fractions_on_the_x_too(kind):
    cross = faults.clean(kind, 1000, 10, reverse_share=0.5 * (kind == "f2"))
    markers, fraction, _ = linkage(cross, ["1", "X"])
    neighbours = pd.Series(fraction.diagonal(1)).groupby(markers["chr"].to_numpy()[1:]).median()
    np.testing.assert_allclose(neighbours, (1 - np.exp(-0.2)) / 2, atol=0.015)


def test_related_traits_are_found_among_many():
    cross, rng = faults.clean(), np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 400)), cross.ids).add_prefix("gene")
    table["gene77"] -= cross.column("weight")
    table[rng.random(table.shape) < 0.1] = np.nan
    related = related_traits(cross.with_phenotypes(table), "weight")
    expected = stats.spearmanr(cross.column("weight"), table["gene77"], nan_policy="omit")[0]
    assert related.columns[:2].tolist() == ["weight", "gene77"]
    assert related.iloc[0, 1] == pytest.approx(expected)
