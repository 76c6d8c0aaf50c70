"""A table of genotype calls, perhaps with the map above them and phenotypes beside them.

Everything here sees a table with one individual a row. A rotated file is simply turned first.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from qtlviz.errors import listing
from qtlviz.io import names
from qtlviz.io.columns import Converter
from qtlviz.io.grid import Grid
from qtlviz.io.infer.conventions import LETTERS, MAYBE_NO_CALL, token
from qtlviz.io.layouts.ids import id_texts, keeps_its_values, own_id_column
from qtlviz.io.layouts.map_table import placed
from qtlviz.io.names import NO_VALUE
from qtlviz.io.numbers import is_number
from qtlviz.io.options import ReadOptions
from qtlviz.io.raw import RawCalls, RawMap
from qtlviz.io.reading import FileRole, Reading, counted, first_few
from qtlviz.io.tables import report_shape

_MOST_CODES = 16  # Pairs of nucleotides.
_MAP_ROWS = 12
_MOST_LONG_COLUMNS = 40


@dataclass
class Layout:
    """Where things are in a genotype table."""

    grid: Grid
    is_marker: np.ndarray
    individuals: np.ndarray
    header: int = 0
    chromosome: int | None = None
    positions: dict[int, str] = field(default_factory=dict)  # Each row of them, with its units.
    skipped: list[str] = field(default_factory=list)  # The labels of rows that hold no calls.


def common_codes(grid: Grid, share: float = 0.9) -> set[str]:
    """The few short texts that fill most of a grid. Empty if it does not look like calls."""
    cells, (height, width) = grid.sample(), grid.thinned().shape
    counts = Counter(cell for cell in cells if cell.casefold() not in NO_VALUE)
    total = counts.total()
    table = np.array(cells, object).reshape(height, width)

    def is_spread(code: str) -> bool:
        """A remark repeated along one row or column is no code."""
        found = table == code
        return min(height, width) < 10 or min(found.any(0).sum(), found.any(1).sum()) > 1

    common = {
        code: count
        for code, count in counts.most_common(_MOST_CODES)
        if count >= max(2, total / 200) and len(code) <= 16 and is_spread(code)
    }
    return set(common) if total and sum(common.values()) >= share * total else set()


def mapped_layout(grid: Grid) -> Layout | None:
    """The layout of a table whose first rows give each marker's chromosome, if this is one."""
    height, width = grid.shape
    if height < 4 or width < 2:
        return None
    labels = grid[:_MAP_ROWS, :].column(0)
    ranks = [names.chromosome_rank(label) for label in labels]
    labelled = any(ranks) and labels[1].casefold() not in NO_VALUE
    row = int(np.argmax(ranks)) if labelled else 1
    cells = grid.row(row)
    is_marker = np.array([cell.casefold() not in NO_VALUE for cell in cells])
    is_marker[0] &= not labelled
    # R/qtl's layout leaves the cells above the phenotypes empty, at one end or the other.
    if not is_marker.any() or (is_marker[0] and is_marker[np.argmin(is_marker) :].any()):
        return None
    if row == 0 and len(set(cells)) == width:
        return None  # This is the header, so the chromosomes run down the first column.
    codes = common_codes(grid[min(_MAP_ROWS, height // 2) :, is_marker], 0.8)
    unlike_chromosomes = {code for code in codes if is_marker[0] or not code.isdecimal()}
    if not codes or 2 * sum(cell in unlike_chromosomes for cell in cells) > is_marker.sum():
        return None
    header = next((i for i, label in enumerate(labels) if names.names_markers(label)), int(not row))
    layout = Layout(grid, is_marker, np.ones(height, bool), header if labelled else 0, row)
    layout.individuals[[layout.header, row]] = False
    _settle_markers(layout, codes)
    if not layout.is_marker.any():
        return None
    _settle_rows(layout, codes)
    # With a few rows left, a labelled table is a map with some more columns.
    return layout if layout.individuals.sum() >= (6 if labelled else 1) else None


def is_long(grid: Grid) -> bool:
    """Whether a table lists single calls: each ID is paired with many markers, and back."""
    headings = grid[:, :_MOST_LONG_COLUMNS].row(0)
    markers = [j for j, heading in enumerate(headings) if names.names_markers(heading)]
    if not markers or grid.shape[1] >= _MOST_LONG_COLUMNS:
        return False
    body = grid[1:, :]
    loci = body.column(markers[0])
    columns = (body.column(j) for j, heading in enumerate(headings) if names.id_rank(heading))
    return any(
        5 * max(len(set(ids)), len(set(loci))) <= len(set(zip(ids, loci, strict=True)))
        for ids in columns
    )


def plain_layout(grid: Grid, mapped: list[str]) -> Layout:
    """The layout of a table whose map is in another file. `mapped` names that map's markers."""
    is_marker = names.match(grid.row(0), mapped) >= 0
    is_marker[0] &= not names.id_rank(grid.cell(0, 0))
    layout = Layout(grid, is_marker, np.arange(grid.shape[0]) > 0)
    codes = common_codes(grid[1:, is_marker], 0)
    for j in (np.flatnonzero(~is_marker[1:]) + 1).tolist():
        # A 0/1 trait looks like a marker coded 0/1/2, but stands outside the markers' block.
        among = is_marker[:j].any() or not any(map(is_number, codes))
        is_marker[j] = among and _share_of_calls(grid[1:, :], j, codes) > 0.8
    _settle_rows(layout, codes)
    return layout


def read_genotypes(
    layout: Layout, options: ReadOptions, reading: Reading, joined: bool, first_is_id: bool = False
) -> tuple[RawCalls, RawMap | None, pd.DataFrame]:
    """The calls, the map above them if there is one, and the phenotypes beside them.

    `joined` says that there are other tables, so that some column must hold IDs.
    """
    grid = layout.grid
    body = grid[layout.individuals, layout.is_marker]
    beside = grid[layout.individuals, ~layout.is_marker]
    headings = grid[:, ~layout.is_marker].row(layout.header)
    markers = grid[:, layout.is_marker].row(layout.header)
    # Where an empty cell is a missing call, a program may well leave them off a row's end.
    trimmed = (
        bool(grid.uneven)
        and body[: body.shape[0] // 2, : body.shape[1] // 2].sample().count("") > 20
    )
    report_shape(grid, reading, None if trimmed else 2 if grid.rotated else len(headings) + 1)
    if layout.skipped:
        reading.note(f"{grid.name}: left out {listing(layout.skipped)}, which hold no calls.")
    faults = [
        f"{grid[:, layout.is_marker].where(layout.header, j)}: this marker needs a name."
        for j, marker in enumerate(markers)
        if not marker
    ]
    for fault in first_few(faults, "markers without a name"):
        reading.problem(fault)

    # Where the first column labels the rows of the map, its heading may speak of markers.
    first_is_id |= bool(headings) and names.names_markers(headings[0])
    if first_is_id and options.id_column is None:
        at: int | None = 0
    else:
        at = own_id_column(grid.name, headings, beside.column, options, reading)
    if at is None and headings and joined and options.id_column is None:
        at = 0 if 2 * len(set(beside.column(0))) > body.shape[0] else None
    ids = None if at is None else id_texts(beside.column(at))
    if at is not None and not names.names_markers(headings[at]):
        reading.id_column = headings[at]
    kept = [
        j
        for j, heading in enumerate(headings)
        if j != at or (ids and not first_is_id and keeps_its_values(heading, ids))
    ]
    calls = RawCalls(grid.name, *body.coded(), markers, ids, body.where)
    options.spare_traits(calls.codes)
    converter = Converter(grid, options, reading)
    own = converter.frame(beside[:, kept], [headings[j] for j in kept], calls.individuals)

    genetic_map = None
    detail = f"{counted(body.shape[0], 'individual')} x {counted(body.shape[1], 'marker')}"
    if layout.chromosome is not None:
        positions = {row: layout.positions[row] for row in sorted(layout.positions)}
        top = grid[:, layout.is_marker].T
        genetic_map = placed(top, markers, layout.chromosome, positions, converter)
        detail += ", with the map" if positions else ", with their chromosomes"
    detail += f" and {counted(len(kept), 'other column')}" if kept else ""
    reading.files.append(FileRole(grid.name, "genotypes" + " rotated" * grid.rotated, detail))
    return calls, genetic_map, own


def _settle_rows(layout: Layout, codes: set[str]) -> None:
    """Take the rows of positions out of the individuals, and those of other facts or totals."""
    grid, is_marker = layout.grid, layout.is_marker
    some = grid[:, np.flatnonzero(is_marker)[:: int(is_marker.sum()) // 300 + 1]]
    beside = grid[:, ~is_marker][:, :50]
    height = grid.shape[0]
    for i in sorted({*range(min(_MAP_ROWS, height)), *range(max(height - 5, 0), height)}):
        cells = [cell for cell in some.row(i) if token(cell) not in ("", *MAYBE_NO_CALL)]
        if not layout.individuals[i] or not cells:
            continue
        calls = sum(cell in codes for cell in cells) / len(cells)
        labels = beside.row(i)
        units = names.position_units(labels[0]) if labels else None
        in_place = layout.chromosome is not None and i <= 3 and not layout.individuals[i - 1]
        bare = in_place and all(label.casefold() in NO_VALUE for label in labels)
        if 2 * sum(map(is_number, cells)) >= len(cells) and (
            (calls < 0.9 and (bare or units is not None))
            or (in_place and i == 2 and (calls < 0.5 or (bare and len(set(cells)) == 1)))
        ):
            layout.positions[i] = units or ""
            layout.individuals[i] = False
        elif sum(token(cell) in map(token, codes) for cell in cells) < 0.1 * len(cells) > 0.3:
            layout.individuals[i] = False
            layout.skipped.append(next(filter(None, labels), cells[0]))


def _settle_markers(layout: Layout, codes: set[str]) -> None:
    """Go by the calls where the chromosome row misleads: a unit above a trait, or a gap."""
    is_marker = layout.is_marker
    body = layout.grid[min(_MAP_ROWS, layout.grid.shape[0] // 2) :, :]
    for edge in (np.flatnonzero(is_marker)[:50], np.flatnonzero(is_marker)[:-50:-1]):
        for j in edge.tolist():
            if not _share_of_calls(body, j, codes) < 0.1:
                break
            is_marker[j] = False
    if is_marker.any():
        first, last = np.flatnonzero(is_marker)[[0, -1]]
        last = len(is_marker) if not any(map(is_number, codes)) else last
        for j in (np.flatnonzero(~is_marker[first:last]) + first).tolist():
            is_marker[j] = _share_of_calls(body, j, codes) > 0.8


def _share_of_calls(body: Grid, j: int, codes: set[str]) -> float:
    cells = [cell for cell in body[:60, :].column(j) if cell.casefold() not in NO_VALUE]
    # A code that few markers have, such as a dominant call, is short where a trait's text is not.
    if len(set(cells)) <= 3 and not any(map(is_number, cells)) and not codes.intersection(cells):
        return 0.5 if all(token(cell) in ("", *LETTERS, *MAYBE_NO_CALL) for cell in cells) else 0.0
    return sum(cell in codes for cell in cells) / len(cells) if cells else np.nan
