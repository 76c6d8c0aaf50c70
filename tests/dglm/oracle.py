"""A double GLM fitted as R's dglm does it, by statsmodels' GLMs in turn, and crosses to test on."""

import warnings
from functools import cache
from types import SimpleNamespace

import numpy as np
import statsmodels.api as sm

from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits


def oracle_fit(y, mean, variance, family="gaussian", weights=None):
    weights = np.ones(len(y)) if weights is None else weights
    kind = sm.families.Poisson() if family == "poisson" else sm.families.Gaussian()
    gamma = sm.families.Gamma(sm.families.links.Log())
    dispersion, last = np.ones(len(y)), -np.inf
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(200):
            of_mean = sm.GLM(y, mean, kind, var_weights=weights / dispersion).fit(scale=1.0)
            deviances = weights * kind.resid_dev(y, of_mean.mu) ** 2
            of_variance = sm.GLM(deviances, variance, gamma).fit(scale=2.0)
            dispersion = of_variance.mu
            loglik = -np.sum(np.log(2 * np.pi * dispersion / weights) + deviances / dispersion) / 2
            if loglik - last < 1e-9:
                return SimpleNamespace(mean=of_mean, variance=of_variance, loglik=loglik)
            last = loglik
    raise AssertionError("the oracle did not converge")


def oracle_lods(y, mean, variance, in_mean, in_variance, **options):
    """mqtl, vqtl and mvqtl for the QTL columns `in_mean` and `in_variance`."""
    means, variances = (np.c_[mean, in_mean], mean), (np.c_[variance, in_variance], variance)
    full, *nulls = (
        oracle_fit(y, means[m], variances[v], **options).loglik
        for m, v in ((0, 0), (1, 0), (0, 1), (1, 1))
    )
    return (full - np.array(nulls)) / np.log(10)


@cache
def genotypes(n, cross_type, x_length):
    markers = even_map([60] * 3, 15, x_length)
    return simulate_genotypes(n, cross_type, markers, [("1", 30)], seed=n, reverse_share=0.5)


def crossed(trait, n=200, cross_type="f2", x_length=0, seed=0):
    """A cross with y = trait(rng, x), where x is the genotype at the marker c1m3 (chr 1, 30 cM)."""
    cross, x = genotypes(n, cross_type, x_length)
    rng = np.random.default_rng(seed)
    y = trait(rng, x[:, 0]) * 1.0
    return with_traits(cross, y=y, age=rng.normal(50, 9, n), precision=rng.uniform(1, 4, n))


def normal(rng, x):
    return rng.normal(size=len(x))


def mean_and_variance(rng, x):
    return x + np.exp(0.6 * x) * normal(rng, x)
