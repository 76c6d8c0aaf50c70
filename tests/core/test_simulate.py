"""The simulator against Mendel and Haldane, and the Cross that it makes."""

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cross.simulate import even_map, simulate_genotypes

R = (1 - np.exp(-0.4)) / 2
"""The recombination fraction over 20 cM."""


@pytest.mark.parametrize(
    ("cross_type", "shares", "switching"),
    [
        ("f2", [0.25, 0.5, 0.25], 1 - (1 - R) ** 2 - R**2 / 2),
        ("bc", [0.5, 0.5, 0], R),
        ("dh", [0.5, 0, 0.5], R),
        ("riself", [0.5, 0, 0.5], 2 * R / (1 + 2 * R)),
        ("risib", [0.5, 0, 0.5], 4 * R / (1 + 6 * R)),
    ],
)
def test_segregation_and_linkage(cross_type, shares, switching):
    cross, x = simulate_genotypes(20_000, cross_type, even_map([20], 20), [("1", 20.0)])
    first, second = cross.calls.T
    np.testing.assert_allclose(np.bincount(first, minlength=4)[1:] / 20_000, shares, atol=0.015)
    assert np.mean(first != second) == pytest.approx(switching, abs=0.015)
    np.testing.assert_array_equal(x[:, 0], second - 2)


def test_x_genotypes_follow_sex_and_direction():
    cross, _ = simulate_genotypes(300, "f2", even_map([], 10, 30), reverse_share=0.5)
    calls, male, reverse = cross.genotypes, cross.is_male, cross.is_reverse
    assert set(calls[male].stack()) == {"AA", "BB"}
    assert set(calls[~male & ~reverse].stack()) == {"AA", "AB"}
    assert set(calls[~male & reverse].stack()) == {"AB", "BB"}


@pytest.mark.parametrize("name", ["Ia", "Ib", "Ic", "II", "skewed", "shifted"])
def test_scenario_qtl_explain_15_percent(name):
    cross = qv.scenario(name, n=20_000, spacing=1).cross
    x = cross.calls[:, cross.markers.index.get_indexer(["c1m34", "c3m70", "c5m58"])]
    y = cross.phenotypes["y"]
    residual = np.linalg.lstsq(np.c_[np.ones(len(y)), x], y)[1][0]
    assert 1 - residual / len(y) / y.var() == pytest.approx(0.15, abs=0.02)


def test_a_cross_cannot_be_changed():
    cross = qv.simulate_cross(20).cross
    table = cross.phenotypes
    table.loc["1", "y"] = 99
    assert cross.phenotypes.loc["1", "y"] != 99
    with pytest.raises(ValueError, match="read-only"):
        cross.calls[0, 0] = 0
    with pytest.raises(AttributeError):
        cross.cross_type = "bc"


def test_added_columns_join_by_id():
    cross = qv.simulate_cross(20).cross
    added = cross.with_phenotypes(pd.DataFrame({"z": [30.0, 10.0, 0.0]}, [3, 1, 99]))
    assert added.phenotypes["z"].dropna().to_dict() == {"1": 10, "3": 30}
    assert "'99'" in added.notes[-1]
    with pytest.raises(qv.InputError, match="No ID in the added table"):
        cross.with_phenotypes(pd.DataFrame({"z": [1]}, ["mouse1"]))
