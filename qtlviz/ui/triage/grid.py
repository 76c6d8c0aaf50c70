"""The table of traits. It is sorted, filtered and cut into pages here, so the browser holds only
what it shows, however many traits there are."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.triage.discoveries import FDR
from qtlviz.analysis.triage.result import TriageResult
from qtlviz.analysis.wording import p_cell, p_text, place
from qtlviz.errors import InputError
from qtlviz.figures import theme
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import card, csv_button, table
from qtlviz.ui.components import badge, empty, row, swatch
from qtlviz.ui.controls import attributes, button, chip, toggle
from qtlviz.ui.glossary import TERMS
from qtlviz.ui.scan.genome import MOST_OVERLAID
from qtlviz.ui.triage.filters import Narrowing
from qtlviz.ui.triage.opening import open_row, overlay
from qtlviz.ui.view import View

_PAGE = 15
_VERDICTS = {
    "one_class": "One class",
    "mixture_only": "Mixture only",
    "classes_or_variance": "Classes or variance",
    "distinct_classes": "Distinct classes",
}
_HIGHEST_FIRST = ("n", "lod", "kind", "flags")


@action
def sort_by(view: View, column: str) -> View:
    """A second click turns the order round."""
    again = view.get("triage_sort", "q") == column
    return view.set(triage_sort=f"-{column}" if again else column, triage_page=None)


@action
def flip_pick(view: View, trait: str) -> View:
    picked = _picked(view)
    picked = [name for name in picked if name != trait] if trait in picked else [*picked, trait]
    if len(picked) > MOST_OVERLAID + 1:
        raise InputError(f"One scan can show {MOST_OVERLAID + 1} traits. Untick one first.")
    return view.set(triage_picked=json.dumps(picked) if picked else None)


def grid_card(view: View, result: TriageResult) -> Component:
    narrowing = Narrowing.of(view, result)
    rows = narrowing.rows(result)
    first = _PAGE * int(view.number("triage_page", 0, 0, max(len(rows) - 1, 0) // _PAGE))
    page = rows.iloc[_order(view, result, rows)[first : first + _PAGE]]
    body = _table(view, result, page) if len(page) else empty("No trait fits these filters")
    return card(
        "Traits",
        narrowing.controls(result),
        html.Div(body, className="traits"),
        html.Div([_picks(view, result), _pager(first, len(rows))], className="under"),
        note="Click a row to open its scan at the peak, or tick several to overlay them."
        + " Under each test is its genome-wide p." * (result.permuted and len(result.tests) > 1),
        tools=[csv_button("triage", result.table)],
    )


def _order(view: View, result: TriageResult, rows: pd.DataFrame) -> np.ndarray:
    chosen = view.get("triage_sort", "q")
    column = chosen.removeprefix("-")
    keys = {"trait": rows.index.to_series(), "q": pd.Series(np.arange(len(rows)))}
    if column == "chr":
        chromosome = pd.Categorical(rows["chr"], result.layout.loci["chr"].unique()).codes
        keys["chr"] = rows["pos"] + chromosome * (1.0 + np.ptp(result.layout.loci["pos"]))
    key = keys[column] if column in keys else rows.get(column, keys["q"])
    rising = (column in _HIGHEST_FIRST) == (column != chosen)
    return key.reset_index(drop=True).sort_values(ascending=rising, kind="stable").index.to_numpy()


def _table(view: View, result: TriageResult, page: pd.DataFrame) -> Component:
    picked, tests = _picked(view), result.tests
    several = len(tests) > 1
    labels = {"trait": "Trait", "n": "n", "q": "q" if result.permuted else None}
    labels |= {"test": "Best test" if several else None, "chr": "Peak", "lod": "LOD"}
    labels |= {
        f"{test}_p": theme.TEST_NAMES[test] if several else "p" for test in tests if result.permuted
    }
    labels |= {
        name: name.title() for name in ("kind", "verdict") if name in page and result.permuted
    }
    labels |= {"flags": "Notes"}
    tips = {"q": "q_value", "lod": "lod", "kind": "kind", "verdict": "verdict_q"}
    tips |= {f"{test}_p": "p_genome" for test in tests}
    headers: dict[str, Any] = {"pick": html.Span("Overlay", className="unseen")}
    headers |= {c: _heading(view, c, text, tips.get(c)) for c, text in labels.items() if text}

    records = page.reset_index().to_dict("records")
    cells = {"pick": lambda r: _tick(r["trait"], picked), "trait": _name, "chr": _peak}
    cells |= {"kind": _kind, "verdict": _verdict, "flags": _notes}
    # These cells need more of their row than one value, so they hold the row's number.
    shown = page.reset_index().assign(
        at=range(len(page)), **{name: [str(i) for i in range(len(page))] for name in cells}
    )
    formats: dict[str, Any] = {
        name: lambda i, cell=cell: cell(records[int(i)]) for name, cell in cells.items()
    }
    formats |= {"lod": ".1f", "n": ",", "q": _probability}
    formats |= {f"{test}_p": _probability for test in tests}
    formats["test"] = lambda test: swatch(theme.TEST_NAMES[test], theme.TEST_COLOURS[test])
    return table(
        shown,
        name="Traits",
        headers=headers,
        formats=formats,
        on_row=lambda cells: act(open_row, page.index[cells["at"]]),
        most=_PAGE,
    )


def _heading(view: View, column: str, label: str, tip: str | None) -> Component:
    chosen = view.get("triage_sort", "q")
    rising = (column in _HIGHEST_FIRST) == (chosen != column)
    arrow = (" ↑" if rising else " ↓") if chosen.removeprefix("-") == column else ""
    marks = attributes(
        data_act=act(sort_by, column),
        data_tip=TERMS[tip] if tip else None,
        aria_label=f"Sort by {label}",
    )
    return html.Button(label + arrow, className="sort", **marks)


def _tick(trait: str, picked: list[str]) -> Component:
    return toggle("", trait in picked, act(flip_pick, trait), name=f"Overlay {trait}")


def _name(record: dict[str, Any]) -> Component:
    about = record.get("description")
    name = html.Span(record["trait"], className="name", title=record["trait"])
    return html.Div([name, html.Small(about, title=about) if about else None], className="named")


def _peak(record: dict[str, Any]) -> Any:
    if pd.isna(record["chr"]):
        return "–"
    where = place(record["chr"], record["pos"]).replace(" at ", ", ")
    return html.Span(where, title=record["marker"])


def _probability(p: float) -> Component:
    text = p_cell(p).replace(" ", "")
    return html.Span(text, className="small-p" if p <= FDR else "large-p")


def _kind(record: dict[str, Any]) -> Any:
    if pd.isna(record["kind"]):
        return "–"
    return html.Span(record["kind"], className="" if record["q"] <= FDR else "large-p")


def _verdict(record: dict[str, Any]) -> Any:
    if pd.isna(record["verdict"]):
        return "–"
    label, q = _VERDICTS[record["verdict"]], record["verdict_q"]
    if pd.isna(q):
        return html.Span(label, className="large-p")
    return badge(f"{label}, {p_text(q).replace('p', 'q')}", "good" if q <= FDR else "neutral")


def _notes(record: dict[str, Any]) -> Component:
    parts = []
    if record.get("slm_misses"):
        verb, kind = ("misses", "info") if record["q"] <= FDR else ("may miss", "neutral")
        parts.append(badge(f"Standard scan {verb} chr {record['slm_misses_chr']}", kind))
    parts += [badge(flag, "warning") for flag in record["flags"].split(", ") if flag]
    parts += [html.Small(record["reason"])] if record["reason"] else []
    return html.Div(parts, className="marks")


def _picked(view: View) -> list[str]:
    with suppress(ValueError, TypeError):
        return list(map(str, json.loads(view.get("triage_picked"))))
    return []


def _picks(view: View, result: TriageResult) -> Component:
    picked = [name for name in _picked(view) if name in result.table.index]
    show = button("Overlay in one scan", act(overlay, *picked), "primary")
    return row(*(chip(name, act(flip_pick, name)) for name in picked), show if picked[1:] else None)


def _pager(first: int, count: int) -> Component:
    def turn(label: str, step: int, possible: bool) -> Component:
        return button(
            label, act(assign, "triage_page", first // _PAGE + step), disabled=not possible
        )

    span = html.Small(f"{min(first + 1, count):,}–{min(first + _PAGE, count):,} of {count:,}")
    if count <= _PAGE:
        return row(span)
    return row(span, turn("Previous", -1, first > 0), turn("Next", 1, first + _PAGE < count))
