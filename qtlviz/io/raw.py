"""A cross as its files have it: what every layout gives and the builder takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from qtlviz.errors import listing
from qtlviz.io.names import match
from qtlviz.io.options import ReadOptions
from qtlviz.io.reading import Reading


@dataclass
class RawMap:
    """Markers in any order. A chromosome is "" and a position NaN where it is not given."""

    name: str
    markers: list[str]
    chromosomes: list[str]
    positions: np.ndarray
    units: str = ""
    """As a heading or the format states them, if it does."""
    physical: np.ndarray | None = None
    """In Mb, beside genetic `positions`."""
    order: np.ndarray | None = None
    """Each marker's row in the map's own file, if that is not the order here."""

    def of(self, markers: Sequence[str]) -> "RawMap":
        """This map's entry for each of `markers`."""
        rows = match(markers, self.markers)
        chromosomes = [*self.chromosomes, ""]
        return RawMap(
            self.name,
            list(markers),
            [chromosomes[row] for row in rows.tolist()],
            np.append(self.positions, np.nan)[rows],
            self.units,
            None if self.physical is None else np.append(self.physical, np.nan)[rows],
            rows if self.order is None else np.append(self.order, -1)[rows],
        )


@dataclass
class RawCalls:
    """`cells` is individuals x markers, each an index into `codes`."""

    name: str
    cells: np.ndarray
    codes: list[str]
    markers: list[str]
    ids: list[str] | None
    where: Callable[[int, int], str] | None = None
    """A cell's file, row and column."""

    def place(self, i: int, j: int) -> str:
        if self.where:
            return f"{self.where(i, j)} (marker '{self.markers[j]}')"
        who = self.ids[i] if self.ids else i + 1
        return f"{self.name}, individual '{who}', marker '{self.markers[j]}'"

    def rows(self, kept: np.ndarray) -> "RawCalls":
        where, ids = self.where, [self.individuals[i] for i in kept]
        moved = where and (lambda i, j: where(kept[i], j))
        return replace(self, cells=self.cells[kept], ids=ids, where=moved)

    def columns(self, kept: np.ndarray) -> "RawCalls":
        if np.array_equal(kept, np.arange(len(self.markers))):
            return self
        where, markers = self.where, [self.markers[j] for j in kept.tolist()]
        moved = where and (lambda i, j: where(i, kept[j]))
        return replace(self, cells=self.cells.take(kept, axis=1), markers=markers, where=moved)

    @property
    def individuals(self) -> list[str]:
        return self.ids or [str(i + 1) for i in range(len(self.cells))]


@dataclass
class RawCross:
    calls: RawCalls
    map: RawMap
    """One entry for each marker of `calls`."""
    own: pd.DataFrame | None = None
    """Phenotypes that stand beside the calls, row for row."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Phenotypes by file name, each indexed by IDs that may repeat or be unknown."""
    stated: ReadOptions = field(default_factory=ReadOptions)
    """What the files themselves declare. The user's keywords outrank it."""
    alleles: tuple[str, str] | None = None
    x_by_direction: bool = False
    """R/qtl's coding of the X, where 1 and 2 mean different things by sex and direction."""
    descriptions: dict[str, str] = field(default_factory=dict)


def stacked(parts: Sequence[RawCalls], reading: Reading) -> RawCalls:
    """One table from several that each hold some of the markers or some of the individuals."""
    if len(parts) == 1:
        return parts[0]
    names = listing(part.name for part in parts)
    if any(part.ids is None or len(set(part.ids)) < len(part.ids) for part in parts):
        reading.fail(f"{names} all hold genotypes, so each needs a column of distinct IDs.")
    ids = list(dict.fromkeys(name for part in parts for name in part.individuals))
    markers = list(dict.fromkeys(name for part in parts for name in part.markers))
    codes = list(dict.fromkeys(["", *(code for part in parts for code in part.codes)]))
    cells = np.full((len(ids), len(markers)), -1, np.int16)
    for part in parts:
        block = np.ix_(match(part.individuals, ids), match(part.markers, markers))
        if (cells[block] >= 0).any():
            reading.fail(
                f"{names} hold genotypes for the same individuals and markers. "
                "Open one cross at a time.",
                "roles",
            )
        cells[block] = match(part.codes, codes).astype(np.int16)[part.cells]
    return RawCalls(names, cells.clip(min=0), codes, markers, ids)
