"""Files arriving from the browser. They wait in memory, under a token, until they are accepted.

`assets/upload.js` is the other end.
"""

import hashlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import dash
import flask
from cachetools import LRUCache
from dash import html
from dash.development.base_component import Component
from werkzeug.exceptions import RequestEntityTooLarge

from qtlviz.errors import InputError
from qtlviz.io import limits
from qtlviz.io.sources import Upload
from qtlviz.ui.controls import attributes

_FORM_BYTES = 2**20
"""Room for the names and boundaries around the files."""


@dataclass(frozen=True, eq=False)
class Draft:
    """Files that have been sent but not yet stored."""

    fingerprint: str
    files: tuple[Upload, ...]

    @property
    def size(self) -> int:
        return sum(len(file.data) for file in self.files)


_drafts: LRUCache[str, Draft] = LRUCache(
    4 * limits.MAX_UPLOAD_BYTES, getsizeof=lambda draft: draft.size + _FORM_BYTES
)
_lock = threading.Lock()


def hold(files: Iterable[Upload]) -> Draft:
    """Keep these files for a while. A later file replaces an earlier one of the same name."""
    by_name = {file.name: file for file in files}
    hashes = [(name, hashlib.sha256(file.data).digest()) for name, file in by_name.items()]
    draft = Draft(hashlib.sha256(repr(hashes).encode()).hexdigest()[:24], tuple(by_name.values()))
    if draft.size > limits.MAX_UPLOAD_BYTES or len(by_name) > limits.MAX_FILES:
        raise InputError(refusal())
    with _lock:
        _drafts[draft.fingerprint] = draft
    return draft


def held(token: str) -> Draft | None:
    """None after a restart, or when many other files have come since."""
    with _lock:
        return _drafts.get(token)


def limit_text() -> str:
    return f"{limits.MAX_UPLOAD_BYTES / 2**20:,.0f} MB"


def refusal() -> str:
    return (
        f"That is past the upload limit of {limit_text()} and {limits.MAX_FILES:,} files. Zip the "
        "files, or open them from the command line: qtlviz FILE..."
    )


def drop_zone(label: str, hint: str, on: str, *, small: bool = False) -> Component:
    """A place to drop files, or to click and choose them. The action gets a token for `held`."""
    marks = attributes(
        data_upload=on,
        data_bytes=limits.MAX_UPLOAD_BYTES,
        data_files=limits.MAX_FILES,
        data_refusal=refusal(),
    )
    words = [html.B(label), html.Small(hint)]
    return html.Button(words, className="drop small" if small else "drop", **marks)


def install(app: dash.Dash) -> None:
    app.server.add_url_rule("/_qtlviz/upload", view_func=_receive, methods=["POST"])


def _receive() -> Any:
    # Flask compares this with the stated length, so it refuses before reading anything.
    flask.request.max_content_length = limits.MAX_UPLOAD_BYTES + _FORM_BYTES
    flask.request.max_form_parts = limits.MAX_FILES
    try:
        sent = flask.request.files.getlist("file")
        # A name is only ever a label, and the last part of it is label enough.
        names = [PureWindowsPath(file.filename or "").name[-200:] or "file" for file in sent]
        if len(set(names)) < len(names):
            return {"message": "Two of those files have the same name. Rename one."}, 400
        draft = hold(Upload(name, file.read()) for name, file in zip(names, sent, strict=True))
    except (RequestEntityTooLarge, InputError):
        return {"message": refusal()}, 413
    return {"token": draft.fingerprint}
