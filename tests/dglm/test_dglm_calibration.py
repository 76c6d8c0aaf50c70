"""A small run of benchmarks/calibrate_dglm.py, held to binomial bounds."""

import pandas as pd
import pytest
from scipy.stats import binom

import qtlviz as qv
from benchmarks import calibrate_dglm as calibration
from qtlviz.analysis.design import prepare

LENGTHS = (80, 80, 80)


def counts(cases, traits):
    rows = pd.DataFrame(
        {"case": case, "seed": seed, **calibration.measure(case, seed, LENGTHS)}
        for case in cases
        for seed in range(traits)
    )
    return (calibration.rates(rows) * traits).round()


def test_false_positives_are_near_five_percent():
    found = counts(calibration.NO_QTL, 40)[list(calibration.TESTS)]
    assert found.max(axis=None) <= binom.isf(0.001, 40, 0.05)
    assert found.sum().between(*binom.interval(0.998, 200, 0.05)).all()


def test_a_variance_qtl_keeps_its_kind_and_is_no_mqtl():
    found = counts(["variance QTL"], 25).iloc[0]
    assert found["mqtl"] <= binom.isf(0.001, 25, 0.05)
    assert found["kind has variance"] >= binom.ppf(0.001, 25, 0.9)


@pytest.mark.parametrize("case", [case for case in calibration.CASES if case.endswith("mean QTL")])
def test_a_mean_qtl_is_seldom_called_a_variance_qtl(case):
    assert counts([case], 25).at[case, "kind has variance"] <= binom.isf(0.01, 25, 0.1)


@pytest.mark.parametrize("case", ["normal", "variance QTL"])
def test_giving_up_early_agrees_with_the_whole_scan(case):
    cross, settings = calibration.simulate(case, 0, LENGTHS)
    peaks = qv.scan(cross, settings).peaks()
    expected = {f"{t} {'x' if c == 'X' else 'autosome'}" for t, c in peaks[["test", "chr"]].values}
    found = calibration.significant(prepare(cross, settings), calibration.TESTS)
    assert {name for name, passed in found.items() if passed} == expected
