"""The heat map and the map of peaks."""

from typing import Any

from dash.development.base_component import Component

from qtlviz.analysis.triage.overview import MOST_IN_HEAT_MAP
from qtlviz.analysis.triage.result import NOTABLE_LOD, TriageResult
from qtlviz.figures import theme
from qtlviz.figures.triage import MOST_PEAKS, heat_map, peak_map
from qtlviz.ui.actions import act, assign
from qtlviz.ui.cards import figure_card
from qtlviz.ui.components import grid, row
from qtlviz.ui.controls import segmented
from qtlviz.ui.memo import memo
from qtlviz.ui.triage.filters import Narrowing
from qtlviz.ui.triage.opening import open_cell, open_peak
from qtlviz.ui.view import View

_HEIGHT = 360


def maps(view: View, result: TriageResult) -> list[Component | None]:
    tests = {test: theme.TEST_NAMES[test] for test in result.tests}
    test = view.get("triage_test") if view.get("triage_test") in tests else result.tests[0]
    heat, count = memo(_heat_map, result, test, Narrowing.of(view, result))
    which = f"The strongest {MOST_IN_HEAT_MAP}" if count > MOST_IN_HEAT_MAP else "The"
    peaks = memo(peak_map, result, test)
    dots = "Significant peaks" if result.permuted else f"Peaks above LOD {NOTABLE_LOD:g}"
    dots = f"The highest {MOST_PEAKS:,} peaks" if len(peaks.data[0].y) == MOST_PEAKS else dots
    choice = segmented("Test in the maps", tests, test, act(assign, "triage_test"))
    return [
        row(choice) if len(tests) > 1 else None,
        grid(
            figure_card(
                "heat map",
                "Traits along the genome",
                heat,
                height=_HEIGHT,
                note=f"{which} traits in the table, with similar scans together. Click to open.",
                on_click=act(open_cell, test),
            ),
            figure_card(
                "peak map",
                "Peaks and hotspots",
                peaks,
                height=_HEIGHT,
                note=f"{dots}. Click one to open it, or a bar to list its traits.",
                on_click=act(open_peak, test),
            ),
        ),
    ]


def _heat_map(result: TriageResult, test: str, narrowing: Narrowing) -> tuple[Any, int]:
    traits = narrowing.rows(result).index
    return heat_map(result, test, traits), len(traits)
