"""Labelled controls. Each takes `on=act(function, ...)`; see `actions`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from qtlviz.cross.cross import Cross
from qtlviz.ui.glossary import term
from qtlviz.ui.view import View
from qtlviz.ui.work import blob

SEARCH_RESULTS = 100


def attributes(**values: Any) -> dict[str, Any]:
    """Keywords as HTML attributes: `data_act=` is `data-act`, and those set to None go."""
    return {
        name.replace("_", "-"): str(value).lower() if isinstance(value, bool) else value
        for name, value in values.items()
        if value is not None
    }


def link(label: Any, view: View, kind: str = "link", *, current: bool = False) -> Component:
    """A link to another view. `kind` is its look: "link", "tab", or any of those of `button`."""
    look = {"link": "link", "tab": "nav-tab"}.get(kind, f"button {kind}")
    marks = attributes(data_view=True, aria_current=current or None)
    return html.A(label, href=f"?{view.query()}", className=look, **marks)


def button(
    label: Any, on: str, kind: str = "plain", *, name: str | None = None, disabled: bool = False
) -> Component:
    """`kind` is "primary", "plain" or "quiet". `name` is read out in place of a terse label."""
    marks = attributes(data_act=on, aria_label=name, title=name)
    return html.Button(label, className=f"button {kind}", disabled=disabled, **marks)


def toggle(label: Any, value: bool, on: str, *, name: str | None = None) -> Component:
    """A pill that is pressed or not. The action gets no value, so it should flip its own."""
    marks = attributes(data_act=on, aria_pressed=value, aria_label=name, title=name)
    return html.Button(label, className="toggle", **marks)


def switch(label: Any, value: bool, on: str) -> Component:
    """An on-off switch. The action gets the new state."""
    marks = attributes(data_act=with_value(on, not value), aria_checked=value)
    return html.Button(label, className="switch", role="switch", **marks)


def segmented(label: str, options: Mapping[Any, str], value: Any, on: str) -> Component:
    """A few choices side by side, as {value: text}. `label` is read out but not shown."""
    choices = [toggle(text, key == value, with_value(on, key)) for key, text in options.items()]
    return html.Div(choices, className="segmented", role="group", **attributes(aria_label=label))


def select(
    label: str, options: Mapping[Any, Any], value: Any, on: str, *, explain: str | None = None
) -> Component:
    """A short list, as {value: text} or {heading: {value: text}}."""

    def entries(choices: Mapping[Any, Any]) -> list[Component]:
        return [
            html.Optgroup(entries(text), label=key)
            if isinstance(text, Mapping)
            else html.Option(text, value=json.dumps(key))
            for key, text in choices.items()
        ]

    marks = attributes(data_change=on, data_value=json.dumps(value), aria_label=label)
    return field(label, html.Select(entries(options), **marks), explain)


def search(
    label: str,
    names: Sequence[str],
    value: str | None,
    on: str,
    *,
    placeholder: str = "Search",
    about: Cross | None = None,
) -> Component:
    """One of any number of names, found by typing. `label` is read out but not shown.

    Pass the same `names` object each time (a pandas Index, or from `memo`). The cross `about` adds
    its descriptions of traits to their names.
    """
    shown = dict.fromkeys([*names[:SEARCH_RESULTS], *([] if value is None else [value])])
    dropdown = dcc.Dropdown(
        id={"search": on},
        options=_options(shown, about),
        value=value,
        placeholder=placeholder,
        clearable=False,
        search_order="original",
        optionHeight=32,
        maxHeight=340,
    )
    store = dcc.Store(id={"options": on}, data=blob(_options, names, about))
    marks = attributes(aria_label=label)
    return html.Div([dropdown, store], className="search", role="group", **marks)


def _options(names: Iterable[str], about: Cross | None) -> list[Any]:
    words = about.descriptions if about else {}
    return [{"value": n, "label": f"{n} · {words[n]}"} if n in words else n for n in names]


def entry(
    label: str, value: Any, on: str, *, placeholder: str = "", explain: str | None = None
) -> Component:
    """A box to type in. The action gets its text, on Enter or on leaving it."""
    text = "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
    box = dcc.Input(value=text, type="text", placeholder=placeholder, autoComplete="off")
    return field(label, html.Div(box, **attributes(data_change=on)), explain)


def slider(
    label: str, value: float, low: float, high: float, step: float, on: str, *, shown: str = ""
) -> Component:
    """The action gets the number, continually while it is dragged. `shown` words the value."""
    track = dcc.Input(type="range", value=value, min=low, max=high, step=step)
    heading = html.Span([label, html.B(shown or f"{value:g}")], className="label")
    return html.Label([heading, track], className="field slider", **attributes(data_slide=on))


def field(label: str, control: Any, explain: str | None = None) -> Component:
    """A label above a control. `explain` is a key of the glossary."""
    heading = html.Span(term(explain, label) if explain else label, className="label")
    return html.Label([heading, control], className="field")


def chip(label: str, on_remove: str, verb: str = "Remove") -> Component:
    """A name with a cross that removes it."""
    remove = button("×", on_remove, "quiet", name=f"{verb} {label}")
    return html.Span([html.Span(label, title=label), remove], className="chip")


def with_value(on: str, value: Any) -> str:
    """`on`, with one more argument."""
    return json.dumps([*json.loads(on), value])
