"""What does the selected peak do?"""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.followup.effects import Effects, peak_effects
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import p_cell
from qtlviz.figures import theme
from qtlviz.ui.cards import csv_button, figure_card, table_card
from qtlviz.ui.components import grid, swatch
from qtlviz.ui.followup.shared import model_badge, selected_peak, sentence
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.locus import colour_control
from qtlviz.ui.scan.results import current_scan, groups
from qtlviz.ui.view import View
from qtlviz.ui.work import need


def panel(view: View, result: ScanResult) -> list[Any]:
    # This panel has no choice of test, so one made elsewhere must not change its model.
    peak = selected_peak(view.set(test=None))
    grouped = groups(view, current_scan(view).profiles)
    answer = need(peak_effects, peak, group=grouped, label="Fitting the effects")
    bars = ["Bars are one ", term("standard_error", "standard error"), "."]
    spread = figure_card(
        "model-mean-sd",
        term("mean_sd", "Mean and SD"),
        memo(answer.plot, "mean_sd"),
        height=300,
        note=bars,
        tools=[colour_control(view), csv_button("model-mean-sd", answer.groups)],
    )
    along = figure_card(
        "effects-along",
        "Effects along the chromosome",
        memo(answer.plot, "along"),
        height=380 if "vqtl" in peak.tests else 280,
        note="Bands are one standard error.",
        tools=[csv_button("effects-along", answer.along)],
    )
    tables = html.Div([_coefficients(answer), _tests(answer)], className="stack")
    return [sentence(answer, model_badge(view)), spread, grid(along, tables)]


def _coefficients(answer: Effects) -> Component:
    headers = {
        "part": "On the",
        "term": term("additive", "Term"),
        "estimate": "Effect",
        "se": term("standard_error", "SE"),
        "p": "p",
    }
    return table_card(
        "effects",
        "Effects at the locus",
        answer.shown(),
        headers=headers,
        formats={"p": p_cell},
        tools=[csv_button("all-coefficients", answer.table, "With covariates")],
    )


def _tests(answer: Effects) -> Component:
    headers = {
        "test": "Test",
        "lod": term("lod", "LOD"),
        "df": "df",
        "p_pointwise": term("p_pointwise", "Pointwise p"),
    }
    formats = {
        "test": lambda test: swatch(theme.TEST_NAMES[test], theme.TEST_COLOURS[test]),
        "lod": ".2f",
        "p_pointwise": ".2g",
    }
    return table_card("tests", "Tests here", answer.tests, headers=headers, formats=formats)
