"""The store as the dashboard shows it: a source of crosses, and a list to manage."""

import io
import zipfile
from collections import Counter
from datetime import datetime
from functools import partial

import flask
from dash import html
from dash.development.base_component import Component

from qtlviz.io import store
from qtlviz.report import code
from qtlviz.report.files import safe_name
from qtlviz.ui import crosses
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import download
from qtlviz.ui.components import badge, notice, row
from qtlviz.ui.controls import button
from qtlviz.ui.opening.draft import reread
from qtlviz.ui.sidebar import open_cross
from qtlviz.ui.view import View

NOT_SAVED = "kept only until qtlviz stops"


def _listing() -> dict[str, str]:
    found = [entry for entry in store.entries() if entry.kind == "cross"]
    times = Counter(entry.name for entry in found)
    return {
        entry.key: entry.name
        + (f" ({_when(entry)})" if times[entry.name] > 1 else "")
        + ("" if entry.on_disk else f" ({NOT_SAVED})")
        for entry in found
    }


def _origin(key: str) -> code.Source:
    entry = store.entry(key)
    # The browser does not say where the files were, so the code runs in their folder.
    return code.Source(files=tuple(f"./{name}" for name in entry.files), options=entry.options)


UPLOADS = crosses.Source(store.load_cross, _listing, origin=_origin)


@action
def remove(view: View, key: str) -> View:
    from qtlviz.ui.opening.tables import detach

    view = detach(view, key) if key in view.tables else view
    store.remove(key)
    flask.after_this_request(_forget)
    if view.key == f"upload:{key}":
        return View.of(crosses.DEFAULT_KEY, page=view.page, dialog="open")
    return view.set(dialog_remove=None)


def _forget(response: flask.Response) -> flask.Response:
    """Not sooner, because the request still compares its new view with the old one."""
    crosses.forget()
    return response


def stored_list(view: View) -> Component | None:
    entries = store.entries()
    if not entries:
        return None
    unsaved = f"qtlviz cannot write to {store.folder()}, so new uploads are {NOT_SAVED}."
    return html.Section(
        [
            html.H3("Your uploads"),
            None if all(entry.on_disk for entry in entries) else notice(unsaved, "warning"),
            html.Ul([_item(view, entry) for entry in entries], className="stored"),
        ],
        className="part",
    )


def _item(view: View, entry: store.Entry) -> Component:
    in_use = view.key == f"upload:{entry.key}" or entry.key in view.tables
    title = [html.B(entry.name), badge("in use", "info") if in_use else None]
    title.append(None if entry.on_disk else badge("not saved", "warning"))
    about = " · ".join(filter(None, [entry.summary, _when(entry)]))
    words = html.Div([row(*title), html.Small(about)], className="words")
    if view.get("dialog_remove") == entry.key:
        tools = [
            html.Small("Remove qtlviz's copy? Your own files stay."),
            button("Yes, remove", act(remove, entry.key), "primary"),
            button("Keep", act(assign, "dialog_remove", None)),
        ]
    else:
        ask = act(assign, "dialog_remove", entry.key)
        tools = [*_uses(view, entry), button("Remove", ask, "quiet", name=f"Remove {entry.name}")]
    return html.Li([words, row(*tools)], className="spread")


def _uses(view: View, entry: store.Entry) -> list[Component]:
    from qtlviz.ui.opening.tables import attach

    if entry.kind == "unreadable":
        return []
    files = download("Files", f"upload-{entry.key}.zip", partial(_originals, entry.key), "quiet")
    if entry.kind == "table":
        used = entry.key in view.tables
        return [button("Add to this cross", act(attach, entry.key), disabled=used), files]
    return [
        button("Open", act(open_cross, f"upload:{entry.key}"), name=f"Open {entry.name}"),
        button("Read again", act(reread, entry.key), "quiet"),
        files,
    ]


def _when(entry: store.Entry) -> str:
    if not entry.saved:
        return ""
    return f"{datetime.fromisoformat(entry.saved).astimezone():%d %b %Y, %H:%M}".lstrip("0")


def _originals(key: str) -> bytes:
    with zipfile.ZipFile(held := io.BytesIO(), "w") as archive:
        for file in store.originals(key):
            archive.writestr(file.name if file.name.strip(".") else safe_name(file.name), file.data)
    return held.getvalue()
