"""The evidence behind a verdict: the reruns, the variance explained and the residuals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from qtlviz.analysis.wording import p_text
from qtlviz.figures import theme
from qtlviz.figures.panels import heading

if TYPE_CHECKING:
    from qtlviz.analysis.explanations import Comparison
    from qtlviz.analysis.lcqtl import LcqtlResult

NULL_NAMES = {"A": "One genetic model", "B": "A variance QTL"}
EXPLANATION_COLOURS = tuple(theme.TEST_COLOURS[test] for test in ("slm", "mvqtl", "two_class"))
_TRAIT = theme.TEST_COLOURS["two_class"]
_GOLDEN = (5**0.5 - 1) / 2


def reruns_figure(result: LcqtlResult) -> go.Figure:
    """For each null that was tried, the trait among traits rebuilt under that null."""
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    domains = [(0, 1)] if len(result.nulls) == 1 else [(0.73, 1), (0, 0.27)]
    for index, null in enumerate(result.nulls.values()):
        suffix = str(index + 1) if index else ""
        common = {"type": "scatter", "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        common |= {"mode": "markers", "hovertemplate": "%{x:.1f}<extra></extra>"}
        # Spread evenly up and down, so that equal values do not hide one another.
        heights = (0.5 + np.argsort(np.argsort(null.reruns)) * _GOLDEN) % 1 - 0.5
        traces += [
            {
                **{**common, "x": null.reruns, "y": heights, "name": "Reruns"},
                "marker": {"color": theme.TEST_COLOURS["slm"], "size": 7, "opacity": 0.65},
            },
            {
                **{**common, "x": [null.observed], "y": [0], "name": "This trait"},
                **{"mode": "markers+text", "text": "This trait", "textposition": "top center"},
                **{"textfont": {"color": _TRAIT, "size": 11}, "cliponaxis": False},
                "marker": {"color": _TRAIT, "size": 13, "symbol": "diamond"},
            },
        ]
        layout[f"xaxis{suffix}"] = {"title": {"text": null.statistic}, "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] = {
            "domain": domains[index],
            **{
                "visible": False,
                "range": [-0.7, 0.9] if len(domains) == 2 else [-1, 1.4],
                "fixedrange": True,
            },
        }
        outcome = "ruled out" if null.beaten else "not ruled out"
        evidence = f": {outcome} ({theme.text(p_text(null.p))}, {len(null.reruns)} reruns)"
        layout["annotations"].append(heading(NULL_NAMES[null.name], 0, domains[index][1], evidence))
    return theme.figure(traces, showlegend=False, margin={"l": 14, "t": 22, "r": 24}, **layout)


def variance_figure(result: LcqtlResult) -> go.Figure:
    """The share of variance given to QTL, and below it the paper's figure beside its null value."""
    shares = result.variance_explained()
    rows = {
        "one_class": ("QTL, with one class", theme.TEST_COLOURS["one_class"]),
        "two_class": ("QTL, with two classes", _TRAIT),
        "class_1": ("QTL, within class 1", theme.CLASS_COLOURS[0]),
        "class_2": ("QTL, within class 2", theme.CLASS_COLOURS[1]),
        "paper": ("Ye et al.'s measure", theme.RULE),
        "paper_null": ("The same, with no classes", theme.RULE),
    }
    shares = shares[list(rows)].dropna()
    places = np.arange(len(shares)) + 0.6 * shares.index.str.startswith("paper")
    bars = {
        **{"type": "bar", "orientation": "h", "x": shares.to_numpy(), "y": places, "width": 0.7},
        **{"texttemplate": "%{x:.0%}", "textposition": "outside", "cliponaxis": False},
        "marker": {"color": [rows[name][1] for name in shares.index]},
        "hoverinfo": "skip",
    }
    return theme.figure(
        [bars],
        xaxis={"title": {"text": "Share of variance"}, "tickformat": ".0%", "range": [0, 1]},
        yaxis={
            **{"tickvals": places, "ticktext": [rows[name][0] for name in shares.index]},
            **{"autorange": "reversed", "showgrid": False, "fixedrange": True},
        },
        margin={"t": 8, "r": 36},
    )


def qq_figure(comparison: Comparison) -> go.Figure:
    """Each explanation's residuals against a normal's. Points on the line mean a good fit."""
    quantiles = comparison.quantiles
    expected, low, high = (quantiles[name].to_numpy() for name in ("expected", "low", "high"))
    names = comparison.table["model"].tolist()
    reach = 1.06 * max(np.nanmax(np.abs(quantiles[names].to_numpy())), high[-1])
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for index, (name, colour) in enumerate(zip(names, EXPLANATION_COLOURS, strict=True)):
        suffix = str(index + 1) if index else ""
        common = {"type": "scatter", "xaxis": f"x{suffix}", "hoverinfo": "skip", "mode": "lines"}
        band = {"x": np.r_[expected, expected[::-1]], "y": np.r_[low, high[::-1]]}
        ends = expected[[0, -1]]
        traces += [
            {**common, **band, "fill": "toself", "fillcolor": theme.GRID, "line": {"width": 0}},
            {**common, "x": ends, "y": ends, "line": {"color": theme.MUTED, "width": 1}},
            {
                **common,
                **{"mode": "markers", "x": expected, "y": quantiles[name].to_numpy(), "name": name},
                "marker": {"color": colour, "size": 4},
            },
        ]
        left = index * 0.345
        layout[f"xaxis{suffix}"] = {
            "domain": [left, left + 0.31],
            "title": {"text": "Normal quantile"},
        }
        layout["annotations"].append(heading(name, left, 1))
    residual = {"title": {"text": "Residual"}, "range": [-reach, reach]}
    return theme.figure(traces, yaxis=residual, showlegend=False, **layout)
