"""Permutations, tail fits and scales against distributions whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from qtlviz.analysis.transforms import best_power_scale, transformed
from qtlviz.stats.resampling import permutations
from qtlviz.stats.significance import Tail, genome_p, region_alpha


def test_permutations_are_uniform_within_strata():
    strata = np.array([1, 0, 1, 0, 1])
    orders = permutations(strata, 7, 0, 12_000)
    assert (strata[orders] == strata).all()
    _, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(counts) == 3 * 2 * 2
    assert stats.chisquare(counts).pvalue > 0.001
    np.testing.assert_array_equal(permutations(strata, 7, 500, 600), orders[500:600])


@pytest.mark.parametrize(("loci", "df", "count"), [(300, 2, 1000), (300, 4, 200), (1, 1, 10_000)])
def test_tail_holds_its_error_rate(loci, df, count):
    """The maximum of independent chi-square LODs has a known distribution."""
    rng, to_lod = np.random.default_rng(0), 1 / (2 * np.log(10))
    tails = [Tail(to_lod * stats.chi2.ppf(rng.random(count) ** (1 / loci), df)) for _ in range(100)]

    def true_rate(alpha):
        lods = np.array([tail.lod(alpha) for tail in tails])
        return np.mean(1 - stats.chi2.cdf(lods / to_lod, df) ** loci)

    assert true_rate(0.05) == pytest.approx(0.05, rel=0.1)
    assert true_rate(0.005) == pytest.approx(0.005, rel=0.3)
    assert true_rate(1e-5) < 2e-5


@pytest.mark.parametrize(
    "maxima", [np.linspace(1, 3, 1000), np.zeros(50), np.array([2.0]), np.repeat([1.0, 2.0], 50)]
)
def test_p_never_rises_and_is_never_zero(maxima):
    p = Tail(maxima).p(np.linspace(0, 2000, 200_001))
    assert (np.diff(p) <= 0).all()
    assert p[0] > 0.99
    assert p[-1] > 0
    assert Tail(maxima).p(6.0) > 1e-12


def test_regions_share_the_error_rate():
    assert (1 - region_alpha(0.05, 0.9)) * (1 - region_alpha(0.05, 0.1)) == pytest.approx(0.95)
    assert genome_p(region_alpha(0.05, 0.1), 0.1) == pytest.approx(0.05)


def test_best_power_matches_scipy():
    y, intercept = np.random.default_rng(0).gamma(3, size=400), np.ones((400, 1))
    assert best_power_scale(y, intercept).power == pytest.approx(stats.boxcox(y)[1], abs=0.006)
    theirs, power = stats.yeojohnson(stats.zscore(y))
    ours = best_power_scale(y - 3, intercept)
    assert (ours.family, ours.power) == ("Yeo-Johnson", pytest.approx(power, abs=0.006))
    np.testing.assert_allclose(ours.y, theirs, atol=0.02)


def test_rank_scale_gives_ties_one_score():
    y, _ = transformed(pd.Series([5.0, 1.0, 5.0, 9.0]), "rank", np.ones((4, 1)))
    np.testing.assert_allclose(y, stats.norm.ppf([0.5, 0.125, 0.5, 0.875]))
