"""The evidence at one locus: every individual, and the mean against the SD."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qtlviz.analysis.locus import AtLocus
from qtlviz.figures import theme

CONFIDENT = 0.8
"""A genotype less probable than this is drawn as an open circle."""
# Neighbouring genotypes often lie close together, so their labels point different ways.
_CORNERS = ("top left", "bottom right", "top right")
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "x", "star")


def genotype_figure(locus: AtLocus, marked: tuple[str, ...] = ()) -> go.Figure:
    """Every individual's value by genotype, with each group's mean and its standard error.

    `marked` are IDs to ring. Each point's `customdata` is its ID.
    """
    people = locus.individuals
    groups = list(people["group"].cat.categories)
    genotypes = list(locus.genotypes)
    colours = theme.group_colours(groups)
    width = 0.76 / len(groups)

    def centre(genotype: Any, group: Any) -> Any:
        return genotype + (group - (len(groups) - 1) / 2) * width

    codes = [people[name].cat.codes.to_numpy(int) for name in ("genotype", "group")]
    x, y = centre(*codes), people["value"].to_numpy()
    for column in np.unique(x):
        members = x == column
        x[members] += 0.42 * width * _swarm(y[members], float(np.ptp(y)))

    ids, chance = people.index.to_numpy(object), people["probability"].to_numpy()
    size = float(np.clip(100 / np.sqrt(len(y)), 3, 7))
    traces: list[dict[str, Any]] = []
    for index, group in enumerate(groups):
        for sure in (True, False):
            rows = (codes[1] == index) & ((chance >= CONFIDENT) == sure)
            if not (sure or rows.any()):
                continue
            marker = {"color": colours[group], "size": size, "opacity": 0.75}
            words = zip(ids[rows], chance[rows], strict=True)
            traces.append(
                {
                    **{"x": x[rows], "y": y[rows], "customdata": ids[rows].tolist()},
                    "mode": "markers",
                    "marker": {**marker, "symbol": "circle" if sure else "circle-open"},
                    "name": theme.text(group),
                    "legendgroup": str(index),
                    "showlegend": sure and len(groups) > 1,
                    "text": [f"<b>{theme.text(i)}</b><br>Genotype {p:.0%} sure" for i, p in words],
                    "hovertemplate": "%{text}<br>Value %{y:.4g}<extra></extra>",
                }
            )

    summary = locus.summary
    at = centre(
        pd.Index(genotypes).get_indexer(summary["genotype"]),
        pd.Index(groups).get_indexer(summary["group"]),
    )
    quiet = {"mode": "markers", "showlegend": False, "hoverinfo": "skip"}
    dash = {"symbol": "line-ew", "size": 14, "line": {"color": theme.INK, "width": 2}}
    errors = _bars(summary["mean_se"], theme.INK)
    traces.append({"x": at, "y": summary["mean"], "marker": dash, "error_y": errors, **quiet})
    if (ringed := people.index.isin(marked)).any():
        ring = {"symbol": "circle-open", "size": size + 7, "color": theme.INK}
        traces.append({"x": x[ringed], "y": y[ringed], "marker": ring, **quiet})

    counts = people["genotype"].value_counts()
    xaxis = {
        "title": {"text": f"Genotype on {theme.text(locus.place)}"},
        "tickvals": list(range(len(genotypes))),
        "ticktext": [f"{theme.text(name)} ({counts[name]:,})" for name in genotypes],
        "range": [-0.5, len(genotypes) - 0.5],
    }
    legend = {"itemsizing": "constant"}
    yaxis = {"title": {"text": theme.text(locus.label)}}
    return theme.figure(traces, xaxis=xaxis, yaxis=yaxis, dragmode="select", legend=legend)


def mean_sd_figure(locus: AtLocus) -> go.Figure:
    """Each genotype and group's mean against its SD, with bars of one standard error."""
    summary = locus.summary.dropna(subset="sd")
    groups = list(locus.individuals["group"].cat.categories)
    traces: list[dict[str, Any]] = []
    for index, (group, colour) in enumerate(theme.group_colours(groups).items()):
        part = summary[summary["group"] == group]
        marker = {"color": colour, "size": 10, "symbol": _SYMBOLS[index % len(_SYMBOLS)]}
        traces.append(
            {
                **{"x": part["mean"], "y": part["sd"], "customdata": part["n"]},
                "mode": "lines+markers+text",
                "name": theme.text(group),
                "text": [f" {theme.text(name)} " for name in part["genotype"]],
                "textposition": [_CORNERS[i % len(_CORNERS)] for i in range(len(part))],
                "textfont": {"color": theme.INK, "size": 11},
                "cliponaxis": False,
                "line": {"color": theme.translucent(colour, 0.45), "width": 1, "dash": "dot"},
                "marker": marker,
                "error_x": _bars(part["mean_se"], colour),
                "error_y": _bars(part["sd_se"], colour),
                "hovertemplate": f"<b>{theme.text(group)},%{{text}}</b> (n = %{{customdata}})"
                "<br>Mean %{x:.4g}<br>SD %{y:.4g}<extra></extra>",
            }
        )
    return theme.figure(
        traces,
        showlegend=len(groups) > 1,
        xaxis={"title": {"text": f"Mean of {theme.text(locus.label)}"}},
        yaxis={"title": {"text": "Standard deviation"}},
    )


def _bars(sizes: pd.Series, colour: str) -> dict[str, Any]:
    return {"array": sizes.to_numpy(), "color": colour, "thickness": 1.3, "width": 0}


def _swarm(values: np.ndarray, extent: float) -> np.ndarray:
    """Offsets from -1 to 1 that spread points further apart where more of them are close."""
    order = np.argsort(values, kind="stable")
    ordered, reach = values[order], 0.04 * extent
    crowd = np.searchsorted(ordered, ordered + reach, "right")
    crowd -= np.searchsorted(ordered, ordered - reach) + 1
    # Multiples of the golden ratio fill the width evenly, and the same way every time.
    spread = 2 * (np.arange(len(values)) * 0.6180339887 % 1) - 1
    offsets = np.empty(len(values))
    offsets[order] = spread * np.sqrt(crowd / max(crowd.max(), 1))
    return offsets
