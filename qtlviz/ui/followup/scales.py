"""Is the selected peak an artefact of scale?"""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.followup.scales import ScaleComparison, compare_scales
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import p_text
from qtlviz.figures import theme
from qtlviz.ui.actions import act, action
from qtlviz.ui.cards import card, csv_button, figure_card, table
from qtlviz.ui.components import grid, swatch
from qtlviz.ui.followup.shared import choice_of_test, selected_peak, sentence
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.results import with_method
from qtlviz.ui.view import View
from qtlviz.ui.work import need


@action
def use_scale(view: View, transform: Any, family: str) -> View:
    settings = view.settings if family == "gaussian" else with_method(view.settings, "dglm")
    return view.set(settings=settings, transform=transform, family=family)


def panel(view: View, result: ScanResult) -> list[Any]:
    peak = selected_peak(view)
    answer = need(compare_scales, peak, label="Permuting on each scale")
    figure = figure_card(
        "scales",
        term("scale", "The peak on each scale"),
        memo(answer.plot),
        height=280,
        note="Solid bars are significant across the genome.",
    )
    return [
        sentence(answer, choice_of_test(view, peak)),
        grid(figure, _table(view, answer), columns="7fr 6fr"),
    ]


def _table(view: View, answer: ScaleComparison) -> Component:
    tests = answer.peak.tests
    rows = []
    for name, (transform, family) in answer.scales.items():
        lines = answer.table[answer.table["scale"] == name].dropna(subset="lod")
        if not lines.empty:
            # Beside a standard scan, the Poisson scale has the DGLM's mean test.
            cells = zip(tests, lines["lod"], lines["p_genome"], strict=False)
            results = {test: (lod, p) for test, lod, p in cells}
            rows.append({"scale": name, "transform": [transform, family], **results})
    headers = {test: swatch(theme.TEST_NAMES[test], theme.TEST_COLOURS[test]) for test in tests}
    now = [view.settings.transform, view.settings.family]
    listed = table(
        pd.DataFrame(rows),
        name="scales",
        headers={"scale": "Scale", **headers},
        formats=dict.fromkeys(tests, _cell),
        on_row=lambda row: act(use_scale, *row["transform"]),
        selected=lambda row: row["transform"] == now,
    )
    title = [term("lod", "LOD"), " and ", term("p_genome", "genome-wide p")]
    tools = [csv_button("scales", answer.table)]
    return card(title, listed, note="Click a row to rescan on that scale.", tools=tools)


def _cell(result: tuple[float, float]) -> Component:
    lod, p = result
    value = html.B(f"{lod:.2f}") if p <= 0.05 else f"{lod:.2f}"
    return html.Span([value, html.Small(f" {p_text(p)}")], className="lod-and-p")
