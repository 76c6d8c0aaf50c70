import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.analysis.locus import grouping, mean_sd
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.figures.genome_axis import GenomeAxis
from qtlviz.figures.locus import genotype_figure
from qtlviz.figures.trait import histogram_figure


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    markers = even_map(spacing=20, x_length=60)
    cross, x = simulate_genotypes(200, "f2", markers, [("2", 40.0)], seed=rng)
    cross = with_traits(cross, y=x[:, 0] + rng.normal(size=200), age=rng.normal(70, 5, 200))
    return qv.scan_slm(cross, "y", permutations=100, exclude=[cross.ids[0]])


def test_means_and_sds_are_those_of_the_calls_at_a_marker(result):
    locus = qv.at_locus(result, "2", 40.0)
    cross = result.cross
    sex = np.where(cross.is_male, "male", "female")
    table = cross.phenotypes.assign(call=cross.genotypes[locus.marker], group=sex).iloc[1:]
    expected = table.groupby(["call", "group"])["y"].agg(["size", "mean", "sem", "std"])
    np.testing.assert_allclose(locus.summary[["n", "mean", "mean_se", "sd"]], expected)


@pytest.mark.parametrize("shape", [2, 1000])
def test_the_sds_standard_error_is_its_spread_over_repeats(shape):
    draws = np.random.default_rng(1).gamma(shape, size=(400, 300))
    table = pd.DataFrame({"value": draws.ravel(), "genotype": np.arange(400).repeat(300)})
    summary = mean_sd(table.assign(group="all"))
    assert summary["sd_se"].mean() == pytest.approx(summary["sd"].std(), rel=0.12)


def test_males_have_one_x(result):
    people = qv.at_locus(result, "X", 20).individuals
    assert set(people.loc[people["group"] == "male", "genotype"]) == {"A/Y", "B/Y"}
    assert set(people.loc[people["group"] == "female", "genotype"]) == {"AA", "AB"}


def test_a_quantity_groups_by_its_median_and_labels_join_by_id(result):
    assert sorted(grouping(result, "age").value_counts()) == [99, 100]
    labels = pd.Series("a", result.design.ids[:0:-1])
    assert grouping(result, labels).tolist() == ["not known"] + ["a"] * 198


def test_every_individual_is_drawn_once_at_its_value(result):
    figure = genotype_figure(qv.at_locus(result, "2", 30.0))
    traces = [trace for trace in figure.data if trace.customdata is not None]
    drawn = [pair for trace in traces for pair in zip(trace.customdata, trace.y, strict=True)]
    assert sorted(drawn) == sorted(result.cross.column("y").iloc[1:].items())


@pytest.mark.parametrize("values", [[0, 1, 1, 2, 90], [1e-9, 2e-9, 2.5e-9], [0.5, 0.5]])
def test_a_histogram_bar_says_which_values_it_holds(values):
    values = pd.Series(values, dtype=float)
    (bars,) = histogram_figure(values, "y").data
    assert [values.between(*ends, "left").sum() for ends in bars.customdata] == list(bars.y)
    assert sum(bars.y) == len(values)


@pytest.mark.parametrize("chromosome", [None, "3"])
def test_a_point_on_the_axis_leads_back_to_its_locus(result, chromosome):
    axis = GenomeAxis(result.lod, chromosome)
    for locus in result.lod.iloc[axis.rows[::17]].itertuples():
        assert axis.locate(axis.x(locus.chr, locus.pos)) == (locus.chr, pytest.approx(locus.pos))


def test_the_scan_figure_gives_the_x_its_own_threshold(result):
    dashed = next(t for t in result.plot().data if t.line.dash and not t.name)
    assert list(pd.Series(dashed.y).dropna().unique()) == result.thresholds().loc["slm"].tolist()
    curve = next(t for t in result.plot(axis="p", chromosome="2").data if t.name == "Standard")
    assert 10 ** -max(curve.y) == pytest.approx(result.peaks()["p_genome"].min())
