"""The crosses that the dashboard can open, each under a key `kind:name`.

A key is looked up in a `Source`, and is never a path, since it comes from the browser.
"""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from cachetools import LRUCache, cached

from qtlviz.analysis.settings import Settings
from qtlviz.analysis.traits import trait_columns
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.io import datasets
from qtlviz.report import code
from qtlviz.ui.memo import memo
from qtlviz.ui.registry import SOURCES

DEFAULT_KEY = "teaching:variance_qtl"


@dataclass(frozen=True)
class Source:
    """One kind of cross. List it in `registry.SOURCES`."""

    load: Callable[[str], Cross]
    """The cross of a name, or an InputError. A name must always mean the same data."""
    listing: Callable[[], Mapping[str, str]] = dict
    """{name: label} for the menu of crosses. Keep it quick."""
    opening: Callable[[str], Mapping[str, Any]] = lambda name: {}
    """The settings in which a cross opens, where they differ from the usual ones."""
    origin: Callable[[str], code.Source | None] = lambda name: None
    """How copied code gets the cross, or None if no file holds it."""


def load(key: str, tables: tuple[str, ...] = (), remedies: tuple[str, ...] = ()) -> Cross:
    return _changed(key, tables, remedies) if tables or remedies else _loaded(key)


@cached(LRUCache(24), condition=threading.Condition())
def _loaded(key: str) -> Cross:
    source, name = _split(key)
    return source.load(name)


@cached(LRUCache(8), condition=threading.Condition())
def _changed(key: str, tables: tuple[str, ...], remedies: tuple[str, ...]) -> Cross:
    from qtlviz.analysis.remedies import apply_remedies
    from qtlviz.io.store import with_tables

    if remedies:
        return apply_remedies(load(key, tables), remedies)
    return with_tables(_loaded(key), tables)


def forget() -> None:
    """Drop the crosses held in memory, as when the user has removed one."""
    _loaded.cache_clear()
    _changed.cache_clear()


def origin(key: str) -> code.Source | None:
    source, name = _split(key)
    return source.origin(name)


def menu(key: str) -> dict[str, dict[str, str]]:
    """{heading: {key: label}} of all that can be opened, which always includes `key`."""
    groups: dict[str, dict[str, str]] = {}
    for kind, part in SOURCES.items():
        entries = {f"{kind}:{name}": label for name, label in part.code.listing().items()}
        if key.startswith(f"{kind}:") and key not in entries:
            entries[key] = load(key).name or part.label
        if entries:
            groups.setdefault(part.label, {}).update(entries)
    return groups


def traits(cross: Cross) -> pd.Index:
    """The columns that can be scanned: the traits, and then any other numbers."""
    return memo(_scannable, cross)


def _scannable(cross: Cross) -> pd.Index:
    numeric = cross.phenotypes.select_dtypes(["number", "bool"]).columns
    return pd.Index([*trait_columns(cross).traits, *numeric]).unique()


def opening_settings(key: str) -> Settings:
    """A mean-variance scan of the first trait that has many values, or else a standard scan."""
    source, name = _split(key)
    cross = load(key)
    chosen = dict(source.opening(name))
    if "trait" not in chosen:
        names = trait_columns(cross).traits
        measured = next((n for n in names if cross.column(n).nunique() > 15), None)
        chosen["trait"] = measured or next(iter(traits(cross)), "")
        chosen.setdefault("method", "dglm" if measured else "slm")
    return Settings.from_dict(chosen)


def _split(key: str) -> tuple[Source, str]:
    kind, _, name = key.partition(":")
    if kind not in SOURCES:
        raise InputError(f"There is no cross '{key}'. Choose one from the menu.")
    return SOURCES[kind].code, name


_given: dict[str, tuple[Cross, code.Source | None]] = {}


def give(cross: Cross, origin: code.Source | None = None) -> str:
    """Offer a cross from the command line or from Python. The same data get the same key."""
    name = cross.fingerprint[:12]
    _given[name] = cross, origin
    return f"given:{name}"


def _load_given(name: str) -> Cross:
    if name not in _given:
        raise InputError(
            "That cross was opened from the command line or from Python, and this server was "
            "started without it. Start qtlviz again with the same files."
        )
    return _given[name][0]


GIVEN = Source(
    load=_load_given,
    listing=lambda: {name: cross.name or "Your cross" for name, (cross, _) in _given.items()},
    origin=lambda name: _given[name][1],
)


def _examples(published: bool) -> Source:
    entries = {name: e for name, e in datasets.CATALOGUE.items() if bool(e.url) == published}

    def label(name: str) -> str:
        if published:
            return f"{name} · {entries[name].description.partition(':')[0]}"
        return name.replace("_", " ").capitalize().replace("qtl", "QTL")

    return Source(
        load=datasets.load,
        listing=lambda: {name: label(name) for name in entries},
        opening=lambda name: {key: getattr(_example(name), key) for key in ("trait", "method")},
        origin=lambda name: code.Source(example=name),
    )


def _example(name: str) -> datasets.Dataset:
    return datasets.CATALOGUE[name.strip().casefold()]


TEACHING, PUBLISHED = _examples(published=False), _examples(published=True)
