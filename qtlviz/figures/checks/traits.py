"""Figures of a trait's distribution, and of the traits that go with it."""

import numpy as np
import plotly.graph_objects as go

from qtlviz.analysis.checks.phenotypes import related_traits
from qtlviz.analysis.checks.report import CrossCheck
from qtlviz.analysis.traits import trait_values
from qtlviz.errors import unknown
from qtlviz.figures import theme
from qtlviz.figures.checks import marks

_BINS = 40
_LONGEST_TICK = 22


def distribution_figure(report: CrossCheck, trait: str) -> go.Figure:
    """A histogram over a strip of every individual, with outliers and any spike marked."""
    if trait not in report.traits.index:
        raise unknown("trait", trait, report.traits.index)
    shape, values = report.traits.loc[trait], trait_values(report.cross, [trait])[0]
    ids, values = report.cross.ids[~np.isnan(values)], values[~np.isnan(values)]
    outside = ((values < shape["low"]) | (values > shape["high"])) & ~shape["few values"]
    spike = (values == shape["mode"]) & shape["spike"]
    edges = np.histogram_bin_edges(values, _BINS)
    bars = [
        {
            "type": "bar",
            "x": (edges[:-1] + edges[1:]) / 2,
            "y": np.histogram(values[chosen], edges)[0],
            "marker": {"color": colour},
            "hovertemplate": "%{y} near %{x:.4g}<extra></extra>",
        }
        for chosen, colour in ((~(outside | spike), marks.PLAIN), (outside | spike, marks.FLAGGED))
    ]
    jitter = np.random.default_rng(0).random(len(values))
    strip = marks.points(values, jitter, ids, ids[outside], "%{x:.6g}")
    return theme.figure(
        [*bars, *(trace | {"yaxis": "y2"} for trace in strip)],
        xaxis=marks.titled(theme.text(trait), anchor="y2"),
        yaxis=marks.titled("Individuals", domain=[0.22, 1]),
        yaxis2={"domain": [0, 0.18], "visible": False, "range": [-0.25, 1.25], "fixedrange": True},
        barmode="stack",
        bargap=0.06,
        showlegend=False,
    )


def correlation_figure(report: CrossCheck, trait: str) -> go.Figure:
    table = related_traits(report.cross, trait)
    names = [theme.text(name) for name in table]
    short = [name if len(name) <= _LONGEST_TICK else f"{name[:10]}…{name[-10:]}" for name in table]
    cells = {
        "type": "heatmap",
        "z": table.to_numpy(),
        "x": names,
        "y": names,
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": marks.DIVERGING,
        "colorbar": marks.COLOUR_BAR,
        "texttemplate": "%{z:.2f}" if len(table) <= 8 else "",
        "hovertemplate": "%{x} and %{y}<br>rank correlation %{z:.2f}<extra></extra>",
    }
    axis = {"type": "category", "showline": False, "showgrid": False, "ticks": ""}
    axis |= {"tickvals": names, "tickangle": 0}
    # Numbers along the bottom leave the room to the cells.
    numbers = [str(number) for number in range(1, len(names) + 1)]
    labels = [f"{theme.text(name)} ({number})" for name, number in zip(short, numbers, strict=True)]
    return theme.figure(
        [cells],
        xaxis=axis | {"ticktext": numbers},
        yaxis=axis | {"ticktext": labels, "autorange": "reversed"},
        margin={"t": 10},
    )
