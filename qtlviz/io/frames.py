"""A cross from DataFrames, and more traits for one that is open."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError, listing
from qtlviz.io import names
from qtlviz.io.build import build
from qtlviz.io.grid import Grid
from qtlviz.io.individuals import averaged
from qtlviz.io.layouts import phenotype_table
from qtlviz.io.layouts.frames import calls_of, phenotypes_of, texts
from qtlviz.io.layouts.loose import matched
from qtlviz.io.layouts.map_table import named_map, read_map
from qtlviz.io.options import ReadOptions
from qtlviz.io.raw import RawCross
from qtlviz.io.reading import Reading
from qtlviz.io.sources import File, gather
from qtlviz.io.tables import grid_of_cells, grids_of


def cross_from_frames(
    genotypes: pd.DataFrame,
    markers: pd.DataFrame,
    phenotypes: pd.DataFrame | pd.Series | None = None,
    **keywords: Any,
) -> Cross:
    """Make a cross from DataFrames, with the inferences and the keywords of `read_cross`.

    `genotypes` is individuals x markers, or the reverse. `markers` has the columns chr and pos.
    IDs and marker names are each frame's index, or a column with a name such as id or marker.
    """
    options, reading = ReadOptions.from_keywords(keywords), Reading()
    if not (isinstance(genotypes, pd.DataFrame) and isinstance(markers, pd.DataFrame)):
        raise InputError("genotypes and markers must be DataFrames. For files use read_cross.")
    genotypes, markers = _by_name(genotypes, options), _by_name(markers, options)
    cells = [["marker", *markers.columns], *markers.itertuples(name=None)]
    grid = grid_of_cells("the markers", cells)
    if grid is None or (layout := named_map(grid, texts(markers.index))) is None:
        reading.fail(f"markers needs the columns chr and pos, but has {listing(markers.columns)}.")
    genetic = read_map(layout, ReadOptions(decimal="."), reading)
    rows, columns = texts(genotypes.index), texts(genotypes.columns)
    if names.count_matches(rows, genetic.markers) > names.count_matches(columns, genetic.markers):
        genotypes, rows, columns = genotypes.T, columns, rows
    if genotypes.empty:
        reading.fail("genotypes is empty.")
    calls = calls_of("the genotypes", genotypes.to_numpy(), columns, rows)
    raw = RawCross(calls, matched([genetic], columns, calls.name, reading))
    if phenotypes is not None:
        frame = _by_name(pd.DataFrame(phenotypes), options)
        labels = texts(frame.index)
        if not names.count_matches(labels, rows):
            reading.fail(
                f"No ID of the phenotypes ({listing(labels, 3)}) is among those of the genotypes "
                f"({listing(rows, 3)}). Give both the same index."
            )
        phenotype_table.note_strangers("the phenotypes", labels, rows, reading)
        raw.tables["the phenotypes"] = phenotypes_of(frame, labels)
    return build(raw, options, reading)


def read_table(file: File, ids: Iterable[str] | None = None, **keywords: Any) -> pd.DataFrame:
    """Read a table of traits by individual, for `cross.with_phenotypes`.

    Given the cross's `ids`, it finds their column or row by matching, and spells them as the cross
    does. Otherwise the headings decide. Replicate rows are averaged. It takes the keywords
    `missing`, `decimal` and `id_column`, and leaves its notes in `table.attrs["notes"]`.
    """
    options, reading = ReadOptions.from_keywords(keywords), Reading()
    reading.id_column = options.id_column or None
    grids = [grid for source in gather([file], reading) for grid in grids_of(source)]
    grids.sort(key=lambda grid: -grid.shape[0] * grid.shape[1])
    if ids is None:
        table = phenotype_table.read_phenotypes(*_by_headings(grids[0], reading), options, reading)
    else:
        known = [names.as_text(name) for name in ids]
        located = (phenotype_table.locate_ids(grid, known, reading) for grid in grids)
        if (found := next(filter(None, located), None)) is None:
            reading.fail(phenotype_table.no_ids_match(grids[0], known))
        table = phenotype_table.read_phenotypes(*found, options, reading, known)
        table.index = pd.Index(known, dtype="str", name="id")[names.match(list(table.index), known)]
    reading.check()
    table = averaged(reading.files[0].name, table, reading)
    if reading.notes:
        table.attrs["notes"] = reading.notes
    return table


def _by_headings(grid: Grid, reading: Reading) -> tuple[Grid, int]:
    if min(grid.shape) < 2:
        reading.fail(f"{grid.name} needs a header, a column of IDs and at least one trait.")
    for view in (grid, grid.T):
        ranks = [4 if h == reading.id_column else names.id_rank(h) for h in view[:, :200].row(0)]
        if max(ranks) >= 2:
            return view, ranks.index(max(ranks))
    traits_down = {"gene", "probe", "transcript", "trait", "phenotype", "protein", "metabolite"}
    return grid.T if traits_down.intersection(names.words(grid.cell(0, 0))) else grid, 0


def _by_name(frame: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Indexed by its column of IDs or marker names, if the index is just row numbers."""
    if options.id_column and options.id_column in frame.columns:
        return frame.set_index(options.id_column)
    if frame.index.name is None and frame.index.dtype.kind in "iu":
        for column in frame.columns[:200]:
            if names.id_rank(str(column)) >= 2 or names.names_markers(str(column)):
                return frame.set_index(column)
    return frame
