"""R/qtl2's layout: a YAML or JSON control file that names the tables."""

import json
import re
import unicodedata
from dataclasses import replace
from typing import Any

import numpy as np

from qtlviz.errors import InputError, listing
from qtlviz.io import limits
from qtlviz.io.grid import Grid
from qtlviz.io.layouts import phenotype_table
from qtlviz.io.layouts.genotype_table import Layout, read_genotypes
from qtlviz.io.layouts.loose import joined, matched
from qtlviz.io.layouts.map_table import MapLayout, in_megabases, named_map, read_map
from qtlviz.io.names import as_text, key
from qtlviz.io.options import LABELS, MANY_PARENTS, ReadOptions, parse_cross_type
from qtlviz.io.raw import RawCalls, RawCross, RawMap, stacked
from qtlviz.io.reading import FileRole, Reading
from qtlviz.io.sources import Source, beside
from qtlviz.io.tables import grids_of

_KEY = re.compile(r"""(^|[{,])\s*["']?(crosstype|geno)["']?\s*:""", re.IGNORECASE | re.MULTILINE)
_TABLES = ("geno", "gmap", "pmap", "pheno", "covar", "phenocovar")
_KNOWN = {*_TABLES, *(f"{table}transposed" for table in _TABLES)}
_KNOWN |= {"crosstype", "genotypes", "alleles", "sex", "crossinfo", "xchr", "nastrings", "sep"}
_KNOWN |= {"description", "comments", "commentchar", "linemap"}


def is_control(source: Source, text: str) -> bool:
    named = source.name.casefold().endswith((".yaml", ".yml", ".json"))
    return (named and source.chosen) or bool(_KEY.search(text, 0, 20_000))


class Control:
    """One control file. `used` collects the files that it drew on."""

    def __init__(self, source: Source, text: str, sources: list[Source], reading: Reading) -> None:
        self.source, self.sources, self.reading = source, sources, reading
        self.entries = _entries(source, text)
        self.used: list[Source] = [source]
        reading.files.append(FileRole(source.name, "control", "R/qtl2"))
        if strange := self.entries.keys() - _KNOWN:
            reading.repair(f"{source.name}: ignored the unknown {listing(sorted(strange))}.")

    def cross(self, options: ReadOptions) -> RawCross:
        reading, name = self.reading, self.source.name
        stated = self._stated(options)
        tables = {role: self._tables(role, self._texts(role)) for role in _TABLES}
        for role in ("sex", "crossinfo"):
            entry = self.entries.get(role)
            file = entry.get("file") if isinstance(entry, dict) else entry
            tables[role] = self._tables(role, [file] if isinstance(file, str) and file else [])
        if not self._texts("geno"):
            reading.problem(f"{name} has no 'geno' entry. Name the genotype file there.")
        if not self._texts("gmap") and not self._texts("pmap"):
            reading.problem(f"{name} has no 'gmap' or 'pmap' entry. Name the map file there.")
        if not tables["geno"] or not (tables["gmap"] or tables["pmap"]):
            reading.check()

        maps = {role: [self._map(grid, options) for grid in tables[role]] for role in _TABLES[1:3]}
        mapped = {marker for each in (*maps["gmap"], *maps["pmap"]) for marker in each.markers}
        parts = [self._calls(grid, mapped, options) for grid in tables["geno"]]
        calls = stacked(parts, reading)
        options.spare_traits(calls.codes)
        options = replace(options, missing=(*options.missing, *stated.missing))
        genetic = matched(
            [joined(maps["gmap"] or maps["pmap"])], calls.markers, calls.name, reading
        )
        if not maps["gmap"]:
            genetic.units = genetic.units or "Mb"
        elif maps["pmap"]:
            genetic.physical = in_megabases(joined(maps["pmap"]).of(calls.markers).positions)
        alleles = self._texts("alleles")
        raw = RawCross(calls, genetic, stated=stated)
        raw.alleles = (alleles[0], alleles[1]) if len(alleles) == 2 else None
        for role in ("pheno", "covar", "sex", "crossinfo"):
            for grid in tables[role]:
                self._add_table(raw, role, grid, options)
        traits = [trait for table in raw.tables.values() for trait in table.columns]
        for grid in tables["phenocovar"]:
            raw.descriptions |= phenotype_table.describes_traits(grid, traits) or {}
            reading.files.append(FileRole(grid.name, "trait descriptions"))
        return raw

    def _stated(self, options: ReadOptions) -> ReadOptions:
        stated = ReadOptions(missing=self._texts("nastrings"))
        if "foundergeno" in self.entries or len(self._texts("alleles")) > 2:
            self.reading.fail(f"{self.source.name} lists several founders. {MANY_PARENTS}")
        if self._texts("crosstype") and options.cross_type is None:
            try:
                stated.cross_type, stated.generations = parse_cross_type(
                    self._texts("crosstype")[0]
                )
            except InputError as error:
                self.reading.fail(f"{self.source.name}: {error}")
        stated.x_chr = next(iter(self._texts("xchr")), None)
        numbers = self._mapping("genotypes")
        if wrong := [code for code, n in numbers.items() if n not in ("1", "2", "3", "4", "5")]:
            self.reading.problem(
                f"{self.source.name}: give the genotypes {listing(wrong)} a number from 1 to 5."
            )
        stated.genotypes = {
            code: LABELS[int(n)] for code, n in numbers.items() if code not in wrong
        }
        sex, direction = self._mapping("sex"), self._mapping("crossinfo")
        stated.sex, stated.direction = sex.pop("covar", None), direction.pop("covar", None)
        stated.male = next((c for c, value in sex.items() if key(value) in ("m", "male")), None)
        stated.reverse = next((code for code, value in direction.items() if value == "1"), None)
        if direction and stated.reverse is None and "0" in direction.values():
            stated.reverse = ""  # Every code is declared forward.
        return stated

    def _calls(self, grid: Grid, mapped: set[str], options: ReadOptions) -> RawCalls:
        if not mapped.intersection(grid.row(0)[1:]) and mapped.intersection(grid.column(0)[1:]):
            grid = grid.T
            self.reading.repair(f"{grid.name} lies the other way round from what was declared.")
        layout = Layout(grid, np.arange(grid.shape[1]) > 0, np.arange(grid.shape[0]) > 0)
        return read_genotypes(layout, replace(options, id_column=None), self.reading, True, True)[0]

    def _map(self, grid: Grid, options: ReadOptions) -> RawMap:
        layout = named_map(grid)
        if layout is None and grid.shape[1] < 3:
            self.reading.fail(f"{grid.name} must have the columns marker, chr and pos.")
        return read_map(layout or MapLayout(grid[1:, :], 0, 1, {2: ""}), options, self.reading)

    def _add_table(self, raw: RawCross, role: str, grid: Grid, options: ReadOptions) -> None:
        ids = raw.calls.individuals
        if grid.name in raw.tables:
            return
        declared = set(grid.column(0)[1:]).intersection(ids) and grid.shape[1] > 1
        located = (grid, 0) if declared else phenotype_table.locate_ids(grid, ids, self.reading)
        if located is None:
            self.reading.problem(phenotype_table.no_ids_match(grid, ids))
            return
        table = phenotype_table.read_phenotypes(*located, options, self.reading, ids)
        raw.tables[grid.name] = table
        if role in ("sex", "crossinfo"):
            setattr(raw.stated, "sex" if role == "sex" else "direction", table.columns[0])

    def _tables(self, role: str, files: list[str]) -> list[Grid]:
        rotated = [key(text) for text in self._texts(f"{role}transposed")] in (["true"], ["yes"])
        grids = []
        for file in files:
            try:
                source = beside(self.source, file, self.sources)
                self.used.append(source)
                grid = grids_of(source)[0]
                if min(grid.shape) < 2:
                    raise InputError(f"{grid.name} has a header but no data.")
                grids.append(grid.T if rotated else grid)
            except InputError as error:
                self.reading.problem(str(error))
        return grids

    def _texts(self, name: str) -> list[str]:
        entry = self.entries.get(name)
        items = entry if isinstance(entry, list) else [entry]
        return [text for item in items[: limits.MAX_FILES] if (text := _scalar(item))]

    def _mapping(self, name: str) -> dict[str, str]:
        entry = self.entries.get(name)
        pairs = entry.items() if isinstance(entry, dict) else ()
        return {
            key(code) if key(code) in ("covar", "file") else code.strip(): _scalar(value)
            for code, value in pairs
        }


def _scalar(value: object) -> str:
    return "" if isinstance(value, list | dict) else as_text(value)


def _entries(source: Source, text: str) -> dict[str, Any]:
    import yaml

    limits.check_bytes(source.name, len(text), limits.MAX_CONTROL_BYTES)
    text = re.sub(r"^```.*", "", unicodedata.normalize("NFC", text), flags=re.MULTILINE)
    text = text.replace("\xa0", " ")
    try:
        # BaseLoader keeps every value as text, so that a code such as N or 01 stays as written.
        is_json = re.match(r'\s*\{\s*"', text)
        entries = json.loads(text) if is_json else yaml.load(text.expandtabs(2), yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        reason = " ".join(str(error).replace('in "<unicode string>", ', "").split())
        raise InputError(f"{source.name} is not valid YAML or JSON: {reason}") from None
    if not isinstance(entries, dict):
        raise InputError(f"{source.name} is no R/qtl2 control file: it has no 'geno:' entry.")
    return {key(name): value for name, value in entries.items()}
