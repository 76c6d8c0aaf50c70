"""Does the selected peak rest on a few individuals?"""

from typing import Any

from qtlviz.analysis.followup.influence import peak_influence
from qtlviz.analysis.result import ScanResult
from qtlviz.ui.actions import act
from qtlviz.ui.cards import csv_button, figure_card
from qtlviz.ui.components import grid
from qtlviz.ui.controls import button
from qtlviz.ui.followup.shared import choice_of_test, selected_peak, sentence
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.exclusions import exclude, pick_point, pick_points, picked
from qtlviz.ui.view import View
from qtlviz.ui.work import need


def panel(view: View, result: ScanResult) -> list[Any]:
    peak = selected_peak(view)
    answer = need(peak_influence, peak, label="Leaving out each individual")
    drop = None
    if drivers := list(answer.drivers):
        who = "this one" if len(drivers) == 1 else f"these {len(drivers)}"
        drop = button(f"Exclude {who} and rescan", act(exclude, drivers), "primary")
    individuals = figure_card(
        "influence",
        term("influence", "What each individual adds"),
        memo(answer.plot, "support", marked=picked(view)),
        height=280,
        note="Click or drag to select.",
        tools=[csv_button("influence", answer.table)],
        on_click=act(pick_point),
        on_select=act(pick_points),
    )
    removals = figure_card(
        "removals",
        "Removing the strongest in turn",
        memo(answer.plot, "removals"),
        height=280,
        note="Any peak sinks slowly this way. A cliff is the warning.",
        tools=[csv_button("removals", answer.removals)],
    )
    return [
        sentence(answer, drop, choice_of_test(view, peak)),
        grid(individuals, removals, columns="6fr 5fr"),
    ]
