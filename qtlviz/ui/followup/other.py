"""What else is there: covariates of the variance, and other QTL."""

from dataclasses import replace
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.followup.multiple_qtl import multiple_qtl
from qtlviz.analysis.followup.peak import Peak
from qtlviz.analysis.followup.variance_covariates import candidates_of, variance_covariates
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import p_cell
from qtlviz.cross.cross import Cross
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import figure_card, table_card
from qtlviz.ui.components import grid, guarded, row
from qtlviz.ui.controls import button, chip, search
from qtlviz.ui.followup.shared import selected_peak, sentence
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.covariates import add_covariate
from qtlviz.ui.scan.peaks import select_peak
from qtlviz.ui.scan.results import with_method
from qtlviz.ui.view import View
from qtlviz.ui.work import need


@action
def model_variance(view: View, names: list[str], groups: list[str]) -> View:
    """Rescan with the DGLM, with these covariates in the mean and the variance, as tested."""
    view = view.set(settings=with_method(view.settings, "dglm"))
    view = view.set(categorical=sorted({*view.settings.categorical, *groups}))
    for name in names:
        view = add_covariate(view, name)
    return view


def panel(view: View, result: ScanResult) -> list[Any]:
    peak = selected_peak(view.set(test=None))
    return [guarded(_other_qtl, view, peak), guarded(_variance, view, peak)]


def _other_qtl(view: View, peak: Peak) -> Component:
    # The search is the same at every locus, so a click on another should not repeat it.
    anywhere = replace(peak, chr="", pos=0.0, test="slm")
    answer = need(multiple_qtl, anywhere, label="Searching for more QTL")
    parts = [
        sentence(answer),
        figure_card("multiple-qtl", "Other QTL", memo(answer.plot), height=240),
    ]
    if not answer.table.empty:
        headers = {
            "chr": "Chr",
            "pos": term("cm", "cM"),
            "marker": "Nearest marker",
            "lo": term("interval", "From (cM)"),
            "hi": "To (cM)",
            "df": "df",
            "lod": term("drop_one", "Drop-one LOD"),
            "variance_explained": "Variance explained",
            "p_pointwise": term("p_pointwise", "Pointwise p"),
        }
        formats = {"lod": ".2f", "variance_explained": ".1%", "p_pointwise": ".2g"}
        test = "mqtl" if view.settings.method == "dglm" else "slm"
        listed = table_card(
            "drop-one",
            "Dropping one QTL at a time",
            answer.table,
            note="Click a row to select its locus.",
            headers=headers,
            formats=formats | dict.fromkeys(["pos", "lo", "hi"], ".1f"),
            on_row=lambda qtl: act(select_peak, qtl["chr"], qtl["pos"], test),
        )
        parts.append(listed)
    return html.Div(parts, className="stack")


def _variance(view: View, peak: Peak) -> Component:
    cross, extra = view.cross, view.get("candidate")
    known = extra in cross.phenotypes.columns and extra != view.settings.trait
    candidates = [*candidates_of(peak), extra] if known else None
    answer = need(variance_covariates, peak, candidates=candidates, label="Testing the covariates")
    columns = memo(_columns, cross)
    adding = search(
        "Test a column", columns, None, act(assign, "candidate"), placeholder="Test a column"
    )
    tools = [row(chip(extra, act(assign, "candidate", None)) if known else None, adding)]
    if answer.suggested:
        names = list(answer.suggested)
        label = (
            "Add to the variance" if view.settings.method == "dglm" else "Model it with the DGLM"
        )
        tools.insert(0, button(label, act(model_variance, names, list(answer.groups)), "primary"))
    if answer.table.empty:
        return sentence(answer, *tools)
    headers = {
        "covariate": "Covariate",
        "n": "n",
        "sd_ratio": term("sd_ratio", "SD ratio"),
        "p": "p",
        "p_adjusted": term("holm", "Adjusted p"),
        "in_variance": "In the variance",
    }
    listed = table_card(
        "variance-covariates",
        "Tests of the covariates",
        answer.table,
        headers=headers,
        formats={"sd_ratio": ".2f", "p": p_cell, "p_adjusted": p_cell},
    )
    height = min(800, 90 + 54 * len(answer.table))
    figure = figure_card("spread", "Spread by covariate", memo(answer.plot), height=height)
    return html.Div([sentence(answer, *tools), grid(figure, listed)], className="stack")


def _columns(cross: Cross) -> pd.Index:
    return cross.phenotypes.columns
