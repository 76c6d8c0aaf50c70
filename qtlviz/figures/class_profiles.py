"""The LOD profile of everyone and of each class, on shared axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from qtlviz.figures import theme
from qtlviz.figures.genome_axis import GenomeAxis
from qtlviz.figures.panels import heading
from qtlviz.figures.scan import scan_figure

if TYPE_CHECKING:
    from qtlviz.analysis.lcqtl import LcqtlResult

_GAP = 0.07


def profiles_figure(result: LcqtlResult, chromosome: str | None = None) -> go.Figure:
    """A panel for everyone and, once the classes are fitted, one for each class."""
    everyone = scan_figure(result, chromosome=chromosome)
    panels = {f"Everyone, n = {result.n:,}": (everyone, list[dict[str, Any]]())}
    if result.classes is not None:
        axis = GenomeAxis(result.lod, chromosome)
        for number, (test, size) in enumerate(result.classes.summary["n"].items(), 1):
            scan = scan_figure(result.class_scan, chromosome=chromosome, tests=[str(test)])
            title = f"{theme.CLASS_NAMES[number - 1]}, n = {size:,}"
            panels[title] = scan, _class_only(axis, result, number)

    top = 1.08 * max(scan.layout.yaxis.range[1] for scan, _ in panels.values())
    height = (1 - _GAP * (len(panels) - 1)) / len(panels)
    layout = everyone.layout.to_plotly_json() | {"annotations": []}
    y_axis, traces = layout["yaxis"] | {"range": [0, top], "nticks": 4, "zeroline": True}, []
    for index, (title, (scan, marks)) in enumerate(panels.items()):
        suffix = str(index + 1) if index else ""
        high = 1 - index * (height + _GAP)
        layout[f"yaxis{suffix}"] = y_axis | {"domain": [max(high - height, 0), high]}
        layout["xaxis"]["anchor"] = f"y{suffix}"
        layout["annotations"].append(heading(title, 0, high))
        unlisted = {"showlegend": False, "legendgroup": title} if index else {}
        own = [trace.to_plotly_json() | unlisted for trace in scan.data]
        traces += [trace | {"yaxis": f"y{suffix}"} for trace in own + marks]
    layout["legend"] |= {"x": 1, "xanchor": "right"}
    return theme.figure(traces, **layout)


def _class_only(axis: GenomeAxis, result: LcqtlResult, number: int) -> list[dict[str, Any]]:
    """Rings around a class's peaks that the standard scan of everyone misses."""
    peaks = result.class_peaks()
    marked = peaks[peaks["class_only"] & peaks["chr"].map(axis.shows).astype(bool)]
    own = marked[marked["class"] == number]
    if own.empty:
        return []
    ring = {"symbol": "diamond-open", "size": 14, "color": theme.INK, "line": {"width": 1.3}}
    return [
        {
            **{"x": axis.x(own["chr"], own["pos"]), "y": own["lod"].to_numpy()},
            **{"mode": "markers", "marker": ring, "hoverinfo": "skip", "cliponaxis": False},
            **{"name": "Only within a class", "legendgroup": "only"},
            "showlegend": bool(number == marked["class"].min()),
        }
    ]
