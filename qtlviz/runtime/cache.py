"""Finished results on disk, keyed on the data's contents, the arguments and the code.

The cache is only ever a shortcut. If it is damaged, full or read-only, the result is computed.
"""

import hashlib
import logging
import shutil
import sqlite3
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

import diskcache
import numpy as np

from qtlviz.runtime import codec
from qtlviz.runtime.folders import PACKAGE, cache_folder
from qtlviz.runtime.monitor import Progress

Value = TypeVar("Value")

SIZE_LIMIT = 2**30
_log = logging.getLogger(__name__)


class Fingerprinted(Protocol):
    @property
    def fingerprint(self) -> str: ...


def _hash_code() -> str:
    digest = hashlib.sha256(np.__version__.encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


CODE_HASH = _hash_code()
"""Taken on import, so that a server still running older code never writes under newer keys."""


def key_of(function: Callable[..., Any], data: Fingerprinted, *args: Any, **kwargs: Any) -> str:
    """What identifies a call: equal keys give equal results."""
    name = f"{function.__module__}.{function.__qualname__}"
    call = [CODE_HASH, name, data.fingerprint, args, dict(sorted(kwargs.items()))]
    return hashlib.sha256(codec.encode(call, data)).hexdigest()


def cached_call(
    function: Callable[..., Value],
    data: Fingerprinted,
    *args: Any,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **kwargs: Any,
) -> Value:
    """`function(data, *args, **kwargs, progress=, cancel=)`, from the cache if it is there."""
    key = key_of(function, data, *args, **kwargs)
    value = lookup(key, data)
    if value is None:
        value = function(data, *args, **kwargs, progress=progress, cancel=cancel)
        keep(key, value, data)
    return value


def lookup(key: str, data: object = None) -> Any:
    """The value kept under `key`, or None."""
    try:
        stored = _open(cache_folder()).get(key)
        if stored is None:
            return None
        stored_key, value = codec.decode(stored, data)
    except Exception as error:  # Damaged bytes can fail in any way, and each means "not there".
        _log.debug("Could not read the cache: %s", error)
        return None
    return value if stored_key == key else None


def keep(key: str, value: Any, data: object = None) -> None:
    """Store `value` under `key`, if the cache will take it."""
    content = codec.encode([key, value], data)
    try:
        _open(cache_folder()).set(key, content)
    except (OSError, sqlite3.OperationalError, diskcache.Timeout) as error:
        _log.debug("Could not write to the cache: %s", error)
    except sqlite3.DatabaseError:
        _discard(cache_folder())


class _BytesOnly(diskcache.Disk):
    """Never unpickles, whatever a damaged index says about an entry."""

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            return None
        return super().fetch(mode, filename, value, read)


@cache
def _open(folder: Path) -> diskcache.Cache:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return diskcache.Cache(
        folder / "results",
        timeout=1,
        disk=_BytesOnly,
        size_limit=SIZE_LIMIT,
        eviction_policy="least-recently-used",
    )


def _discard(folder: Path) -> None:
    """Start afresh after the index was found corrupt."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    _open.cache_clear()
