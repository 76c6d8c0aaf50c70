"""Narrowing the table, and with it the heat map, to some of the traits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.triage.discoveries import FDR
from qtlviz.analysis.triage.result import CLASS_VERDICTS, TriageResult
from qtlviz.analysis.wording import place
from qtlviz.ui.actions import act, action
from qtlviz.ui.controls import chip, entry, segmented
from qtlviz.ui.view import View

# Each filter's label, the column that it needs, and the rows that it keeps.
_FILTERS: dict[str, tuple[str, str, Callable[[pd.DataFrame], Any]]] = {
    "all": ("All", "n", lambda t: np.ones(len(t), bool)),
    "found": ("Significant", "q", lambda t: t["q"] <= FDR),
    "missed": ("Standard scan misses", "slm_misses", lambda t: t["slm_misses"]),
    "variance": (
        "Variance",
        "kind",
        lambda t: t["kind"].str.contains("variance") & (t["q"] <= FDR),
    ),
    "classes": ("Classes", "verdict", lambda t: t["verdict"].isin(CLASS_VERDICTS)),
    "flagged": ("Flagged", "flags", lambda t: t["flags"] != ""),
    "failed": ("Problems", "reason", lambda t: t["reason"] != ""),
}


@action
def narrow(view: View, name: str, value: Any) -> View:
    return view.set(**{f"triage_{name}": value or None}, triage_page=None)


@dataclass(frozen=True)
class Narrowing:
    show: str
    find: str
    """Words that a trait's name or description must hold."""
    peak: tuple[str, int] | None
    """A test, and the bin in which it must have a peak."""

    @classmethod
    def of(cls, view: View, result: TriageResult) -> "Narrowing":
        show = view.get("triage_show")
        known = show in _FILTERS and _FILTERS[show][1] in result.table
        test, _, index = view.get("triage_bin").partition(":")
        placed = index.isdecimal() and int(index) < len(result.layout.bins)
        peak = (test, int(index)) if placed else None
        return cls(show if known else "all", view.get("triage_find").strip(), peak)

    def rows(self, result: TriageResult) -> pd.DataFrame:
        table = result.table
        keep = np.array(_FILTERS[self.show][2](table))
        for word in self.find.split():
            text = (
                table.index + " " + table["description"] if "description" in table else table.index
            )
            keep &= np.asarray(text.str.contains(word, case=False, regex=False))
        if self.peak:
            peaks = result.peaks()
            there = (peaks["test"] == self.peak[0]) & (peaks["bin"] == self.peak[1])
            keep &= table.index.isin(peaks.loc[there, "trait"])
        return table if keep.all() else table[keep]

    def controls(self, result: TriageResult) -> Component:
        choices = {}
        for name, (label, column, keeps) in _FILTERS.items():
            count = int(np.sum(keeps(result.table))) if column in result.table else 0
            if count or name == self.show:
                choices[name] = f"{label} · {count:,}"
        parts = [
            entry("Find a trait", self.find, act(narrow, "find"), placeholder="Find a trait"),
            segmented("Show", choices, self.show, act(narrow, "show")),
        ]
        if self.peak:
            chromosome, lo, hi = result.layout.bins.loc[self.peak[1], ["chr", "lo", "hi"]]
            where = place(chromosome, (lo + hi) / 2)
            parts.append(chip(f"Peak near {where}", act(narrow, "bin", None)))
        return html.Div(parts, className="row filters")
