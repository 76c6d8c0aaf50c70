"""Screening, invariance, awkward traits and the kind of a peak."""

import threading

import numpy as np
import pytest

import qtlviz as qv
from qtlviz.analysis.design import prepare
from qtlviz.analysis.dglm_region import RegionScan
from qtlviz.cross.calls import AA, AB, BB
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.runtime.cache import cached_call
from qtlviz.stats.dglm_scan import TESTS
from qtlviz.stats.resampling import permutations
from tests.dglm.oracle import crossed, mean_and_variance, normal, oracle_lods

SHAPES = {
    "normal": normal,
    "lognormal": lambda rng, x: np.exp(normal(rng, x)),
    "heavy": lambda rng, x: rng.standard_t(3, len(x)),
    "outlier": lambda rng, x: normal(rng, x) + 15 * (np.arange(len(x)) == 3),
    "floor": lambda rng, x: normal(rng, x).clip(min=0),
    "counts": lambda rng, x: rng.poisson(1.5, len(x)),
    "qtl": mean_and_variance,
}


def lods(cross, trait="y", **options):
    return qv.scan_dglm(cross, trait, permutations=0, **options).lod[list(TESTS)]


@pytest.mark.parametrize(
    ("shape", "n", "cross_type", "options"),
    [
        *((shape, 250, "f2", {}) for shape in SHAPES),
        *((shape, 100, "bc", {}) for shape in SHAPES),
        ("heavy", 60, "f2", {}),
        ("lognormal", 250, "f2", {"interactive": ["sex"], "weights": "precision"}),
    ],
)
def test_screening_gives_the_maxima_of_fitting_everywhere(shape, n, cross_type, options):
    family = "poisson" if shape == "counts" else "gaussian"
    settings = qv.Settings("y", "dglm", family=family, step=3, **options)
    design = prepare(crossed(SHAPES[shape], n, cross_type, 30), settings)
    orders = permutations(design.strata, 0, 0, 80)
    for region in design.regions:
        scan = RegionScan(design, region)
        for test, maxima in scan.maxima(0, len(orders)).items():
            np.testing.assert_allclose(maxima, scan.model.maxima(test, orders)[0], atol=1e-5)


def test_permutations_do_not_depend_on_their_batches():
    design = prepare(crossed(normal), qv.Settings("y", "dglm"))
    scan = RegionScan(design, design.regions[0])
    whole = scan.maxima(0, 60)
    for test in TESTS:
        np.testing.assert_array_equal(whole[test][23:], scan.maxima(23, 60, [test])[test])


@pytest.mark.parametrize("n", [40, 200])
def test_units_order_and_allele_labels_change_no_lod(n):
    cross = crossed(mean_and_variance, n)
    y, expected = cross.phenotypes["y"].to_numpy(), lods(cross)
    order = np.random.default_rng(0).permutation(n)
    reordered = cross.replace(
        calls=cross.calls[order],
        phenotypes=cross.phenotypes.iloc[order],
        is_male=cross.is_male[order],
        is_reverse=cross.is_reverse[order],
    )
    swapped = cross.replace(calls=(AA + BB - cross.calls).astype(np.int8))
    rescaled = [with_traits(cross, y=values) for values in (y * 1e-8, y * -1e8, y + 1e8)]
    for other in (reordered, swapped, *rescaled):
        np.testing.assert_allclose(lods(other), expected, atol=1e-5)


def test_a_rare_genotype_gets_a_mean_but_no_variance():
    cross = crossed(normal)
    calls = cross.calls.copy()
    rare = np.flatnonzero(calls[:, 0] == BB)
    calls[rare[2:], :5] = AB
    y = cross.phenotypes["y"].to_numpy().copy()
    y[rare[:2]] = 1.0, 1.00001
    options = {"step": 0, "covariates": [], "error_prob": 0, "permutations": 0}
    result = qv.scan_dglm(with_traits(cross.replace(calls=calls), y=y), "y", **options)
    design = result.design
    called = calls[design.rows, 0]
    indicators = np.c_[called == AA, called == AB] * 1.0
    # The rare group's log variance is held at the average of the others'.
    contrast = indicators / indicators.sum(axis=0) @ [1, -1]
    ones = np.ones((design.n, 1))
    expected = oracle_lods(design.y, ones, ones, indicators, contrast)
    np.testing.assert_allclose(result.lod.loc[0, list(TESTS)].astype(float), expected, atol=1e-5)
    assert "no variance of its own" in result.notes[-1]


def test_a_tied_genotype_gets_no_variance():
    cross = crossed(lambda rng, x: np.where(x == 1, 0, normal(rng, x)))
    result = qv.scan_dglm(cross, "y", permutations=0).lod.set_index("marker")
    assert np.isfinite(result[list(TESTS)]).all(axis=None)
    assert result.at["c1m3", "vqtl"] < 2


@pytest.mark.parametrize("shape", ["normal", "lognormal", "floor", "counts"])
def test_forty_individuals_give_finite_results(shape):
    cross = crossed(SHAPES[shape], 40, x_length=45)
    result = qv.scan_dglm(cross, "y", step=5, permutations=50)
    assert np.isfinite(result.lod[list(TESTS)]).all(axis=None)
    assert np.isfinite(result.thresholds()).all(axis=None)


def test_a_factor_with_small_groups_can_be_in_both_submodels():
    rng = np.random.default_rng(1)
    extras = {f"c{i}": rng.normal(size=200) for i in range(6)}
    cross = with_traits(
        crossed(normal), cage=rng.choice(list("abcdefghijklmnopqrst"), 200), **extras
    )
    result = qv.scan_dglm(cross, "y", covariates=["sex", "cage", *extras], step=0, permutations=0)
    assert result.unconverged == 0
    assert "share the average" in " ".join(result.notes)


def test_a_fit_that_does_not_converge_is_counted_and_has_no_lod():
    # With no spread at all about the genotypes' means, the likelihood at that marker has no top.
    result = qv.scan_dglm(crossed(lambda rng, x: x), "y", error_prob=0, permutations=0)
    missing = result.lod["mvqtl"].isna()
    assert result.unconverged == missing.sum() > 0
    assert "c1m3" in set(result.lod.loc[missing, "marker"])
    assert f"did not converge: {result.unconverged}" in result.notes[-1]


@pytest.mark.parametrize(
    ("trait", "options", "message"),
    [
        (lambda rng, x: x > 0, {}, "only two values"),
        (lambda rng, x: normal(rng, x).clip(min=1.7), {}, "nearly constant"),
        (normal, {"family": "poisson"}, "needs counts"),
        (SHAPES["counts"], {"family": "poisson", "transform": "sqrt"}, "Remove the transform"),
    ],
)
def test_refusals_give_the_reason(trait, options, message):
    with pytest.raises(qv.InputError, match=message):
        lods(crossed(trait), **options)


@pytest.mark.parametrize(
    ("trait", "kind", "words"),
    [
        (lambda rng, x: x + normal(rng, x), "mean", "changes the mean"),
        (lambda rng, x: np.exp(0.6 * (x + normal(rng, x))), "mean", "the scale can explain it"),
        (lambda rng, x: np.exp(0.6 * x) * normal(rng, x), "variance", "changes the spread"),
        (lambda rng, x: x + 3 ** (x == 0) * normal(rng, x), "mean and variance", "changes both"),
    ],
)
def test_the_kind_of_a_peak(trait, kind, words):
    result = qv.scan_dglm(crossed(trait, 300), "y", step=5, permutations=200)
    assert result.peaks().iloc[0][["chr", "kind"]].tolist() == ["1", kind]
    assert words in result.finding()


def test_a_cached_result_gives_the_same_peaks_at_any_level():
    cross, settings = crossed(mean_and_variance), qv.Settings("y", "dglm", step=0, permutations=100)
    first, second = (cached_call(qv.scan, cross, settings) for _ in range(2))
    assert len(second.peaks(1.0)) == 12
    assert first.peaks(1.0).equals(second.peaks(1.0))


def test_cancel_stops_the_permutations():
    cancel = threading.Event()

    def progress(fraction, label):
        if fraction > 0.2:
            cancel.set()

    with pytest.raises(qv.Cancelled):
        qv.scan_dglm(crossed(normal), "y", progress=progress, cancel=cancel)


@pytest.mark.parametrize("shape", ["normal", "heavy", "floor"])
def test_passing_over_twin_loci_changes_no_maximum(shape):
    """In a small cross on a dense map, many neighbours have the same genotypes."""
    rng = np.random.default_rng(0)
    cross, x = simulate_genotypes(40, "f2", even_map([30, 30], 0.5), [("1", 9)], missing=0.03)
    design = prepare(with_traits(cross, y=SHAPES[shape](rng, x[:, 0])), qv.Settings("y", "dglm"))
    scan, orders = RegionScan(design, design.regions[0]), permutations(design.strata, 0, 0, 100)
    for test, maxima in scan.maxima(0, len(orders)).items():
        np.testing.assert_allclose(maxima, scan.model.maxima(test, orders)[0], atol=1e-5)
