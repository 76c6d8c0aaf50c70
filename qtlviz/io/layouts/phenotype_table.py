"""A table of traits by individual, either way round."""

from collections.abc import Sequence

import pandas as pd

from qtlviz.errors import listing
from qtlviz.io.columns import Converter
from qtlviz.io.grid import Grid
from qtlviz.io.layouts.ids import id_texts, matching_id_column
from qtlviz.io.names import count_matches, id_rank, key, match
from qtlviz.io.numbers import is_number
from qtlviz.io.options import ReadOptions
from qtlviz.io.reading import FileRole, Reading, counted
from qtlviz.io.tables import report_shape


def locate_ids(
    grid: Grid, ids: Sequence[str], reading: Reading, rotated: bool | None = None
) -> tuple[Grid, int] | None:
    """The table turned to have one individual a row, and its column of IDs, if it has any."""
    found = []
    known = set(ids)
    views = [grid, grid.T] if rotated is None else [grid.T if rotated else grid]
    for view in sorted(views, key=lambda view: -len(known.intersection(view.column(0)))):
        if view.shape[0] < 2:
            continue
        trial = Reading(id_column=reading.id_column)
        body = view[1:, :]
        rank, hits, column = matching_id_column(grid.name, view.row(0), body.column, ids, trial)
        # With no heading to go by, a few numbers that equal some IDs are no evidence.
        if hits and (rank or column == 0 or 2 * hits > min(len(ids), body.shape[0])):
            found.append((hits * (1 + bool(rank)), not view.rotated, view, column, trial))
        if 2 * hits > len(ids) and (rank or not is_number(ids[0]) or view.rotated):
            break
    if not found:
        return None
    *_, view, column, trial = max(found, key=lambda entry: entry[:2])
    reading.problems += trial.problems
    return view, column


def read_phenotypes(
    view: Grid,
    column: int,
    options: ReadOptions,
    reading: Reading,
    ids: Sequence[str] | None = None,
) -> pd.DataFrame:
    """The table by ID. Rows that are not among `ids`, such as totals, decide no column's type."""
    report_shape(view, reading)
    headings, labels = view.row(0), id_texts(view.column(column))
    rows = list(range(1, len(labels)))
    if ids is not None:
        rows = [row for row, at in zip(rows, match(labels[1:], ids), strict=True) if at >= 0]
    kept = [j for j in range(len(headings)) if j != column]
    frame = Converter(view, options, reading).frame(
        view[rows, kept], [headings[j] for j in kept], [labels[row] for row in rows]
    )
    if ids is not None:
        note_strangers(view.name, labels[1:], ids, reading)
    detail = f"{counted(len(labels) - 1, 'row')} x {counted(len(kept), 'column')}"
    reading.files.append(FileRole(view.name, "phenotypes" + " rotated" * view.rotated, detail))
    return frame


def note_strangers(name: str, labels: Sequence[str], ids: Sequence[str], reading: Reading) -> None:
    unknown = [label for label, at in zip(labels, match(labels, ids), strict=True) if at < 0]
    if strangers := list(dict.fromkeys(unknown)):
        reading.note(
            f"{name}: left out {counted(len(strangers), 'ID')} with no genotypes "
            f"({listing(label or 'an empty cell' for label in strangers)})."
        )


def no_ids_match(grid: Grid, ids: Sequence[str], numbered: bool = False) -> str:
    """The message for a table that cannot be joined to the genotypes."""
    headings = grid.row(0)
    column = max(range(min(len(headings), 200)), key=lambda j: id_rank(headings[j]))
    examples = listing(grid[1:5, :].column(column), 4) or "no rows"
    theirs = "have no IDs, and are numbered" if numbered else "have"
    return (
        f"{grid.name} is not a genotype table or a map, and none of its IDs match: its column "
        f"'{headings[column]}' has {examples}, while the genotypes {theirs} {listing(ids, 3)}. "
        "Rows are joined by ID, so give every table a column of the same IDs."
    )


def describes_traits(grid: Grid, traits: Sequence[str]) -> dict[str, str] | None:
    """Each trait's description, if the table's first column names traits. None if it does not."""
    first = grid.column(0)[1:]
    if 2 * count_matches(first, traits) <= len(first):
        return None
    headings = [key(heading) for heading in grid.row(0)]
    if "description" not in headings:
        return {}
    return dict(zip(first, grid.column(headings.index("description"))[1:], strict=True))
