"""The frame around every page: sidebar, tabs, the Export menu and dialogs."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.errors import unknown
from qtlviz.ui import crosses, export, sidebar, work
from qtlviz.ui.actions import act, close_dialog
from qtlviz.ui.components import guarded
from qtlviz.ui.controls import attributes, button, link
from qtlviz.ui.registry import DIALOGS, PAGES
from qtlviz.ui.scan.exclusions import selection_bar
from qtlviz.ui.scan.results import with_method
from qtlviz.ui.view import View


def require(view: View) -> None:
    """Raise an InputError unless the view's page and cross exist."""
    if view.page not in PAGES:
        raise unknown("page", view.page, PAGES)
    crosses.load(view.key, view.tables, view.remedies)


def frame(view: View) -> list[Any]:
    """The whole page for a view."""
    part = PAGES[view.page]
    work.current().excluded = view.settings.exclude if part.sidebar == "scan" else ()
    content = guarded(lambda: part.code(view), height=420)
    main = html.Main(content, id=f"page-{view.page}", className="stack", disable_n_clicks=True)
    side = guarded(sidebar.sidebar, view, part.sidebar) if part.sidebar != "none" else None
    aside = html.Aside(side, **attributes(aria_label="Settings")) if side else None
    body = html.Div([aside, main], className=f"body sidebar-{part.sidebar}")
    return [_top_bar(view), body, selection_bar(view), _dialog(view)]


def title(view: View) -> str:
    """For the browser's tab, history and bookmarks."""
    trait = view.settings.trait if PAGES[view.page].sidebar == "scan" else ""
    return " · ".join(filter(None, [trait, PAGES[view.page].label, view.cross.name, "qtlviz"]))


def _top_bar(view: View) -> Component:
    plain = view.without_dialog()
    tabs = [
        link(part.label, _going_to(plain, name), "tab", current=name == view.page)
        for name, part in PAGES.items()
    ]
    marks = attributes(aria_label="Switch between light and dark", data_theme_switch=True)
    theme = html.Button(className="button quiet theme", title="Light or dark", **marks)
    menu = export.menu(view) if PAGES[view.page].sidebar == "scan" else None
    return html.Header(
        [
            html.Div(["qtl", html.B("viz")], className="brand"),
            html.Nav(tabs, **attributes(aria_label="Pages")),
            html.Div([theme, menu], className="tools"),
        ],
        className="top",
    )


def _going_to(view: View, page: str) -> View:
    settings = with_method(view.settings, "lcqtl") if page == "classes" else view.settings
    return view.set(page=page, settings=settings, picked=None)


def _dialog(view: View) -> Component | None:
    if view.dialog not in DIALOGS:
        return None
    part = DIALOGS[view.dialog]
    close = button("×", act(close_dialog), "quiet close", name="Close")
    body = html.Div(guarded(lambda: part.code(view)), className="stack")
    return html.Dialog(
        [html.Header([html.H2(part.label), close]), body],
        id=f"dialog-{view.dialog}",
        **attributes(aria_label=part.label),
    )
