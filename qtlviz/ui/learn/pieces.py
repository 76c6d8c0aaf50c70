"""What lessons and walks are both made of."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.lcqtl import LcqtlResult
from qtlviz.analysis.locus import at_locus, latent_classes
from qtlviz.analysis.result import ScanResult
from qtlviz.figures.class_evidence import reruns_figure
from qtlviz.figures.class_set import CAPTIONS
from qtlviz.figures.lessons import with_room_for
from qtlviz.figures.locus import genotype_figure, mean_sd_figure
from qtlviz.figures.trait import histogram_figure
from qtlviz.ui.cards import card, figure_card
from qtlviz.ui.classes.verdict import ladder, sentence
from qtlviz.ui.components import status
from qtlviz.ui.controls import attributes
from qtlviz.ui.glossary import term
from qtlviz.ui.jobs import Job
from qtlviz.ui.learn.texts import Step
from qtlviz.ui.memo import memo

HEIGHT = 230
_TERM = re.compile(r"\[(\w+)\|([^]]+)]")


def prose(text: str) -> list[Any]:
    """A text whose [key|words] explain themselves."""
    parts = _TERM.split(text)
    marked = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    return [parts[0], *(item for key, words, after in marked for item in (term(key, words), after))]


def opening(title: str, text: str) -> Component:
    return html.Header([html.H1(title), html.P(prose(text))], className="headline opening")


def steps(listed: Sequence[Step], current: int, on: Callable[[int], str]) -> Component:
    """A numbered list of buttons, with the current one's text under it."""
    items = []
    for index, step in enumerate(listed):
        marks = attributes(data_act=on(index), aria_current=index == current or None)
        text = html.P(prose(step.text)) if index == current else None
        items.append(html.Li([html.Button(step.title, **marks), text]))
    return html.Ol(items, className="steps")


def reading(result: ScanResult, job: Job[Any], *more: Any) -> Component:
    """What qtlviz makes of the cross, in the words that the other pages use."""
    running = job.state == "running"
    parts: list[Any] = [html.P("Shuffling…" if running else memo(result.finding))]
    if isinstance(result, LcqtlResult):
        delta = "…" if result.delta_aicc is None else f"{result.delta_aicc:.1f}"
        words: list[Any] = [
            sentence(result, running),
            " ",
            term("delta_aicc", "Delta AICc"),
            f": {delta}.",
        ]
        parts = [html.P(words), ladder(result.verdict)]
    stalled = None if running else status(job)
    return html.Div([*parts, stalled, *more], className="reading", role="status")


def summit(result: ScanResult, test: str, chromosome: str | None = None) -> tuple[str, float]:
    """A test's highest locus, in the genome or on one chromosome."""
    lod = result.lod if chromosome is None else result.lod[result.lod["chr"] == chromosome]
    top = lod[test].fillna(0).idxmax()
    return lod.at[top, "chr"], lod.at[top, "pos"]


def individuals_card(
    result: ScanResult,
    where: tuple[str, float],
    group: str | pd.Series | None = None,
    title: str = "Every mouse at the highest peak",
) -> Component:
    figure = memo(genotype_figure, memo(at_locus, result, *where, group))
    return figure_card("individuals", title, figure, height=HEIGHT)


def mean_sd_card(
    result: ScanResult, where: tuple[str, float], beside: tuple[str, float] | None = None
) -> Component:
    """With `beside`, the axes take in that locus too, so that two cards can be compared."""
    locus = memo(at_locus, result, *where, None)
    figure = memo(mean_sd_figure, locus)
    if beside is not None:
        figure = memo(with_room_for, figure, memo(at_locus, result, *beside, None))
    title = [term("mean_sd", "Mean and SD"), f" on {locus.place}"]
    return figure_card(f"mean-sd-{where[0]}", title, figure, height=HEIGHT)


def histogram_card(result: ScanResult) -> Component:
    title = "The trait, by fitted class" if is_split(result) else "The trait"
    return figure_card("trait", title, memo(_histogram, result), height=HEIGHT)


def _histogram(result: ScanResult) -> Any:
    design = result.design
    classes = latent_classes(result) if is_split(result) else None
    return histogram_figure(pd.Series(design.y, design.ids), design.label, classes)


def reruns_card(result: ScanResult) -> Component:
    title = term("reruns", CAPTIONS["reruns"][0])
    if not (isinstance(result, LcqtlResult) and result.nulls):
        return pending(title)
    return figure_card("reruns", title, memo(reruns_figure, result), height=HEIGHT)


def pending(title: Any) -> Component:
    """Holds a figure's place."""
    blank = html.Div("Working…", className="pending", style={"height": f"{HEIGHT / 16}rem"})
    return card(title, blank)


def is_split(result: ScanResult) -> bool:
    """Whether two classes have been fitted."""
    return isinstance(result, LcqtlResult) and result.classes is not None
