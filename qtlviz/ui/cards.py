"""Cards: a titled surface for a figure, a table or anything else, with its export."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from qtlviz.report.files import csv_text
from qtlviz.ui import work
from qtlviz.ui.actions import act, action
from qtlviz.ui.controls import attributes, button
from qtlviz.ui.view import View

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# By default plotly.js offers to upload the chart, and its own export has no choice of size.
_GRAPH_CONFIG: Any = {
    "showSendToCloud": False,
    "displayModeBar": False,
    "showTips": False,
    "doubleClick": "reset",
}


def card(title: Any, *children: Any, note: Any = None, tools: Sequence[Any] = ()) -> Component:
    """`note` is a line of small print under the title, and `tools` are controls beside it."""
    beside = html.Div(list(tools), className="tools") if tools else None
    head = html.Header([html.H2(title), beside, html.P(note) if note else None])
    return html.Section([head, *children], className="card")


def figure_card(
    name: str,
    title: Any,
    figure: "Figure",
    *,
    height: int = 320,
    note: Any = None,
    tools: Sequence[Any] = (),
    footer: Any = None,
    on_click: str | None = None,
    on_select: str | None = None,
    cursor: float | None = None,
) -> Component:
    """A figure with its export. `name` is unique in the page, and names the exported file.

    Make the figure with `memo(function, ...)`, or it is rebuilt on every change to the page.
    """
    work.current().figures[name] = lambda: figure
    plot = graph(name, figure, height, on_click=on_click, on_select=on_select, cursor=cursor)
    return card(title, plot, footer, note=note, tools=[*tools, export_button(name)])


def graph(
    name: str,
    figure: "Figure",
    height: int,
    *,
    on_click: str | None = None,
    on_select: str | None = None,
    cursor: float | None = None,
) -> Component:
    """A bare figure. `on_click` gets {x, y, customdata} of a point, `on_select` a list of them.

    `cursor` is an x at which the page lays a line over the figure, so moving it redraws nothing.
    """
    data: Any = work.blob(figure.to_plotly_json)
    plot = dcc.Graph(id=f"figure-{name}", figure=data, config=_GRAPH_CONFIG, responsive=True)
    marks = attributes(
        data_click=on_click, data_select=on_select, data_cursor=cursor, aria_label=name
    )
    style = {"height": f"{height / 16}rem"}
    return html.Div(plot, className="figure", role="figure", style=style, **marks)


def export_button(name: str) -> Component:
    return button("Export", act(export_figure, name), "quiet", name=f"Export {name}")


@action
def export_figure(view: View, name: str) -> View:
    return view.set(dialog="figure", dialog_figure=name)


def table_card(
    name: str,
    title: Any,
    frame: pd.DataFrame,
    *,
    note: Any = None,
    tools: Sequence[Any] = (),
    footer: Any = None,
    **options: Any,
) -> Component:
    """`table(frame, **options)`, with all of `frame` as a CSV file."""
    tools = [*tools, csv_button(name, frame)]
    return card(title, table(frame, name=name, **options), footer, note=note, tools=tools)


def table(
    frame: pd.DataFrame,
    *,
    name: str = "",
    headers: Mapping[str, Any] | None = None,
    formats: Mapping[str, Any] | None = None,
    on_row: Callable[[dict[str, Any]], str] | None = None,
    selected: Callable[[dict[str, Any]], bool] | None = None,
    most: int = 30,
) -> Component:
    """The first `most` rows of a table, without its index.

    headers: {column: heading} for the columns to show; by default all, under their own names.
    formats: {column: a format such as ".2f", or a function of the value that gives the cell}.
    on_row: gives the `act(...)` for a click on a row, from the row as a dict.
    """
    headers = headers or {column: str(column) for column in frame}
    formats = formats or {}
    side = {c: "number" if frame[c].dtype.kind in "iuf" else "" for c in headers}
    head = html.Tr([html.Th(text, className=side[c]) for c, text in headers.items()])
    rows = []
    for record in frame.head(most).to_dict("records"):
        cells = [html.Td(_cell(record[c], formats.get(c)), className=side[c]) for c in headers]
        marks = attributes(
            data_act=on_row(record) if on_row else None,
            tabIndex=0 if on_row else None,
            aria_current=True if selected and selected(record) else None,
        )
        rows.append(html.Tr(cells, **marks))
    more = f"The first {most} of {len(frame):,} rows." if len(frame) > most else None
    parts = [html.Caption(more) if more else None, html.Thead(head), html.Tbody(rows)]
    return html.Div(html.Table(parts, **attributes(aria_label=name or None)), className="table")


def _cell(value: Any, form: Any) -> Any:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if callable(form):
        return form(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if form is None and isinstance(value, float):
        form = ",.0f" if 1e3 <= abs(value) < 1e9 else ".3g"
    return format(value, form or "")


def download(label: Any, filename: str, make: Callable[[], Any], kind: str = "plain") -> Component:
    """A button that saves `make()`, called only then, as `filename` (unique in the page).

    `make` gives text or bytes, or a dict for the page to draw; see `export.figure_dialog`.
    """
    work.current().files[filename] = make
    marks = attributes(data_file=filename, title=f"Download {filename}")
    return html.Button(label, className=f"button {kind}", **marks)


def csv_button(name: str, frame: pd.DataFrame, label: str = "CSV") -> Component:
    """Downloads a table as `name`.csv."""

    def make() -> str:
        if excluded := work.current().excluded:
            # Once, in a column of its own, since a comment line would trip up most readers.
            cells = ["; ".join(excluded), *[""] * len(frame)][: len(frame)]
            return csv_text(frame.assign(excluded_ids=cells))
        return csv_text(frame)

    return download(label, f"{name}.csv", make, "quiet")
