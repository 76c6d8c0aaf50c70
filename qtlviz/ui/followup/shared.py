"""What the follow-up panels have in common."""

from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.followup.answer import Answer
from qtlviz.analysis.followup.peak import Peak, choose_peak
from qtlviz.figures import theme
from qtlviz.ui.actions import act, assign
from qtlviz.ui.components import badge
from qtlviz.ui.controls import segmented
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.results import current_scan
from qtlviz.ui.view import View


def selected_peak(view: View) -> Peak:
    """The same peak before and after the scan's permutations end, so that no job starts twice."""
    assert view.locus is not None
    profiles, test = current_scan(view).profiles, view.get("test")
    chosen = view.settings.method == "dglm" and test in profiles.tests
    peak = choose_peak(profiles, *view.locus, test if chosen else None)
    return replace(peak, settings=peak.settings.replace(permutations=view.settings.permutations))


def sentence(answer: Answer, *tools: Any) -> Component:
    """An answer's finding and notes, with any controls beside them."""
    notes = [html.Small(note) for note in answer.notes]
    words = html.Div([html.P(memo(answer.finding)), *notes], className="words")
    return html.Div([words, html.Div(list(tools), className="tools")], className="answer")


def model_badge(view: View) -> Component | None:
    return badge("One-class model", "info") if view.settings.method == "lcqtl" else None


def choice_of_test(view: View, peak: Peak) -> Component | None:
    if view.settings.method != "dglm":
        return model_badge(view)
    tests = {test: theme.TEST_NAMES[test] for test in ("slm", "mqtl", "vqtl", "mvqtl")}
    return segmented("Test", tests, peak.test, act(assign, "test"))
