"""The genome scan."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qtlviz.analysis.design import AUTOSOME, X_REGION, is_x
from qtlviz.analysis.locus import bare_peaks
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import place
from qtlviz.errors import unknown
from qtlviz.figures import theme
from qtlviz.figures.genome_axis import GenomeAxis

AXES = ("lod", "p")
OVERALL_TEST = {"slm": "slm", "dglm": "mvqtl", "lcqtl": "two_class"}
_QUIET = {"showlegend": False, "hoverinfo": "skip"}


class _Curve(NamedTuple):
    result: ScanResult
    test: str
    name: str
    colour: str


def scan_figure(
    result: ScanResult,
    *,
    chromosome: str | None = None,
    axis: str = "lod",
    alpha: float = 0.05,
    locus: tuple[str, float] | None = None,
    tests: Sequence[str] | None = None,
    others: Sequence[ScanResult] = (),
) -> go.Figure:
    """Each test's curve, with its threshold and significant peaks if there were permutations.

    chromosome: show only this one, with its markers and the peaks' 1.5-LOD intervals.
    axis: "lod", or "p" for the genome-wide p-value.
    locus: a chromosome and position to mark.
    tests: the tests to draw; by default all or, with `others`, the method's overall one.
    others: scans of other traits on the same loci. Each trait then gets one colour.
    """
    if axis not in AXES:
        raise unknown("axis", axis, AXES)
    genome = GenomeAxis(result.lod, None if chromosome is None else str(chromosome))
    if chromosome is not None and genome.chromosome is None:
        raise unknown("chromosome", chromosome, genome.names)
    curves = _curves(result, tests, others)

    traces = [_places(result.lod, genome)]
    top = 3.0
    # The joint test runs along the top of the other two, so it goes beneath, not to hide them.
    for index, curve in sorted(enumerate(curves), key=lambda pair: pair[1].test != "mvqtl"):
        parts = [_line(curve, genome, axis)]
        if curve.result.maxima:
            parts += _peaks(curve, genome, axis, alpha)
            parts += [_threshold(curve, genome, alpha)] if axis == "lod" else []
        top = max(top, *(np.nanmax(part["y"], initial=0) for part in parts))
        traces += [{**part, "legendgroup": str(index), "legendrank": index + 1} for part in parts]
    if result.maxima:
        traces.append(_threshold_key(genome, axis, alpha))
    if genome.chromosome is not None:
        traces.append(_marker_rug(result.lod, genome))

    shapes = genome.bands()
    if locus is not None and genome.shows(locus[0]):
        x = float(genome.x(*locus))
        line = {"color": theme.INK, "width": 1}
        shape = {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
        shapes.append({**shape, "line": line, "opacity": 0.35})
    # The hover label's own title would be a distance along the whole genome, so it is left empty.
    return theme.figure(
        [{**trace, "hovertemplatefallback": ""} for trace in traces],
        xaxis={
            **genome.layout(),
            **{"spikecolor": theme.RULE, "spikethickness": 1, "spikedash": "solid"},
            "unifiedhovertitle": {"text": "%{nothing}"},
        },
        yaxis={**_y_axis(axis, top), "range": [0, 1.08 * top], "fixedrange": True},
        shapes=shapes,
        showlegend=True,
        legend={"tracegroupgap": 0},
        hovermode="x unified",
        hoverdistance=60,
        uirevision=f"{result.cross.name} {chromosome} {len(result.lod)} {bool(others)}",
    )


def _curves(
    result: ScanResult, tests: Sequence[str] | None, others: Sequence[ScanResult]
) -> list[_Curve]:
    for test in tests or ():
        if test not in result.tests:
            raise unknown("test", test, result.tests)
    if not others:
        chosen = tests or result.tests
        return [_Curve(result, t, theme.TEST_NAMES[t], theme.TEST_COLOURS[t]) for t in chosen]
    test = tests[0] if tests else OVERALL_TEST[result.settings.method]
    return [
        _Curve(scan, test, theme.text(scan.design.label), theme.PALETTE[i % len(theme.PALETTE)])
        for i, scan in enumerate([result, *others])
    ]


def _places(loci: pd.DataFrame, genome: GenomeAxis) -> dict[str, Any]:
    """An unseen curve that heads the hover label with the locus, so that it is sent only once."""
    shown = loci.iloc[genome.rows]
    names = {name: theme.text(place(name, 0).rpartition(" at ")[0]) for name in genome.names}
    columns = (shown["chr"].tolist(), shown["pos"].tolist(), shown["marker"].fillna("").tolist())
    labels = [
        f"<b>{names[name]} at {pos:.1f} cM</b> {marker and theme.text(marker)}"
        for name, pos, marker in zip(*columns, strict=True)
    ]
    return {
        "x": genome.x(shown["chr"], shown["pos"]),
        "y": np.zeros(len(shown), np.int8),
        "text": np.array(labels, object),  # plotly would check a list item by item.
        "mode": "lines",
        "line": {"width": 0},
        "legendrank": 0,
        "showlegend": False,
        "hovertemplate": "%{text}<extra></extra>",
    }


def _line(curve: _Curve, genome: GenomeAxis, axis: str) -> dict[str, Any]:
    if axis == "lod":
        values, hover = genome.curve(curve.result.lod[curve.test]), "LOD %{y:.2f}"
    else:
        p = curve.result.p_genome()[curve.test]
        values = {**genome.curve(_height(p)), "customdata": genome.joined(p)}
        hover = "p = %{customdata:.2g}"
    # A chromosome with a single locus has no line to draw.
    known = np.isfinite(np.pad(values["y"], 1, constant_values=np.nan))
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    dots = {"mode": "lines+markers", "marker": {"size": 5.0 * alone, "line": {"width": 0}}}
    return {
        **values,
        **(dots if alone.any() and len(alone) < 3000 else {"mode": "lines"}),
        "name": curve.name,
        "line": {"color": curve.colour, "width": 2.2 if genome.chromosome else 1.4},
        "hovertemplate": f"{curve.name}: {hover}<extra></extra>",
    }


def _threshold(curve: _Curve, genome: GenomeAxis, alpha: float) -> dict[str, Any]:
    """One dashed line over the autosomes, and another over the X."""
    levels = curve.result.thresholds(alpha).reindex([curve.test]).iloc[0]
    names = [name for name in genome.names if genome.shows(name)]
    regions = np.where(is_x(curve.result.cross, pd.Series(names)), X_REGION, AUTOSOME)
    x: list[float] = []
    y: list[float] = []
    for i, (name, region) in enumerate(zip(names, regions, strict=True)):
        start, stop = genome.span(name)
        if i and region == regions[i - 1]:
            x[-2] = stop
        else:
            x += [start, stop, np.nan]
            y += [levels[region], levels[region], np.nan]
    line = {"color": curve.colour, "width": 1, "dash": "4px,4px"}
    return {"x": np.array(x), "y": np.array(y), "mode": "lines", "line": line, **_QUIET}


def _threshold_key(genome: GenomeAxis, axis: str, alpha: float) -> dict[str, Any]:
    """The dashes' entry in the legend. On the p axis it is also the one line for every test."""
    names = [name for name in genome.names if genome.shows(name)]
    ends = [genome.span(names[0])[0], genome.span(names[-1])[1]]
    return {
        "x": ends,
        "y": [float(_height(alpha)) if axis == "p" else None] * 2,
        "mode": "lines",
        "line": {"color": theme.MUTED, "width": 1, "dash": "4px,4px"},
        "name": f"{100 * alpha:g}% threshold",
        "hoverinfo": "skip",
    }


def _peaks(curve: _Curve, genome: GenomeAxis, axis: str, alpha: float) -> list[dict[str, Any]]:
    peaks = bare_peaks(curve.result, alpha)
    peaks = peaks[(peaks["test"] == curve.test) & peaks["chr"].map(genome.shows).astype(bool)]
    if peaks.empty:
        return []
    y = peaks["lod"].to_numpy() if axis == "lod" else _height(peaks["p_genome"])
    marker = {"color": curve.colour, "size": 8, "line": {"color": theme.PAPER, "width": 1.5}}
    dots = {"x": genome.x(peaks["chr"], peaks["pos"]), "y": y, "mode": "markers", "marker": marker}
    if genome.chromosome is not None:
        arms = {"array": peaks["hi"] - peaks["pos"], "arrayminus": peaks["pos"] - peaks["lo"]}
        dots["error_x"] = {**arms, "color": curve.colour, "thickness": 1.2, "width": 4}
    return [{**dots, **_QUIET}]


def _marker_rug(loci: pd.DataFrame, genome: GenomeAxis) -> dict[str, Any]:
    x = loci.iloc[genome.rows].dropna(subset="marker")["pos"].unique()
    marker = {"symbol": "line-ns", "size": 11, "line": {"color": theme.MUTED, "width": 1}}
    return {"x": x, "y": np.zeros(len(x)), "mode": "markers", "marker": marker, **_QUIET}


def _height(p: Any) -> np.ndarray:
    return -np.log10(np.maximum(np.asarray(p, float), 1e-300))


def _y_axis(axis: str, top: float) -> dict[str, Any]:
    if axis == "lod":
        return {"title": {"text": "LOD"}}
    powers = list(range(0, int(1.08 * top) + 1, int(np.ceil(top / 6))))
    ticks = [f"{10.0**-k:g}" if k < 4 else f"10<sup>−{k}</sup>" for k in powers]
    return {"title": {"text": "Genome-wide p"}, "tickvals": powers, "ticktext": ticks}
