"""Many traits along the genome: a heat map of their scans, and a map of their peaks."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qtlviz.analysis.triage.overview import hotspots, similar_together
from qtlviz.analysis.triage.result import TriageResult
from qtlviz.figures import theme
from qtlviz.figures.genome_axis import GenomeAxis

MOST_PEAKS = 3000
_MOST_LABELS = 30
_LONGEST_LABEL = 24
_FULL_COLOUR = 8.0
_NO_PEAKS = {"text": "This test has no peak to show", "xref": "paper", "yref": "paper", "y": 0.8}
_LOG_TICKS = [2, 5, 10, 20, 50, 100, 200, 500, 1000]


def heat_map(result: TriageResult, test: str, traits: pd.Index | None = None) -> go.Figure:
    """The strongest traits' LODs for one test. A cell's y is its trait's name."""
    lod, bins = similar_together(result, test, traits), result.layout.bins
    axis = GenomeAxis(result.layout.loci)
    edges = _edges(axis, bins)
    colour = theme.ACCENT if test == "slm" else theme.TEST_COLOURS[test]
    names = [theme.text(name) for name in lod.index]
    shade, title, least = lod.to_numpy(np.float32), "LOD", _FULL_COLOUR
    if result.permuted:
        # An outlier can raise a trait's LODs everywhere, and its threshold with them.
        shade = shade / result.thresholds(test, lod.index)[:, None].astype(np.float32)
        title, least = "LOD ÷<br>threshold", 2.0
    top = max(least, float(np.quantile(shade.max(axis=1), 0.25)) if len(lod) else 0)
    trace = {
        "type": "heatmap",
        "x": edges,
        "y": names if len(lod) else None,
        "z": shade,
        "customdata": lod.to_numpy(np.float32),
        "zmin": 0,
        "zmax": top,
        "colorscale": [[0, theme.PAPER], [0.2, theme.PAPER], [0.8, colour], [1, theme.INK]],
        "colorbar": {
            "title": {"text": title, "font": {"size": 11}},
            "thickness": 10,
            "len": 0.5,
            "outlinewidth": 0,
        },
        "hovertemplate": "%{y}<br>LOD %{customdata:.1f}<extra></extra>",
    }
    labelled = len(lod) <= _MOST_LABELS
    yaxis: dict[str, Any] = {
        "type": "category",
        "autorange": "reversed",
        "showgrid": False,
        "showticklabels": labelled,
        "ticks": "",
        "tickfont": {"size": 10},
        "title": {"text": "" if labelled else f"{len(lod):,} traits"},
    }
    if labelled:
        yaxis |= {"tickvals": names, "ticktext": [_short(name) for name in lod.index]}
    return theme.figure(
        [trace], xaxis=axis.layout(), yaxis=yaxis, shapes=_dividers(axis), margin={"t": 10}
    )


def peak_map(result: TriageResult, test: str) -> go.Figure:
    """Each significant peak at its LOD, under the number of traits that have one in each bin.

    A peak's customdata is [trait, chr, pos, ...] and a bar's [bin, ...].
    """
    axis, colour = GenomeAxis(result.layout.loci), theme.TEST_COLOURS[test]
    peaks, bins = result.peaks(), hotspots(result, test)
    peaks = peaks[peaks["test"] == test].head(MOST_PEAKS)
    edges = _edges(axis, bins)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": axis.x(peaks["chr"], peaks["pos"]),
        "y": peaks["lod"].to_numpy(),
        "customdata": peaks[["trait", "chr", "pos"]].to_numpy(object).tolist(),
        "text": [
            theme.text(f"{trait}: chr {chromosome} at {pos:.0f} cM")
            for trait, chromosome, pos in peaks[["trait", "chr", "pos"]].itertuples(index=False)
        ],
        "marker": {"color": colour, "size": 7 if len(peaks) < 300 else 4, "opacity": 0.75},
        "hovertemplate": "%{text}<br>LOD %{y:.1f}<extra></extra>",
        "showlegend": False,
        "cliponaxis": False,
    }
    bars = [
        {
            "type": "bar",
            "name": "Hotspot",
            "yaxis": "y2",
            "x": ((edges[1:] + edges[:-1]) / 2)[part.index],
            "width": np.diff(edges)[part.index],
            "y": part["traits"].to_numpy(),
            "customdata": [[int(index)] for index in part.index],
            "hovertext": [
                theme.text(f"chr {chromosome}, {lo:.0f}–{hi:.0f} cM")
                for chromosome, lo, hi in part[["chr", "lo", "hi"]].itertuples(index=False)
            ],
            "marker": {"color": theme.ACCENT if hot else theme.RULE, "line": {"width": 0}},
            "hovertemplate": "%{hovertext}<br>Traits with a peak: %{y}<extra></extra>",
            "showlegend": bool(hot),
        }
        for hot, part in bins[bins["traits"] > 0].groupby("hotspot")
    ]
    wide = len(peaks) > 0 and peaks["lod"].max() > 30
    lod_axis = {"type": "log", "tickvals": _LOG_TICKS} if wide else {"rangemode": "tozero"}
    most = max(int(bins["traits"].max()), 2)
    return theme.figure(
        [dots, *bars],
        xaxis=axis.layout(),
        yaxis={"title": {"text": "LOD"}, "domain": [0, 0.62], **lod_axis},
        yaxis2={
            "title": {"text": "Traits"},
            "domain": [0.69, 1],
            "range": [0, 1.05 * most],
            "dtick": 1 if most < 5 else None,
        },
        annotations=[] if len(peaks) else [_NO_PEAKS],
        barmode="overlay",
        shapes=axis.bands(),
    )


def _edges(axis: GenomeAxis, bins: pd.DataFrame) -> np.ndarray:
    """The bins' edges on the axis. Those at a chromosome's ends take in its margins."""
    first = (bins["chr"] != bins["chr"].shift()).to_numpy()
    starts = axis.x(bins["chr"], bins["lo"])
    starts[first] = [axis.span(name)[0] for name in axis.names]
    return np.append(starts, axis.span(axis.names[-1])[1])


def _dividers(axis: GenomeAxis) -> list[dict[str, Any]]:
    path = "".join(f"M{axis.span(name)[0]},0V1" for name in axis.names)
    line = {"color": theme.GRID, "width": 1}
    return [{"type": "path", "path": path, "xref": "x", "yref": "paper", "line": line}]


def _short(name: str) -> str:
    return theme.text(name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…")
