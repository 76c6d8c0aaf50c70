"""The Open files dialog."""

from typing import Any

from dash import html

from qtlviz.ui.actions import act
from qtlviz.ui.components import guarded, notice, row
from qtlviz.ui.controls import chip
from qtlviz.ui.data.summary import cross_files
from qtlviz.ui.opening import draft
from qtlviz.ui.opening.preview import preview
from qtlviz.ui.opening.receiving import drop_zone, limit_text
from qtlviz.ui.opening.stored import stored_list
from qtlviz.ui.view import View

_MOST_CHIPS = 30


def dialog(view: View) -> list[Any]:
    if (files := draft.draft_of(view)) is not None:
        names = [file.name for file in files.files]
        chips = [chip(name, act(draft.discard, name)) for name in names[:_MOST_CHIPS]]
        more = drop_zone("Add or replace files", "", act(draft.receive), small=True)
        return [row(*chips, more), guarded(preview, view, names, height=200)]
    hint = (
        "R/qtl or R/qtl2 files, Excel sheets, loose genotype, map and phenotype tables, Mapmaker "
        f"or R objects. One file or several, up to {limit_text()} in all."
    )
    return [
        notice(draft.EXPIRED, "warning") if view.get("dialog_files") else None,
        drop_zone("Drop a cross's files here, or choose them", hint, act(draft.receive)),
        stored_list(view),
        html.Section([html.H3("The open cross"), _downloads(view)], className="part"),
    ]


def _downloads(view: View) -> html.Div:
    words = html.Small("Download it as qtlviz has it, with any remedies and added tables.")
    return html.Div([words, row(*cross_files(view.cross))], className="spread")
