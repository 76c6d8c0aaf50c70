"""The files and reading options in the dialog, the actions that change them, and their reading."""

import json
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from qtlviz.errors import InputError
from qtlviz.io import store
from qtlviz.io.options import ReadOptions
from qtlviz.ui.actions import action
from qtlviz.ui.opening.receiving import Draft, held, hold
from qtlviz.ui.view import View
from qtlviz.ui.work import need

if TYPE_CHECKING:
    from qtlviz.io.read import Preview

EXPIRED = "Those files are no longer held. Drop them again."
_KEYWORDS = {entry.name for entry in fields(ReadOptions)}


def draft_of(view: View) -> Draft | None:
    return held(view.get("dialog_files"))


def options_of(view: View) -> dict[str, Any]:
    """The keywords of `read_cross` that the user has chosen."""
    try:
        return {k: v for k, v in json.loads(view.get("dialog_options")).items() if k in _KEYWORDS}
    except (ValueError, AttributeError):
        return {}


def outcome_of(view: View) -> "Preview":
    return need(_read, _required(view), options_of(view), label="Reading the files", cached=False)


def _read(draft: Draft, options: dict[str, Any], **_: object) -> "Preview":
    from qtlviz.io.read import preview

    return preview(*draft.files, **options)


def _required(view: View) -> Draft:
    if (draft := draft_of(view)) is None:
        raise InputError(EXPIRED)
    return draft


def _showing(view: View, draft: Draft | None, options: dict[str, Any]) -> View:
    return view.without_dialog().set(
        dialog="open",
        dialog_files=draft.fingerprint if draft and draft.files else None,
        dialog_options=json.dumps(options, sort_keys=True) if options else None,
    )


@action
def receive(view: View, token: str) -> View:
    """New files join those already in the dialog."""
    if (new := held(str(token))) is None:
        raise InputError(EXPIRED)
    before = draft_of(view)
    return _showing(view, hold([*before.files, *new.files]) if before else new, options_of(view))


@action
def discard(view: View, name: str | None = None) -> View:
    """Take one file out of the dialog, or all of them. The options were chosen for those files."""
    kept = [] if name is None else [file for file in _required(view).files if file.name != name]
    return _showing(view, hold(kept), {})


@action
def reread(view: View, key: str) -> View:
    """Bring a stored cross's own files back, to be read in another way."""
    return _showing(view, hold(store.originals(key)), store.entry(key).options)


@action
def choose(view: View, keyword: str, value: Any) -> View:
    """Override one inference. An empty value leaves it to the data again."""
    options = options_of(view) | {keyword: value}
    if keyword == "missing":
        options[keyword] = str(value).replace(",", " ").split()
    options.pop({"sex": "male", "direction": "reverse"}.get(keyword, ""), None)
    options = {key: chosen for key, chosen in options.items() if chosen not in (None, "", [])}
    ReadOptions.from_keywords(options)
    return _showing(view, _required(view), options)


@action
def choose_part(view: View, keyword: str, name: str, value: str) -> View:
    """Change one code's label or one file's role. The others are inferred afresh."""
    return choose(view, keyword, options_of(view).get(keyword, {}) | {name: value})


@action
def reset(view: View) -> View:
    return _showing(view, _required(view), {})


@action
def accept(view: View, page: str) -> View:
    """Store the cross and open it. Only this changes what the dashboard shows."""
    if (cross := outcome_of(view).cross) is None:
        raise InputError("These files cannot be opened until their problems are settled.")
    saved = store.save_cross(cross, _required(view).files, options_of(view))
    return View.of(f"upload:{saved.key}", page=page)
