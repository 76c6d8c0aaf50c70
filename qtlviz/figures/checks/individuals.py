"""Figures with a mark for each individual."""

import numpy as np
import plotly.graph_objects as go

from qtlviz.analysis.checks.grids import missing_blocks
from qtlviz.analysis.checks.identity import ALIKE, CONTRADICTED, has_sexes
from qtlviz.analysis.checks.report import CrossCheck
from qtlviz.errors import InputError
from qtlviz.figures import theme
from qtlviz.figures.checks import marks

_IN_ORDER = marks.titled("Individuals, in the file's order")


def gaps_figure(report: CrossCheck) -> go.Figure:
    """Where calls are missing, individuals by markers, so that a failed plate shows as a block."""
    shares, rows, columns = missing_blocks(report.cross)
    chromosomes = report.markers["chr"].iloc[columns]
    cells = {
        "type": "heatmap",
        "z": np.rint(100 * shares).astype(np.uint8),
        "x": [theme.text(name) for name in chromosomes.index],
        "y": rows + 1,
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, theme.PAPER], [1, marks.PLAIN]],
        "showscale": False,
        "hovertemplate": "row %{y}, %{x}<br>%{z}% missing<extra></extra>",
    }
    return theme.figure(
        [cells],
        xaxis=marks.chromosome_axis(chromosomes) | {"type": "category"},
        yaxis=marks.titled("Individual", autorange="reversed", showline=True, mirror=True),
        shapes=marks.chromosome_rules(chromosomes),
        margin={"t": 10},
    )


def missing_figure(report: CrossCheck) -> go.Figure:
    axis = marks.share_axis("Missing", report.individuals["missing"])
    return _in_order(report, "missing", "missing-individuals", "%{y:.1%} missing", axis)


def crossovers_figure(report: CrossCheck) -> go.Figure:
    axis = marks.titled("Crossovers", rangemode="tozero")
    figure = _in_order(report, "crossovers", "crossovers", "%{y} crossovers", axis)
    limit = report.crossover_limit
    return figure.add_shape(marks.cut_off(limit)) if np.isfinite(limit) else figure


def _in_order(report: CrossCheck, column: str, kind: str, hover: str, y: dict) -> go.Figure:
    values = report.individuals[column]
    x = np.arange(1, len(values) + 1)
    traces = marks.points(x, values, values.index, report.flagged(kind), hover)
    return theme.figure(traces, xaxis=_IN_ORDER, yaxis=y, showlegend=False)


def duplicates_figure(report: CrossCheck) -> go.Figure:
    """On a log scale, so that one pair of copies shows beside thousands of siblings."""
    counts = report.shared_calls
    middles = (np.arange(len(counts)) + 0.5) / len(counts)
    flagged = (middles > ALIKE) & bool(report.flagged("duplicates"))
    bars = {
        "type": "bar",
        "x": middles,
        "y": counts,
        "marker": {"color": np.where(flagged, marks.FLAGGED, marks.PLAIN).tolist()},
        "hovertemplate": "%{y:,} pairs match at about %{x:.0%}<extra></extra>",
    }
    top = np.log10(max(counts.max(), 10)) + 0.2
    return theme.figure(
        [bars],
        xaxis=marks.titled("Calls that match", tickformat=".0%", range=[0, 1.01]),
        yaxis=marks.titled("Pairs of individuals", type="log", range=[-0.4, top], dtick=1),
        shapes=[marks.cut_off(ALIKE, "x")],
        bargap=0,
    )


def sex_figure(report: CrossCheck) -> go.Figure:
    """Each individual's share of X calls that its recorded sex rules out."""
    if not has_sexes(report.cross):
        raise InputError("This cross has no X chromosome with a known sex to compare it with.")
    table = report.individuals.assign(
        male=report.cross.is_male, place=np.arange(1, len(report.individuals) + 1)
    )
    traces = []
    for male, group in table.groupby("male"):
        sex = "male" if male else "female"
        hover = f"recorded as {sex}, %{{y:.0%}} impossible"
        plain, marked = marks.points(
            group["place"], group["x_impossible"], group.index, report.flagged("sex"), hover
        )
        plain["marker"] |= {"color": theme.SEX_COLOURS[sex], "opacity": 0.8}
        traces += [plain | {"name": f"Recorded as {sex}"}, marked | {"showlegend": False}]
    y = marks.titled("Impossible X calls", tickformat=".0%", range=[-0.04, 1.12])
    return theme.figure(
        traces, xaxis=_IN_ORDER, yaxis=y, shapes=[marks.cut_off(CONTRADICTED)], showlegend=True
    )
