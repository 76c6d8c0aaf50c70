"""How many individuals would the selected peak need?"""

import hashlib
from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.followup.peak import Peak
from qtlviz.analysis.followup.sample_size import WINNERS_CURSE, SampleSize, peak_model, sample_size
from qtlviz.analysis.power import QtlModel
from qtlviz.analysis.result import ScanResult
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import card, csv_button, figure_card
from qtlviz.ui.components import grid, guarded
from qtlviz.ui.controls import button, entry, select
from qtlviz.ui.followup.shared import selected_peak, sentence
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.view import View
from qtlviz.ui.work import need

_GENOTYPES = {"f2": ("AA", "AB", "BB"), "bc": ("AA", "AB")}
_EDIT = "assume_"
"""Starts the extras that replace an estimate. They hold only for the peak named in `assume_for`."""


@action
def assume(view: View, peak: str, name: str, text: str) -> View:
    """An emptied box goes back to the estimate."""
    view = view if view.get(f"{_EDIT}for") == peak else use_estimates(view)
    value = None
    if text.strip():
        positive = "sd" in name
        try:
            value = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            raise InputError(f"'{text}' is not a number.") from None
        if not (0 if positive else -1e100) < value < 1e100:
            raise InputError(f"'{text}' must be a number{' above 0' * positive}.")
    return view.set(**{f"{_EDIT}for": peak, f"{_EDIT}{name}": value})


@action
def use_estimates(view: View) -> View:
    return view.set(**{name: None for name, _ in view.extras if name.startswith(_EDIT)})


def panel(view: View, result: ScanResult) -> list[Any]:
    peak = selected_peak(view.set(test=None))
    key = hashlib.sha256(peak.fingerprint.encode()).hexdigest()[:8]
    if view.get(f"{_EDIT}for") != key:
        view = use_estimates(view)
    model = _edited(view, need(_estimates, peak, label="Estimating the effects"))
    options = {
        "target": view.number("power", 0.8, 0.05, 0.99),
        "effect_scale": view.number("effect", 1.0, 0, 2),
        "alpha": view.number("alpha", 5e-4, 1e-12, 0.5),
    }
    curves = guarded(_curves, view, model, options, height=380)
    return [grid(curves, _inputs(view, key, model, options), columns="3fr 2fr")]


def _estimates(peak: Peak, **_: Any) -> QtlModel:
    return peak_model(peak)


def _simulated(_: Cross, model: QtlModel, **options: Any) -> SampleSize:
    return sample_size(model, **options)


def _edited(view: View, model: QtlModel) -> QtlModel:
    def value(name: str, estimate: float) -> float:
        return view.number(_EDIT + name, estimate, 1e-99 if "sd" in name else -1e99, 1e99)

    return replace(
        model,
        means=tuple(value(f"mean{i}", mean) for i, mean in enumerate(model.means)),
        sds=tuple(value(f"sd{i}", sd) for i, sd in enumerate(model.sds)),
        sex_effect=value("sex", model.sex_effect),
        sex_sd_ratio=value("sex_sd", model.sex_sd_ratio),
    )


def _curves(view: View, model: QtlModel, options: dict[str, Any]) -> Component:
    answer = need(_simulated, view.cross, model, label="Simulating", **options)
    figure = figure_card(
        "power",
        term("power", "Power"),
        memo(answer.plot),
        height=300,
        note=f"From {answer.curve.simulations:,} simulated crosses of each size.",
        tools=[csv_button("power", answer.table)],
    )
    return html.Div([sentence(answer), figure], className="stack")


def _inputs(view: View, key: str, model: QtlModel, options: dict[str, float]) -> Component:
    def box(label: str, name: str, value: float) -> Component:
        shown = view.get(_EDIT + name) or f"{value:.4g}"
        return entry(label, shown.removesuffix(".0"), act(assume, key, name))

    def choice(label: str, name: str, now: float, values: list[float], form: str) -> Component:
        shown = {value: format(value, form) for value in sorted({*values, now})}
        return select(label, shown, now, act(assign, name))

    names = list(enumerate(_GENOTYPES.get(model.cross_type, ("AA", "BB"))))
    lines = [
        [box(f"Mean of {name}", f"mean{i}", model.means[i]) for i, name in names],
        [box(f"SD of {name}", f"sd{i}", model.sds[i]) for i, name in names],
        [
            box("Male − female", "sex", model.sex_effect),
            box("Male ÷ female SD", "sex_sd", model.sex_sd_ratio),
        ],
        [
            choice("Effect size", "effect", options["effect_scale"], [0.5, 0.75, 1.0], ".0%"),
            choice("Power wanted", "power", options["target"], [0.5, 0.8, 0.9, 0.95], ".0%"),
            choice("Pointwise α", "alpha", options["alpha"], [1e-4, 5e-4, 1e-3, 0.01, 0.05], "g"),
        ],
    ]
    edited = bool(view.get(f"{_EDIT}for"))
    return card(
        "The QTL to find",
        *(html.Div(line, className="power-inputs") for line in lines),
        html.Small(f"{WINNERS_CURSE} It is safer to plan for a smaller effect size."),
        note="Edited." if edited else "As estimated at this locus. Type to change.",
        tools=[button("Reset", act(use_estimates), "quiet")] if edited else [],
    )
