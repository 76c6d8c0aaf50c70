"""The standard scan against statsmodels and simulated truth, and the rules of every scan."""

import threading

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import qtlviz as qv
from qtlviz.analysis import slm
from qtlviz.analysis.design import prepare
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.runtime import pool
from qtlviz.stats.resampling import permutations


@pytest.fixture(scope="module")
def cross():
    rng = np.random.default_rng(1)
    markers = even_map([60, 50, 0], 10, x_length=40)
    n = 160
    made, x = simulate_genotypes(
        n, "f2", markers, [("2", 22)], seed=rng, reverse_share=0.5, missing=0.05
    )
    y = 0.8 * x[:, 0] + made.is_male + rng.normal(size=n)
    columns = {"age": rng.normal(60, 5, n), "dam": rng.integers(101, 106, n)}
    return with_traits(made, y=y, w=rng.uniform(1, 4, n), **columns)


def naive_lod(design, region, columns):
    weights = np.ones(design.n) if design.weights is None else design.weights
    products = [columns * z[:, None] for z in design.interactive.T]
    full = np.column_stack([region.mean, columns, *products])
    null, alternative = (sm.WLS(design.y, x, weights).fit() for x in (region.mean, full))
    return (alternative.llf - null.llf) / np.log(10)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"covariates": ["age", "dam", "sex"], "categorical": ["dam"]},
        {"interactive": ["sex", "age"]},
        {"covariates": ["c2m3", "cXm2"], "weights": "w"},
    ],
)
def test_scan_and_permutations_match_statsmodels(cross, options):
    design = prepare(cross, qv.Settings("y", step=0, **options))
    lod = slm.profile(design)
    order = permutations(design.strata, 0, 3, 4)[0]
    for region in design.regions:
        theirs = [naive_lod(design, region, columns.T) for columns in region.genotypes]
        np.testing.assert_allclose(lod[region.rows], theirs, atol=1e-6)
        highest = max(naive_lod(design, region, columns.T[order]) for columns in region.genotypes)
        assert slm.permuted_maxima(design, region, 0, 5)[3] == pytest.approx(highest, abs=1e-6)


def test_finds_the_true_qtl(cross):
    result = qv.scan_slm(cross, "y")
    top = result.peaks().iloc[0]
    assert top["chr"] == "2"
    assert top["lo"] <= 22 <= top["hi"]
    assert "chr 2" in result.finding()
    assert len(result.maxima["slm"]["x"]) == round(1000 * (60 + 50 + 20) / 40)


def test_a_sex_difference_is_no_qtl_on_the_x(cross):
    y = 5.0 * cross.is_male + np.random.default_rng(2).normal(size=len(cross.ids))
    lod = qv.scan_slm(with_traits(cross, y=y), "y", covariates=[], permutations=0).lod
    assert lod.loc[lod["chr"] == "X", "slm"].max() < 3


@pytest.mark.parametrize(("shift", "factor"), [(1e8, 1), (0, 1e-8), (0, 1e8)])
def test_units_change_no_lod(cross, shift, factor):
    table = cross.phenotypes
    moved = with_traits(cross, y=table["y"] * factor + shift, age=table["age"] * factor + shift)
    before, after = (qv.scan_slm(c, "y", interactive="age", permutations=0) for c in (cross, moved))
    np.testing.assert_allclose(after.lod["slm"], before.lod["slm"], atol=1e-6)


def test_row_order_and_threads_change_nothing(cross):
    order = np.random.default_rng(3).permutation(len(cross.ids))
    shuffled = cross.replace(
        calls=cross.calls[order],
        phenotypes=cross.phenotypes.iloc[order],
        is_male=cross.is_male[order],
        is_reverse=cross.is_reverse[order],
    )
    # Inside the pool, a scan runs on one thread.
    on_one_thread = pool.run(lambda c: qv.scan_slm(c, "y"), [shuffled, shuffled])[0]
    pd.testing.assert_frame_equal(on_one_thread.peaks(1), qv.scan_slm(cross, "y").peaks(1))


def test_allele_labels_change_no_lod(cross):
    swapped = cross.replace(calls=np.array([0, 3, 2, 1])[cross.calls], is_reverse=~cross.is_reverse)
    before, after = (qv.scan_slm(c, "y", permutations=0).lod["slm"] for c in (cross, swapped))
    np.testing.assert_allclose(after, before, atol=1e-8)


def test_one_mask_serves_every_array(cross):
    table = cross.phenotypes
    gappy = with_traits(cross, y=table["y"].drop(["3", "9"]), age=table["age"].drop(["9", "20"]))
    masked = qv.scan_slm(gappy, "y", covariates="age", permutations=0)
    excluded = qv.scan_slm(cross, "y", covariates="age", exclude=[3, 9, 20], permutations=0)
    assert masked.n == excluded.n == 157
    pd.testing.assert_frame_equal(masked.lod, excluded.lod)


def test_rank_is_checked_after_masking(cross):
    copy = np.where(cross.ids == "1", 7.0, cross.is_male)
    result = qv.scan_slm(
        with_traits(cross, copy=copy), "y", covariates=["sex", "copy"], exclude="1", permutations=0
    )
    assert any("'copy'" in note for note in result.notes)
    plain = qv.scan_slm(cross, "y", exclude="1", permutations=0)
    pd.testing.assert_frame_equal(result.lod, plain.lod)


def test_odd_scans_have_ordinary_results(cross):
    perfect = with_traits(cross, y=cross.calls[:, 0].astype(float)).replace(is_male=None)
    exclude = cross.ids[cross.calls[:, 0] == 0]
    result = qv.scan_slm(perfect, "y", exclude=exclude, error_prob=0, permutations=20)
    assert np.isfinite(result.lod["slm"]).all()
    assert 0 < result.peaks()["p_genome"][0] < 1e-6
    assert "X" not in set(result.lod["chr"])
    assert any("X is left out" in note for note in result.notes)
    one_marker = qv.scan_slm(cross, "y", chromosomes="3", permutations=50)
    assert len(one_marker.lod) == len(one_marker.peaks(1)) == 1
    assert list(one_marker.peaks(1e-9).columns) == list(result.peaks().columns)
    with pytest.raises(qv.InputError, match="permutations=0"):
        qv.scan_slm(cross, "y", permutations=0).peaks()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trait": "Y"}, "no trait 'Y'. Did you mean 'y'"),
        ({"trait": "typo"}, "'typo' must hold numbers, but individual '5' .data row 5. has '6o'"),
        ({"covariates": "typo"}, "individual '5'"),
        ({"covariates": "agee"}, "Did you mean 'age'"),
        ({"covariates": "y"}, "is the trait"),
        ({"transform": "log"}, "needs values above 0"),
        ({"transform": "cube"}, "no transform 'cube'"),
        ({"exclude": ["nobody"]}, "Cannot exclude 'nobody'"),
        ({"permutations": -1}, "whole number from 0"),
        ({"permutation": 5}, "Did you mean 'permutations'"),
        ({"strata": "age"}, "alone in their group"),
        ({"weights": "pgm"}, "Weights must be above 0"),
        ({"step": 1e-6}, "larger step"),
    ],
)
def test_bad_settings_name_their_cause(cross, options, message):
    typo = cross.phenotypes["age"].astype(str).where(cross.ids != "5", "6o")
    with pytest.raises(qv.InputError, match=message):
        qv.scan_slm(with_traits(cross, typo=typo), **{"trait": "y", **options})


def test_progress_and_cancel(cross):
    cancel, seen = threading.Event(), []

    def progress(fraction, label):
        seen.append(fraction)
        if fraction > 0.1:
            cancel.set()

    with pytest.raises(qv.Cancelled):
        qv.scan_slm(cross, "y", permutations=20_000, progress=progress, cancel=cancel)
    assert seen == sorted(seen)
    assert 0.1 < seen[-1] < 0.5
