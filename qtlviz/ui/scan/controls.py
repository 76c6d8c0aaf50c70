"""The scan's settings, as they stand in the sidebar."""

import re
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.design import Design, prepare
from qtlviz.analysis.group_columns import group_columns
from qtlviz.analysis.settings import Settings
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.figures.trait import histogram_figure
from qtlviz.ui import crosses, work
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import export_button, graph
from qtlviz.ui.components import disclosure, row
from qtlviz.ui.controls import chip, entry, search, segmented, select
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan import exclusions
from qtlviz.ui.scan.covariates import covariate_table, remove_covariate
from qtlviz.ui.scan.results import with_method
from qtlviz.ui.view import View

METHODS = {"slm": "Standard", "dglm": "DGLM", "lcqtl": "lcQTL"}
_METHOD_HINTS = {
    "slm": "QTL that shift the mean",
    "dglm": "QTL for the mean, the variance or both",
    "lcqtl": "Hidden classes with QTL of their own",
}
SCALES: dict[Any, str] = {
    None: "As is",
    "log": "Log",
    "sqrt": "Square root",
    "boxcox": "Box-Cox",
    "rank": "Rank-normal",
    0.25: "Power 0.25",
}


@action
def choose_trait(view: View, trait: str) -> View:
    """The scale and the exclusions were chosen for the last trait's values, so they go."""
    if trait == view.settings.trait:
        return view
    overlay = [name for name in view.overlay if name != trait]
    fresh = {"transform": None, "family": "gaussian", "exclude": (), "picked": None, "locus": None}
    return remove_covariate(view, trait).set(trait=trait, overlay=overlay, **fresh)


@action
def choose_method(view: View, method: str) -> View:
    page = view.page if method == "lcqtl" or view.page != "classes" else "scan"
    return view.set(settings=with_method(view.settings, method), page=page, test=None)


@action
def choose_family(view: View, family: str) -> View:
    return view.set(family=family, transform=None)


@action
def type_setting(view: View, name: str, text: str) -> View:
    """An emptied box means the default."""
    text = text.strip()
    if name == "chromosomes":
        return view.set(chromosomes=text.replace(",", " ").split() or None, locus=None, zoom=None)
    if isinstance(getattr(Settings, name), float) or name == "transform":
        text = text.replace(",", ".")
    else:
        text = re.sub(r"[, ](?=\d{3}\b)", "", text)
    return view.set(**{name: text or None})


@action
def flip_stratum(view: View, name: str) -> View:
    return view.set(strata=sorted(set(view.settings.strata) ^ {name}))


def scan_controls(view: View) -> list[Any]:
    settings = view.settings
    names, about = crosses.traits(view.cross), view.cross.descriptions
    trait = [
        html.Span("Trait", className="label"),
        search("Trait", names, settings.trait, act(choose_trait), about=view.cross),
        html.Small(about[settings.trait]) if settings.trait in about else None,
    ]
    method = [
        html.Span("Method", className="label"),
        segmented("Method", METHODS, settings.method, act(choose_method)),
        html.Small(term(settings.method, _METHOD_HINTS[settings.method])),
    ]
    return [
        html.Div(trait, className="field"),
        _histogram(view),
        exclusions.excluded(view),
        _scale(view),
        html.Div(method, className="field"),
        covariate_table(view),
        disclosure("More settings", *_more(view)),
    ]


def _histogram(view: View) -> Component | None:
    if (design := memo(_design, view.cross, view.settings)) is None:
        return None
    # The small figure has no labels, so it is the full one that gets exported.
    work.current().figures["histogram"] = lambda: _trait_figure(design, False)
    pick = act(exclusions.pick_bars)
    small = graph("histogram", memo(_trait_figure, design, True), 92, on_click=pick, on_select=pick)
    caption = html.Small(f"n = {design.n:,} · drag to select")
    return html.Div([small, html.Div([caption, export_button("histogram")])], className="histogram")


def _design(cross: Cross, settings: Settings) -> Design | None:
    try:
        return prepare(cross, settings)
    except InputError:
        return None  # The page itself says why.


def _trait_figure(design: Design, compact: bool) -> Any:
    return histogram_figure(pd.Series(design.y, design.ids), design.label, compact=compact)


def _scale(view: View) -> Component:
    transform = view.settings.transform
    scales = SCALES if transform in SCALES else {**SCALES, transform: f"Power {transform:g}"}
    fields = [select("Scale", scales, transform, act(assign, "transform"), explain="scale")]
    if view.settings.method == "dglm":
        families = {"gaussian": "Gaussian", "poisson": "Poisson"}
        family = view.settings.family
        fields.append(select("Family", families, family, act(choose_family), explain="family"))
    return html.Div(fields, className="pair")


def _more(view: View) -> list[Any]:
    settings = view.settings

    def box(name: str, label: str, value: Any = None, placeholder: str = "") -> Component:
        value = getattr(settings, name) if value is None else value
        return entry(label, value, act(type_setting, name), placeholder=placeholder, explain=name)

    power = settings.transform if isinstance(settings.transform, float) else ""
    functions = {"haldane": "Haldane", "kosambi": "Kosambi"}
    choice = act(assign, "map_function")
    fields = [
        box("permutations", "Permutations", settings.permutation_count),
        box("seed", "Seed"),
        box("step", "Step (cM)"),
        box("transform", "Power", power, "such as 0.25"),
        box("error_prob", "Error rate"),
        select("Map function", functions, settings.map_function, choice, explain="map_function"),
    ]
    if settings.method == "lcqtl":
        fields += [box("reruns", "Reruns"), box("max_qtl", "Most QTL")]
    return [
        html.Div(fields, className="pair"),
        box("chromosomes", "Chromosomes", " ".join(settings.chromosomes or ()), "all"),
        _strata(view),
        None if settings.method == "lcqtl" else _weights(view),
    ]


def _strata(view: View) -> Component:
    chips = [chip(name, act(flip_stratum, name)) for name in view.settings.strata]
    names = memo(_groups_first, view.cross)
    adding = search("Add a stratum", names, None, act(flip_stratum), placeholder="Add a column")
    label = html.Span(term("strata", "Permute within"), className="label")
    return html.Div([label, row(*chips) if chips else None, adding], className="field")


def _groups_first(cross: Cross) -> pd.Index:
    return pd.Index([*group_columns(cross), *cross.phenotypes.columns]).unique()


def _weights(view: View) -> Component:
    label = html.Span(term("weights", "Weights"), className="label")
    if name := view.settings.weights:
        control = row(chip(name, act(assign, "weights", None)))
    else:
        names = crosses.traits(view.cross)
        control = search(
            "Weights", names, None, act(assign, "weights"), placeholder="None", about=view.cross
        )
    return html.Div([label, control], className="field")
