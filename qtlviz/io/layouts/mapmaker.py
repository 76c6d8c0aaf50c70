"""Mapmaker's raw data file. Its map comes in a table of its own."""

import re

import numpy as np
import pandas as pd

from qtlviz.errors import InputError
from qtlviz.io import limits
from qtlviz.io.columns import Converter
from qtlviz.io.grid import Grid
from qtlviz.io.layouts.loose import Tables, matched
from qtlviz.io.options import ReadOptions, parse_cross_type
from qtlviz.io.raw import RawCalls, RawCross
from qtlviz.io.reading import FileRole, Reading, counted, first_few
from qtlviz.io.tables import grid_of_cells

_TYPE = re.compile(
    r"^[^\S\n]*data[^\S\n]+type\s+(\S+(?:[^\S\n]+\S+)?).*", re.IGNORECASE | re.MULTILINE
)
_COUNTS = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})(.*)", re.DOTALL)
_SAVED_MAP = re.compile(
    r"\s*\d+ mapmaker map data\s+\*OrderInfo:.*\n((?s:.*?))"
    r"\*Chromosomes:.*\n((?s:.*?))\*Assignments"
)
_PREPARED = re.compile(r"^make chromosome ", re.MULTILINE)
_MEANINGS = {"A": "AA", "H": "AB", "B": "BB", "C": "not AA", "D": "not BB", "-": "missing"}


def is_mapmaker(text: str) -> bool:
    return bool(_TYPE.search(text, 0, 5_000))


def mapmaker_map(name: str, text: str) -> Grid | None:
    """The table of markers in one of Mapmaker's own .maps or .prep files, if the text is one."""
    rows: list[list[object]] = [["marker", "chr", "cM"]]
    if saved := _SAVED_MAP.match(text):
        markers = re.findall(r"^\*(\S+)", saved[1], re.MULTILINE)
        try:
            # Each chromosome: name, size, four more numbers, marker numbers, then fractions.
            for chromosome, size, *numbers in map(str.split, saved[2].split("*")[1:]):
                count = int(size)
                fractions = np.array(numbers[4 + count : 3 + 2 * count], float).clip(0, 0.499)
                positions = np.r_[0, np.cumsum(-50 * np.log1p(-2 * fractions))].round(4).tolist()
                pairs = zip(numbers[4 : 4 + count], positions[:count], strict=True)
                rows += [[markers[int(at)], chromosome, pos] for at, pos in pairs]
        except (ValueError, IndexError):
            raise InputError(
                f"{name} is a Mapmaker map with a damaged *Chromosomes part."
            ) from None
    elif _PREPARED.search(text, 0, 5_000):
        commands = re.findall(r"^seq\w*[ \t]+(.+)\n+(?:anch\w*|fram\w*)[ \t]+(\S+)", text, re.M)
        rows += [[marker, group, ""] for order, group in commands for marker in order.split()]
    return grid_of_cells(name, rows) if len(rows) > 1 else None


def read_mapmaker(
    name: str, text: str, tables: Tables, options: ReadOptions, reading: Reading
) -> RawCross:
    kind = _TYPE.search(text)
    assert kind
    body = re.sub(r"^[ \t]*#.*", "", text[kind.end() :], flags=re.MULTILINE)
    head, *records = re.split(r"^[ \t]*\*", body, flags=re.MULTILINE)
    if not (counts := _COUNTS.match(head)):
        reading.fail(
            f"{name}: the line after 'data type' must give the numbers of individuals, markers "
            "and traits."
        )
    n, m, t = (int(counts[group]) for group in (1, 2, 3))
    limits.check_shape(name, n, m + t)
    fields = [record.split() or [""] for record in records]
    markers, traits = fields[:m], [field for field in fields[m:] if "=" not in field[:2]]
    rows = ["".join(marker[1:]) for marker in markers]
    sizes = [*map(len, rows), *(len(trait) - 1 for trait in traits)]
    faults = [
        f"{name}: '{field[0]}' has {counted(size, 'value')}, but there are {n:,} individuals."
        for field, size in zip([*markers, *traits], sizes, strict=True)
        if size != n
    ]
    if len(traits) != t and len(markers) == m and not faults:
        reading.repair(f"{name} announces {counted(t, 'trait')} and has {len(traits):,}.")
    elif len(markers) + len(traits) != m + t or not n * m:
        faults.insert(
            0,
            f"{name} announces {n:,} individuals, {m:,} markers and {t:,} traits, and has "
            f"{len(fields):,} entries that start with *. Correct the counts on its second line.",
        )
    if faults:
        *others, last = first_few(faults, "entries of the wrong length")
        for fault in others:
            reading.problem(fault)
        reading.fail(last)

    cells, letters = pd.factorize(np.frombuffer("".join(rows).encode("ascii", "replace"), np.uint8))
    names = [marker[0] for marker in markers]
    codes = [chr(letter) for letter in letters]
    calls = RawCalls(name, cells.astype(np.int16).reshape(m, n).T, codes, names, None)
    options.spare_traits(codes)
    detail = (
        f"{counted(n, 'individual')} x {counted(m, 'marker')}, and {counted(len(traits), 'trait')}"
    )
    reading.files.append(FileRole(name, "Mapmaker", detail))
    if not (maps := tables.maps(names)):
        reading.fail(
            f"{name} is a Mapmaker file, which has no map. Give with it a table of chromosome, "
            "marker and position, one marker a line."
        )
    raw = RawCross(calls, matched(maps, names, name, reading))
    if grid := grid_of_cells(f"the traits in {name}", traits):
        view = grid.T
        if view.shape[0] == n + 1:
            converter = Converter(view, options, reading)
            raw.own = converter.frame(view[1:, :], view.row(0), calls.individuals)
    raw.stated.genotypes = {
        code: _MEANINGS[meaning.upper()]
        for code, meaning in re.findall(r"(\S)\s*=\s*([AHBCDahbcd-])", counts[4])
    }
    if options.cross_type is None:
        try:
            raw.stated.cross_type, raw.stated.generations = parse_cross_type(kind[1])
        except InputError as error:
            reading.fail(f"{name}: {error}", "cross_type")
    return raw
