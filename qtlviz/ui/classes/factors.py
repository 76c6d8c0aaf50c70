"""The factor search: the ranked factors, the chosen set, and each factor by class."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.factors import FactorSearch, search_factors
from qtlviz.analysis.factors_columns import TRAIT
from qtlviz.analysis.lcqtl import LcqtlResult
from qtlviz.analysis.wording import joined, p_cell
from qtlviz.cross.cross import Cross
from qtlviz.figures.classes import factor_figure
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import card, csv_button, figure_card, table
from qtlviz.ui.components import badge, grid, row
from qtlviz.ui.controls import button, link
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.opening.tables import table_drop
from qtlviz.ui.scan.covariates import add_covariate
from qtlviz.ui.scan.results import with_method
from qtlviz.ui.view import View
from qtlviz.ui.work import need

_ROWS = 8
_CLOSE_TO_THE_TRAIT = 0.5


@action
def adjust_for(view: View, *factors: str) -> View:
    for factor in factors:
        view = add_covariate(view, factor)
    return view.set(factor=None)


def section(view: View, result: LcqtlResult) -> list[Any]:
    if result.caution or result.paper_reading != "strong":
        why = "The tied values make the split" if result.caution else "One class fits well enough"
        return [html.P(f"{why}, so there are no classes to explain.", className="lead")]
    search = need(_search, view.cross, result, label="Searching for factors")
    factor = view.get("factor")
    if factor not in search.values:
        factor = next(iter([*search.chosen, *search.values]), "")
    cards = [_ranked_card(view, search, factor), factor and _factor_card(view, search, factor)]
    return [_finding(view, search), grid(*cards, columns="3fr 2fr")]


def _search(cross: Cross, result: LcqtlResult, **watching: Any) -> FactorSearch:
    return search_factors(result, **watching)


def _finding(view: View, search: FactorSearch) -> Component:
    words = [html.P(search.finding(), className="lead")]
    chosen = search.ranked[search.ranked["chosen"]]
    for name, kind, r in chosen[["factor", "kind", "trait_correlation"]].itertuples(index=False):
        if loci := search.chosen[name]:
            words.append(html.P(f"'{name}' changes the effect of the QTL on {joined(loci)}."))
        if kind == TRAIT and abs(r) >= _CLOSE_TO_THE_TRAIT:
            close = f"'{name}' follows the trait closely (r = {r:.2f})"
            words.append(html.P(f"{close}, so it may be an effect of it and not a cause."))
    words += map(html.P, search.notes)
    buttons = []
    if search.chosen:
        label = "Add as a covariate" if len(search.chosen) == 1 else "Add these as covariates"
        label += ", with the interactions," * (len(search.covariates) > len(search.chosen))
        rescan = act(adjust_for, *search.covariates)
        buttons.append(button(f"{label} and rescan", rescan, "primary"))
    if modifiers := [name for name, loci in search.chosen.items() if loci]:
        settings = with_method(view.settings, "slm").replace(interactive=modifiers)
        target = view.set(settings=settings, page="scan", factor=None, group=None)
        buttons.append(link(f"Scan for QTL that depend on {joined(modifiers)}", target, "plain"))
    return html.Div([html.Div(words), row(*buttons) if buttons else None], className="stack")


def _ranked_card(view: View, search: FactorSearch, factor: str) -> Component:
    headers = {
        "factor": "Factor",
        "explained": term("factor_share", "Share"),
        "p_adjusted": term("p_adjusted", "Adjusted p"),
        "trait_correlation": term("trait_correlation", "r with trait"),
        "delta_aicc": term("factor_delta", "Delta AICc"),
    }
    formats = {
        "factor": lambda name: [
            name,
            " ",
            badge("chosen", "info") if name in search.chosen else "",
        ],
        **{"explained": ".0%", "p_adjusted": p_cell},
        **{"trait_correlation": ".2f", "delta_aicc": ".1f"},
    }
    listed = search.ranked[search.ranked["factor"].isin(search.values.columns)]
    expanded = bool(view.get("factors"))
    if not expanded:
        early = listed["factor"].isin(listed["factor"].head(_ROWS))
        listed = listed[early | listed["chosen"] | (listed["factor"] == factor)]
    rows = table(
        listed,
        name="Factors",
        headers=headers,
        formats=formats,
        on_row=lambda record: act(assign, "factor", record["factor"]),
        selected=lambda record: record["factor"] == factor,
        most=len(listed),
    )
    label = "Show fewer" if expanded else f"Show the best {search.values.shape[1]}"
    more = button(label, act(assign, "factors", None if expanded else "all"), "quiet")
    return card(
        "Factors, best first",
        rows,
        html.Div(
            [more if search.values.shape[1] > _ROWS else None, table_drop(view)], className="spread"
        ),
        note=f"Of {search.tried:,} columns, markers and interactions. Click one to plot it.",
        tools=[csv_button("factors", search.ranked)],
    )


def _factor_card(view: View, search: FactorSearch, factor: str) -> Component:
    present = factor in cov.covariate_names(view.cross, view.settings)[0]
    add = button(
        "Already a covariate" if present else "Use as covariate",
        act(adjust_for, factor),
        name=f"Use {factor} as a covariate and rescan",
        disabled=present,
    )
    figure = memo(factor_figure, search, factor)
    return figure_card("factor", f"{factor} by class", figure, height=280, footer=row(add))
