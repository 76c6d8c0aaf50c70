"""Figures for teaching: what the permutations gave, and the truth over a scan."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qtlviz.analysis.design import AUTOSOME
from qtlviz.analysis.locus import AtLocus
from qtlviz.analysis.result import ScanResult
from qtlviz.figures import theme
from qtlviz.figures.genome_axis import GenomeAxis

_HEADROOM = 1.15
_TRUTHS = {"mean": "True mean QTL", "variance": "True variance QTL", "class": "True class QTL"}


def maxima_figure(result: ScanResult, test: str) -> go.Figure:
    """The highest LOD of each permutation of the autosomes, the threshold, and the real peak."""
    maxima, threshold = result.maxima[test][AUTOSOME], result.thresholds().at[test, AUTOSOME]
    peak = result.lod[test].max()
    # The threshold is an edge, so that no bar straddles it.
    width = max(maxima.max(), peak) / 70
    edges = np.arange(threshold % width - width, maxima.max() + width, width)
    middles = edges[:-1] + width / 2
    colours = np.where(middles > threshold, theme.TEST_COLOURS["vqtl"], theme.RULE)
    bars = {
        **{"type": "bar", "x": middles, "y": np.histogram(maxima, edges)[0], "width": 0.9 * width},
        "marker": {"color": colours.tolist(), "line": {"width": 0}},
        "hovertemplate": "%{y} shuffles near LOD %{x:.1f}<extra></extra>",
    }
    marks = [
        _mark(threshold, "5% threshold", theme.MUTED, "4px,4px", 1),
        _mark(peak, "The real scan", theme.INK, "solid", 0.86),
    ]
    return theme.figure(
        [bars],
        shapes=[line for line, _ in marks],
        annotations=[label for _, label in marks],
        xaxis={"title": {"text": "Highest LOD in the genome"}, "range": [0, 82 * width]},
        yaxis={"title": {"text": "Shuffles"}},
    )


def with_truth(figure: go.Figure, loci: pd.DataFrame, qtl: pd.DataFrame) -> go.Figure:
    """A copy of a whole-genome figure with the true QTL (chr, pos, kind) marked."""
    axis, marked = GenomeAxis(loci), figure.to_plotly_json()
    layout = marked["layout"]
    layout["yaxis"]["range"] = [0, _HEADROOM * layout["yaxis"]["range"][1]]
    for chromosome, pos, kind in qtl[["chr", "pos", "kind"]].itertuples(index=False):
        line, label = _mark(float(axis.x(chromosome, pos)), _TRUTHS[kind], theme.ACCENT, "dot", 1)
        label["yanchor"] = "top"
        layout["shapes"] = [*layout.get("shapes", []), line]
        layout["annotations"] = [*layout.get("annotations", []), label]
    return theme.figure(marked["data"], **layout)


def with_room_for(mean_sd: go.Figure, other: AtLocus) -> go.Figure:
    """A copy of a mean-SD plot whose axes also take in another locus's points."""
    unseen = {"mode": "markers", "opacity": 0, "hoverinfo": "skip", "showlegend": False}
    points = {"x": other.summary["mean"].to_numpy(), "y": other.summary["sd"].to_numpy(), **unseen}
    drawn = mean_sd.to_plotly_json()
    return theme.figure([*drawn["data"], points], **drawn["layout"])


def _mark(x: float, text: str, colour: str, dash: str, top: float) -> tuple[dict, dict]:
    """An upright line, and the label above it."""
    place = {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": top, "yref": "paper"}
    label = {"x": x, "y": top, "yref": "paper", "yanchor": "bottom", "bgcolor": theme.PAPER}
    return (
        {**place, "line": {"color": colour, "width": 1.6, "dash": dash}},
        {**label, "text": text, "font": {"color": colour}},
    )
