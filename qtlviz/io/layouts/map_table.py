"""A table of markers with their chromosomes and positions."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from qtlviz.errors import listing
from qtlviz.io import names
from qtlviz.io.columns import Converter
from qtlviz.io.grid import Grid
from qtlviz.io.numbers import is_number, parse_column
from qtlviz.io.options import ReadOptions
from qtlviz.io.raw import RawMap
from qtlviz.io.reading import FileRole, Reading, counted
from qtlviz.io.tables import report_shape

PER_MB = {"Mb": 1.0, "kb": 1e3, "bp": 1e6}
_MOST_COLUMNS = 40


@dataclass
class MapLayout:
    """`body` has one marker a row; the rest are its columns."""

    body: Grid
    marker: int
    chromosome: int
    positions: dict[int, str]
    rank: int = 0
    """How plainly the headings say that this is a map."""

    @property
    def markers(self) -> list[str]:
        return self.body.column(self.marker)


def named_map(grid: Grid, markers: list[str] | None = None) -> MapLayout | None:
    """A map known by its headings, either way round. `markers` helps to find the names' column."""
    for view in (grid, grid.T):
        if view.shape[1] > _MOST_COLUMNS or view.shape[0] < 2:
            continue
        headings, body = view.row(0), view[1:, :]
        ranks = [names.chromosome_rank(heading) for heading in headings]
        positions = {
            j: units
            for j, heading in enumerate(headings)
            if (units := names.position_units(heading)) is not None and _numeric(body, j)
        }
        chromosome = int(np.argmax(ranks))
        others = [j for j in range(len(headings)) if j != chromosome and j not in positions]
        if not others or not ranks[chromosome]:
            continue
        marker = max(others, key=lambda j: _name_score(headings[j], body.column(j), markers or []))
        named = names.names_markers(headings[marker])
        if not positions and len(headings) <= 4:
            unnamed = (j for j in others if j != marker and _could_be_positions(body.column(j)))
            positions = dict.fromkeys(list(unnamed)[:1], "")
        if (rank := max(ranks) + bool(positions) + named) >= 2:
            return MapLayout(body, marker, chromosome, positions, rank)
    return None


def unnamed_map(grid: Grid, markers: list[str]) -> MapLayout | None:
    """A map with no headings or unfamiliar ones, known by its shape and the markers it names."""
    view = grid if grid.shape[1] <= grid.shape[0] or grid.shape[1] <= 3 else grid.T
    if not 2 <= view.shape[1] <= 6:
        return None
    hits = [names.count_matches(view.column(j), markers) for j in range(view.shape[1])]
    marker = int(np.argmax(hits))
    if 2 * hits[marker] < min(len(markers), view.shape[0]) or names.id_rank(view.cell(0, marker)):
        return None
    headless = any(map(is_number, view.row(0))) or view.cell(0, marker) in markers[1:]
    body = view if headless else view[1:, :]
    columns = {j: body.column(j) for j in range(view.shape[1]) if j != marker}
    chromosome = min(columns, key=lambda j: len(set(columns[j])))
    groups = np.array(columns.pop(chromosome))
    order = np.argsort(groups, kind="stable")
    same = groups[order][1:] == groups[order][:-1]
    if not same.any():
        return None
    for j, cells in columns.items():
        if _could_be_positions(cells):
            rising = np.diff(parse_column(cells, None).values[order])[same] >= 0
            if rising.mean() >= 0.85 or (headless and len(set(groups)) > 2):
                units = "" if headless else names.position_units(view.cell(0, j))
                return MapLayout(body, marker, chromosome, {j: units or ""})
    return MapLayout(body, marker, chromosome, {}) if headless and not columns else None


def read_map(layout: MapLayout, options: ReadOptions, reading: Reading) -> RawMap:
    body = layout.body
    report_shape(body, reading)
    converter = Converter(body, options, reading)
    result = placed(body, layout.markers, layout.chromosome, layout.positions, converter)
    places: dict[str, set[tuple[str, str]]] = {
        name: set() for name in names.repeated(result.markers)
    }
    for name, *place in zip(result.markers, result.chromosomes, result.positions, strict=True):
        if name in places:
            places[name].add((place[0], str(place[1])))
    if twice := [name for name in places if name and len(places[name]) > 1]:
        reading.repair(
            f"{body.name} puts {counted(len(twice), 'marker')} in more than one place "
            f"({listing(twice)}), so they are taken as unplaced."
        )
        result.chromosomes = [
            "" if len(places.get(name, ())) > 1 else chromosome
            for name, chromosome in zip(result.markers, result.chromosomes, strict=True)
        ]
    reading.files.append(FileRole(body.name, "map", counted(len(result.markers), "marker")))
    return result


def placed(
    body: Grid, markers: list[str], chromosome: int, positions: dict[int, str], converter: Converter
) -> RawMap:
    """The map in some columns of `body`: genetic positions if any, with physical ones beside."""
    chromosomes = [
        "" if cell.casefold() in names.NO_VALUE else cell for cell in body.column(chromosome)
    ]
    given = list(filter(None, chromosomes))
    if chromosomes[0] and len(set(given)) == len(given) < len(chromosomes) / 2 and len(given) > 1:
        chromosomes = [given[k - 1] for k in accumulate(map(bool, chromosomes))]
        converter.reading.note(f"{body.name} names each chromosome at its first marker only.")
    result = RawMap(body.name, markers, chromosomes, np.full(len(markers), np.nan))
    ranked = sorted(positions, key=lambda j: (positions[j] in PER_MB, not positions[j]))
    if ranked:
        result.positions = converter.positions(body[:, ranked[:1]], markers)
        result.units = positions[ranked[0]]
    physical = [j for j in ranked[1:] if positions[j] in PER_MB]
    if physical and result.units not in PER_MB:
        values = parse_column(body.column(physical[0]), converter.mark).values
        result.physical = in_megabases(values, positions[physical[0]])
    return result


def in_megabases(positions: np.ndarray, units: str = "") -> np.ndarray:
    """Physical positions in Mb. No chromosome is 20,000 Mb long, whatever the heading says."""
    if units not in ("kb", "bp"):
        units = "bp" if np.nan_to_num(positions).max(initial=0) > 20_000 else "Mb"
    return positions / PER_MB[units]


def _numeric(body: Grid, j: int) -> bool:
    cells = [cell for cell in body[:, [j]].sample() if cell.casefold() not in names.NO_VALUE]
    return 2 * sum(map(is_number, cells)) >= len(cells)


def _could_be_positions(cells: list[str]) -> bool:
    row_numbers = len(cells) > 2 and cells in (
        [str(i + start) for i in range(len(cells))] for start in (0, 1)
    )
    return not row_numbers and 2 * sum(map(is_number, cells[:200])) > len(cells[:200])


def _name_score(heading: str, cells: list[str], markers: list[str]) -> tuple[float, ...]:
    numeric = all(map(is_number, cells[:20]))
    hits = len(set(cells).intersection(markers))
    return names.names_markers(heading) and hits > 0, hits, not numeric, len(set(cells))
