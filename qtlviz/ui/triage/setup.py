"""Choosing what a run does, and saying what it did."""

import json
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.settings import METHODS
from qtlviz.analysis.traits import trait_columns
from qtlviz.analysis.triage.plan import choose_traits, method_settings
from qtlviz.analysis.wording import joined
from qtlviz.errors import InputError
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import card
from qtlviz.ui.components import grid, headline, notice, row
from qtlviz.ui.controls import button, entry, select, toggle
from qtlviz.ui.scan import controls
from qtlviz.ui.scan.covariates import covariate_table
from qtlviz.ui.triage import runs
from qtlviz.ui.view import View

# These were chosen for one trait or one method, so a run does not take them from the scan.
_OF_ONE_SCAN = ("trait", "method", "transform", "exclude", "family", "permutations", "reruns")
_PERMUTATIONS = {"": "As many as each trait needs", "200": "At most 200", "0": "None: LODs only"}
_HINTS = {
    "slm": "Shifts in the mean. Many traits a second.",
    "dglm": "Changes in the mean, the variance or both.",
    "lcqtl": "Hidden classes with QTL of their own. The slowest.",
}
_MANY = 2000
"""With more traits than this, only the standard scan is chosen at first."""


@action
def flip_method(view: View, method: str) -> View:
    chosen = set(_methods(view)) ^ {method}
    if not chosen:
        raise InputError("Keep at least one method.")
    return view.set(triage_methods=",".join(name for name in METHODS if name in chosen))


@action
def start(view: View) -> View:
    text = _described(view)
    _checked(view, text)
    cleared = dict.fromkeys(["triage_page", "triage_bin", "triage_picked", "triage_sort"])
    return view.set(**{runs.RUN: text}, **cleared)


@action
def change_settings(view: View) -> View:
    runs.stop(view)
    return view.set(**{runs.RUN: None})


def form(view: View) -> list[Any]:
    methods, text = _methods(view), _described(view)
    try:
        count, problem = len(_checked(view, text)), None
    except InputError as error:
        count, problem = 0, notice(str(error), "warning")
    choices = [
        html.Div([toggle(label, name in methods, act(flip_method, name)), html.Small(_HINTS[name])])
        for name, label in controls.METHODS.items()
    ]
    scales = {"" if key is None else str(key): text for key, text in controls.SCALES.items()}
    what = [
        html.Div([html.Span("Methods", className="label"), *choices], className="field methods"),
        entry(
            "Only traits whose names contain",
            view.get("triage_match"),
            act(assign, "triage_match"),
            placeholder="All traits, or words such as: insulin, glucose",
        ),
    ]
    how = [
        select(
            "Scale", scales, view.get("triage_scale"), act(assign, "triage_scale"), explain="scale"
        ),
        select(
            "Permutations",
            _PERMUTATIONS,
            view.get("triage_permutations"),
            act(assign, "triage_permutations"),
            explain="permutations",
        ),
    ]
    columns = [html.Div(part, className="stack") for part in (what, how, covariate_table(view))]
    label = f"Scan {count:,} trait{'s' * (count != 1)}" if count else "Scan"
    go = button(label, act(start), "primary", disabled=not count)
    return [
        headline(
            "Which traits deserve a closer look?",
            "Scan them all, and rank them by their false-discovery rate. You can leave this page "
            "meanwhile, and a run that is stopped carries on where it was.",
        ),
        card(
            "Settings",
            grid(*columns, columns="1.5fr 1fr 1fr"),
            problem,
            row(go, None if problem else html.Small(in_words(view, text))),
        ),
        html.Small(trait_columns(view.cross).note()),
    ]


def in_words(view: View, text: str) -> str:
    """A run's methods, scale and every setting that is not the default."""
    run = runs.arguments(view.cross, text)
    run.pop("traits")
    each = method_settings(run.pop("methods"), run)
    names = cov.covariate_names(view.cross, next(iter(each.values())))[0]
    scale = run.pop("transform", None)
    parts = [
        joined(controls.METHODS[method] for method in each),
        f"scale: {str(controls.SCALES.get(scale, scale)).lower()}",
        f"covariates: {', '.join(names) or 'none'}",
    ]
    for name, value in run.items():
        if name != "covariates":
            shown = ", ".join(value) or "none" if isinstance(value, tuple) else value
            parts.append(f"{name.replace('_', ' ')}: {shown}")
    return " · ".join(parts)


def change_button() -> Component:
    return button("Change settings", act(change_settings), "quiet")


def _methods(view: View) -> list[str]:
    usual = METHODS if len(trait_columns(view.cross).traits) <= _MANY else ["slm"]
    return view.get("triage_methods", ",".join(usual)).split(",")


def _described(view: View) -> str:
    """The run that the form describes, as `runs.arguments` reads it."""
    settings = {k: v for k, v in view.settings.to_dict().items() if k not in _OF_ONE_SCAN}
    own = {"transform": view.get("triage_scale"), "permutations": view.get("triage_permutations")}
    settings |= {name: value for name, value in own.items() if value}
    run = {"methods": _methods(view), "match": view.get("triage_match"), "settings": settings}
    return json.dumps(run, separators=(",", ":"), sort_keys=True)


def _checked(view: View, text: str) -> tuple[str, ...]:
    """The traits that a run would scan, or an `InputError` that says why it cannot start."""
    run = runs.arguments(view.cross, text)
    if (traits := run.pop("traits")) == []:
        raise InputError(f"No trait's name contains '{view.get('triage_match')}'.")
    settings = method_settings(run.pop("methods"), run)
    return choose_traits(view.cross, traits, settings)[0]
