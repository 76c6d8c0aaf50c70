"""The mean-variance fits against statsmodels, and against R on the published crosses."""

import numpy as np
import pytest

import qtlviz as qv
from qtlviz.analysis.dglm_region import RegionScan, fit_locus
from qtlviz.stats import dglm
from qtlviz.stats.dglm_scan import TESTS
from qtlviz.stats.resampling import permutations
from tests.dglm.oracle import crossed, mean_and_variance, normal, oracle_fit, oracle_lods


def counts(rng, x):
    return rng.poisson(np.exp(2 + 0.3 * x))


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_single_fit_matches_statsmodels(family):
    rng = np.random.default_rng(1)
    design = np.c_[np.ones(150), rng.normal(40, 5, 150), rng.integers(2, size=150)]
    y = (counts if family == "poisson" else mean_and_variance)(rng, design[:, 2]) * 1.0
    weights = rng.uniform(1, 3, 150)
    ours = dglm.fit(y, np.c_[design, 2 * design[:, 1]], design, family, weights)
    theirs = oracle_fit(y, design, design, family, weights)
    assert ours.converged and ours.rank == 6
    assert np.isnan(ours.mean_coefficients[3])
    np.testing.assert_allclose(ours.mean_coefficients[:3], theirs.mean.params, atol=1e-4)
    np.testing.assert_allclose(ours.mean_standard_errors[:3], theirs.mean.bse, rtol=1e-4)
    np.testing.assert_allclose(ours.variance_coefficients, theirs.variance.params, atol=1e-4)
    np.testing.assert_allclose(ours.variance_standard_errors, theirs.variance.bse, rtol=1e-4)
    np.testing.assert_allclose(ours.fitted, theirs.mean.mu, atol=1e-4)
    if family == "gaussian":
        assert ours.loglik == pytest.approx(theirs.loglik, abs=1e-7)
        np.testing.assert_allclose(ours.sd**2, theirs.variance.mu / weights, rtol=1e-4)


@pytest.mark.parametrize(
    ("cross_type", "chromosome", "options"),
    [
        ("f2", "1", {"covariates": ["sex", "age"], "variance_covariates": ["age"]}),
        ("f2", "X", {"covariates": []}),
        ("f2", "1", {"weights": "precision", "interactive": ["sex"]}),
        ("f2", "1", {"interactive": ["age"], "variance_covariates": []}),
        ("f2", "1", {"covariates": ["c1m3"]}),
        ("bc", "X", {"family": "poisson"}),
        ("riself", "1", {}),
    ],
)
def test_lods_match_statsmodels(cross_type, chromosome, options):
    family = options.get("family", "gaussian")
    trait = counts if family == "poisson" else mean_and_variance
    cross = crossed(trait, 200, cross_type, 0 if cross_type == "riself" else 45)
    result = qv.scan_dglm(cross, "y", permutations=0, **options)
    design = result.design
    locus = design.locate(chromosome, 22)
    region, columns = design.at(locus)
    in_mean = np.column_stack([columns, *(columns * c[:, None] for c in design.interactive.T)])
    in_variance = columns if "variance_covariates" in options else in_mean
    nulls = design.y, region.mean, region.variance
    expected = oracle_lods(*nulls, in_mean, in_variance, family=family, weights=design.weights)
    np.testing.assert_allclose(
        result.lod.loc[locus, list(TESTS)].astype(float), expected, atol=1e-5
    )
    null = dglm.fit(*nulls, family, design.weights)
    gain = fit_locus(design, locus).loglik - null.loglik
    assert gain / np.log(10) == pytest.approx(expected[2], abs=1e-5)


@pytest.mark.parametrize("skewed", [False, True])
def test_each_test_shuffles_the_genotypes_in_its_own_submodels(skewed):
    trait = (lambda rng, x: np.exp(0.6 * normal(rng, x))) if skewed else normal
    options = {"chromosomes": ["1"], "step": 0, "covariates": [], "permutations": 0}
    design = qv.scan_dglm(crossed(trait, 120), "y", **options).design
    (region,) = design.regions
    ours = RegionScan(design, region).maxima(3, 4)
    order = permutations(design.strata, 0, 3, 4)[0]
    nulls = design.y, region.mean, region.variance
    by_locus = []
    for kept in region.genotypes.transpose(0, 2, 1):
        moved = kept[order]
        whole = oracle_lods(*nulls, moved, moved)
        mqtl = max(oracle_lods(*nulls, moved, kept)[0], whole[0] if skewed else 0)
        by_locus.append([mqtl, oracle_lods(*nulls, kept, moved)[1], whole[2]])
    np.testing.assert_allclose([ours[t][0] for t in TESTS], np.max(by_locus, axis=0), atol=1e-5)


@pytest.mark.parametrize(
    ("file", "trait", "options"),
    [
        ("kumar_dglm", "Avg_Counts", {}),
        ("bailey_dglm", "TOTREAR", {"transform": 0.25}),
        ("bailey_poisson", "TOTREAR", {"family": "poisson"}),
        ("nzo_dglm", "log_GLU_24", {"covariates": ["pgm"]}),
    ],
)
def test_lods_match_r(published, reference, file, trait, options):
    cross = published(file.split("_")[0])
    exclude = cross.ids[cross.phenotypes[trait] < 10] if trait == "TOTREAR" else []
    result = qv.scan_dglm(cross, trait, step=0, permutations=0, exclude=exclude, **options)
    theirs = reference(f"{file}.csv").set_index("marker").drop(columns=["chr", "pos"])
    ours = result.lod.set_index("marker").loc[theirs.index, theirs.columns]
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_kumar_has_a_qtl_that_the_standard_scan_misses(published):
    result = qv.scan_dglm(published("kumar"), "Avg_Counts")
    peaks = result.peaks().set_index("test")
    assert sorted(peaks.index) == sorted(TESTS)
    assert set(peaks["marker"]) == {"rs30314218"}
    assert set(peaks["kind"]) == {"mean and variance"}
    assert 0.002 < peaks.at["mqtl", "p_genome"] < 0.02  # Published: 0.0063.
    assert "changes both the mean and the spread" in result.finding()
    assert result.finding().endswith("The standard scan misses it.")


def test_bailey_has_a_variance_qtl(published):
    cross = published("bailey")
    options = {"transform": 0.25, "step": 0, "chromosomes": cross.chromosomes[:-1]}
    exclude = cross.ids[cross.phenotypes["TOTREAR"] < 10]
    result = qv.scan_dglm(cross, "TOTREAR", exclude=exclude, **options)
    top = result.peaks().iloc[0]
    assert (top["test"], top["marker"], top["kind"]) == ("vqtl", "2.65.484", "variance")
    # Two runs of 1,000 permutations differ with an SD of about 0.1.
    thresholds = result.thresholds()["autosome"][list(TESTS)]
    np.testing.assert_allclose(thresholds, [3.63, 3.30, 4.51], atol=0.25)
    everyone = qv.scan_dglm(cross, "TOTREAR", permutations=0, **options).lod.set_index("marker")
    assert everyone.at["2.65.484", "vqtl"] == pytest.approx(7.55, abs=0.01)
