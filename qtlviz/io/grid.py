"""A table of text cells that stays as bytes until part of it is asked for.

A hundred million cells cannot each become a Python string. A Grid keeps one buffer and where each
cell ends, so slicing and rotating cost nothing, and blocks of calls or numbers convert in numpy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.errors import InputError
from qtlviz.io import limits
from qtlviz.io.names import unescaped
from qtlviz.io.reading import shown

WINDOW = 32  # The most bytes of a cell that numpy looks at.
MAX_CODES = 30_000
_BLOCK = 2**17
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class Grid:
    """Cell (i, j) is `data[ends[k] + 1 : ends[k + 1]]` for `k = rows[i] + columns[j]`."""

    name: str
    data: bytes
    ends: np.ndarray
    width: int
    lines: Sequence[int]  # Each stored row's number in the file.
    rows: np.ndarray
    columns: np.ndarray
    rotated: bool = False
    delimiter: str = ""
    # What `tables` noticed: titles above the header, and (line, cells) of rows of the wrong length.
    titles: Sequence[str] = ()
    uneven: Sequence[tuple[int, int]] = field(default_factory=tuple)

    @classmethod
    def of(cls, name: str, rows: list[bytes], lines: Sequence[int], separator: bytes) -> "Grid":
        """From rows whose cells are joined by `separator`. Short rows get empty cells."""
        counts = [row.count(separator) + 1 for row in rows]
        width = max(counts)
        limits.check_shape(name, len(rows), width)
        padded = (row + separator * (width - n) for row, n in zip(rows, counts, strict=True))
        data = separator.join([b"", *padded, b" " * WINDOW])
        limits.check_bytes(name, len(data))
        buffer = np.frombuffer(data, np.uint8)
        ends = np.empty(len(rows) * width + 1, np.uint32)
        done = 0
        for start in range(0, len(data), 4 * _BLOCK):
            found = np.flatnonzero(buffer[start : start + 4 * _BLOCK] == separator[0])
            ends[done : done + len(found)] = found + start
            done += len(found)
        return cls(name, data, ends, width, lines, np.arange(len(rows)) * width, np.arange(width))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def T(self) -> "Grid":
        return replace(self, rows=self.columns, columns=self.rows, rotated=not self.rotated)

    def __getitem__(self, index: tuple[Any, Any]) -> "Grid":
        """The grid of some rows and columns, each a slice, a list or a mask."""
        return replace(self, rows=self.rows[index[0]], columns=self.columns[index[1]])

    def row(self, i: int) -> list[str]:
        return self._texts(self.rows[i] + self.columns)

    def column(self, j: int) -> list[str]:
        return self._texts(self.rows + self.columns[j])

    def cell(self, i: int, j: int) -> str:
        return self._texts(self.rows[[i]] + self.columns[j])[0]

    def sample(self, rows: int = 60, columns: int = 120) -> list[str]:
        """Cells spread evenly over the grid, row by row."""
        some = self.thinned(rows, columns)
        return self._texts((some.rows[:, None] + some.columns).ravel())

    def thinned(self, rows: int = 60, columns: int = 120) -> "Grid":
        height, width = self.shape
        return self[:: height // (rows + 1) + 1, :: width // (columns + 1) + 1]

    def where(self, i: int, j: int) -> str:
        """A cell's place as the user sees it, however the grid has been cut or turned."""
        row, column = divmod(int(self.rows[i] + self.columns[j]), self.width)
        return f"{self.name}, row {self.lines[row]}, column {column + 1}"

    def blocks(self) -> Iterator[tuple[tuple[slice, slice], np.ndarray, np.ndarray]]:
        """Cache-sized blocks in storage order: their place, and each cell's start and length."""
        outer, inner = self.shape[::-1] if self.rotated else self.shape
        step = _BLOCK // max(inner, 1) + 1
        for first in range(0, outer if inner else 0, step):
            part = slice(first, first + step)
            place = (slice(None), part) if self.rotated else (part, slice(None))
            cells = self.rows[place[0], None] + self.columns[place[1]]
            starts = self.ends[cells].astype(np.intp) + 1
            yield place, starts, self.ends[1:][cells] - starts

    def characters(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The first bytes of some cells, uint8 [..., up to WINDOW], padded with zeros."""
        width = int(np.clip(lengths.max(), 1, WINDOW))
        # As one item each, a cell's bytes and its mask are fetched in one step.
        item = np.dtype((np.void, width))
        windows = np.ndarray(len(self.data) - width + 1, item, self.data, strides=(1,))
        masks = np.tri(width + 1, width, -1, np.uint8).view(item)[:, 0]
        result = windows[starts.ravel()].view(np.uint8)
        result *= masks.take(lengths.ravel(), mode="clip").view(np.uint8)
        return result.reshape(*starts.shape, width)

    def coded(self) -> tuple[np.ndarray, list[str]]:
        """The distinct texts of a grid with few of them, and each cell's index among those."""
        eights = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=(1,))
        result = np.empty(self.shape, np.int16)
        known: dict[bytes, int] = {}
        for place, starts, lengths in self.blocks():
            packed = eights[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]
            local, values = pd.factorize(packed.ravel())
            texts = [value.to_bytes(8, "little").rstrip(b"\0") for value in values.tolist()]
            for at in np.flatnonzero(lengths > 8).tolist():
                local[at] = len(texts)
                texts.append(self.data[starts.flat[at] : starts.flat[at] + lengths.flat[at]])
            used = np.flatnonzero(np.bincount(local)).tolist()
            table = np.zeros(len(texts), np.int32)
            table[used] = [known.setdefault(texts[at], len(known)) for at in used]
            if len(known) > MAX_CODES:
                raise InputError(
                    f"{self.name} has thousands of different values, such as "
                    f"{shown(texts[used[-1]].decode())}, where genotype calls were expected."
                )
            result[place] = table.astype(np.int16)[local].reshape(starts.shape)
        return result, [unescaped(text.decode()) for text in known]

    def _texts(self, cells: np.ndarray) -> list[str]:
        data, starts = self.data, self.ends[cells] + 1
        spans = zip(starts.tolist(), self.ends[cells + 1].tolist(), strict=True)
        joined = b"\0".join([data[start:end] for start, end in spans]).decode()
        texts = joined.split("\0") if len(cells) else []
        return list(map(unescaped, texts)) if "'" in joined else texts
