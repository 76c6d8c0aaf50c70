"""R/qtl's cross objects, as R saves them in .RData and .rds files."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.errors import InputError, listing
from qtlviz.io.layouts.frames import calls_of, phenotypes_of, texts
from qtlviz.io.layouts.ids import id_texts, keeps_its_values, own_id_column
from qtlviz.io.options import LABELS, ReadOptions, parse_cross_type
from qtlviz.io.raw import RawCross, RawMap
from qtlviz.io.reading import FileRole, Reading, counted
from qtlviz.io.sources import Source

_MAGIC = (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0\0", b"A\n2\n", b"A\n3\n")


@dataclass
class _Classed:
    """An R list with its attributes."""

    value: Any
    attributes: Mapping[str, Any]

    @property
    def kind(self) -> str:
        return str(self.attributes["class"][0])


def is_r_object(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def read_r_object(source: Source, options: ReadOptions, reading: Reading) -> RawCross:
    objects = _objects(source)
    crosses = {
        name: found
        for name, found in objects.items()
        if isinstance(found, _Classed) and "cross" in found.attributes["class"]
    }
    if options.r_object is not None:
        crosses = {name: found for name, found in crosses.items() if name == options.r_object}
    if not crosses:
        reading.fail(
            f"{source.name} holds {listing(objects) or 'nothing'}, but no R/qtl cross"
            f"{f' named {options.r_object!r}' if options.r_object else ''}. "
            "For an R/qtl2 cross, open its control file or zip."
        )
    if len(crosses) > 1:
        reading.fail(
            f"{source.name} holds the crosses {listing(crosses, 20)}. "
            f"Choose one, as in r_object={next(iter(crosses))!r}.",
            "r_object",
        )
    try:
        return _raw_cross(source.name, crosses.popitem()[1], options, reading)
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        reading.fail(f"{source.name} holds an incomplete cross ({error}). Check it with R/qtl.")


def _objects(source: Source) -> dict[str, Any]:
    import rdata

    constructors: dict[Any, Any] = dict.fromkeys(["cross", "A", "X", "data.frame"], _Classed)
    constructors |= {"factor": _levels, "ordered": _levels}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About classes that it has no constructor for.
            parsed = rdata.parser.parse_data(source.data)
            value = rdata.conversion.convert(parsed, constructors, default_encoding="utf-8")
    except Exception as error:  # The parser fails in many ways on a damaged file.
        raise InputError(
            f"{source.name} cannot be read as an R file ({error}). Save it again from R."
        ) from None
    if source.data.startswith(b"RD") and isinstance(value, dict):
        return {str(name): found for name, found in value.items()}
    return {"an object": value}


def _levels(codes: np.ndarray, attributes: Mapping[str, Any]) -> np.ndarray:
    return np.array([None, *attributes["levels"].tolist()], object)[np.ma.filled(codes, 0)]


def _array(value: Any) -> np.ndarray:
    value = value.value if isinstance(value, _Classed) else value
    value = getattr(value, "values", value)
    return (
        np.ma.filled(value.astype(float), np.nan)
        if np.ma.isMaskedArray(value)
        else np.asarray(value)
    )


def _raw_cross(name: str, cross: _Classed, options: ReadOptions, reading: Reading) -> RawCross:
    stated = ReadOptions(genotypes={str(code): LABELS[code] for code in range(1, 6)})
    try:
        stated.cross_type, _ = parse_cross_type(cross.kind)
    except InputError as error:
        reading.fail(f"{name}: {error}")
    if stated.cross_type == "bcsft":
        scheme = tuple(_array(cross.attributes["scheme"]).astype(int).tolist())
        checked = ReadOptions.from_keywords({"generations": scheme})
        stated.cross_type, stated.generations = checked.cross_type, checked.generations

    parts = {str(chromosome): part for chromosome, part in cross.value["geno"].items()}
    stated.x_chr = next((c for c, part in parts.items() if getattr(part, "kind", "") == "X"), None)
    markers: list[str] = []
    chromosomes: list[str] = []
    blocks, positions = [], []
    for chromosome, part in parts.items():
        data, places = (getattr(part, "value", part)[entry] for entry in ("data", "map"))
        blocks.append(_array(data))
        positions.append(np.atleast_2d(_array(places))[0].astype(float))
        markers += texts(data[data.dims[1]].values)
        chromosomes += [chromosome] * blocks[-1].shape[1]
    genetic = RawMap(name, markers, chromosomes, np.concatenate(positions), "cM")

    table = cross.value["pheno"]
    columns = {str(column): _array(values) for column, values in table.value.items()}
    frame = pd.DataFrame({column: values for column, values in columns.items() if values.ndim == 1})
    headings = list(frame.columns)
    at = own_id_column(name, headings, lambda j: texts(frame.iloc[:, j]), options, reading)
    ids = None
    if at is not None:
        reading.id_column, ids = headings[at], id_texts(texts(frame.iloc[:, at]))
        frame = frame if keeps_its_values(headings[at], ids) else frame.drop(columns=headings[at])
    calls = calls_of(name, np.hstack(blocks), markers, ids)
    if len(genetic.positions) != len(markers) or len(frame) != len(calls.cells):
        raise ValueError("its genotypes, map and phenotypes differ in size")
    raw = RawCross(calls, genetic, phenotypes_of(frame, calls.individuals), stated=stated)
    raw.x_by_direction = True
    if len(alleles := texts(np.asarray(cross.attributes.get("alleles", [])))) == 2:
        raw.alleles = (alleles[0], alleles[1])
    detail = f"{counted(len(frame), 'individual')} x {counted(len(markers), 'marker')}"
    reading.files.append(FileRole(name, "R/qtl cross", detail))
    return raw
