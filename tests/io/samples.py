"""Small simulated crosses, and their files written without qtlviz's own writers."""

import csv
import io
from functools import cache

import numpy as np
import pandas as pd

import qtlviz as qv
from qtlviz.cross.simulate import even_map, simulate_genotypes
from qtlviz.io.sources import Upload

LETTERS = ("-", "A", "H", "B", "D", "C")


@cache
def simulated(kind="f2", n=80, x=0, spacing=10, chromosomes=4, reverse=0.0, generations=(0, 0)):
    markers = even_map([80] * chromosomes, spacing, x_length=x)
    cross, _ = simulate_genotypes(
        n, kind, markers, seed=1, missing=0.03, reverse_share=reverse, generations=generations
    )
    phenotypes = cross.phenotypes.assign(weight=np.random.default_rng(2).normal(20, 3, n).round(2))
    phenotypes.iloc[3, -1] = np.nan
    phenotypes.index = pd.Index([f"m{i + 1:03}" for i in range(n)], name="id")
    return cross.replace(phenotypes=phenotypes)


def text(value):
    return "NA" if pd.isna(value) else str(value)


def phenotype_rows(cross):
    rows = cross.phenotypes.reset_index().to_numpy(object)
    return [["id", *cross.phenotypes.columns], *([text(value) for value in row] for row in rows)]


def genotype_rows(cross, codes=LETTERS):
    rows = zip(cross.ids, np.array(codes)[cross.calls].tolist(), strict=True)
    return [["id", *cross.markers.index], *([name, *row] for name, row in rows)]


def map_rows(cross, scale=1):
    rows = cross.markers[["chr", "pos"]].itertuples()
    return [["marker", "chr", "pos"], *([name, c, f"{pos * scale:.10g}"] for name, c, pos in rows)]


def rqtl_rows(cross, codes=LETTERS, phenotypes=True, scale=1):
    left = [row if phenotypes else row[:1] for row in phenotype_rows(cross)]
    left[1:1] = [[""] * len(left[0])] * 2
    right = [row[1:] for row in genotype_rows(cross, codes)]
    right[1:1] = turned(map_rows(cross, scale)[1:])[1:]
    return [[*one, *other] for one, other in zip(left, right, strict=True)]


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def as_csv(rows, **dialect):
    held = io.StringIO()
    csv.writer(held, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return held.getvalue()


def upload(rows, name="cross.csv"):
    if isinstance(rows, list):
        rows = as_csv(rows)
    return Upload(name, rows.encode() if isinstance(rows, str) else rows)


def read(*tables, **keywords):
    """Read tables that are each rows, text or bytes, from files whose names give nothing away."""
    return qv.read_cross(*(upload(t, f"file{i}.csv") for i, t in enumerate(tables, 1)), **keywords)


def workbook(**sheets):
    from openpyxl import Workbook

    def typed(cell):
        try:
            return float(cell)
        except ValueError:
            return cell or None

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([typed(cell) for cell in row])
    held = io.BytesIO()
    book.save(held)
    return held.getvalue()


def qtl2_files(cross):
    control = (
        f"crosstype: {cross.cross_type}\ngeno: geno.csv\ngmap: gmap.csv\npheno: pheno.csv\n"
        "genotypes:\n  A: 1\n  H: 2\n  B: 3\n"
    )
    return {
        "cross.yaml": control,
        "geno.csv": as_csv(genotype_rows(cross)),
        "gmap.csv": as_csv(map_rows(cross)),
        "pheno.csv": as_csv(phenotype_rows(cross)),
    }


def mapmaker_text(cross):
    lines = ["data type f2 intercross", f"{len(cross.ids)} {len(cross.markers)} 1", "# calls"]
    for name, calls in zip(cross.markers.index, cross.calls.T, strict=True):
        letters = "".join(LETTERS[call] for call in calls)
        lines += [f"*{name} {letters[:30]}", f"   {letters[30:]}"]
    weights = " ".join(text(value).replace("NA", "-") for value in cross.phenotypes["weight"])
    return "\n".join([*lines, f"*weight {weights}", ""])


def assert_same(found, expected, columns=None):
    """The same data, whatever the order of the individuals."""
    assert (found.cross_type, found.generations) == (expected.cross_type, expected.generations)
    assert sorted(found.ids) == sorted(expected.ids)
    rows = found.ids.get_indexer(expected.ids)
    assert list(found.markers.index) == list(expected.markers.index)
    assert list(found.markers["chr"]) == list(expected.markers["chr"])
    np.testing.assert_array_equal(found.markers["pos"], expected.markers["pos"])
    np.testing.assert_array_equal(found.calls[rows], expected.calls)
    for column in expected.phenotypes.columns if columns is None else columns:
        assert [
            text(value).removesuffix(".0") for value in found.phenotypes[column].iloc[rows]
        ] == [text(value).removesuffix(".0") for value in expected.phenotypes[column]]
    if expected.has_x and expected.is_male is not None:
        np.testing.assert_array_equal(found.is_male[rows], expected.is_male)


def said(cross, *parts):
    """Whether one note has all of these parts."""
    return any(all(part in note for part in parts) for note in cross.notes)
