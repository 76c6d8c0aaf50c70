"""R/qtl's layouts and loose tables: telling each table's role from what it holds."""

from dataclasses import replace
from typing import NoReturn

import numpy as np
import pandas as pd

from qtlviz.errors import listing, unknown
from qtlviz.io import names
from qtlviz.io.grid import Grid
from qtlviz.io.layouts import phenotype_table
from qtlviz.io.layouts.genotype_table import (
    Layout,
    common_codes,
    is_long,
    mapped_layout,
    plain_layout,
    read_genotypes,
)
from qtlviz.io.layouts.map_table import (
    PER_MB,
    MapLayout,
    in_megabases,
    named_map,
    read_map,
    unnamed_map,
)
from qtlviz.io.options import ReadOptions
from qtlviz.io.raw import RawCross, RawMap, stacked
from qtlviz.io.reading import FileRole, Reading, counted, shown
from qtlviz.io.tables import report_shape

_EXPECTED = (
    "A genotype table has the marker names in its first row and one individual in each later row, "
    "or the same rotated. In R/qtl's layout, rows 2 and 3 give each marker's chromosome and "
    "position and are empty above the phenotypes; otherwise give a map table with the columns "
    "marker, chr and pos."
)


class Tables:
    """The tables not yet put to use. `optional` ones, such as a sheet of remarks, may stay so."""

    def __init__(
        self, grids: list[Grid], optional: set[str], options: ReadOptions, reading: Reading
    ) -> None:
        self.options, self.reading, self.optional = options, reading, optional
        self.left = sorted(grids, key=lambda grid: (-grid.shape[0] * grid.shape[1], grid.name))
        for name in options.roles.keys() - {grid.name for grid in grids}:
            reading.fail(str(unknown("table", name, [grid.name for grid in grids])), "roles")
        for grid in self._open_to("ignore", strictly=True):
            self._skip(grid)

    def cross(self) -> RawCross:
        """The genotypes and their map, from whichever tables hold them."""
        layouts = self._mapped_layouts()
        maps: list[RawMap] = []
        if not layouts:
            layouts, maps = self._plain_layouts()
        self._use(*(layout.grid for layout in layouts))
        more = bool(self.left) or len(layouts) > 1 or layouts[0].chromosome is None
        parts = [read_genotypes(one, self.options, self.reading, more) for one in layouts]
        calls = stacked([part[0] for part in parts], self.reading)
        own_maps = [part[1] for part in parts if part[1]]
        if len(parts) == 1 and own_maps:
            genetic = with_physical([*own_maps, *self.maps(calls.markers, needed=False)])
        elif own_maps:
            genetic = joined(own_maps).of(calls.markers)
        else:
            genetic = matched(maps, calls.markers, calls.name, self.reading)
        if len(parts) == 1:
            return RawCross(calls, genetic, parts[0][2])
        tables = {part[0].name: part[2] for part in parts if part[2].shape[1]}
        if tables and len({tuple(table.columns) for table in tables.values()}) == 1:
            table = pd.concat(tables.values())  # Each file repeats the same phenotype columns.
            tables = {calls.name: table[~table.reset_index().duplicated().to_numpy()]}
        return RawCross(calls, genetic, tables=tables)

    def maps(self, markers: list[str], needed: bool = True) -> list[RawMap]:
        """Every table that places these markers."""
        found = self._map_layouts(markers, needed)
        self._use(*(layout.body for layout in found))
        return [read_map(layout, self.options, self.reading) for layout in found]

    def add_phenotypes(self, raw: RawCross) -> None:
        """Take every remaining table for phenotypes."""
        ids = raw.calls.individuals
        for grid in sorted(self.left, key=lambda grid: grid.name):
            role = self.options.roles.get(grid.name)
            rotated = role.endswith("rotated") if role else None
            located = None
            if raw.calls.ids or any(map(names.id_rank, [*grid.row(0)[:50], *grid.column(0)[:50]])):
                located = phenotype_table.locate_ids(grid, ids, self.reading, rotated)
            if located and role in (None, "phenotypes", "phenotypes rotated"):
                raw.tables[grid.name] = phenotype_table.read_phenotypes(
                    *located, self.options, self.reading, ids
                )
                self._use(grid)
        has_traits = bool(raw.tables) or (raw.own is not None and raw.own.shape[1] > 0)
        for grid in list(self.left):
            if grid.name in self.optional and (has_traits or grid.shape[0] < len(ids) / 2):
                self._skip(grid)
            else:
                report_shape(grid, self.reading)
                message = phenotype_table.no_ids_match(grid, ids, numbered=not raw.calls.ids)
                self.reading.problem(message, "roles")
                self.reading.files.append(FileRole(grid.name, "ignore"))

    def _mapped_layouts(self) -> list[Layout]:
        found = [
            layout
            for views in self._genotype_views()
            if (layout := next(filter(None, map(mapped_layout, views)), None))
        ]
        # A table of scores that starts with an empty row has the same shape, but is far narrower.
        widest = max((layout.is_marker.sum() for layout in found), default=0)
        found = [layout for layout in found if layout.is_marker.sum() * 20 > widest]
        if found and not any(layout.positions for layout in found):
            taken = {layout.grid.name for layout in found}
            rivals = [views[0] for views in self._genotype_views() if views[0].name not in taken]
            if any(np.prod(grid.shape) > 3 * np.prod(found[0].grid.shape) for grid in rivals):
                return [] if any(map(named_map, self.left)) else found
        return found

    def _plain_layouts(self) -> tuple[list[Layout], list[RawMap]]:
        for grid in self._open_to("genotypes"):
            if grid.name not in self.optional and is_long(grid):
                self.reading.fail(
                    f"{grid.name} has a row for each individual at each marker. Reshape it to one "
                    "row for each individual and one column for each marker, as a pivot table does."
                )
        candidates = [
            views
            for views in self._genotype_views()
            if len(common_codes(views[0][1:, 1:], 0.5)) > 1
        ]
        for needed in (False, True):  # Maps with the usual headings come first.
            for views in candidates:
                fits = [(self._fit(view, needed), view) for view in views]
                fit, view = max(fits, key=lambda pair: pair[0])
                if fit[0] > 0:
                    if len(fits) == 2 and fits[0][0] == fits[1][0]:
                        self.reading.fail(
                            f"The rows and the columns of {view.name} both match the map's marker "
                            f"names. Pass roles={{{view.name!r}: 'genotypes'}} if each row is an "
                            "individual, or 'genotypes rotated' if each column is.",
                            "roles",
                        )
                    return self._with_map(view, candidates)
        self._explain([views[0] for views in candidates])

    def _with_map(self, view: Grid, others: list[list[Grid]]) -> tuple[list[Layout], list[RawMap]]:
        self._use(view)
        maps = self.maps(view.row(0))
        mapped = [marker for each in maps for marker in each.markers]
        layouts = [plain_layout(view, mapped)]
        codes = common_codes(view[1:, 1:], 0)
        for other in (views for views in others if views[0].name in {g.name for g in self.left}):
            alike = len(codes & common_codes(other[0][1:, 1:])) > 1
            for turned in other if alike else ():
                if 2 * names.count_matches(turned.row(0), mapped) > turned.shape[1]:
                    layouts.append(plain_layout(turned, mapped))
                    break
        return layouts, maps

    def _fit(self, view: Grid, needed: bool) -> tuple[float, ...]:
        """How well a table's first row matches the markers of some map."""
        heading = view.row(0)
        scores = [(0.0, 0.0, False)]
        for layout in self._map_layouts(heading, needed, but=view.name):
            hits = names.count_matches(heading, layout.markers)
            overlap = hits / (len(heading) - 1 + layout.body.shape[0] - hits)
            scores.append((layout.rank + 1, overlap, bool(names.id_rank(heading[0]))))
        return max(scores)

    def _map_layouts(self, markers: list[str], needed: bool, but: str = "") -> list[MapLayout]:
        grids = [grid for grid in self._open_to("map") if grid.name != but]
        found = [
            layout
            for grid in grids
            if (layout := named_map(grid, markers))
            and 10 * names.count_matches(layout.markers, markers)
            >= max(1, min(len(markers), layout.body.shape[0]))
        ]
        if found or not needed:
            return found
        return [layout for grid in grids if (layout := unnamed_map(grid, markers))][:1]

    def _explain(self, candidates: list[Grid]) -> NoReturn:
        self.reading.files += [FileRole(grid.name, "ignore") for grid in self.left]
        maps = [layout for grid in self.left if (layout := named_map(grid))]
        candidates = [g for g in candidates if g.name not in {one.body.name for one in maps}]
        for grid in self.left:
            report_shape(grid, self.reading)
        if candidates and maps:
            grid, mapped = candidates[0], maps[0].markers
            lines = [grid.row(0)[1:], grid.column(0)[1:]]
            hits = max(names.count_matches(line, mapped) for line in lines)
            self.reading.fail(
                f"{hits} of the {counted(len(mapped), 'marker')} in {maps[0].body.name} "
                f"({listing(mapped, 3)}) match {grid.name}, whose columns are "
                f"{listing(lines[0], 3)} and whose rows are {listing(lines[1], 3)}. "
                "Give the markers the same names in both."
            )
        if candidates:
            grid = candidates[0]
            self.reading.fail(
                f"{grid.name} seems to hold genotypes, but no table places its markers on "
                f"chromosomes. {_second_row(grid)}{_EXPECTED}"
            )
        seen = " ".join(
            f"{grid.name} starts {listing(grid[:, :200].row(0), 4)}. {_second_row(grid)}"
            for grid in self.left[:4]
        )
        self.reading.fail(f"No table holds genotype calls. {seen}{_EXPECTED}")

    def _genotype_views(self) -> list[list[Grid]]:
        """Each table that may hold genotypes, each way round that it may lie."""
        views = {"genotypes": slice(0, 1), "genotypes rotated": slice(1, 2)}
        return [
            [grid, grid.T][views.get(self.options.roles.get(grid.name, ""), slice(None))]
            for grid in self._open_to("genotypes")
        ]

    def _open_to(self, role: str, strictly: bool = False) -> list[Grid]:
        default = "" if strictly else role
        return [g for g in self.left if self.options.roles.get(g.name, default).startswith(role)]

    def _use(self, *grids: Grid) -> None:
        self.left = [grid for grid in self.left if all(grid.data is not g.data for g in grids)]

    def _skip(self, grid: Grid) -> None:
        self._use(grid)
        self.reading.files.append(FileRole(grid.name, "ignore"))
        self.reading.note(f"{grid.name} was not used.")


def matched(maps: list[RawMap], markers: list[str], source: str, reading: Reading) -> RawMap:
    """Each marker's place, from maps that are in pieces, or genetic and physical."""
    if sum(len(each.markers) for each in maps) == len({m for each in maps for m in each.markers}):
        maps = [joined(maps)]
    result = with_physical([each.of(markers) for each in maps])
    hits = sum(map(bool, result.chromosomes))
    if 2 * hits < min(len(markers), len(maps[0].markers)):
        absent = [name for name, at in zip(markers, result.chromosomes, strict=True) if not at]
        unused = np.array(maps[0].markers)[names.match(maps[0].markers, markers) < 0]
        message = (
            f"Only {hits:,} of the {counted(len(markers), 'marker')} in {source} match a name in "
            f"{result.name}. The genotypes have {listing(absent, 3)}; the map has "
            f"{listing(unused, 3)}. Give the markers the same names in both."
        )
        if not hits:
            reading.fail(message)
        reading.repair(message)
    return result


def joined(maps: list[RawMap]) -> RawMap:
    if len(maps) == 1:
        return maps[0]
    return RawMap(
        listing(each.name for each in maps),
        [name for each in maps for name in each.markers],
        [name for each in maps for name in each.chromosomes],
        np.concatenate([each.positions for each in maps]),
        maps[0].units,
    )


def with_physical(maps: list[RawMap]) -> RawMap:
    """The likeliest genetic map, with a physical one beside it. The first names the markers."""

    def physical(each: RawMap) -> bool:
        hinted = {"pmap", "physical", "mb", "bp"}.intersection(names.words(each.name))
        large = np.nan_to_num(each.positions).max(initial=0) > 20_000
        return each.units in PER_MB or (not each.units and bool(hinted or large))

    maps = [maps[0], *(each.of(maps[0].markers) for each in maps[1:])]
    best, *rest = sorted(maps, key=lambda each: (np.isnan(each.positions).all(), physical(each)))
    for other in filter(physical, rest):
        if best.physical is None and not np.isnan(other.positions).all():
            best = replace(best, physical=in_megabases(other.positions, other.units))
    return best


def _second_row(grid: Grid) -> str:
    return f"({grid.where(1, 0)} is {shown(grid.cell(1, 0))}.) " if grid.shape[0] > 1 else ""
