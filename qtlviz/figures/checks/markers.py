"""Figures with a mark for each marker."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from qtlviz.analysis.checks.finding import MAP_FAULTS
from qtlviz.analysis.checks.grids import linkage
from qtlviz.analysis.checks.report import CrossCheck
from qtlviz.figures import theme
from qtlviz.figures.checks import marks
from qtlviz.figures.genome_axis import GenomeAxis

_MAP_STEPS = 300
_LOD_CAP = 12


def map_figure(report: CrossCheck) -> go.Figure:
    """A rung for each marker on each chromosome."""
    markers = report.markers
    codes, names = markers["chr"].factorize()
    pos = markers["pos"].to_numpy()
    ends = markers.groupby(codes)["pos"].agg(["min", "max"]).to_numpy()
    spines = {
        "type": "scatter",
        "mode": "lines",
        "x": np.arange(len(names)).repeat(3),
        "y": np.c_[ends, np.full(len(names), np.nan)].ravel(),
        "line": {"color": theme.RULE, "width": 2},
        "hoverinfo": "skip",
    }
    flagged = report.flagged(*MAP_FAULTS, "distorted-markers")
    # Rungs that would fall on the same pixel are drawn once.
    pixel = markers[["chr"]].assign(row=pos // (max(np.ptp(pos), 1) / _MAP_STEPS))
    shown = ~pixel.duplicated().to_numpy() | markers.index.isin(flagged)
    plain, marked = marks.points(
        codes[shown], pos[shown], markers.index[shown], flagged, "%{y:.1f} cM", most=shown.sum()
    )
    rung = {"color": marks.PLAIN, "width": 1}
    plain["marker"] = {"symbol": "line-ew", "size": np.clip(240 / len(names), 3, 14), "line": rung}
    marked["textposition"] = np.where(marked["x"] < len(names) / 2, "middle right", "middle left")
    axis = marks.chromosome_axis(names.to_series()) | {"showline": False}
    return theme.figure(
        [spines, plain, marked],
        xaxis=axis | {"range": [-0.6, len(names) - 0.4]},
        yaxis=marks.titled("Position (cM)", autorange="reversed"),
        showlegend=False,
    )


def missing_figure(report: CrossCheck) -> go.Figure:
    shares = report.markers["missing"]
    flagged = report.flagged("missing-markers")
    return _along(report, "missing", flagged, "%{y:.1%}", marks.share_axis("Missing", shares))


def segregation_figure(report: CrossCheck) -> go.Figure:
    top = 1.1 * max(report.markers["distortion"].max(), report.distortion_limit)
    flagged = report.flagged("distorted-markers", "distorted-regions")
    axis = marks.titled("−log₁₀ p", range=[-0.03 * top, top])
    figure = _along(report, "distortion", flagged, "−log₁₀ p = %{y:.1f}", axis)
    return figure.add_shape(marks.cut_off(report.distortion_limit))


def _along(report: CrossCheck, column: str, flagged: list[str], hover: str, y: dict) -> go.Figure:
    markers = report.markers
    axis = GenomeAxis(markers)
    x = axis.x(markers["chr"], markers["pos"])
    traces = marks.points(x, markers[column], markers.index, flagged, hover)
    return theme.figure(traces, xaxis=axis.layout(), yaxis=y, shapes=axis.bands(), showlegend=False)


def linkage_figure(report: CrossCheck, chromosomes: Sequence[str] = ()) -> go.Figure:
    """Recombination fractions above the diagonal, and their LOD scores below it."""
    markers, fraction, lod = linkage(report.cross, chromosomes, report.flagged(*MAP_FAULTS))
    above = np.tri(len(markers), dtype=bool)
    names = [theme.text(name) for name in markers.index]
    common = {"type": "heatmap", "x": names, "y": names, "hoverongaps": False}

    def bar(title: str, y: float, **ticks: object) -> dict:
        heading = {"text": title, "side": "right", "font": {"color": theme.MUTED}}
        return {**marks.COLOUR_BAR, "title": heading, "len": 0.5, "y": y, **ticks}

    fractions = common | {
        "z": np.where(above, fraction, np.nan).astype(np.float32),
        "zmin": 0,
        "zmax": 1,
        # Chance alone moves a fraction this far from a half.
        "colorscale": [
            [0, marks.PLAIN],
            [0.44, theme.PAPER],
            [0.56, theme.PAPER],
            [1, marks.FLAGGED],
        ],
        "colorbar": bar("Recombination fraction", 0.76, tickvals=[0, 0.5, 1]),
        "hovertemplate": "%{x} and %{y}<br>recombination fraction %{z:.2f}<extra></extra>",
    }
    lods = common | {
        "z": np.where(above, np.nan, lod).astype(np.float32),
        "zmin": 0,
        "zmax": _LOD_CAP,
        "colorscale": [[0, theme.PAPER], [0.1, theme.PAPER], [1, theme.PALETTE[6]]],
        "colorbar": bar("LOD", 0.24, tickvals=[0, 6, _LOD_CAP], ticktext=["0", "6", "12+"]),
        "hovertemplate": "%{x} and %{y}<br>LOD %{z:.1f}<extra></extra>",
    }
    axis = marks.chromosome_axis(markers["chr"]) | {"type": "category", "constrain": "domain"}
    return theme.figure(
        [fractions, lods],
        xaxis=axis,
        yaxis=axis | {"tickangle": 0},
        shapes=marks.chromosome_rules(markers["chr"], both=True),
        margin={"t": 10},
    )
