"""The three explanations side by side."""

from typing import Any

from dash import html

from qtlviz.analysis.explanations import Comparison, compare_explanations
from qtlviz.analysis.lcqtl import LcqtlResult
from qtlviz.analysis.wording import p_cell
from qtlviz.cross.cross import Cross
from qtlviz.figures.class_evidence import EXPLANATION_COLOURS, qq_figure
from qtlviz.figures.class_set import CAPTIONS
from qtlviz.ui.cards import figure_card, table_card
from qtlviz.ui.components import swatch
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.view import View
from qtlviz.ui.work import need


def section(view: View, result: LcqtlResult) -> list[Any]:
    comparison = need(_compare, view.cross, result, label="Comparing the explanations")
    colours = dict(zip(comparison.table["model"], EXPLANATION_COLOURS, strict=True))
    headers = {
        "model": "Explanation",
        "parameters": "Parameters",
        "loglik": term("loglik", "Log-likelihood"),
        "behind": term("aicc", "AICc above the best"),
        "skewness": term("skewness", "Skewness"),
        "kurtosis": term("kurtosis", "Kurtosis"),
        "shapiro_p": term("normality", "Shapiro-Wilk p"),
        "dagostino_p": term("normality", "D'Agostino p"),
    }
    formats = {
        "model": lambda name: swatch(name, colours[name]),
        **{"loglik": ",.1f", "behind": ".1f", "skewness": ".2f", "kurtosis": ".2f"},
        **{"shapiro_p": p_cell, "dagostino_p": p_cell},
    }
    note = (
        "Two classes can bend to any shape, so a better fit alone is no evidence for them. "
        "All three have the same QTL here, whereas delta AICc lets each model choose its own."
    )
    title, caption = CAPTIONS["residuals"]
    figure = memo(qq_figure, comparison)
    return [
        html.P(comparison.finding(), className="lead"),
        table_card(
            "explanations", "Fit", comparison.table, note=note, headers=headers, formats=formats
        ),
        figure_card("residuals", term("qq", title), figure, height=270, note=caption),
    ]


def _compare(cross: Cross, result: LcqtlResult, **watching: Any) -> Comparison:
    return compare_explanations(result)
