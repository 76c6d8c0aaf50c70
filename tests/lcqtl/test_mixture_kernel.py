"""The mixture's fits against plain EM, a general optimiser and numerical derivatives."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import norm

from qtlviz.stats import linear
from qtlviz.stats.mixture import Mixture, aicc
from qtlviz.stats.mixture_fit import fit_two_classes


def two_classes(n, share=0.35, sds=(1.0, 0.7), seed=0):
    rng = np.random.default_rng(seed)
    design = np.c_[np.ones(n), rng.integers(2, size=n), rng.integers(3, size=n) - 1]
    first = rng.random(n) < share
    means = np.where(first, design @ [14, 1, 1.2], design @ [10, 0.5, -0.4])
    return means + np.where(first, *sds) * rng.normal(size=n), design, first


def densities(y, means, share, sds):
    return np.array([[share], [1 - share]]) * norm.pdf(y, means, np.array(sds)[:, None])


def plain_em(y, design, first):
    weights = np.array([first, ~first], float)
    for _ in range(300):
        fits = [linear.fit(y, design, np.maximum(w, 1e-300)) for w in weights]
        sds = [np.sqrt(fit.rss / w.sum()) for fit, w in zip(fits, weights, strict=True)]
        joint = densities(y, [fit.fitted for fit in fits], weights[0].mean(), sds)
        weights = joint / joint.sum(axis=0)
    return np.log(joint.sum(axis=0)).sum(), [fit.coefficients for fit in fits], weights.T


@pytest.mark.parametrize("n", [45, 64, 513, 2100])
def test_reaches_the_maximum_of_plain_em(n):
    y, design, first = two_classes(n)
    loglik, coefficients, posterior = plain_em(y, design, first)
    fit = fit_two_classes(y, design)
    assert fit.converged
    assert fit.parameters == 9
    assert fit.loglik == pytest.approx(loglik, abs=1e-6)
    np.testing.assert_allclose(fit.coefficients, coefficients, atol=1e-4)
    np.testing.assert_allclose(fit.posterior, posterior, atol=1e-4)
    rough = Mixture(y, design).null.two_class[0]
    assert rough == pytest.approx(loglik, abs=0.005)


def test_share_and_variance_ratio_stop_at_their_bounds():
    y, design, _ = two_classes(600, share=0.04, sds=(4.0, 0.3))
    fit = fit_two_classes(y, design)
    assert fit.converged
    assert fit.shares.min() == pytest.approx(0.1, abs=1e-6)
    assert (fit.sds.max() / fit.sds.min()) ** 2 == pytest.approx(10, abs=1e-5)
    joint = densities(y, fit.means, fit.shares[0], fit.sds)
    assert fit.loglik == pytest.approx(np.log(joint.sum(axis=0)).sum(), abs=1e-8)
    assert np.isfinite(fit.standard_errors).all()


def test_standard_errors_are_those_of_the_observed_information():
    from statsmodels.tools.numdiff import approx_hess

    y, design, _ = two_classes(300, sds=(1.6, 1.3))
    fit = fit_two_classes(y, design)

    def loglik(theta):
        means = theta[:6].reshape(2, 3) @ design.T
        return np.log(densities(y, means, expit(theta[8]), np.exp(theta[6:8])).sum(axis=0)).sum()

    theta = np.r_[fit.coefficients.ravel(), np.log(fit.sds), logit(fit.shares[0])]
    expected = np.sqrt(np.diag(np.linalg.inv(-approx_hess(theta, loglik))))[:6]
    np.testing.assert_allclose(fit.standard_errors.ravel(), expected, rtol=1e-3)


@pytest.mark.parametrize("scaled", [False, True])
def test_rivals_match_a_general_optimiser(scaled):
    y, design, _ = two_classes(400)
    x, centred = design[:, 2] - design[:, 2].mean(), y - y.mean()

    def loss(theta):
        sd = np.exp(scaled * theta[1] * x)
        z = (centred - theta[0] * x) / sd
        joint = densities(z, theta[2:4, None], expit(theta[6]), np.exp(theta[4:6]))
        return -np.log(joint.sum(axis=0) / sd).sum()

    expected = -minimize(loss, [0, 0, 2.5, -1.5, 0, 0, -0.5]).fun
    mixture = Mixture(y, design[:, :1], precise=True)
    rival = mixture.fit(x[None], np.array([[0]]), mixture.null.solutions, separate=0, scaled=scaled)
    assert rival.two_class[0] == pytest.approx(expected, abs=1e-5)


def test_dependent_and_empty_columns_are_dropped():
    y, design, _ = two_classes(200)
    mixture = Mixture(y, design[:, :2], precise=True)
    columns = np.array([design[:, 2], np.zeros(200), 3 * design[:, 1] - design[:, 2]])
    fits = mixture.fit(columns, np.array([[0, -1, -1], [0, 1, 2]]), mixture.null.solutions)
    assert fits.rank.tolist() == [3, 3]
    np.testing.assert_allclose(fits.one_class, linear.fit(y, design).loglik)
    np.testing.assert_allclose(fits.two_class, fit_two_classes(y, design).loglik, atol=1e-6)
    assert np.isnan(fit_two_classes(y, np.c_[design, design[:, 1]]).coefficients[:, 3]).all()


def test_aicc():
    assert aicc(-100.0, 5, 30) == pytest.approx(200 + 10 + 60 / 24)
    assert aicc(-100.0, 5, 6) == np.inf
