"""The choice of cross and, on the pages that show a scan, its settings."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.ui import crosses
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.controls import button, link, select
from qtlviz.ui.registry import DIALOGS
from qtlviz.ui.scan.controls import scan_controls
from qtlviz.ui.view import View

CROSS_TYPES = {
    "bc": "Backcross",
    "f2": "F2",
    "riself": "Selfed lines",
    "risib": "Sib-mated lines",
    "dh": "Doubled haploids",
    "haploid": "Haploids",
    "bcsft": "BCsFt",
}


@action
def open_cross(view: View, key: str) -> View:
    """Open a cross afresh. A page about a whole cross stays open; any other gives way to Scan."""
    stays = view.page in ("triage", "data")
    return View.of(key, page=view.page if stays else "scan")


def sidebar(view: View, kind: str) -> list[Any]:
    return [_cross(view), *(scan_controls(view) if kind == "scan" else [])]


def _cross(view: View) -> Component:
    cross = view.cross
    n, markers = cross.calls.shape
    parts = [
        select("Cross", crosses.menu(view.key), view.key, act(open_cross)),
        html.Small(f"{CROSS_TYPES[cross.cross_type]} · n = {n:,} · {markers:,} markers"),
    ]
    if count := len(view.remedies):
        changes = f"{count} change{'s' * (count > 1)} made to the data"
        parts.append(html.Small(link(changes, view.set(page="data"))))
    if "open" in DIALOGS:
        parts.append(button("Open files…", act(assign, "dialog", "open"), "quiet"))
    return html.Div(parts, className="field cross")
