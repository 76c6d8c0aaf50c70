"""Uploaded crosses and tables, kept until the user removes them.

Each is one zip file that holds the user's own files, the reading options and the data as read.
It is opened from the data as read, so a change in the readers cannot change or lose it.
"""

import hashlib
import io
import json
import os
import re
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

import pandas as pd

from qtlviz.cross.cross import Cross, hash_frame
from qtlviz.errors import InputError
from qtlviz.io import archive
from qtlviz.io.reading import counted
from qtlviz.io.sources import Upload
from qtlviz.runtime.folders import store_folder

FORMAT = 1
_KEY = re.compile(r"[0-9a-f]{16}")
_ABANDONED_SECONDS = 86_400
_unsaved: dict[str, bytes] = {}
"""What the folder would not take."""


@dataclass(frozen=True)
class Entry:
    """What is known of an upload without loading it."""

    key: str
    kind: str
    """ "cross" or "table"; or "unreadable", with the reason in `summary`."""
    name: str
    summary: str
    saved: str = ""
    files: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    """The keywords that were given to the reader."""

    @property
    def on_disk(self) -> bool:
        """False if the store could not be written to, so that it lasts only until a restart."""
        return self.key not in _unsaved


def save_cross(cross: Cross, files: Sequence[Upload], options: Mapping[str, Any]) -> Entry:
    """Keep a cross with the files and the options that it was read from."""
    n, m = cross.calls.shape
    summary = f"{cross.cross_type}, {n:,} individuals, {m:,} markers"
    about = {"kind": "cross", "name": cross.name or files[0].name, "summary": summary}
    facts = {**about, "options": dict(options), "data": cross.fingerprint}
    return _save(facts, files, lambda opened: archive.put_cross(opened, cross))


def save_table(table: pd.DataFrame, file: Upload) -> Entry:
    """Keep a table of more phenotypes, indexed by ID, with the file that it was read from."""
    summary = f"{len(table):,} individuals, {counted(table.shape[1], 'column')}"
    hash_frame(digest := hashlib.sha256(), table)
    data = digest.hexdigest()
    facts = {"kind": "table", "name": file.name, "summary": summary, "options": {}, "data": data}
    return _save(facts, [file], lambda opened: archive.put_frame(opened, "table", table))


def load_cross(key: str) -> Cross:
    with _opened(key, "cross") as (opened, _):
        return archive.get_cross(opened)


def load_table(key: str) -> pd.DataFrame:
    with _opened(key, "table") as (opened, _):
        return archive.get_frame(opened, "table")


def with_tables(cross: Cross, keys: Sequence[str]) -> Cross:
    """The cross with the columns of these stored tables."""
    for key in keys:
        cross = cross.with_phenotypes(load_table(key))
    return cross


def originals(key: str) -> list[Upload]:
    """The files exactly as they were uploaded."""
    with _opened(key) as (opened, found):
        return [Upload(name, opened.read(f"files/{i}")) for i, name in enumerate(found.files)]


def entry(key: str) -> Entry:
    with _opened(key) as (_, found):
        return found


def entries() -> list[Entry]:
    """Everything in the store, newest first."""
    keys = set(_unsaved)
    with suppress(OSError):
        keys.update(path.stem for path in folder().glob("*.zip") if _KEY.fullmatch(path.stem))
    found = []
    for key in keys:
        try:
            found.append(entry(key))
        except InputError as error:
            found.append(Entry(key, "unreadable", f"{key}.zip", str(error)))
    return sorted(found, key=lambda each: (each.saved, each.key), reverse=True)


def remove(key: str) -> None:
    if _unsaved.pop(key, None) is not None:
        return
    try:
        _path(key).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{_path(key)} cannot be removed: {error.strerror}.") from None


def folder() -> Path:
    return store_folder() / "uploads"


def _path(key: str) -> Path:
    """A key comes from the browser, so nothing but a hash gets as far as a path."""
    if not _KEY.fullmatch(key):
        raise InputError(f"There is no upload '{key}'. Choose a cross from the menu.")
    return folder() / f"{key}.zip"


def _save(
    facts: dict[str, Any], files: Sequence[Upload], put_data: Callable[[zipfile.ZipFile], None]
) -> Entry:
    """The key is a hash of the contents, so it never comes to mean anything else."""
    hashes = [(file.name, hashlib.sha256(file.data).hexdigest()) for file in files]
    key = hashlib.sha256(json.dumps([facts, hashes], sort_keys=True).encode()).hexdigest()[:16]
    saved = datetime.now(UTC).isoformat(timespec="milliseconds")
    manifest = {"format": FORMAT, **facts, "saved": saved, "files": [file.name for file in files]}

    def write(stream: IO[bytes]) -> None:
        with zipfile.ZipFile(stream, "w") as opened:
            archive.put_json(opened, "manifest.json", manifest)
            for i, file in enumerate(files):
                opened.writestr(f"files/{i}", file.data)
            put_data(opened)

    try:
        _write_whole(_path(key), write)
        _unsaved.pop(key, None)
    except OSError:
        if not os.path.isfile(_path(key)):  # noqa: PTH113  Path's own raises without permission.
            write(held := io.BytesIO())
            _unsaved[key] = held.getvalue()
    return entry(key)


def _write_whole(path: Path, write: Callable[[IO[bytes]], None]) -> None:
    """The file appears complete or not at all, even if the process is killed."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for leftover in path.parent.glob("*.part"):
        with suppress(OSError):
            if leftover.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                leftover.unlink()
    handle, name = tempfile.mkstemp(".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as stream:
            write(stream)
            stream.flush()
            os.fsync(handle)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def _opened(key: str, kind: str | None = None) -> Iterator[tuple[zipfile.ZipFile, Entry]]:
    held = _unsaved.get(key)
    try:
        with zipfile.ZipFile(_path(key) if held is None else io.BytesIO(held)) as opened:
            facts = archive.get_json(opened, "manifest.json")
            if facts["format"] > FORMAT:
                raise InputError("A later qtlviz saved this upload. Upgrade qtlviz to open it.")
            if kind not in (None, facts["kind"]):
                raise InputError(f"The upload '{facts['name']}' is not a {kind}.")
            about = {name: facts[name] for name in ("kind", "name", "summary", "saved", "options")}
            yield opened, Entry(key, files=tuple(facts["files"]), **about)
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise InputError("That upload is no longer stored. Open its files again.") from None
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile) as error:
        raise InputError(f"{_path(key)} cannot be read ({error}). Open its files again.") from None
