"""The live half of a lesson: its scan, what qtlviz makes of it, and two closer looks."""

from collections.abc import Callable
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.lcqtl import LcqtlResult, add_verdict
from qtlviz.analysis.locus import latent_classes
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.scan import scan
from qtlviz.analysis.wording import joined, place
from qtlviz.cross.cross import Cross
from qtlviz.cross.lessons import FIRST, SECOND, TRUE_CLASS
from qtlviz.figures import theme
from qtlviz.figures.lessons import maxima_figure, with_truth
from qtlviz.figures.scan import scan_figure
from qtlviz.ui.cards import figure_card
from qtlviz.ui.components import grid
from qtlviz.ui.glossary import term
from qtlviz.ui.jobs import Job
from qtlviz.ui.learn.pieces import (
    HEIGHT,
    histogram_card,
    individuals_card,
    is_split,
    mean_sd_card,
    pending,
    reading,
    reruns_card,
    summit,
)
from qtlviz.ui.learn.state import State
from qtlviz.ui.memo import memo
from qtlviz.ui.work import ask, need

_TESTS = {"unequal_variance": ("slm", "mqtl"), "variance_qtl": ("slm", "vqtl")}
_KINDS = {
    "mean": "that changes only the mean",
    "variance": "that changes the spread",
    "class": "whose effect depends on the class",
}


def evidence(state: State) -> list[Any]:
    result, job = _analysis(state)
    figure = memo(scan_figure, result, tests=_TESTS.get(state.name))
    truth = None
    if state.revealed:
        figure = memo(with_truth, figure, result.lod, state.simulation.qtl)
        truth = html.P([html.B("The truth: "), _truth(state, result)], className="truth")
    footer = reading(result, job, truth)
    genome = figure_card("scan", "Genome scan", figure, height=HEIGHT, footer=footer)
    return [genome, grid(*_CLOSER_LOOKS[state.name](state, result))]


def _analysis(state: State) -> tuple[ScanResult, Job[Any]]:
    """As much as is ready. A slider makes many scans that nobody will want again, so none is
    stored."""
    cross, settings = state.simulation.cross, state.settings
    brief: dict[str, Any] = {"label": "Scanning", "cached": False}
    profiles = need(scan, cross, settings.replace(permutations=0), **brief)
    judged = settings.method == "lcqtl"
    # Thresholds alone come quickly enough to be drawn with the curves. Classes fill in later.
    first = settings.replace(reruns=0) if judged else settings
    job = ask(scan, cross, first, wait=not judged, **brief)
    result = job.value or profiles
    if judged and job.done:
        job = ask(_judge, cross, result, settings.reruns, **brief)
    return job.value or result, job


def _judge(cross: Cross, result: LcqtlResult, reruns: int, **watching: Any) -> ScanResult:
    return add_verdict(result, reruns, **watching)


def _truth(state: State, result: ScanResult) -> str:
    qtl = state.simulation.qtl
    found = [
        f"a QTL on {place(c, pos)} {_KINDS[kind]}" for c, pos, kind in qtl.itertuples(index=False)
    ]
    words = joined(found) if found else "no QTL at all"
    if state.name == "skew":
        return f"{words}, and no classes."
    if state.name == "hidden_classes" and is_split(result):
        first = result.cross.column(TRUE_CLASS) == "first"
        same = (memo(latent_classes, result) == theme.CLASS_NAMES[0]).eq(first).mean()
        return f"{words}. The fit puts {max(same, 1 - same):.0%} of the mice in the right class."
    return f"{words}."


def _threshold(state: State, result: ScanResult) -> list[Component]:
    title = ["The highest peak of each ", term("permutations", "shuffle")]
    shuffles = pending(title)
    if result.maxima:
        shuffles = figure_card("shuffles", title, memo(maxima_figure, result, "slm"), height=HEIGHT)
    return [shuffles, individuals_card(result, summit(result, "slm"))]


def _unequal_variance(state: State, result: ScanResult) -> list[Component]:
    where = summit(result, "mqtl")
    return [individuals_card(result, where), mean_sd_card(result, where)]


def _variance_qtl(state: State, result: ScanResult) -> list[Component]:
    first, second = (summit(result, "mvqtl", name) for name, _ in (FIRST, SECOND))
    return [mean_sd_card(result, first, second), mean_sd_card(result, second, first)]


def _hidden_classes(state: State, result: ScanResult) -> list[Component]:
    where = summit(result, "two_class")
    if state.revealed:
        mice = individuals_card(result, where, TRUE_CLASS, "At the peak, by true class")
    else:
        classes = memo(latent_classes, result) if is_split(result) else None
        mice = individuals_card(result, where, classes, "At the peak, by fitted class")
    return [mice, reruns_card(result)]


def _skew(state: State, result: ScanResult) -> list[Component]:
    return [histogram_card(result), reruns_card(result)]


_CLOSER_LOOKS: dict[str, Callable[[State, ScanResult], list[Component]]] = {
    "threshold": _threshold,
    "unequal_variance": _unequal_variance,
    "variance_qtl": _variance_qtl,
    "hidden_classes": _hidden_classes,
    "skew": _skew,
}
