"""Effects and the drop-one table, against statsmodels and a simulation's truth."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize

import qtlviz as qv
from qtlviz.analysis.followup.multiple_qtl import drop_one
from qtlviz.cross.simulate import even_map, with_traits

MAP = even_map([60, 60, 60], spacing=10, x_length=40)
EXACT = {"step": 0, "error_prob": 0, "permutations": 0}


def simulated(n, *qtl, cross_type="f2", seed=0):
    return qv.simulate_cross(n, cross_type, qtl, markers=MAP, sex_effect=0.5, seed=seed).cross


def coded(cross, marker):
    calls = cross.genotypes[marker]
    return pd.DataFrame(
        {"additive": (calls == "BB") * 1.0 - (calls == "AA"), "dominance": calls == "AB"}
    ).astype(float)


def null_model(cross):
    return pd.DataFrame({"intercept": 1.0, "sex: male": cross.is_male * 1.0}, cross.ids)


def test_standard_effects_match_weighted_least_squares_with_an_interaction():
    cross = simulated(200, qv.Qtl("1", 30, 0.6, 0.3))
    cross = with_traits(cross, w=np.random.default_rng(1).uniform(1, 4, 200))
    scan = qv.scan_slm(cross, "y", interactive=["sex"], weights="w", **EXACT)
    effects = qv.peak_effects(qv.choose_peak(scan, "1", 30))

    y, weights, genotype = cross.phenotypes["y"], cross.phenotypes["w"], coded(cross, "c1m4")
    products = genotype.mul(cross.is_male, axis=0).add_suffix(" x sex: male")
    full = sm.WLS(y, pd.concat([null_model(cross), genotype, products], axis=1), weights).fit()
    null = sm.WLS(y, null_model(cross), weights).fit()
    table = effects.table[effects.table["part"] == "mean"].set_index("term")
    pd.testing.assert_series_equal(table["estimate"], full.params, check_names=False)
    pd.testing.assert_series_equal(table["se"], full.bse, check_names=False)
    assert effects.variance_explained == pytest.approx(1 - full.ssr / null.ssr)
    _, p, df = full.compare_lr_test(null)
    assert effects.tests.loc[0, ["df", "p_pointwise"]].tolist() == pytest.approx([df, p])


def test_mean_variance_effects_maximise_the_likelihood():
    cross = simulated(300, qv.Qtl("1", 30, 0.5, 0.2, log_sd=0.3))
    effects = qv.peak_effects(qv.choose_peak(qv.scan_dglm(cross, "y", **EXACT), "1", 30))
    x = np.c_[null_model(cross), coded(cross, "c1m4")]
    y = cross.phenotypes["y"].to_numpy()

    def deviance(theta):
        log_variance = x @ theta[4:]
        return np.mean(log_variance + (y - x @ theta[:4]) ** 2 * np.exp(-log_variance))

    theta = minimize(deviance, np.zeros(8), tol=1e-9).x
    assert effects.table["estimate"].to_numpy() == pytest.approx(theta, abs=1e-4)
    precision = np.exp(-x @ theta[4:])
    covariances = np.linalg.inv((x.T * precision) @ x), 2 * np.linalg.inv(x.T @ x)
    errors = np.sqrt(np.concatenate([np.diag(c) for c in covariances]))
    assert effects.table["se"].to_numpy() == pytest.approx(errors, rel=1e-3)
    qtl_mean = x[:, 2:] @ theta[2:4]
    assert effects.variance_explained == pytest.approx(qtl_mean.var() / y.var(), rel=0.02)
    assert effects.single_sd == pytest.approx(np.sqrt(sm.OLS(y, x).fit().scale))
    here = effects.along[effects.along["pos"] == 30]
    assert here["estimate"].tolist() == effects.shown()["estimate"].tolist()


@pytest.mark.parametrize(
    ("cross_type", "chromosome", "family"),
    [
        ("f2", "1", "gaussian"),
        ("f2", "X", "gaussian"),
        ("riself", "1", "gaussian"),
        ("bc", "1", "poisson"),
    ],
)
def test_a_saturated_model_has_each_group_s_own_mean_and_sd(cross_type, chromosome, family):
    cross = simulated(400, qv.Qtl(chromosome, 20, 0.5, log_sd=0.3), cross_type=cross_type)
    if family == "poisson":
        cross = with_traits(cross, y=np.round(200 + 15 * cross.phenotypes["y"]))
    by_sex = [] if cross.is_male is None or chromosome == "X" else ["sex"]
    scan = qv.scan_dglm(cross, "y", interactive=by_sex, family=family, **EXACT)
    effects = qv.peak_effects(qv.choose_peak(scan, chromosome, 20))
    model, seen = effects.groups, effects.observed.summary
    assert model["mean"].to_numpy() == pytest.approx(seen["mean"].to_numpy(), abs=1e-4)
    likelihood_sd = (seen["sd"] * np.sqrt(1 - 1 / seen["n"])).to_numpy()
    # For counts the dispersion comes from deviances, which only approach squared residuals.
    tolerance = 0.02 if family == "poisson" else 1e-4
    assert model["sd"].to_numpy() == pytest.approx(likelihood_sd, rel=tolerance)
    assert model["mean_se"].to_numpy() == pytest.approx(likelihood_sd / seen["n"] ** 0.5, tolerance)


def test_kumar_s_effects_are_the_published_ones(published):
    scan = qv.scan_dglm(published("kumar"), "Avg_Counts", step=0, permutations=0)
    peak = qv.choose_peak(scan, test="mqtl")
    effects = qv.peak_effects(peak)
    assert peak.marker == "rs30314218"
    means, sds = effects.genotypes.set_index("genotype")[["mean", "sd"]].T.to_numpy()
    assert means[1:] - means[0] == pytest.approx([-0.66, 3.86], abs=0.1)
    assert 2 * np.log(sds[1:] / sds[0]) == pytest.approx([-0.175, -1.347], abs=0.03)
    assert len(effects.plot("mean_sd").data) == 5


def test_the_drop_one_table_matches_statsmodels():
    cross = simulated(250, qv.Qtl("1", 10, 0.5), qv.Qtl("1", 50, 0.5), qv.Qtl("X", 20, 0.5))
    design = qv.scan_slm(cross, "y", covariates=[], **EXACT).design
    loci = (design.locate("1", 10), design.locate("1", 50), design.locate("X", 20))
    table, lod, explained, given = drop_one(design, loci)

    on_x = coded(cross, "cXm3")["additive"].to_numpy()
    blocks = [
        coded(cross, "c1m2"),
        coded(cross, "c1m6"),
        np.c_[on_x * cross.is_male, on_x * ~cross.is_male],
    ]

    def fit(parts):
        return sm.OLS(cross.phenotypes["y"], np.column_stack([null_model(cross), *parts])).fit()

    full, null = fit(blocks), fit([])
    for index, row in table.iterrows():
        reduced = fit(blocks[:index] + blocks[index + 1 :])
        statistic, p, df = full.compare_lr_test(reduced)
        share = (reduced.ssr - full.ssr) / full.centered_tss
        expected = [statistic / (2 * np.log(10)), p, df, share]
        assert row[["lod", "p_pointwise", "df", "variance_explained"]].tolist() == pytest.approx(
            expected
        )
        assert given[loci[index]] == pytest.approx(row["lod"])
    assert lod == pytest.approx((full.llf - null.llf) / np.log(10))
    assert explained == pytest.approx(full.rsquared - null.rsquared)


def test_the_search_finds_the_simulated_qtl_from_any_method():
    cross = simulated(400, qv.Qtl("1", 30, 0.6), qv.Qtl("3", 10, -0.6))
    model = qv.multiple_qtl(qv.scan_dglm(cross, "y", permutations=0))
    assert model.table["chr"].tolist() == ["1", "3"]
    assert (model.table["lo"] <= [30, 10]).all() and (model.table["hi"] >= [30, 10]).all()
    assert model.finding().startswith("The best model has 2 mean QTL, on chr 1")
