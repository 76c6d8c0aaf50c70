"""Every figure of a latent class scan, by name."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import plotly.graph_objects as go

from qtlviz.figures import class_evidence, classes
from qtlviz.figures.class_profiles import profiles_figure

if TYPE_CHECKING:
    from qtlviz.analysis.explanations import Comparison
    from qtlviz.analysis.factors import FactorSearch
    from qtlviz.analysis.lcqtl import LcqtlResult


class Shown(NamedTuple):
    title: str
    caption: str
    figure: go.Figure
    height: int
    """In pixels, at which it reads well."""


CAPTIONS = {
    "class-profiles": (
        "Everyone and each class",
        "Each class's threshold allows for the classes having been fitted to this same trait.",
    ),
    "reruns": (
        "The trait among the reruns",
        "Each dot is the whole search, repeated on a trait rebuilt without hidden classes.",
    ),
    "variance-explained": (
        "Variance explained",
        "Quote the share given to QTL. Ye et al.'s measure also rewards overfitting.",
    ),
    "coefficients": (
        "Effects by class",
        "Bars are 95% intervals, which allow for the classes being uncertain.",
    ),
    "posteriors": (
        "Who is in which class",
        "Individuals near 50% could belong to either class.",
    ),
    "residuals": (
        "Residuals under each explanation",
        "If the model is right, about 95% of the points lie in the grey band.",
    ),
}


def class_figures(
    result: LcqtlResult, comparison: Comparison | None = None, factors: FactorSearch | None = None
) -> dict[str, Shown]:
    """The figures that the result has data for, under names fit for files."""
    drawn = {"class-profiles": (profiles_figure(result), 460 if result.classes else 280)}
    if result.nulls:
        drawn["reruns"] = class_evidence.reruns_figure(result), 290
    if result.classes is not None:
        drawn["variance-explained"] = class_evidence.variance_figure(result), 290
        drawn["coefficients"] = classes.coefficients_figure(result), coefficients_height(result)
        drawn["posteriors"] = classes.posterior_figure(result), 300
    if comparison is not None:
        drawn["residuals"] = class_evidence.qq_figure(comparison), 280
    shown = {name: Shown(*CAPTIONS[name], *parts) for name, parts in drawn.items()}
    if factors is not None:
        for index, name in enumerate(factors.chosen, 1):
            figure = classes.factor_figure(factors, name)
            shown[f"factor-{index}"] = Shown(f"{name} by class", factors.finding(), figure, 300)
    return shown


def coefficients_height(result: LcqtlResult) -> int:
    return max(300, 80 + 42 * classes.plotted_coefficients(result)["term"].nunique())
