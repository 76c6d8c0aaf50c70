"""The cross: genotypes, a map and phenotypes, checked once and never changed."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.cross.calls import CROSS_TYPES, LABELS, X
from qtlviz.errors import InputError, listing, unknown

_FIELDS = (
    *("cross_type", "calls", "markers", "phenotypes", "is_male", "is_reverse", "sex_column"),
    *("generations", "alleles", "notes", "name", "credit", "descriptions"),
)


class Cross:
    """An experimental cross. Make one with `read_cross`; every change gives a new one.

    `calls` is individuals x markers, coded as in `qtlviz.cross.calls`. `markers` is indexed by
    name, with `chr`, `pos` (cM) and perhaps `mb`, each chromosome contiguous and in order.
    `is_male` is None where sex is unknown. `generations` is a bcsft cross's (s, t).
    `descriptions` says in words what some of the columns measure.
    """

    cross_type: str
    calls: np.ndarray
    is_male: np.ndarray | None
    is_reverse: np.ndarray
    sex_column: str | None
    generations: tuple[int, int]
    alleles: tuple[str, str]
    name: str
    credit: str
    descriptions: dict[str, str]
    _markers: pd.DataFrame
    _phenotypes: pd.DataFrame
    _notes: tuple[str, ...]

    def __init__(
        self,
        cross_type: str,
        calls: np.ndarray,
        markers: pd.DataFrame,
        phenotypes: pd.DataFrame,
        *,
        is_male: np.ndarray | None = None,
        is_reverse: np.ndarray | None = None,
        sex_column: str | None = None,
        generations: tuple[int, int] = (0, 0),
        alleles: tuple[str, str] = ("A", "B"),
        notes: Sequence[str] = (),
        name: str = "",
        credit: str = "",
        descriptions: Mapping[str, str] | None = None,
    ) -> None:
        if cross_type not in CROSS_TYPES:
            raise unknown("cross type", cross_type, CROSS_TYPES)
        if calls.shape != (len(phenotypes), len(markers)):
            raise InputError(
                f"There are calls for {calls.shape[0]} individuals and {calls.shape[1]} markers, "
                f"but {len(phenotypes)} phenotype rows and {len(markers)} markers in the map."
            )
        _require_unique("individual IDs", phenotypes.index)
        _require_unique("marker names", markers.index)
        _require_unique("column names", phenotypes.columns)
        forward = np.zeros(len(calls), bool)
        vars(self).update(
            cross_type=cross_type,
            calls=_frozen(calls, np.int8),
            is_male=None if is_male is None else _frozen(is_male, bool),
            is_reverse=_frozen(forward if is_reverse is None else is_reverse, bool),
            sex_column=sex_column,
            generations=tuple(generations),
            alleles=tuple(alleles),
            name=name,
            credit=credit,
            descriptions=dict(descriptions or {}),
            _markers=markers.copy(deep=False),
            _phenotypes=phenotypes.copy(deep=False),
            _notes=tuple(notes),
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Cross cannot be changed. Use replace() to get a new one.")

    # Shallow copies are free, and pandas copies on write, so callers cannot alter the cross.
    @property
    def markers(self) -> pd.DataFrame:
        """The map, by marker name: `chr` and `pos` in cM, and `mb` if there is a physical map."""
        return self._markers.copy(deep=False)

    @property
    def phenotypes(self) -> pd.DataFrame:
        """Every column that is not a marker, by individual ID."""
        return self._phenotypes.copy(deep=False)

    @property
    def notes(self) -> list[str]:
        """Every inference and repair made on reading."""
        return list(self._notes)

    @property
    def ids(self) -> pd.Index:
        return self._phenotypes.index

    @property
    def chromosomes(self) -> list[str]:
        return list(self._markers["chr"].unique())

    @property
    def has_x(self) -> bool:
        """Whether there is an X that is inherited differently from the autosomes."""
        return self.cross_type in ("bc", "f2", "risib", "bcsft") and X in self.chromosomes

    @property
    def genotypes(self) -> pd.DataFrame:
        """Individuals x markers: "AA", "AB", "BB", "not AA", "not BB" or missing."""
        labels = np.array([np.nan, *(LABELS[code] for code in sorted(LABELS))], dtype=object)
        return pd.DataFrame(labels[self.calls], self.ids, self._markers.index, dtype=object)

    def column(self, name: str) -> pd.Series:
        """One phenotype column, or an `InputError` that suggests the nearest names."""
        if name not in self._phenotypes.columns:
            raise unknown("column", name, self._phenotypes.columns)
        return self._phenotypes[name]

    def genotype_probabilities(
        self, step: float = 0.0, error_prob: float = 1e-4, map_function: str = "haldane"
    ) -> pd.DataFrame:
        """One row per locus, individual and genotype: chr, pos, marker, id, genotype, prob."""
        from qtlviz.cross.probabilities import probability_table

        return probability_table(self, step, error_prob, map_function)

    def replace(self, **changes: Any) -> "Cross":
        """A cross like this one, with some of the constructor's arguments changed."""
        return Cross(**{name: getattr(self, name) for name in _FIELDS} | changes)

    def with_phenotypes(self, table: pd.DataFrame | pd.Series) -> "Cross":
        """This cross with more columns, joined on the table's index of individual IDs."""
        read_notes = table.attrs.get("notes", [])
        table = pd.DataFrame(table)
        ids = table.index
        if ids.dtype.kind == "f" and (ids % 1 == 0).all():
            ids = ids.astype("int64")
        table = table.set_axis(ids.astype(str).str.strip())
        table = table.set_axis(table.columns.map(str), axis=1)
        _require_unique("IDs in the added table", table.index)
        matched = table.index.isin(self.ids)
        if not matched.any():
            raise InputError(
                f"No ID in the added table ({listing(table.index, 3)}) is in the cross "
                f"({listing(self.ids, 3)}). The table's index must hold the individuals' IDs."
            )
        if len(taken := table.columns.intersection(self._phenotypes.columns)):
            raise InputError(f"The cross already has {listing(taken)}. Rename the added columns.")
        note = f"Added {table.shape[1]:,} columns for {matched.sum():,} individuals."
        if not matched.all():
            note += f" These IDs are not in the cross: {listing(table.index[~matched])}."
        joined = pd.concat([self._phenotypes, table.reindex(self.ids)], axis=1)
        return self.replace(phenotypes=joined, notes=[*self._notes, *read_notes, note])

    @cached_property
    def genetic_fingerprint(self) -> str:
        """A hash of all that the genotype probabilities depend on."""
        digest = hashlib.sha256(self.calls.data)
        sexes = None if self.is_male is None else self.is_male.tolist()
        facts = (self.cross_type, self.generations, sexes, self.is_reverse.tolist())
        digest.update(repr(facts).encode())
        hash_frame(digest, self._markers)
        return digest.hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 hash of the data. It ignores the cross's name and notes."""
        digest = hashlib.sha256(
            repr((self.genetic_fingerprint, self.sex_column, self.alleles)).encode()
        )
        hash_frame(digest, self._phenotypes)
        return digest.hexdigest()

    def __repr__(self) -> str:
        n, m = self.calls.shape
        return (
            f"{self.name or 'Cross'}: {self.cross_type}, {n:,} individuals, {m:,} markers on "
            f"{len(self.chromosomes)} chromosomes, {self._phenotypes.shape[1]:,} columns"
        )

    def _repr_html_(self) -> str:
        lines = [f"Columns: {listing(self._phenotypes.columns, 12)}", *self._notes, self.credit]
        items = "".join(f"<li>{escape(line)}</li>" for line in lines if line)
        return f'<div class="tex2jax_ignore"><b>{escape(repr(self))}</b><ul>{items}</ul></div>'


def _frozen(values: np.ndarray, dtype: type) -> np.ndarray:
    array: np.ndarray = np.ascontiguousarray(values, dtype)
    if array.flags.writeable:
        array = array.copy()
        array.flags.writeable = False
    return array


def _require_unique(what: str, names: pd.Index) -> None:
    if not names.is_unique:
        repeats = listing(names[names.duplicated()].unique())
        raise InputError(f"These {what} occur more than once: {repeats}. Make them unique.")


def hash_frame(digest: "hashlib._Hash", frame: pd.DataFrame) -> None:
    numbers = frame.select_dtypes("number")
    rest = frame.drop(columns=numbers.columns)
    names = [frame.index.tolist(), frame.columns.tolist(), numbers.columns.tolist()]
    digest.update(repr([*names, rest.to_numpy(object).tolist()]).encode())
    for start in range(0, numbers.shape[1], 1000):
        block = numbers.iloc[:, start : start + 1000].to_numpy(float, na_value=np.nan)
        digest.update(block.T.tobytes())
