"""What the follow-up panels have in common."""

from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.followup.answer import Answer
from qtlviz.analysis.followup.peak import Peak, choose_peak
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import p_text
from qtlviz.figures import theme
from qtlviz.ui.actions import act, assign
from qtlviz.ui.controls import segmented
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.results import current_scan
from qtlviz.ui.view import View


def selected_peak(view: View, result: ScanResult, *, with_threshold: bool = False) -> Peak:
    """The same peak before and after the scan's permutations end, so that no job starts twice,
    unless the threshold is wanted."""
    assert view.locus is not None
    test = view.get("test") if view.get("test") in result.tests else None
    if view.settings.method != "dglm":
        test = None
    peak = choose_peak(current_scan(view).profiles, *view.locus, test)
    if with_threshold and result.maxima:
        return choose_peak(result, *view.locus, peak.test if peak.test in result.tests else None)
    return replace(peak, settings=peak.settings.replace(permutations=view.settings.permutations))


def sentence(answer: Answer, *tools: Any) -> Component:
    """An answer's finding and notes, with any controls beside them."""
    notes = [html.Small(note) for note in answer.notes]
    words = html.Div([html.P(memo(answer.finding)), *notes], className="words")
    return html.Div([words, html.Div(list(tools), className="tools")], className="answer")


def test_choice(view: View, peak: Peak) -> Component | None:
    if view.settings.method != "dglm":
        return None
    tests = {test: theme.TEST_NAMES[test] for test in ("slm", "mqtl", "vqtl", "mvqtl")}
    return segmented("Test", tests, peak.test, act(assign, "test"))


def p_cell(p: float) -> str:
    return p_text(p).removeprefix("p ").removeprefix("= ")
