"""The figures of the cross checks. What a finding names is drawn in `marks.FLAGGED`."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go

from qtlviz.analysis.checks.report import CrossCheck
from qtlviz.errors import unknown
from qtlviz.figures.checks import individuals, markers, traits

_FIGURES: dict[str, Callable[..., go.Figure]] = {
    "map": markers.map_figure,
    "missing markers": markers.missing_figure,
    "segregation": markers.segregation_figure,
    "linkage": markers.linkage_figure,
    "missing genotypes": individuals.gaps_figure,
    "missing individuals": individuals.missing_figure,
    "crossovers": individuals.crossovers_figure,
    "duplicates": individuals.duplicates_figure,
    "sex": individuals.sex_figure,
    "trait": traits.distribution_figure,
    "correlations": traits.correlation_figure,
}


def check_figure(report: CrossCheck, what: str, **options: Any) -> go.Figure:
    if what not in _FIGURES:
        raise unknown("figure", what, _FIGURES)
    return _FIGURES[what](report, **options)
