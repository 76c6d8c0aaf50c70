"""Every layout, and every way of saving it, gives the same cross."""

import csv
import gzip
import io
import json
import random
import zipfile

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.io.read import preview
from tests.io.samples import (
    as_csv,
    assert_same,
    genotype_rows,
    map_rows,
    mapmaker_text,
    phenotype_rows,
    qtl2_files,
    read,
    rqtl_rows,
    said,
    simulated,
    turned,
    upload,
    workbook,
)

CROSS = simulated(x=60)
ONE = rqtl_rows(CROSS)
MAPPED = rqtl_rows(CROSS, phenotypes=False)
GENO, MAP, PHENO = genotype_rows(CROSS), map_rows(CROSS), phenotype_rows(CROSS)
BY_MARKER = [[*place, *calls[1:]] for place, calls in zip(MAP, turned(GENO), strict=True)]

LAYOUTS = {
    "csv": [ONE],
    "rotated": [turned(ONE)],
    "two files": [PHENO, MAPPED],
    "two rotated": [turned(MAPPED), turned(PHENO)],
    "loose": [MAP, PHENO, GENO],
    "loose rotated": [turned(PHENO), turned(GENO), turned(MAP)],
    "map beside the calls": [BY_MARKER, PHENO],
    "map before the names": [[[row[1], row[0], *row[2:]] for row in BY_MARKER], PHENO],
    "phenotypes beside loose calls": [[ONE[0], *ONE[3:]], MAP],
    "phenotypes on the right": [[[*row[3:], *row[:3]] for row in ONE]],
    "a first column named group": [
        [[g, *row] for g, row in zip(["group", "", "", *["LG"] * 80], ONE, strict=True)]
    ],
    "chromosomes in merged cells": [
        [ONE[0], [c * (c != b) for b, c in zip(["", *ONE[1]], ONE[1], strict=False)], *ONE[2:]]
    ],
    "remarks and totals": [
        [*([*row, "seen"] for row in ONE), ["Total", "", "1611", *["78"] * 43, ""]]
    ],
    "headless map": [GENO, PHENO, [[c, name, pos] for name, c, pos in MAP[1:]]],
    "map with other headings": [GENO, PHENO, [["Nom", "Groupe de liaison", "Lieu"], *MAP[1:]]],
    "split by chromosome": [
        [row[:10] for row in GENO],
        [row[:1] + row[10:] for row in GENO],
        MAP,
        PHENO,
    ],
    "split by individual": [GENO[:40], GENO[:1] + GENO[40:], MAP, PHENO],
    "two phenotype files": [MAPPED, [row[:2] for row in PHENO], [row[::2] for row in PHENO]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_cross(layout):
    assert_same(read(*LAYOUTS[layout]), CROSS)


@pytest.mark.parametrize("layout", ["csv", "rotated", "two files", "two rotated", "loose"])
def test_each_layout_as_a_workbook(layout):
    sheets = {f"Sheet{i}": rows for i, rows in enumerate(LAYOUTS[layout])}
    found = read(workbook(About=[["Made in the lab"], ["Ask before use"]], Empty=[], **sheets))
    assert_same(found, CROSS)
    assert said(found, "About", "not used")


def commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


SAVED = {
    "semicolons and decimal commas": lambda rows: as_csv(commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: as_csv(commas(rows)),
    "tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "BOM": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: as_csv(rows, delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "Windows title": lambda rows: ("Gewicht der Mäuse\n" + as_csv(rows)).encode("cp1252"),
    "CR": lambda rows: as_csv(rows, lineterminator="\r"),
    "quotes": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "spaces": lambda rows: [[f" {cell} " for cell in row] for row in rows],
    "blank rows": lambda rows: [[], *rows[:9], [""] * len(rows[0]), ["  "], *rows[9:], [], []],
    "empty columns": lambda rows: [["", *row, ""] for row in rows],
    "title": lambda rows: [["Cross 12, all data"], [], *rows],
    "comments": lambda rows: "# from the lab, 2024\n# rows: many\n" + as_csv(rows) + "# end\n",
    "sep line": lambda rows: "sep=;\n" + as_csv(rows, delimiter=";"),
    "lower case": lambda rows: [[c.lower() if c in "AHX" else c for c in row] for row in rows],
    "gzip": lambda rows: gzip.compress(as_csv(rows).encode()),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("layout", ["csv", "two rotated", "loose"])
def test_files_as_people_save_them(layout, saved):
    assert_same(read(*map(SAVED[saved], LAYOUTS[layout])), CROSS)


def test_tables_from_r_write_table():
    def written(rows):
        return as_csv([rows[0][1:], *rows[1:]], delimiter=" ", quoting=csv.QUOTE_ALL)

    assert_same(read(*map(written, [GENO, MAP, PHENO])), CROSS)


def test_row_order_never_changes_a_result():
    def shuffled(rows):
        return [rows[0], *random.Random(0).sample(rows[1:], len(rows) - 1)]

    found = read(shuffled(GENO), shuffled(MAP), [PHENO[0], *PHENO[:0:-1]])
    assert_same(found, CROSS)
    lods = [qv.scan_slm(cross, "weight", permutations=0).lod["slm"] for cross in (found, CROSS)]
    np.testing.assert_allclose(*lods, atol=1e-10)


def test_a_tab_separated_csv_is_read(tmp_path):
    (tmp_path / "cross.csv").write_text(as_csv(ONE, delimiter="\t"))
    assert_same(qv.read_cross(tmp_path / "cross.csv"), CROSS)


def test_a_map_with_row_numbers_matches():
    numbered = [[str(i or ""), *row] for i, row in enumerate(MAP)]
    assert_same(read(GENO, numbered, PHENO), CROSS)


def test_numbers_as_both_ids_and_marker_names():
    geno = [["id", *range(1, len(MAP))], *([i, *row[1:]] for i, row in enumerate(GENO[1:], 1))]
    numbered = [
        [rows[0], *([i, *r[1:]] for i, r in enumerate(rows[1:], 1))] for rows in (MAP, PHENO)
    ]
    for table in (geno, turned(geno)):
        np.testing.assert_array_equal(read(table, *numbered).calls, CROSS.calls)


def zipped(files, folder=""):
    held = io.BytesIO()
    with zipfile.ZipFile(held, "w") as archive:
        for name, content in files.items():
            archive.writestr(folder + name, content)
    return held.getvalue()


def test_qtl2_by_control_file_folder_zip_and_upload(tmp_path):
    files = qtl2_files(CROSS)
    for name, content in files.items():
        (tmp_path / name.replace("geno", "Geno")).write_text(content)
    assert_same(qv.read_cross(tmp_path / "cross.yaml"), CROSS)
    assert_same(qv.read_cross(tmp_path), CROSS)
    assert_same(read(zipped(files | {"__MACOSX/._cross.yaml": "x"}, "inner/")), CROSS)
    assert_same(qv.read_cross(*(upload(text, name) for name, text in files.items())), CROSS)


def test_qtl2_json_with_rotated_tables_and_a_physical_map():
    control = {"crosstype": "f2", "geno": ["a.csv", "b.csv"], "geno_transposed": True}
    control |= {"gmap": "g.csv", "pmap": "p.csv", "covar": "c.csv", "phenocovar": "d.csv"}
    control |= {"genotypes": {"N": 1, "Y": 2, "no": 3}, "alleles": ["N", "Z"]}
    geno = turned(genotype_rows(CROSS, ("-", "N", "Y", "no")))
    tables = {"a.csv": geno[:9], "b.csv": geno[:1] + geno[9:], "g.csv": MAP, "c.csv": PHENO}
    tables |= {"p.csv": map_rows(CROSS, 2), "d.csv": [["id", "description"], ["weight", "In g"]]}
    found = read(
        zipped({k: as_csv(v) for k, v in tables.items()} | {"x.json": json.dumps(control)})
    )
    assert_same(found, CROSS)
    np.testing.assert_allclose(found.markers["mb"], 2 * CROSS.markers["pos"])
    assert (found.alleles, found.descriptions) == (("N", "Z"), {"weight": "In g"})


def test_a_zip_of_loose_tables_with_a_readme():
    files = {"a.txt": as_csv(GENO), "b.txt": as_csv(MAP), "c.txt": as_csv(PHENO)}
    assert_same(read(zipped(files | {"README.md": "# Data\n\nFrom the lab, in 2024.\n"})), CROSS)


def test_a_workbook_inside_a_zip():
    assert_same(read(zipped({"cross.xlsx": workbook(Sheet=ONE)})), CROSS)


def test_mapmaker():
    cross = simulated()
    found = read(
        mapmaker_text(cross), "\n".join(f"{c}  {m} {p}" for m, c, p in map_rows(cross)[1:])
    )
    expected = cross.replace(phenotypes=cross.phenotypes.set_axis(found.ids))
    assert_same(found, expected, ["weight"])


def test_mapmaker_s_own_map_files():
    cross = simulated()
    names = list(cross.markers.index)
    saved = "1 mapmaker map data\n*OrderInfo: 0 0\n" + "".join(
        f"*{name} 0 0.01\n" for name in names
    )
    saved += "*Classes:\n*none\n*Chromosomes: 4\n"
    prepared = ""
    for c in range(4):
        numbers = " ".join(map(str, range(9 * c, 9 * c + 9)))
        saved += f"*{c + 1} 9 -1 0 0 -99\n{numbers}\n{'0.090635 ' * 8}\n{'0 ' * 8}\n"
        prepared += f"make chromosome {c + 1}\nsequence {' '.join(names[9 * c : 9 * c + 9])}\n"
        prepared += f"anchor {c + 1}\nframework {c + 1}\n"
    found = read(mapmaker_text(cross), saved + "*Assignments and Placements:\n")
    np.testing.assert_allclose(found.markers["pos"], cross.markers["pos"], atol=0.001)
    found = read(mapmaker_text(cross), prepared)
    assert found.markers["chr"].equals(cross.markers["chr"]) and said(found, "estimated")


def test_a_row_that_ends_in_missing_calls_is_no_row_of_chromosomes():
    calls = CROSS.calls.copy()
    calls[0, -5:] = calls[-5:, 0] = 0
    cross = CROSS.replace(calls=calls)
    assert_same(read(genotype_rows(cross), MAP, PHENO), cross)
    assert_same(read(turned(rqtl_rows(cross, phenotypes=False)), PHENO), cross)


def test_data_frames():
    assert_same(qv.cross_from_frames(CROSS.genotypes, CROSS.markers, CROSS.phenotypes), CROSS)
    dosages = pd.DataFrame(np.where(CROSS.calls, CROSS.calls - 1, np.nan), CROSS.ids, MAP_NAMES)
    frames = dosages.T, CROSS.markers.reset_index(), CROSS.phenotypes.reset_index()[::-1]
    assert_same(qv.cross_from_frames(*frames), CROSS)
    with pytest.raises(qv.InputError, match=r"No ID of the phenotypes \('0'.*'m001'"):
        qv.cross_from_frames(dosages, CROSS.markers, CROSS.phenotypes.reset_index(drop=True))


MAP_NAMES = CROSS.markers.index


@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize("with_ids", [False, True])
def test_an_added_table(rotated, with_ids):
    values = np.random.default_rng(0).normal(size=(len(CROSS.ids), 300))
    expected = pd.DataFrame(values, CROSS.ids, [f"gene{i}" for i in range(300)])
    written = expected.T.rename_axis("gene") if rotated else expected[::-1]
    table = qv.read_table(upload(written.to_csv()), CROSS.ids if with_ids else None)
    np.testing.assert_array_equal(CROSS.with_phenotypes(table).phenotypes[expected.columns], values)


def test_the_record_of_the_reading_and_its_overrides():
    files = [upload(GENO, "a.csv"), upload(MAP, "b.csv"), upload(turned(PHENO), "c.csv")]
    reading = preview(*files).reading
    roles = {file.name: file.role for file in reading.files}
    assert roles == {"a.csv": "genotypes", "b.csv": "map", "c.csv": "phenotypes rotated"}
    assert [(code.code, code.label) for code in reading.codes] == [
        *zip("AHB-", ["AA", "AB", "BB", "missing"], strict=True)
    ]
    assert reading.codes[1].count == (CROSS.calls == 2).sum()
    facts = (reading.cross_type, reading.id_column, reading.sex, reading.x_chr, reading.map_units)
    assert facts == ("f2", "id", "sex", "X", "cM")
    assert_same(qv.read_cross(*files, roles=roles), CROSS)
    assert qv.read_cross(*files, roles={"c.csv": "ignore"}).phenotypes.shape[1] == 0
    changed = qv.read_cross(*files, genotypes={"A": "BB", "B": "AA"}, sex=False, x_chr=False)
    np.testing.assert_array_equal(changed.calls, np.array([0, 3, 2, 1])[CROSS.calls])
    assert changed.is_male is None and not changed.has_x
