"""The panel with every individual at the selected locus."""

from typing import Any

from dash.development.base_component import Component

from qtlviz.analysis.covariates import SEX, covariate_names, default_covariates
from qtlviz.analysis.group_columns import group_columns
from qtlviz.analysis.locus import LATENT_CLASS, MOST_GROUPS, NO_GROUPS, at_locus
from qtlviz.analysis.result import ScanResult
from qtlviz.cross.cross import Cross
from qtlviz.figures.locus import CONFIDENT, genotype_figure, mean_sd_figure
from qtlviz.ui.actions import act, assign
from qtlviz.ui.cards import card, csv_button, figure_card
from qtlviz.ui.components import grid, guarded
from qtlviz.ui.controls import select
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.exclusions import pick_point, pick_points, picked
from qtlviz.ui.scan.results import current_scan, groups
from qtlviz.ui.view import View

_TITLE = "Trait by genotype"


def panel(view: View, result: ScanResult) -> list[Any]:
    profiles = current_scan(view).profiles
    grouped = guarded(groups, view, profiles)
    if isinstance(grouped, Component):
        return [card(_TITLE, grouped, tools=[colour_control(view)])]
    assert view.locus is not None
    locus = memo(at_locus, profiles, *view.locus, grouped)
    unsure = (locus.individuals["probability"] < CONFIDENT).any()
    individuals = figure_card(
        "individuals",
        _TITLE,
        memo(genotype_figure, locus, picked(view)),
        height=280,
        note="Click or drag to select." + " Open circles: genotype unsure." * bool(unsure),
        tools=[colour_control(view), csv_button("individuals", locus.individuals)],
        on_click=act(pick_point),
        on_select=act(pick_points),
    )
    spread = figure_card(
        "mean-sd",
        term("mean_sd", "Mean and SD"),
        memo(mean_sd_figure, locus),
        height=280,
        note=["No model assumed. Bars are one ", term("standard_error", "standard error"), "."],
        tools=[csv_button("mean-sd", locus.summary)],
    )
    return [grid(individuals, spread, columns="6fr 5fr")]


def colour_control(view: View) -> Component:
    """The choice of what colours individuals, which `results.groups` follows."""
    cross = view.cross
    mean, variance, _ = covariate_names(cross, view.settings)
    columns = [*memo(_few_groups, cross), *(n for n in mean + variance if n in cross.phenotypes)]
    current = view.group or (SEX if default_covariates(cross) else NO_GROUPS)
    names = dict.fromkeys([NO_GROUPS, *columns, LATENT_CLASS, current])
    return select("Colour by", {name: name for name in names}, current, act(assign, "group"))


def _few_groups(cross: Cross) -> list[str]:
    names = group_columns(cross)
    return [name for name in names if name == SEX or cross.column(name).nunique() <= MOST_GROUPS]
