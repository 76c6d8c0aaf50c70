"""A small run of the calibration suite. Each bound fails a method that just meets its target
less than once in a hundred."""

import pandas as pd
import pytest
from scipy.stats import binom, poisson

from benchmarks.calibrate_lcqtl import measure
from qtlviz.cross.scenarios import ONE_CLASS, TWO_CLASS

SEEDS = range(5000, 5002)


@pytest.fixture(scope="module")
def rows():
    cases = [(name, seed) for name in (*ONE_CLASS, *TWO_CLASS) for seed in SEEDS]
    measured = [measure(*case, permutations=30, reruns=19) for case in cases]
    return pd.DataFrame(measured, [name for name, _ in cases])


def test_one_class_traits_are_rarely_given_classes(rows):
    distinct = rows.loc[list(ONE_CLASS), "distinct"]
    assert distinct.sum() <= binom.ppf(0.99, len(distinct), 0.06)
    varies = rows.loc[["II", "III", "skewed", "heavy", "lognormal"], "varies"]
    assert varies.sum() <= binom.ppf(0.99, len(varies), 0.08)
    assert rows.loc[["skewed", "heavy", "lognormal"], "paper"].mean() > 0.5


def test_two_class_traits_are_recognised(rows):
    varies = rows.loc[list(TWO_CLASS), "varies"]
    assert varies.sum() >= binom.ppf(0.01, len(varies), 0.95)
    distinct = rows.loc[["Ia", "Ib", "Ic"], "distinct"]
    assert distinct.sum() >= binom.ppf(0.01, len(distinct), 0.75)


def test_qtl_are_found_and_few_are_false(rows):
    found = 3 * rows.loc[["Ia", "Ib", "Ic"], "found"]
    assert round(found.sum()) >= binom.ppf(0.01, 3 * len(found), 0.91)
    assert rows["false"].sum() <= poisson.ppf(0.99, 0.3 * len(rows))
