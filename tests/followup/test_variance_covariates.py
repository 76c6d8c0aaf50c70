"""Which covariates affect the variance."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import binom
from statsmodels.stats.diagnostic import het_breuschpagan

import qtlviz as qv
from qtlviz.cross.simulate import even_map, with_traits

N = 240


@pytest.fixture(scope="module")
def cross():
    base = qv.simulate_cross(N, "bc", [qv.Qtl("1", 20, 0.8)], markers=even_map([40], 10)).cross
    rng = np.random.default_rng(5)
    batch = rng.integers(1, 4, N)
    y = base.phenotypes["y"] + (batch == 2) * rng.normal(0, 2, N)
    return with_traits(
        base, y=y, batch=batch, diet=rng.choice(["lean", "fat"], N), age=rng.normal(size=N)
    )


def peak_of(cross, method="slm", **options):
    settings = qv.Settings("y", method, step=0, error_prob=0, permutations=0, **options)
    return qv.choose_peak(qv.scan(cross, settings), "1", 20)


def test_the_statistic_is_koenker_s(cross):
    answer = qv.variance_covariates(peak_of(cross), candidates=["age"])
    age = cross.phenotypes["age"]
    x = np.c_[np.ones(N), cross.is_male, age, cross.genotypes["c1m3"] == "AB"].astype(float)
    residuals = sm.OLS(cross.phenotypes["y"], x).fit().get_influence().resid_studentized_internal
    statistic, p, *_ = het_breuschpagan(residuals, sm.add_constant(age))
    assert answer.table.at[0, "statistic"] == pytest.approx(statistic)
    assert p <= answer.table.at[0, "p"] * (1 + 1e-9) < p + 0.05
    assert answer.levels.set_index("level")["n"].to_dict() == dict.fromkeys(
        ["low", "middle", "high"], 80
    )


def test_a_noisy_batch_is_suggested_as_groups_until_it_is_in_the_model(cross):
    answer = qv.variance_covariates(peak_of(cross))
    assert set(answer.table["covariate"]) == {"sex", "batch", "diet"}
    assert answer.suggested == answer.groups == ("batch",)
    assert answer.table.at[0, "sd_ratio"] == pytest.approx(np.sqrt(5), rel=0.25)

    applied = peak_of(cross, "dglm", covariates=["sex", "batch"], categorical=answer.groups)
    again = qv.variance_covariates(applied)
    assert again.significant == ("batch",) and again.suggested == ()


def test_heavy_tails_alone_suggest_nothing(cross):
    rng = np.random.default_rng(0)
    traits = (with_traits(cross, y=rng.standard_t(3, N)) for _ in range(60))
    false = sum(
        bool(qv.variance_covariates(peak_of(t), candidates="batch").suggested) for t in traits
    )
    assert false <= binom.ppf(0.99, 60, 0.05)


def test_an_unknown_candidate_is_refused(cross):
    with pytest.raises(qv.InputError, match="Did you mean 'batch'"):
        qv.variance_covariates(peak_of(cross), candidates=["bacth"])
