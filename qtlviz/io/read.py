"""Opening a cross from its files, whatever their layout."""

import os
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError, listing
from qtlviz.io.build import build
from qtlviz.io.grid import Grid
from qtlviz.io.layouts.loose import Tables
from qtlviz.io.layouts.mapmaker import is_mapmaker, mapmaker_map, read_mapmaker
from qtlviz.io.layouts.qtl2 import Control, is_control
from qtlviz.io.layouts.r_objects import is_r_object, read_r_object
from qtlviz.io.names import made_unique
from qtlviz.io.options import ReadOptions
from qtlviz.io.raw import RawCross
from qtlviz.io.reading import FileRole, ReadError, Reading
from qtlviz.io.sources import File, Source, Upload, gather, is_workbook
from qtlviz.io.tables import decoded, grids_of


@dataclass(frozen=True)
class Preview:
    """How some files read. `cross` is None where `reading.problems` says why."""

    cross: Cross | None
    reading: Reading


def read_cross(*files: File, **keywords: Any) -> Cross:
    """Read a cross from one or more files, in any order, or from a folder or a zip of them.

    Whatever the files leave unsaid is inferred, and told in `cross.notes`. Keywords override that:

    cross_type: "bc", "f2", "riself", "risib", "dh", "haploid" or "bcsft"; or such as "F5", "BC2".
    generations: a bcsft's (s, t), as in R/qtl.
    genotypes: maps codes to "AA", "AB", "BB", "not AA", "not BB" or "missing".
    missing: more codes for a missing value.
    id_column, sex, direction: a column's name, or False for none.
    male, reverse: the values of those columns that mean male, and the reverse direction.
    x_chr: the X's name in the files, or False for none.
    map_units: "cM", "M", "Mb", "kb", "bp", or "estimate" to set the positions aside.
    decimal: "." or ",".
    roles: maps a table's name to "genotypes", "genotypes rotated", "map", "phenotypes",
        "phenotypes rotated" or "ignore".
    r_object: which cross to take from an R file that has several.

    Raises an `InputError` that lists every problem found.
    """
    found = preview(*files, **keywords)
    if found.cross is None:
        raise ReadError(found.reading)
    return found.cross


def preview(*files: File, **keywords: Any) -> Preview:
    """Like `read_cross`, but with the record of the reading, which lists problems in place of
    raising them."""
    reading = Reading()
    try:
        options = ReadOptions.from_keywords(keywords)
        files = tuple(
            f for file in files for f in (file if isinstance(file, list | tuple) else [file])
        )
        raw = _raw_cross(gather(files, reading), options, reading)
        return Preview(build(raw, options, reading, _name(files, raw)), reading)
    except ReadError:
        pass
    except InputError as error:
        reading.problem(str(error))
    return Preview(None, reading)


def _name(files: tuple[File, ...], raw: RawCross) -> str:
    """After the only file or folder given, or else the genotypes' file."""
    only = files[0].name if isinstance(files[0], Upload) else os.path.abspath(files[0])  # noqa: PTH100
    return PurePath(only if len(files) == 1 else raw.calls.name.split("'")[0] or only).stem


def _raw_cross(sources: list[Source], options: ReadOptions, reading: Reading) -> RawCross:
    texts: dict[Source, str] = {}
    faults: dict[Source, InputError] = {}
    whole = [source for source in sources if is_r_object(source.data)]
    for source in sources:
        if source not in whole and not is_workbook(source.data):
            try:
                texts[source] = decoded(source)
            except InputError as error:
                faults[source] = error
    controls = [source for source, text in texts.items() if is_control(source, text)]
    mapmaker = [source for source, text in texts.items() if is_mapmaker(text)]
    leaders = [s for s in (*controls, *whole, *mapmaker) if options.roles.get(s.name) != "ignore"]
    leaders = [source for source in leaders if source.chosen] or leaders
    if len(leaders) > 1:
        reading.fail(
            f"{listing(source.name for source in leaders)} each hold a cross. Open one at a time."
        )
    leader = next(iter(leaders), None)
    rest = [source for source in sources if source not in (*controls, *whole, *mapmaker)]
    raw = None
    if leader in controls:
        control = Control(leader, texts[leader], sources, reading)
        raw = control.cross(options)
        rest = [source for source in rest if source.chosen and source not in control.used]
    elif leader in whole:
        raw = read_r_object(leader, options, reading)

    tables = _tables(rest, texts, faults, options, reading)
    if leader in mapmaker:
        raw = read_mapmaker(leader.name, texts[leader], tables, options, reading)
    elif raw is None:
        if not tables.left:
            reading.check()
        raw = tables.cross()
    tables.add_phenotypes(raw)
    return raw


def _tables(
    sources: list[Source],
    texts: dict[Source, str],
    faults: dict[Source, InputError],
    options: ReadOptions,
    reading: Reading,
) -> Tables:
    grids: list[Grid] = []
    optional: set[str] = set()
    for source, name in zip(sources, made_unique([each.name for each in sources]), strict=True):
        try:
            if source in faults:
                raise faults[source]
            text = texts.pop(source, None)
            own_map = mapmaker_map(name, text) if text else None
            found = [own_map] if own_map else grids_of(Source(name, source.data), text)
        except InputError as error:
            if source.chosen or name.casefold().endswith((".csv", ".tsv", ".xlsx")):
                reading.problem(str(error))
            else:
                reading.files.append(FileRole(name, "ignore"))
                reading.note(f"{name} was not used.")
            continue
        grids += found
        if not source.chosen or len(found) > 1:
            optional |= {grid.name for grid in found}
    return Tables(grids, optional, options, reading)
