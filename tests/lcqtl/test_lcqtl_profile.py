"""The two-class profile and its permutations."""

import numpy as np
import pytest

import qtlviz as qv
from qtlviz.analysis import lcqtl_profile
from qtlviz.analysis.design import prepare
from qtlviz.analysis.lcqtl_grid import LN10, Grids
from qtlviz.analysis.settings import Settings
from qtlviz.cross.scenarios import scenario
from qtlviz.cross.simulate import with_traits
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.resampling import permutations


@pytest.mark.parametrize(
    ("name", "trait", "covariates"),
    [("nzo", "log_GLU_24", []), ("b6btbr", "log10_insulin_10wk", ["sex"])],
)
def test_reaches_flexmix(published, reference, name, trait, covariates):
    result = qv.scan_lcqtl(published(name), trait, covariates=covariates, step=0, permutations=0)
    expected = reference(f"{name}_flexmix.csv")
    both = expected.merge(result.loglik, on="marker")
    assert len(both) == len(expected)
    assert (both["two_class"] >= both["loglik"] - 0.05).mean() >= 0.95
    # flexmix gives lower bounds, but where the maximum is plain the two must agree.
    assert ((both["two_class"] - both["loglik"]).abs() < 0.05).mean() > 0.1
    assert result.lod["two_class"].notna().all()


def test_one_class_is_the_standard_scan_and_two_classes_fit_no_worse():
    cross = scenario("Ib", n=150).cross
    result = qv.scan_lcqtl(cross, "y", permutations=0)
    standard = qv.scan_slm(cross, "y", permutations=0)
    np.testing.assert_allclose(result.lod["one_class"], standard.lod["slm"], atol=1e-9)
    assert (result.loglik["two_class"] > result.loglik["one_class"]).all()
    assert np.ptp(result.loglik["two_class"] - LN10 * result.lod["two_class"]) < 1e-6
    assert result.verdict is None
    assert result.delta_aicc is None
    for ask in (result.thresholds, result.class_peaks, lambda: result.qtl):
        with pytest.raises(qv.InputError, match="permutations=0"):
            ask()


@pytest.mark.parametrize("cross_type", ["f2", "riself"])
def test_units_order_and_allele_labels_change_no_lod(cross_type):
    cross = scenario("II", n=120, cross_type=cross_type, spacing=10).cross
    y, order = cross.phenotypes["y"].to_numpy(), np.random.default_rng(0).permutation(120)
    reordered = {"calls": cross.calls[order], "phenotypes": cross.phenotypes.iloc[order]}
    if cross.is_male is not None:
        reordered["is_male"] = cross.is_male[order]
    versions = [
        *(with_traits(cross, y=values) for values in (y + 1e8, y * 1e8, y * 1e-8)),
        cross.replace(**reordered),
        cross.replace(calls=(4 - cross.calls).astype(np.int8)),
    ]
    expected = qv.scan_lcqtl(cross, "y", permutations=0).lod["two_class"]
    for version in versions:
        lod = qv.scan_lcqtl(version, "y", permutations=0).lod["two_class"]
        np.testing.assert_allclose(lod, expected, atol=1e-5)


@pytest.mark.parametrize("name", ["III", "heavy"])
def test_screened_permutations_find_the_high_maxima_of_fitting_every_anchor(name):
    """The screen can miss a low maximum, but those that set T must be the same."""
    design = prepare(scenario(name, n=128).cross, Settings("y", "lcqtl", covariates=()))
    (profile,) = lcqtl_profile.profiles(Grids(design), Monitor())
    grid, mixture = profile.grid, profile.mixture
    table = lcqtl_profile.permuted_maxima(design, profile, 0, 40, Monitor())
    everywhere = [
        grid.two_class(mixture.paired(order), np.arange(len(grid.places))).two_class.max()
        for order in permutations(design.strata, 0, 0, 40)
    ]
    exact = (np.array(everywhere) - mixture.null.two_class[0]) / LN10
    screened, highest = table["two_class_grid"].to_numpy(), np.argsort(exact)[-4:]
    np.testing.assert_allclose(screened[highest], exact[highest], atol=1e-3)
    assert (screened <= exact + 1e-3).all()
    assert np.mean(exact - screened) < 0.1
    assert (table["two_class"] >= screened).all()
    later = lcqtl_profile.permuted_maxima(design, profile, 35, 40, Monitor())
    np.testing.assert_allclose(later, table[35:], atol=1e-9)
