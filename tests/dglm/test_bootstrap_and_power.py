"""The bootstrap and the power calculator, against published figures and direct calculation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import qtlviz as qv
from qtlviz.analysis.bootstrap import bootstrap_positions, resampled_curve
from qtlviz.analysis.design import prepare
from qtlviz.analysis.power import QtlModel, estimated_model, power_curve
from qtlviz.stats import linear
from tests.dglm.oracle import crossed, mean_and_variance, oracle_lods

# Corty et al.'s estimates for the QTL on chr 6, moved to the average of the sexes.
KUMAR = QtlModel(
    means=28.19 - 9.63 / 2 + np.array([0, -0.66, 3.86]),
    sds=np.exp((4.516 - 0.221 / 2 + np.array([0, -0.175, -1.347])) / 2),
    sex_effect=-9.63,
    sex_sd_ratio=np.exp(-0.221 / 2),
)


def test_counting_individuals_equals_repeating_them():
    design = prepare(crossed(mean_and_variance), qv.Settings("y", "dglm"))
    region, columns = design.at(design.locate("1", 22))
    drawn = np.random.default_rng(0).integers(design.n, size=design.n)
    y, null, qtl = design.y[drawn], region.mean[drawn], columns[drawn]
    slm = (linear.fit(y, np.c_[null, qtl]).loglik - linear.fit(y, null).loglik) / np.log(10)
    counts = np.bincount(drawn, minlength=design.n)
    ours = [
        resampled_curve(design, region, columns.T[None], test)(counts)[0]
        for test in ("slm", "mqtl", "vqtl", "mvqtl")
    ]
    np.testing.assert_allclose(ours, [slm, *oracle_lods(y, null, null, qtl, qtl)], atol=1e-5)


def test_kumars_bootstrap_interval_is_near_the_published_one(published):
    design = prepare(published("kumar"), qv.Settings("Avg_Counts", "dglm"))
    positions = bootstrap_positions(design, "6", "mqtl")
    assert len(positions) == 1000
    # Within one step of the 2 cM grid, and the published figures' rounding.
    np.testing.assert_allclose(np.quantile(positions, [0.05, 0.95]), [13.5, 23.5], atol=2.1)


def test_kumars_published_power():
    # The figures are good to 3 points, and 3,000 simulations add an SD of up to 0.9.
    afresh = power_curve(KUMAR, [244, 350], simulations=3000).table.set_index("n")
    found = afresh.at[244, "slm"], afresh.at[244, "mqtl"], afresh.at[350, "slm"]
    np.testing.assert_allclose(found, [0.50, 0.88, 0.84], atol=0.035)
    observed = replace(KUMAR, frequencies=(45, 131, 68))
    fixed = power_curve(observed, [244], simulations=3000, fixed_counts=True).table
    np.testing.assert_allclose(fixed.loc[0, ["slm", "mqtl"]], [0.63, 0.91], atol=0.035)


def test_power_for_a_shift_in_the_mean_follows_the_noncentral_chi_square():
    curve = power_curve(QtlModel((0, 0.5), (1,), "bc"), [100, 200, 400], alpha=0.01)
    expected = stats.ncx2.sf(stats.chi2.isf(0.01, 1), 1, curve.table["n"] * np.log(1 + 0.25**2))
    np.testing.assert_allclose(curve.table["slm"], expected, atol=0.05)
    assert curve.table["vqtl"].max() < 0.025
    assert curve.needed("slm") == pytest.approx((2.576 + 0.842) ** 2 / np.log(1 + 0.25**2), rel=0.1)
    assert curve.needed("vqtl") is None


def test_a_peaks_estimates_recover_the_truth():
    design = prepare(crossed(mean_and_variance, 2000), qv.Settings("y"))
    model = estimated_model(design, design.locate("1", 30))
    np.testing.assert_allclose(model.means, [-1, 0, 1], atol=0.25)
    np.testing.assert_allclose(model.sds, np.exp([-0.6, 0, 0.6]), rtol=0.1)
    assert model.sex_sd_ratio == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: QtlModel((0, 1), (1,)), "3 numbers"),
        (lambda: QtlModel((0, 1, 2), (1, 0, 1)), "above 0"),
        (lambda: power_curve(KUMAR, [5]), "sample size"),
        (lambda: power_curve(KUMAR, alpha=5), "alpha"),
    ],
)
def test_bad_values_are_named(call, message):
    with pytest.raises(qv.InputError, match=message):
        call()
