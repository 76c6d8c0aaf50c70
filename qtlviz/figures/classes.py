"""The two classes: their coefficients, who is in them, and what goes with them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qtlviz.figures import theme

if TYPE_CHECKING:
    from qtlviz.analysis.factors import FactorSearch
    from qtlviz.analysis.lcqtl import LcqtlResult

_GROUPS = {
    "everyone": ("Everyone", theme.TEST_COLOURS["one_class"], "circle-open"),
    "class_1": (theme.CLASS_NAMES[0], theme.CLASS_COLOURS[0], "circle"),
    "class_2": (theme.CLASS_NAMES[1], theme.CLASS_COLOURS[1], "square"),
}
_NORMAL_95 = 1.96


def plotted_coefficients(result: LcqtlResult) -> pd.DataFrame:
    """The QTL's coefficients or, with no QTL, the covariates' and the intercept."""
    assert result.classes is not None
    table = result.classes.coefficients
    qtl = table[table["kind"] == "qtl"]
    return table if qtl.empty else qtl


def coefficients_figure(result: LcqtlResult) -> go.Figure:
    """Each effect in one regression on everyone and in each class, with its 95% interval."""
    table = plotted_coefficients(result)
    terms = pd.Index(table["term"].unique())
    traces = []
    for offset, (group, (name, colour, symbol)) in enumerate(_GROUPS.items(), -1):
        rows = table[table["group"] == group]
        margin = _NORMAL_95 * rows["se"].to_numpy()
        traces.append(
            {
                **{"type": "scatter", "mode": "markers", "name": name, "customdata": margin},
                "x": rows["estimate"].to_numpy(),
                "y": terms.get_indexer(rows["term"]) + 0.24 * offset,
                "marker": {"color": colour, "size": 8, "symbol": symbol},
                "error_x": {"array": margin, "color": colour, "thickness": 1.5, "width": 0},
                "hovertemplate": f"%{{x:.3g}} ± %{{customdata:.2g}}<extra>{name}</extra>",
            }
        )
    return theme.figure(
        traces,
        xaxis={"title": {"text": f"Effect on {theme.text(result.design.label)}"}, "zeroline": True},
        yaxis={
            "tickvals": list(range(len(terms))),
            "ticktext": [theme.text(term).replace(": ", "<br>") for term in terms],
            **{"range": [len(terms) - 0.5, -0.5], "showgrid": False, "fixedrange": True},
            "minor": {"tickvals": np.arange(len(terms) - 1) + 0.5, "showgrid": True},
        },
    )


def posterior_figure(result: LcqtlResult) -> go.Figure:
    """Each individual's chance of being in class 1, against its trait value."""
    design, chance = result.design, result.posterior.iloc[:, 0].to_numpy()
    traces = [
        {
            **_points(index, design.ids[members]),
            **{"x": design.y[members], "y": chance[members]},
            "hovertemplate": "%{text}: %{x:.4g}<br>Chance of class 1: %{y:.0%}<extra></extra>",
        }
        for index, members in enumerate(_members(result.assigned))
    ]
    return theme.figure(
        traces,
        xaxis={"title": {"text": theme.text(design.label)}},
        yaxis={"title": {"text": "Chance of class 1"}, "range": [-0.04, 1.04], "tickformat": ".0%"},
    )


def factor_figure(search: FactorSearch, factor: str) -> go.Figure:
    """A factor by class: every value if it is a number, or else each group's two counts."""
    values = search.values[factor]
    title = {"text": theme.text(factor)}
    if values.dtype == "category":
        counts = pd.crosstab(values, search.assigned).reindex(columns=[1, 2], fill_value=0)
        groups = [theme.text(group) for group in counts.index]
        bars = [
            {
                **{"type": "bar", "orientation": "h", "x": counts[index + 1], "y": groups},
                **{"name": name, "marker": {"color": theme.CLASS_COLOURS[index]}},
                "hovertemplate": f"%{{y}}: %{{x}}<extra>{name}</extra>",
            }
            for index, name in enumerate(theme.CLASS_NAMES)
        ]
        return theme.figure(
            bars,
            barmode="stack",
            legend={"traceorder": "normal"},
            xaxis={"title": {"text": "Individuals"}},
            yaxis={"title": title, "type": "category", "autorange": "reversed", "showgrid": False},
        )
    boxes = []
    for index, members in enumerate(_members(search.assigned)):
        points, colour = _points(index, values.index[members]), theme.CLASS_COLOURS[index]
        del points["mode"]
        boxes.append(
            {
                **points,
                **{"type": "box", "y": values.to_numpy()[members], "showlegend": False},
                **{"boxpoints": "all", "pointpos": 0, "jitter": 0.8, "hoveron": "points"},
                "line": {"color": colour, "width": 1.5},
                "fillcolor": theme.translucent(colour, 0.1),
                "hovertemplate": "%{text}: %{y:.4g}<extra></extra>",
            }
        )
    return theme.figure(boxes, yaxis={"title": title})


def _members(assigned: pd.Series) -> list[np.ndarray]:
    return [(assigned == number).to_numpy() for number in (1, 2)]


def _points(index: int, ids: pd.Index) -> dict[str, Any]:
    return {
        **{"type": "scatter", "mode": "markers", "name": theme.CLASS_NAMES[index]},
        "text": [theme.text(name) for name in ids],
        "marker": {"color": theme.CLASS_COLOURS[index], "size": 5, "opacity": 0.7},
    }
