import numpy as np
import pandas as pd
import pytest
from scipy import stats

import qtlviz as qv
from qtlviz.analysis.factors import search_factors
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.runtime import codec

N = 400
QUICK = {"step": 0, "permutations": 40, "reruns": 0}


def simulated(seed):
    rng = np.random.default_rng(seed)
    markers = even_map([60] * 5, spacing=10)
    loci = [("1", 30.0), ("3", 20.0), ("4", 40.0)]
    return (*simulate_genotypes(N, "f2", markers, loci, seed=rng), rng)


@pytest.fixture(scope="module")
def diet():
    """A scan of a trait whose QTL acts in opposite ways on two diets that the scan knows nothing
    of, and those diets."""
    cross, x, rng = simulated(1)
    fat = rng.random(N) < 0.4
    y = np.where(fat, 3 + 1.5 * x[:, 0], -x[:, 0]) + rng.normal(size=N)
    result = qv.scan_lcqtl(with_traits(cross, y=y), "y", **QUICK)
    return result, pd.Series(np.where(fat, "fat", "chow"), cross.ids, name="diet")


def decoys(ids, count, seed=0):
    values = np.random.default_rng(seed).normal(size=(len(ids), count))
    return pd.DataFrame(values, ids).add_prefix("gene")


def test_sex_left_out_is_found_and_the_classes_vanish_once_it_is_back():
    cross, x, rng = simulated(2)
    cross = with_traits(cross, y=4 * cross.is_male + 0.6 * x[:, 0] + rng.normal(size=N))
    options = QUICK | {"reruns": 19}
    without = qv.scan_lcqtl(cross, "y", covariates=[], **options)
    assert without.verdict != "one_class"
    search = search_factors(without, decoys(cross.ids, 200))
    assert search.ranked["factor"].iloc[0] == "sex"
    assert list(search.chosen) == ["sex"]
    assert search.delta_before > 50 and search.delta_after < 6
    assert qv.scan_lcqtl(cross, "y", covariates=search.covariates, **options).verdict == "one_class"


def test_a_noisy_copy_of_the_class_leads_a_thousand_decoys(diet):
    result, diets = diet
    table = decoys(diets.index, 1000)
    table["copy"] = (diets == "fat") + np.random.default_rng(5).normal(size=N)
    ranked = result.factors(table.iloc[::-1])
    assert ranked["factor"].iloc[0] == "copy"
    assert set(ranked["factor"]) >= {*table.columns, "sex"}
    assert ranked["p_adjusted"].is_monotonic_increasing


def test_decoys_alone_explain_nothing(diet):
    search = search_factors(diet[0], decoys(diet[1].index, 3000))
    assert not search.chosen and not search.explains
    assert search.delta_after == search.delta_before
    assert search.finding().startswith("None of the")


def test_the_cause_enters_with_its_interaction_and_a_rescan_agrees(diet):
    result, diets = diet
    search = search_factors(result, diets)
    assert search.chosen == {"diet": ("chr 1 at 30 cM",)}
    assert search.covariates == ("diet", "c1m4 x diet")
    assert search.delta_after < 0.1 * search.delta_before
    cross = result.cross.with_phenotypes(diets)
    again = qv.scan_lcqtl(cross, "y", covariates=["sex", *search.covariates], **QUICK)
    assert again.models["one_class"].loglik > result.models["two_class"].loglik


def test_the_tests_agree_with_scipy_where_values_are_missing(diet):
    result, diets = diet
    table = decoys(diets.index, 2).assign(diet=diets)
    table["gene0"] = 1e9 + table["gene0"] + (diets == "fat")
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.2)
    ranked = result.factors(table).set_index("factor")
    classes = result.assigned.reindex(table.index)
    for name in ("gene0", "gene1"):
        values = table[name].dropna() - table[name].mean()
        expected = stats.ttest_ind(values[classes == 1], values[classes == 2])
        assert ranked.at[name, "statistic"] == pytest.approx(expected.statistic)
        assert ranked.at[name, "p"] == pytest.approx(expected.pvalue, rel=1e-5)
        assert ranked.at[name, "n"] == len(values)
        r = values.corr(result.cross.column("y"))
        assert ranked.at[name, "trait_correlation"] == pytest.approx(r)
    expected = stats.chi2_contingency(pd.crosstab(table["diet"], classes), correction=False)
    assert ranked.at["diet", "statistic"] == pytest.approx(expected.statistic)


@pytest.mark.parametrize("expected", ["c3m3 x sex", "c3m3 x c4m5", "c3m3 x c4m5 x sex"])
def test_an_interaction_that_makes_the_classes_is_found(expected):
    cross, x, rng = simulated(3)
    parts = {"c3m3": x[:, 1] == 0, "c4m5": x[:, 2] == 0, "sex": cross.is_male}
    # An odd number of the parts holds in one class, so that no part tells anything alone.
    first = np.logical_xor.reduce([parts[name] for name in expected.split(" x ")])
    cross = with_traits(cross, y=4 * first + rng.normal(size=N))
    search = search_factors(qv.scan_lcqtl(cross, "y", **QUICK))
    assert search.ranked["factor"].iloc[0] == expected
    assert next(iter(search.chosen)) == expected
    assert qv.scan_slm(cross, "y", covariates=[expected], permutations=0).n == N


def test_unusable_columns_and_the_trait_on_another_scale_are_passed_over(diet):
    result, diets = diet
    table = pd.DataFrame(
        {
            "constant": 0.1,
            "empty": np.nan,
            "name": "mouse " + diets.index.to_series(),
            "exp_y": np.exp(result.cross.column("y")),
            "one_infinite": (diets == "fat") * np.r_[np.inf, np.linspace(1, 2, N - 1)],
        },
        diets.index,
    )
    search = search_factors(result, table)
    assert set(search.ranked["factor"]) & {*table.columns, "y"} == {"one_infinite"}
    assert "'exp_y'" in search.notes[0]


def test_names_restrict_the_search_and_mistakes_are_explained(diet):
    result, diets = diet
    assert result.factors(["sex"])["factor"].tolist() == ["sex"]
    with pytest.raises(qv.InputError, match="Did you mean 'sex'"):
        result.factors(["sexx"])
    with pytest.raises(qv.InputError, match="No ID in the added table"):
        result.factors(diets.rename(lambda name: f"m{name}"))
    with pytest.raises(qv.InputError, match="permutations=0"):
        qv.scan_lcqtl(result.cross, "y", permutations=0).factors()


def test_a_search_survives_the_cache(diet):
    search = search_factors(*diet)
    stored = codec.decode(codec.encode(search))
    pd.testing.assert_frame_equal(stored.ranked, search.ranked)
    pd.testing.assert_frame_equal(stored.values, search.values)
    assert stored.finding() == search.finding()


def test_an_interaction_as_a_covariate_equals_its_cells(diet):
    result, diets = diet
    cells = diets + result.cross.column("sex")
    cross = result.cross.with_phenotypes(pd.DataFrame({"a x b": diets, "cells": cells}))
    spelled, plain = (
        qv.scan_slm(cross, "y", covariates=[name], permutations=0).lod["slm"]
        for name in ("a x b x sex", "cells")
    )
    np.testing.assert_allclose(spelled, plain, atol=1e-8)
    with pytest.raises(qv.InputError, match="is the trait"):
        qv.scan_slm(cross, "y", covariates=["y x sex"])
