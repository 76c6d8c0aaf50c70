"""The Data page: findings first, then a summary, then the evidence."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.checks.report import CrossCheck, check
from qtlviz.analysis.traits import trait_columns
from qtlviz.ui.cards import card
from qtlviz.ui.components import disclosure, guarded, headline
from qtlviz.ui.controls import attributes, link
from qtlviz.ui.data.evidence import SECTIONS
from qtlviz.ui.data.findings import changes_card, findings_card, latest_change
from qtlviz.ui.data.summary import cross_facts, cross_files, notes_list
from qtlviz.ui.opening.tables import table_drop
from qtlviz.ui.view import View
from qtlviz.ui.work import NotReady, need

_CHECKED = (
    "Checked: missing genotypes, segregation, crossovers, duplicates, sex against the X, marker "
    "alleles and positions, and the traits' outliers and spikes."
)


def page(view: View) -> list[Any]:
    return [
        html.Div(guarded(_findings, view, height=120), className="stack"),
        changes_card(view),
        _summary(view),
        guarded(_evidence, view),
    ]


def _report(view: View) -> CrossCheck:
    return need(check, view.cross, label="Checking the cross")


def _findings(view: View) -> list[Any]:
    report = _report(view)
    top = headline(report.summary(), _CHECKED)
    return [top, latest_change(view), findings_card(view, report.findings)]


def _summary(view: View) -> Component:
    cross = view.cross
    notes = [note for note in [*cross.notes, trait_columns(cross).note()] if note]
    return card(
        cross.name or "This cross",
        cross_facts(cross),
        disclosure(f"How it was read ({len(notes)})", notes_list(notes)) if notes else None,
        table_drop(view),
        note=cross.credit,
        tools=[html.Small("Download as"), *cross_files(cross)],
    )


def _evidence(view: View) -> Component | None:
    try:
        report = _report(view)
    except NotReady:
        return None  # The findings' place shows the job.
    chosen = view.get("data") if view.get("data") in SECTIONS else next(iter(SECTIONS))
    tabs = [
        link(label, view.set(data=name), "tab", current=name == chosen)
        for name, (label, _) in SECTIONS.items()
    ]
    strip = html.Nav(tabs, className="sections", **attributes(aria_label="Evidence"))
    content = html.Div(guarded(SECTIONS[chosen][1], view, report), className="stack")
    return html.Div([strip, content], id="evidence", className="stack")
