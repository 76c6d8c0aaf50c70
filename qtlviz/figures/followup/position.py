"""A chromosome's LOD curve over its position intervals."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from qtlviz.analysis.followup.position import Position
from qtlviz.figures import theme
from qtlviz.figures.genome_axis import GenomeAxis

_MOST_BINS = 50


def intervals_figure(answer: Position) -> go.Figure:
    """The curve and the resamples' peaks above; each interval and the markers below."""
    curve, table = answer.curve, answer.table
    axis = GenomeAxis(curve, answer.peak.chr)
    colour = theme.TEST_COLOURS[answer.peak.test]
    line = {
        "type": "scatter",
        **axis.curve(curve["lod"]),
        "yaxis": "y2",
        "name": f"{theme.TEST_NAMES[answer.peak.test]} LOD",
        "mode": "lines+markers" if len(curve) == 1 else "lines",
        "line": {"color": colour, "width": 2.5},
        "hovertemplate": "%{x:.1f} cM<br>LOD %{y:.2f}<extra></extra>",
    }
    bars = [
        {
            "type": "scatter",
            "x": [row["lo"], row["hi"]],
            "y": [row["interval"]] * 2,
            "text": [theme.text(row["lo_marker"]), theme.text(row["hi_marker"])],
            "yaxis": "y3",
            "mode": "lines+markers",
            "line": {"color": colour, "width": 5},
            "marker": {"symbol": "line-ns", "size": 11, "line": {"color": colour, "width": 2}},
            "hovertemplate": "%{x:.1f} cM, flanked by %{text}<extra></extra>",
            "showlegend": False,
        }
        for row in table.to_dict("records")
    ]
    rows = [*table["interval"], "Markers"]
    top = {"domain": [0.34, 1], "rangemode": "tozero"}
    return theme.figure(
        [*_resamples(answer, colour), line, *bars, _markers(answer)],
        xaxis={**axis.layout(), "anchor": "y3"},
        yaxis={**top, "visible": False},
        yaxis2={**top, "overlaying": "y", "tickmode": "auto", "title": {"text": "LOD"}},
        yaxis3={
            "domain": [0, 0.3],
            "type": "category",
            "categoryarray": rows,
            "range": [len(rows) - 0.5, -0.5],
            "showgrid": False,
        },
        bargap=0.08,
        showlegend=True,
    )


def _resamples(answer: Position, colour: str) -> list[dict[str, Any]]:
    pos = answer.curve["pos"].to_numpy()
    if not len(answer.bootstrap) or not np.ptp(pos):
        return []
    # Bins narrower than the grid would leave gaps that mean nothing.
    width = max(np.ptp(pos) / _MOST_BINS, np.diff(pos).max() if len(pos) > 20 else 0)
    edges = np.arange(pos[0] - width / 2, pos[-1] + width, width)
    counts = np.histogram(answer.bootstrap, edges)[0]
    bars = {
        "type": "bar",
        "x": edges[:-1] + width / 2,
        "y": counts / counts.sum(),
        "name": f"Peaks of {len(answer.bootstrap):,} resamples",
        "marker": {"color": theme.translucent(colour, 0.22), "line": {"width": 0}},
        "hovertemplate": "%{y:.1%} of resamples peak near %{x:.0f} cM<extra></extra>",
    }
    return [bars]


def _markers(answer: Position) -> dict[str, Any]:
    markers = answer.curve.dropna(subset="marker")
    labels = [theme.text(name) for name in markers["marker"]]
    if "mb" in markers:
        labels = [f"{name}, {mb:.1f} Mb" for name, mb in zip(labels, markers["mb"], strict=True)]
    return {
        "type": "scatter",
        "x": markers["pos"].to_numpy(),
        "y": ["Markers"] * len(markers),
        "text": labels,
        "yaxis": "y3",
        "mode": "markers",
        "marker": {"symbol": "line-ns", "size": 9, "line": {"color": theme.MUTED, "width": 1.2}},
        "hovertemplate": "%{text}, %{x:.1f} cM<extra></extra>",
        "showlegend": False,
    }
