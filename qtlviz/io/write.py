"""A cross as R/qtl's csv file or as R/qtl2's zip. qtlviz reads both back to the same cross."""

import csv
import io
import json
import os
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from qtlviz.cross.calls import X
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.io.names import as_text, key, made_unique, spreadsheet_safe

_CODES = np.array(["-", "A", "H", "B", "D", "C"], object)  # In the order of `cross.calls`.


def write_csv(cross: Cross, path: str | os.PathLike[str]) -> None:
    """Write R/qtl's csv layout, with the codes A, H, B, D and C.

    The layout has no place for the cross type or the physical map.
    """
    _save(path, csv_bytes(cross))


def write_qtl2(cross: Cross, path: str | os.PathLike[str]) -> None:
    """Write a zip that R/qtl2's `read_cross2` opens."""
    _save(path, qtl2_bytes(cross))


def csv_bytes(cross: Cross) -> bytes:
    phenotypes, _, _ = _with_sex_and_direction(cross)
    markers = cross.markers
    gap = [""] * (1 + phenotypes.shape[1])
    heading = "id" if "id" not in map(key, phenotypes.columns) else "ID"
    top = [
        [heading, *_safe(phenotypes.columns), *_safe(markers.index)],
        [*gap, *_safe(markers["chr"])],
        [*gap, *_cells(markers["pos"])],
    ]
    rows = zip(_rows(phenotypes), cross.calls, strict=True)
    return _table(top, ([*row, *_CODES[calls].tolist()] for row, calls in rows))


def qtl2_bytes(cross: Cross) -> bytes:
    if cross.cross_type == "bcsft":
        raise InputError("R/qtl2 has no bcsft cross type. Write R/qtl's csv layout instead.")
    phenotypes, sex, direction = _with_sex_and_direction(cross)
    markers = cross.markers
    numbers = {"A": 1, "H": 2, "B": 3}
    if cross.cross_type == "f2":
        numbers |= {"D": 4, "C": 5}
    elif cross.cross_type != "bc":
        numbers = {"A": 1, "B": 2}
    control: dict[str, object] = {
        "crosstype": cross.cross_type,
        "genotypes": numbers,
        "alleles": list(cross.alleles),
        "na.strings": ["-", "NA"],
    }
    ids = _safe(cross.ids)
    rows = ([name, *_CODES[row].tolist()] for name, row in zip(ids, cross.calls, strict=True))
    tables = {"geno": _table([["id", *_safe(markers.index)]], rows)}
    for role, column, heading in (("gmap", "pos", "pos"), ("pmap", "mb", "pos")):
        if column in markers:
            tables[role] = _table([["marker", "chr", heading]], _rows(markers[["chr", column]]))
    traits = phenotypes.select_dtypes("number").columns.drop([sex, direction], errors="ignore")
    for role, part in (("pheno", phenotypes[traits]), ("covar", phenotypes.drop(columns=traits))):
        if part.shape[1]:
            tables[role] = _table([["id", *_safe(part.columns)]], _rows(part))
    if cross.has_x:
        control["x_chr"] = X
    if sex and cross.is_male is not None:
        control["sex"] = _meanings(phenotypes[sex], np.where(cross.is_male, "male", "female"))
    if direction:
        control["cross_info"] = _meanings(phenotypes[direction], cross.is_reverse.astype(int))
    control |= {role: f"{role}.csv" for role in tables}

    held = io.BytesIO()
    with zipfile.ZipFile(held, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr("cross.json", json.dumps(control, indent=2))
        for role, data in tables.items():
            archive.writestr(f"{role}.csv", data)
    return held.getvalue()


def _with_sex_and_direction(cross: Cross) -> tuple[pd.DataFrame, str | None, str | None]:
    """R looks for the X's strata in columns named sex and pgm, so they are added where needed."""
    phenotypes = cross.phenotypes
    sex, direction = cross.sex_column, None

    def ensure(name: str, values: np.ndarray, spellings: list[set[str]]) -> str:
        nonlocal phenotypes
        for column in [column for column in phenotypes.columns if column.casefold() == name]:
            cells = [cell.casefold() for cell in _cells(phenotypes[column])]
            if all(c == "na" or c in spellings[v] for c, v in zip(cells, values, strict=True)):
                return column
            moved = made_unique([*phenotypes.columns, f"{column} as read"])[-1]
            phenotypes = phenotypes.rename(columns={column: moved})
        phenotypes = pd.concat([phenotypes, pd.Series(values, cross.ids, name=name)], axis=1)
        return name

    if cross.has_x and cross.is_male is not None and cross.cross_type != "risib":
        sex = ensure("sex", cross.is_male.astype(int), [{"0", "f", "female"}, {"1", "m", "male"}])
    has_pgm = "pgm" in map(str.casefold, phenotypes.columns)
    if cross.has_x and cross.cross_type != "bc" and (cross.is_reverse.any() or has_pgm):
        direction = ensure("pgm", cross.is_reverse.astype(int), [{"0"}, {"1"}])
    return phenotypes, sex, direction


def _meanings(column: pd.Series, meanings: np.ndarray) -> dict[str, object]:
    pairs = zip(_cells(column), meanings.tolist(), strict=True)
    return {"covar": spreadsheet_safe(str(column.name))} | {c: m for c, m in pairs if c != "NA"}


def _safe(texts: Iterable[object]) -> list[str]:
    return [spreadsheet_safe(str(text)) for text in texts]


def _cells(column: pd.Series) -> list[str]:
    if column.dtype.kind in "fiub":
        return _numbers(column.to_numpy(float, na_value=np.nan))
    return [spreadsheet_safe(as_text(value)) or "NA" for value in column.tolist()]


def _numbers(values: np.ndarray) -> list[str]:
    return [repr(value).removesuffix(".0") if value == value else "NA" for value in values.tolist()]


def _rows(frame: pd.DataFrame) -> Iterable[list[str]]:
    """Each row's label and cells."""
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], bool)
    numbers = frame.loc[:, numeric].to_numpy(float, na_value=np.nan)
    words = {j: _cells(frame.iloc[:, j]) for j in np.flatnonzero(~numeric).tolist()}
    for i, label in enumerate(_safe(frame.index)):
        row = _numbers(numbers[i])
        for j, cells in words.items():
            row.insert(j, cells[i])
        yield [label, *row]


def _table(top: Sequence[Sequence[str]], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(top)
    writer.writerows(rows)
    return text.getvalue().encode()


def _save(path: str | os.PathLike[str], data: bytes) -> None:
    try:
        Path(path).write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
