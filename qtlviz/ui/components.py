"""The pieces that pages are made of, other than controls and cards."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.ui.controls import attributes
from qtlviz.ui.jobs import Job, explain
from qtlviz.ui.work import NotReady


def headline(sentence: Any, *details: Any) -> Component:
    """The answer that opens a page, with any smaller print or controls under it.

    Of several sentences, only the first is stressed.
    """
    if isinstance(sentence, str):
        first, *rest = re.split(r"(?<=\. )(?=[A-Z])", sentence, maxsplit=1)
        sentence = [first, *map(html.Span, rest)]
    below = html.Div(list(details), className="details") if details else None
    return html.Header([html.H1(sentence), below], className="headline")


def grid(*children: Any, columns: str = "1fr 1fr") -> Component:
    """Cards side by side in CSS grid `columns`, stacked when the page is narrow."""
    return html.Div(list(children), className="grid", style={"--columns": columns})


def row(*children: Any) -> Component:
    """Controls or chips in a line that wraps."""
    return html.Div(list(children), className="row")


def notice(content: Any, kind: str = "info") -> Component:
    """A tinted remark: "info", "good", "warning" or "error"."""
    role = "alert" if kind == "error" else "note"
    return html.Div(content, className=f"notice {kind}", role=role)


def badge(label: Any, kind: str = "neutral") -> Component:
    """A word in a pill: "neutral", "info", "good", "warning" or "error"."""
    return html.Span(label, className=f"badge {kind}")


def swatch(label: Any, colour: str) -> Component:
    """A label after a dot of the colour that it has in the figures."""
    return html.Span(label, className="swatch", style={"--colour": colour})


def facts(pairs: Iterable[tuple[Any, Any]]) -> Component:
    """A strip of large values, from (label, value)."""
    items = [html.Div([html.Dt(label), html.Dd(value)]) for label, value in pairs]
    return html.Dl(items, className="facts")


def disclosure(summary: Any, *children: Any) -> Component:
    """Content that stays folded away until it is asked for."""
    body = html.Div(list(children), className="stack")
    return html.Details([html.Summary(summary), body], className="disclosure")


def empty(title: str, *advice: Any) -> Component:
    """What stands where there is nothing to show: why, and what to do about it."""
    return html.Div([html.H3(title), *map(html.Div, advice)], className="empty")


def status(job: Job[Any]) -> Component | None:
    """Progress with Cancel, an error, or the offer to resume; nothing for a job that is done."""
    again = attributes(data_resume=job.key)
    if job.state == "failed":
        retry = html.Button("Try again", className="button plain", **again)
        return notice([html.Span(job.error), retry], "error")
    if job.state == "stopped":
        resume = html.Button("Resume", className="button plain", **again)
        return html.Div([html.Span(f"{job.label}: cancelled."), resume], className="job")
    if job.done:
        return None
    bar = html.Div(className="bar", role="progressbar", **attributes(aria_label=job.label))
    cancel = html.Button("Cancel", className="button plain", **attributes(data_cancel=job.key))
    parts = [html.Span(job.label), bar, html.Span(className="step"), cancel]
    return html.Div(parts, className="job", **attributes(data_job=job.key))


def guarded(draw: Callable[..., Any], *args: Any, height: int = 260) -> Any:
    """`draw(*args)`, or in its place the job that it `need`s or the error that it raised.

    Every page, panel and dialog is guarded. Guard a part too, and the rest need not wait for it.
    """
    try:
        return draw(*args)
    except NotReady as waiting:
        if waiting.job.state == "failed":
            return status(waiting.job)
        style = {"minHeight": height}
        return html.Div(status(waiting.job), className="card waiting", style=style)
    except Exception as error:
        return notice(explain(error), "error")


def footnotes(*notes: str) -> Component | None:
    """The notes at the foot of a page, leaving out any that are empty."""
    items = [html.Li(note) for note in notes if note]
    return html.Footer([html.H2("Notes"), html.Ul(items)], className="notes") if items else None
