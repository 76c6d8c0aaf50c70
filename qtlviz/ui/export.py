"""Taking results away: the Export menu, and the dialogs for a figure and for code."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.errors import InputError
from qtlviz.report import code, images
from qtlviz.ui import crosses, work
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import download
from qtlviz.ui.components import empty, row
from qtlviz.ui.controls import attributes, button, entry, select
from qtlviz.ui.registry import PAGES
from qtlviz.ui.scan.results import current_scan
from qtlviz.ui.view import View

_USUAL_SIZE = images.PRESETS["double column"]
_SIDES = ("width", "height")


def menu(view: View) -> Component:
    items = [
        download("Report (HTML)", "report.html", partial(_report, view), "quiet"),
        button("Copy as Python", act(assign, "dialog", "python"), "quiet"),
        button("Copy as command", act(assign, "dialog", "command"), "quiet"),
    ]
    summary = html.Summary("Export", className="button plain")
    return html.Details([summary, html.Div(items)], className="menu")


def file_stem(view: View, name: str) -> str:
    """A downloaded file's name says which cross and trait it is about."""
    kind = PAGES[view.page].sidebar
    about = {"scan": [view.cross.name, view.settings.trait], "cross": [view.cross.name]}
    return "-".join(filter(None, [*about.get(kind, []), name]))


def _report(view: View) -> str:
    from qtlviz.report.html import report

    scan = current_scan(view)
    if not scan.job.done:
        raise InputError("The report needs the whole scan. Ask for it when that has finished.")
    return report(scan.result, _source(view))


def _source(view: View) -> code.Source | None:
    """How code would get the view's cross, if files hold it."""
    from qtlviz.io import store

    if (source := crosses.origin(view.key)) is None:
        return None
    options = dict(source.options)
    if view.remedies:
        options["remedies"] = [*options.get("remedies", ()), *view.remedies]
    tables = [name for key in view.tables for name in store.entry(key).files]
    return replace(source, options=options, tables=(*source.tables, *tables))


def python_dialog(view: View) -> list[Any]:
    return _code(view, code.as_python, "Python")


def command_dialog(view: View) -> list[Any]:
    return _code(view, code.as_command, "a shell")


def _code(view: View, write: Callable[..., str], where: str) -> list[Any]:
    if (source := _source(view)) is None:
        return [empty("This cross has no files", "It was made in Python.")]
    copy = html.Button("Copy", className="button primary", **attributes(data_copy="code"))
    return [
        html.P(f"Run this in {where} to get exactly the numbers on screen."),
        html.Pre(write(source, view.settings), id="code"),
        row(copy),
    ]


@action
def choose_size(view: View, preset: str) -> View:
    sides = images.PRESETS.get(preset, _size(view))
    return view.set(**{f"figure_{side}": f"{mm:g}" for side, mm in zip(_SIDES, sides, strict=True)})


@action
def type_side(view: View, side: str, text: str) -> View:
    low, high = images._SIZE_RANGE
    try:
        if low <= (mm := float(text.replace(",", ".").removesuffix("mm"))) <= high:
            return view.set(**{f"figure_{side}": f"{mm:g}"})
    except ValueError:
        pass
    raise InputError(f"The {side} is '{text}', but must be from {low} to {high} millimetres.")


def _size(view: View) -> tuple[float, ...]:
    return tuple(
        view.number(f"figure_{side}", usual, *images._SIZE_RANGE)
        for side, usual in zip(_SIDES, _USUAL_SIZE, strict=True)
    )


def figure_dialog(view: View) -> list[Any]:
    name = view.get("dialog_figure")
    if (figure := work.current().figures.get(name)) is None:
        return [empty("The figure is not ready", "It can be exported as soon as it is drawn.")]
    size = _size(view)
    presets = {key: key.capitalize() for key in images.PRESETS} | {"": "Custom"}
    preset = next((key for key, sides in images.PRESETS.items() if sides == size), "")
    fields = [select("Size", presets, preset, act(choose_size))] + [
        entry(f"{side.capitalize()} (mm)", mm, act(type_side, side))
        for side, mm in zip(_SIDES, size, strict=True)
    ]

    def make(form: str) -> bytes:
        return images.figure_bytes(figure(), form, *size)

    buttons = [
        download(form.upper(), f"{name}.{form}", partial(make, form), "primary")
        for form in images.FORMATS
    ]
    advice = f"PNG is {images.DPI} dpi. SVG and PDF keep text as text. HTML stays interactive."
    return [html.Div(fields, className="sizes"), row(*buttons), html.Small(advice)]
