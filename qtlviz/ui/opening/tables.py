"""Adding a table of more columns, such as expression levels, to the open cross."""

from dash.development.base_component import Component

from qtlviz.analysis.remedies import applies
from qtlviz.errors import InputError
from qtlviz.io import store
from qtlviz.ui.actions import act, action
from qtlviz.ui.components import badge, row
from qtlviz.ui.controls import chip
from qtlviz.ui.opening.draft import EXPIRED
from qtlviz.ui.opening.receiving import drop_zone, held, limit_text
from qtlviz.ui.view import View


def table_drop(view: View) -> Component:
    """The tables added so far, and a place to drop another."""
    entries = [store.entry(key) for key in view.tables]
    chips = [chip(entry.name, act(detach, entry.key)) for entry in entries]
    saved = all(entry.on_disk for entry in entries)
    unsaved = None if saved else badge("kept only until qtlviz stops", "warning")
    hint = f"joined by ID, up to {limit_text()}"
    return row(*chips, unsaved, drop_zone("Add a table of traits", hint, act(add), small=True))


@action
def add(view: View, token: str) -> View:
    from qtlviz.io.frames import read_table

    if (draft := held(str(token))) is None:
        raise InputError(EXPIRED)
    cross, tables = view.set(remedies=None).cross, []
    for file in draft.files:
        tables.append(read_table(file, cross.ids))
        cross = cross.with_phenotypes(tables[-1])  # Nothing is stored unless every table fits.
    keys = [store.save_table(*pair).key for pair in zip(tables, draft.files, strict=True)]
    return view.set(tables=[*view.tables, *keys])


@action
def attach(view: View, key: str) -> View:
    return view.without_dialog().set(tables=list(dict.fromkeys([*view.tables, key])))


@action
def detach(view: View, key: str) -> View:
    """Take a table out of the view. It stays in the store."""
    plain = view.set(tables=[other for other in view.tables if other != key], remedies=None)
    columns = store.load_table(key).columns
    settings = view.settings.to_dict().values()
    named = [name for value in settings for name in (value if isinstance(value, list) else [value])]
    if columns.isin([*named, *view.overlay, view.group]).any():
        plain = View.of(view.key, page=view.page, tables=plain.tables, **dict(view.extras))
    # A remedy for the table's own traits goes with it.
    kept = [text for text in view.remedies if applies(text, plain.cross)]
    return plain.set(remedies=kept)
