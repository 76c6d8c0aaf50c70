"""How the files in the dialog read: problems, questions, counts and every inference."""

import re
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.cross.calls import LABELS
from qtlviz.cross.cross import Cross
from qtlviz.io.reading import Problem, counted
from qtlviz.ui.actions import act
from qtlviz.ui.cards import table
from qtlviz.ui.components import disclosure, notice, row
from qtlviz.ui.controls import button
from qtlviz.ui.data.summary import cross_facts, notes_list
from qtlviz.ui.opening import draft
from qtlviz.ui.opening.choices import controls
from qtlviz.ui.registry import PAGES
from qtlviz.ui.view import View

_ROWS, _COLUMNS, _MARKERS = 4, 5, 3


def preview(view: View, files: list[str]) -> Component:
    outcome, options = draft.outcome_of(view), draft.options_of(view)
    reading, cross = outcome.reading, outcome.cross
    remaining = controls(reading, options, files)
    parts: list[Any] = [cross_facts(cross)] if cross else []
    if reading.problems:
        parts.append(html.H3(f"{counted(len(reading.problems), 'thing')} to settle first"))
    for problem in reading.problems:
        answer = remaining.pop(problem.keyword or "", None)
        if answer is None:
            parts.append(notice(problem.message, "error"))
        else:
            parts.append(notice([html.P(_question(problem)), answer], "warning question"))
    if reading.repairs:
        parts.append(notice(notes_list(reading.repairs), "warning"))
    for keyword, heading in (("genotypes", "Genotype codes"), ("roles", "Files")):
        if keyword in remaining:
            parts.append(_section(heading, remaining.pop(keyword)))
    if reading.files or options:
        parts.append(_section("Reading", html.Div(list(remaining.values()), className="choices")))
    notes = cross.notes if cross else reading.notes
    if inferred := [note for note in notes if note not in reading.repairs]:
        parts.append(_section("What qtlviz inferred", notes_list(inferred)))
    if cross:
        parts.append(disclosure("The first rows, as read", table(_first_rows(cross))))
    return html.Div([*parts, _footer(cross is not None, bool(options))], className="stack")


def _question(problem: Problem) -> str:
    """The message without its closing advice on a Python keyword, which the control replaces."""
    *others, last = re.split(r"(?<=\.) (?=[A-Z])", problem.message)
    return " ".join(others) if others and f"{problem.keyword}=" in last else problem.message


def _section(heading: str, content: Component) -> Component:
    return html.Section([html.H3(heading), content], className="part")


def _first_rows(cross: Cross) -> pd.DataFrame:
    calls = pd.DataFrame(
        cross.calls[:_ROWS, :_MARKERS], cross.ids[:_ROWS], cross.markers.index[:_MARKERS]
    )
    parts = [
        cross.ids[:_ROWS].to_frame(name="ID"),
        cross.phenotypes.iloc[:_ROWS, :_COLUMNS],
        calls.map(LABELS.get),
    ]
    rows = pd.concat(parts, axis=1)
    return rows.loc[:, ~rows.columns.duplicated()]


def _footer(ready: bool, changed: bool) -> Component:
    back = [button("Start again", act(draft.discard), "quiet")]
    if changed:
        back.append(button("Undo my changes", act(draft.reset), "quiet"))
    on = [button("Open", act(draft.accept, "scan"), "primary", disabled=not ready)]
    if "data" in PAGES:
        on.insert(0, button("Open and check", act(draft.accept, "data"), disabled=not ready))
    return html.Footer([row(*back), row(*on)], className="spread")
