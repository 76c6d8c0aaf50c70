"""The columns of a Grid as numbers or text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from qtlviz.errors import listing
from qtlviz.io.grid import Grid
from qtlviz.io.names import NO_VALUE, as_text, made_unique, repeated
from qtlviz.io.numbers import NO_NUMBER, Column, decimal_mark, parse_column, plain_numbers
from qtlviz.io.options import ReadOptions
from qtlviz.io.reading import Reading, counted, first_few, shown

_SPELLED_OUT = NO_NUMBER - NO_VALUE


class Converter:
    """Turns parts of one table into values, with the table's own decimal mark."""

    def __init__(self, table: Grid, options: ReadOptions, reading: Reading) -> None:
        self.reading = reading
        self.missing = frozenset(options.missing)
        self.stated = options.decimal is not None
        self.mark = options.decimal or decimal_mark(table)
        if self.mark == ",":
            reading.decimal = ","
            reading.note(f"{table.name} is read with decimal commas.")

    def frame(self, body: Grid, headings: Sequence[str], ids: Sequence[str]) -> pd.DataFrame:
        """Individuals x traits. A column is numeric if all that it holds is numbers."""
        names = self._names(body, headings)
        values, unusual = plain_numbers(body, self.mark or ".", self.missing)
        texts: dict[int, list[str | None]] = {}
        flaws = []
        voids: set[str] = set()
        for j in np.flatnonzero(unusual).tolist():
            cells = body.column(j)
            column = self._column(body, j, cells, self.missing)
            values[:, j] = column.values
            numbers = column.values[np.isfinite(column.values)]
            if len(numbers) and not column.strays:
                voids |= {cell for cell in cells if cell.casefold() in _SPELLED_OUT}
                if column.unit:
                    self.reading.note(f"'{names[j]}' is read as numbers, without '{column.unit}'.")
            elif column.strays and (
                len(numbers) >= 2 * len(column.strays) or len(set(numbers)) > 10
            ):
                # Only the strays stay as typed, so that a scan's message names one of them.
                texts[j] = [as_text(value) or None for value in column.values.tolist()]
                for i in column.strays:
                    texts[j][i] = cells[i]
                places = (f"{body.where(i, j)}: {shown(cells[i])}" for i in column.strays[:3])
                flaws.append(
                    f"'{names[j]}' has {counted(len(column.strays), 'cell')} of text among its "
                    f"numbers ({'; '.join(places)}), so it cannot be scanned. Correct that, or "
                    f"pass missing=[{cells[column.strays[0]]!r}] if it means no value."
                )
            else:
                texts[j] = self._categories(names[j], cells)
        if voids:
            self.reading.note(
                f"{body.name}: among numbers, {listing(sorted(voids))} means no value."
            )
        for flaw in first_few(flaws, f"columns of {body.name} with text among their numbers"):
            self.reading.repair(flaw)
        return typed_frame(values, texts, names, ids)

    def positions(self, line: Grid, markers: Sequence[str]) -> np.ndarray:
        """A single column of map positions, with a problem for each that is no number."""
        values, unusual = plain_numbers(line, self.mark or ".", ())
        if not unusual[0]:
            return values[:, 0]
        cells = line.column(0)
        column = self._column(line, 0, cells, frozenset())
        faults = [
            f"{line.where(i, 0)}: the position of marker '{markers[i]}' is {shown(cells[i])}, "
            "which is not a number. Correct it, or empty the cell to leave the marker out."
            for i in column.strays
        ]
        for fault in first_few(faults, f"positions in {line.name} that are not numbers"):
            self.reading.problem(fault)
        return column.values

    def _column(self, body: Grid, j: int, cells: list[str], missing: frozenset[str]) -> Column:
        column = parse_column(cells, self.mark, missing, self.stated)
        if column.ambiguous is not None:
            self.reading.problem(
                f"{body.where(column.ambiguous, j)}: {shown(cells[column.ambiguous])} could hold a "
                "decimal mark or a thousands mark. Pass decimal='.' or decimal=','.",
                "decimal",
            )
        return column

    def _categories(self, name: str, cells: list[str]) -> list[str | None]:
        """A word typed in two letter cases is one group, in its commonest spelling."""
        usual: dict[str, str] = {}
        spelling: dict[str, str | None] = {}
        counts = Counter(cells)
        for cell, _ in counts.most_common():
            if cell.casefold() in NO_VALUE or cell in self.missing:
                spelling[cell] = None
            elif (
                len(cell) > 2
                and cell.isalpha()
                and cell[1:] in (cell[1:].lower(), cell.upper()[1:])
            ):
                spelling[cell] = usual.setdefault(cell.casefold(), cell)
        if changed := [cell for cell, word in spelling.items() if word not in (None, cell)]:
            words = listing(spelling[cell] for cell in changed)
            self.reading.note(f"In '{name}', {listing(changed)} is read as {words}.")
        return [spelling.get(cell, cell) for cell in cells]

    def _names(self, body: Grid, headings: Sequence[str]) -> list[str]:
        names = [name or f"unnamed {j + 1}" for j, name in enumerate(headings)]
        if repeats := repeated(names):
            self.reading.repair(
                f"{body.name} has more than one column named {listing(repeats)}. "
                f"The later ones are numbered, as in '{repeats[0]} (2)'."
            )
        return made_unique(names)


def typed_frame(
    values: np.ndarray,
    texts: dict[int, list[str | None]],
    names: Sequence[str],
    ids: Sequence[str],
) -> pd.DataFrame:
    """Floats, but integers for a column of nothing else, and `texts` in place of some columns."""
    is_text = np.zeros(len(names), bool)
    is_text[list(texts)] = True
    is_whole = ~is_text & (values[:3] == np.round(values[:3])).all(axis=0)
    likely = values[:, is_whole]
    is_whole[is_whole] = ((likely == np.round(likely)) & (np.abs(likely) < 2**53)).all(axis=0)
    floats = np.flatnonzero(~is_text & ~is_whole)
    parts = [
        pd.DataFrame(values[:, floats] if len(floats) < len(names) else values, copy=False),
        pd.DataFrame(values[:, is_whole].astype(np.int64)),
        pd.DataFrame(texts, index=range(len(ids)), dtype="str"),
    ]
    order = np.argsort(np.r_[floats, np.flatnonzero(is_whole), np.array(list(texts), int)])
    frame = pd.concat(parts, axis=1, ignore_index=True).take(order, axis=1)
    frame.columns = pd.Index(names, dtype="str")
    frame.index = pd.Index(ids, dtype="str", name="id")
    return frame
