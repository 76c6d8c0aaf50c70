"""Taking results away: the Export menu, and the dialogs for a figure and for code."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.errors import InputError
from qtlviz.report import code, images
from qtlviz.report.files import safe_name
from qtlviz.ui import crosses, work
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import download
from qtlviz.ui.components import empty, row
from qtlviz.ui.controls import attributes, button, entry, select
from qtlviz.ui.registry import PAGES
from qtlviz.ui.scan.results import current_scan
from qtlviz.ui.view import View

_USUAL_SIZE = images.PRESETS["double column"]
# These then take no time, and no Chrome on the server.
_DRAWN_IN_PAGE = ("png", "svg")
_SIDES = ("width", "height")


def menu(view: View) -> Component:
    items = [
        download("Report (HTML)", "report.html", partial(_report, view), "quiet"),
        button("Copy as Python", act(assign, "dialog", "python"), "quiet"),
        button("Copy as command", act(assign, "dialog", "command"), "quiet"),
    ]
    summary = html.Summary("Export", className="button plain")
    return html.Details([summary, html.Div(items)], className="menu")


def file_name(view: View, name: str) -> str:
    """A downloaded file's name says which cross and trait it is about."""
    kind = PAGES[view.page].sidebar
    about = {"scan": [view.cross.name, view.settings.trait], "cross": [view.cross.name]}
    stem, _, extension = name.rpartition(".")
    return f"{safe_name('-'.join(filter(None, [*about.get(kind, []), stem])))}.{extension}"


def _report(view: View) -> str:
    from qtlviz.report.html import report

    scan = current_scan(view)
    if not scan.job.done:
        raise InputError("The report needs the whole scan. Ask for it when that has finished.")
    origin = crosses.origin(view.key)
    return report(scan.result, origin and _with_changes(origin, view))


def _with_changes(source: code.Source, view: View) -> code.Source:
    from qtlviz.io import store

    tables = [name for key in view.tables for name in store.entry(key).files]
    return replace(
        source, tables=(*source.tables, *tables), remedies=(*source.remedies, *view.remedies)
    )


def python_dialog(view: View) -> list[Any]:
    return _code(view, code.as_python, "Python")


def command_dialog(view: View) -> list[Any]:
    return _code(view, code.as_command, "a shell")


def _code(view: View, write: Callable[..., str], where: str) -> list[Any]:
    advice = f"Run this in {where} to get exactly the numbers on screen."
    buttons: list[Any] = [
        html.Button("Copy", className="button primary", **attributes(data_copy="code"))
    ]
    if origin := crosses.origin(view.key):
        source = _with_changes(origin, view)
    else:
        from qtlviz.io.write import csv_bytes

        cross = view.cross
        kind: dict[str, Any] = {"cross_type": cross.cross_type}
        kind |= {"generations": cross.generations} if cross.cross_type == "bcsft" else {}
        source = code.Source(files=(file_name(view, "cross.csv"),), options=kind)
        buttons.append(download("Save the cross", "cross.csv", partial(csv_bytes, cross)))
        advice += " No file holds this cross yet, so save it first."
    if view.tables or not all(Path(name).is_absolute() for name in source.files):
        advice += " Run it in the folder that has the files."
    return [html.P(advice), html.Pre(write(source, view.settings), id="code"), row(*buttons)]


@action
def choose_size(view: View, preset: str) -> View:
    sides = images.PRESETS.get(preset, _size(view))
    return view.set(**{f"figure_{side}": f"{mm:g}" for side, mm in zip(_SIDES, sides, strict=True)})


@action
def type_side(view: View, side: str, text: str) -> View:
    low, high = images.SIZE_RANGE
    try:
        if low <= (mm := float(text.replace(",", ".").removesuffix("mm"))) <= high:
            return view.set(**{f"figure_{side}": f"{mm:g}"})
    except ValueError:
        pass
    raise InputError(f"The {side} is '{text}', but must be from {low} to {high} millimetres.")


def _size(view: View) -> tuple[float, float]:
    width, height = (
        view.number(f"figure_{side}", usual, *images.SIZE_RANGE)
        for side, usual in zip(_SIDES, _USUAL_SIZE, strict=True)
    )
    return width, height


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

    def make(form: str) -> bytes | dict[str, Any]:
        drawn = images.with_exclusions(figure(), work.current().excluded)
        if form not in _DRAWN_IN_PAGE:
            return images.figure_bytes(drawn, form, *size)
        content, options = images.drawing(drawn, form, *size)
        return {"figure": content, "options": options, "size": size}

    buttons = [
        download(form.upper(), f"{name}.{form}", partial(make, form), "primary")
        for form in images.FORMATS
    ]
    advice = f"PNG is {images.DPI} dpi. SVG and PDF keep text as text. HTML stays interactive."
    return [html.Div(fields, className="sizes"), row(*buttons), html.Small(advice)]
