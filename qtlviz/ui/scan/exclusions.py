"""Picking individuals in a figure, excluding them, and taking that back."""

from collections.abc import Iterable
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.design import prepare
from qtlviz.errors import listing
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.components import row
from qtlviz.ui.controls import button, chip
from qtlviz.ui.view import View

_CHIPS = 12


def picked(view: View) -> tuple[str, ...]:
    """The IDs that are selected but not yet excluded."""
    return tuple(filter(None, view.get("picked").split("\n")))


def _pick(view: View, ids: Iterable[str]) -> View:
    return view.set(picked="\n".join(dict.fromkeys(ids)) or None)


@action
def pick_points(view: View, points: list[dict[str, Any]]) -> View:
    """Select the points, whose `customdata` are IDs, that a drag enclosed."""
    return _pick(view, [p["customdata"] for p in points if isinstance(p.get("customdata"), str)])


@action
def pick_point(view: View, point: dict[str, Any]) -> View:
    """Add one point to the selection, or take it out."""
    name, ids = point["customdata"], picked(view)
    return _pick(view, [other for other in ids if other != name] if name in ids else [*ids, name])


@action
def pick_bars(view: View, bars: Any) -> View:
    """Select everyone in one bar of the histogram, or in a list of them."""
    design = prepare(view.cross, view.settings)
    ids: list[str] = []
    for bar in bars if isinstance(bars, list) else [bars]:
        low, high = bar["customdata"]
        ids += design.ids[(design.y >= low) & (design.y < high)].tolist()
    return _pick(view, ids)


@action
def exclude(view: View, ids: list[str] | None = None) -> View:
    """Leave out these individuals, or else the selected ones."""
    ids = list(picked(view)) if ids is None else ids
    return view.set(exclude=sorted({*view.settings.exclude, *ids}), picked=None)


@action
def restore(view: View, name: str) -> View:
    return view.set(exclude=[other for other in view.settings.exclude if other != name])


def selection_bar(view: View) -> Component | None:
    """Floats over the page while individuals are selected."""
    if not (ids := picked(view)):
        return None
    return html.Div(
        [
            html.Span([html.B(f"{len(ids):,} selected: "), listing(ids, 4)]),
            button("Exclude and rescan", act(exclude), "primary"),
            button("Clear", act(assign, "picked", None), "quiet"),
        ],
        className="selection",
        role="status",
    )


def excluded(view: View) -> Component | None:
    """Who is left out, each with a way back in."""
    if not (ids := view.settings.exclude):
        return None
    everyone = button("Restore all", act(assign, "exclude", []), "quiet")
    heading = html.Div([html.Span(f"Excluded ({len(ids):,})", className="label"), everyone])
    chips = [chip(name, act(restore, name), "Restore") for name in ids[:_CHIPS]]
    rest = [html.Small(f"and {len(ids) - _CHIPS:,} more")] if len(ids) > _CHIPS else []
    return html.Div([heading, row(*chips, *rest)], className="field headed excluded")
