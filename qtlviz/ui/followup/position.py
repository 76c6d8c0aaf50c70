"""Where does the selected peak lie?"""

from typing import Any

from qtlviz.analysis.followup.position import position_intervals
from qtlviz.analysis.result import ScanResult
from qtlviz.ui.actions import act, assign
from qtlviz.ui.cards import figure_card, table_card
from qtlviz.ui.components import status
from qtlviz.ui.controls import select
from qtlviz.ui.followup.shared import choice_of_test, selected_peak, sentence
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.view import View
from qtlviz.ui.work import ask, need

_HEADERS = {
    "interval": term("position_interval", "Interval"),
    "lo": term("cm", "From (cM)"),
    "hi": "To (cM)",
    "lo_mb": "From (Mb)",
    "hi_mb": "To (Mb)",
    "lo_marker": "Left marker",
    "hi_marker": "Right marker",
}


def panel(view: View, result: ScanResult) -> list[Any]:
    peak = selected_peak(view)
    drop = view.number("drop", 1.5, 0.1, 10)
    quick = need(position_intervals, peak, drop=drop, resamples=0, label="Finding the intervals")
    job = ask(position_intervals, peak, drop=drop, label="Resampling")
    answer = job.value or quick
    drops = {value: f"{value:g}" for value in sorted({1.0, 1.5, 1.8, 2.0, drop})}
    return [
        sentence(answer, status(job), choice_of_test(view, peak)),
        figure_card(
            "intervals",
            "Intervals on the chromosome",
            memo(answer.plot),
            height=340,
            tools=[select("LOD drop", drops, drop, act(assign, "drop"))],
        ),
        table_card(
            "intervals",
            "Intervals and flanking markers",
            answer.table,
            headers={name: text for name, text in _HEADERS.items() if name in answer.table},
            formats=dict.fromkeys(["lo", "hi", "lo_mb", "hi_mb"], ".1f"),
        ),
    ]
