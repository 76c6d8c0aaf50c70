import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import qtlviz as qv
from qtlviz.analysis.explanations import compare_explanations
from qtlviz.analysis.factors import search_factors
from qtlviz.cross.lessons import lesson
from qtlviz.figures.class_set import class_figures

QUICK = {"step": 0, "permutations": 40, "reruns": 19}


@pytest.fixture(scope="module")
def classed():
    cross = lesson("hidden_classes", n=500, effect=3, other_effect=-1.5, share=0.3).cross
    return qv.scan_lcqtl(cross, "trait", **QUICK)


def test_the_standard_fit_is_statsmodels(classed):
    standard = compare_explanations(classed).table.iloc[0]
    fit = sm.OLS(classed.design.y, classed.model.matrix).fit()
    assert standard["loglik"] == pytest.approx(fit.llf)
    assert standard["parameters"] == fit.df_model + 2
    assert standard["shapiro_p"] == pytest.approx(stats.shapiro(fit.resid).pvalue)


def test_the_mean_variance_fit_is_the_maximum_that_scipy_finds(classed):
    y, matrix = classed.design.y, classed.model.matrix

    def misfit(theta):
        mean, log_sd = theta.reshape(2, -1) @ matrix.T
        return -stats.norm.logpdf(y, mean, np.exp(log_sd)).sum()

    start = np.zeros(2 * matrix.shape[1])
    start[0] = y.mean()
    row = compare_explanations(classed).table.iloc[1]
    assert row["loglik"] == pytest.approx(-optimize.minimize(misfit, start).fun, abs=1e-3)
    assert row["parameters"] == len(start)


def test_the_true_explanation_wins_and_leaves_standard_normal_residuals(classed):
    comparison = compare_explanations(classed)
    assert comparison.table.set_index("model")["behind"].idxmin() == "Two classes"
    assert stats.kstest(comparison.residuals["Two classes"], "norm").pvalue > 0.05


def test_skew_shows_in_the_residuals():
    result = qv.scan_lcqtl(lesson("skew").cross, "trait", **QUICK)
    standard = compare_explanations(result).table.iloc[0]
    assert standard["skewness"] > 1
    assert max(standard["shapiro_p"], standard["dagostino_p"]) < 1e-4


def test_every_figure_is_drawn_with_the_users_text_kept_as_text(classed):
    name = '<a href="x">%{y}</a>'
    columns = classed.cross.phenotypes.rename(columns={"trait": name, "true_class": name * 2})
    cross = classed.cross.replace(phenotypes=columns.rename(lambda i: f"<i>{i}"))
    result = qv.scan_lcqtl(cross, name, **QUICK)
    figures = class_figures(result, compare_explanations(result), search_factors(result))
    assert list(figures) == [
        *("class-profiles", "reruns", "variance-explained", "coefficients", "posteriors"),
        *("residuals", "factor-1"),
    ]
    for shown in figures.values():
        drawn = repr(shown.figure.to_plotly_json())
        assert "<a href" not in drawn and "<i>" not in drawn


def test_profiles_share_their_axes_and_ring_the_class_only_peaks(classed):
    figure = class_figures(classed)["class-profiles"].figure
    assert figure.layout.yaxis.range == figure.layout.yaxis2.range == figure.layout.yaxis3.range
    peaks = classed.class_peaks()
    ringed = [y for trace in figure.data if trace.name == "Only within a class" for y in trace.y]
    assert ringed and sorted(ringed) == sorted(peaks.loc[peaks["class_only"], "lod"])


def test_without_permutations_there_is_one_panel(classed):
    figures = class_figures(qv.scan_lcqtl(classed.cross, "trait", step=0, permutations=0))
    assert list(figures) == ["class-profiles"]
    assert {trace.yaxis for trace in figures["class-profiles"].figure.data} == {"y"}
