"""Bad input is refused with its cause and its place, and all at once."""

import gzip
import io
import zipfile

import pytest

import qtlviz as qv
from qtlviz.io import limits
from qtlviz.io.read import preview
from tests.io.samples import (
    as_csv,
    genotype_rows,
    map_rows,
    mapmaker_text,
    phenotype_rows,
    qtl2_files,
    read,
    rqtl_rows,
    said,
    simulated,
    upload,
)

CROSS = simulated()
GENO, MAP, PHENO = genotype_rows(CROSS), map_rows(CROSS), phenotype_rows(CROSS)


def refusal(*tables, **keywords):
    with pytest.raises(qv.InputError) as caught:
        read(*tables, **keywords)
    return str(caught.value)


def test_every_problem_is_listed_at_once():
    geno, places, pheno = genotype_rows(CROSS), map_rows(CROSS), phenotype_rows(CROSS)
    geno[4][6] = "Q"
    del geno[7][3]
    geno[10][0] = geno[9][0]
    places[3][2] = "twenty"
    pheno[5][2] = "dead"
    pheno[8].append("7")
    message = refusal(geno, places, pheno, sex="gendre")
    for expected in [
        "file1.csv, row 5, column 7",
        "file1.csv, row 8: 36 cells, where the header has 37",
        "the same ID: 'm009'",
        "file2.csv, row 4, column 3: the position of marker 'c1m3' is 'twenty'",
        "file3.csv, row 6, column 3: 'dead'",
        "file3.csv, row 9: 4 cells",
        "no sex column 'gendre'",
    ]:
        assert expected in message


@pytest.mark.parametrize("mark", ".,")
def test_text_in_a_trait_is_named_by_column_row_and_value(mark):
    rows = [[cell.replace(".", mark) for cell in row] for row in rqtl_rows(CROSS)]
    rows[12][2] = "21.5?"
    cross = read(rows)
    assert said(cross, "'weight'", "row 13, column 3", "'21.5?'")
    with pytest.raises(qv.InputError, match=r"(?s)(?=.*weight)(?=.*m010)(?=.*21\.5\?)"):
        qv.scan_slm(cross, "weight", permutations=0)
    assert read(rows, missing="21.5?").phenotypes["weight"].isna().sum() == 2


def test_a_map_that_matches_no_marker_shows_names_from_each_file():
    message = refusal(
        GENO, [MAP[0], *([f"rs{i}", *row[1:]] for i, row in enumerate(MAP[1:]))], PHENO
    )
    assert "0 of the 36 markers" in message and "'rs0'" in message and "'c1m1'" in message


def test_ids_that_match_none_are_shown_from_each_file():
    pheno = [PHENO[0], *([f"rat{i}", *row[1:]] for i, row in enumerate(PHENO[1:]))]
    message = refusal(GENO, MAP, pheno)
    assert "'rat0'" in message and "'m001'" in message
    assert "joined by ID" in refusal(GENO, MAP, [row[1:] for row in PHENO])


@pytest.mark.parametrize(
    ("tables", "says"),
    [
        ([""], "is empty"),
        ([GENO[:1]], "No table holds genotype calls"),
        ([PHENO], "marker names in its first row"),
        ([GENO, PHENO], "no table places its markers"),
        ([b"\x89PNG\r\n\x1a\n" + bytes(range(256))], "file1.csv"),
        ([b"PK\x03\x04 cut short"], "cannot be unpacked"),
        ([gzip.compress(b"RDX3\nX\n\0\0\0")], "cannot be read as an R file"),
        ([as_csv(rqtl_rows(CROSS)).replace("m005", '"m005')], "row 8: a quotation mark"),
        ([mapmaker_text(CROSS)], "has no map"),
        ([mapmaker_text(CROSS).replace("*c1m2 ", "*c1m2 A"), MAP], "'c1m2' has 81 values"),
        ([rqtl_rows(CROSS), rqtl_rows(CROSS)], "one cross at a time"),
        (["crosstype: f2\ngeno: [a.csv"], "not valid YAML"),
    ],
)
def test_refusals_name_the_cause(tables, says):
    assert says in refusal(*tables)


def test_files_that_are_not_there_are_all_named(tmp_path):
    with pytest.raises(qv.InputError, match=r"(?s)a\.csv.*b\.csv"):
        qv.read_cross(tmp_path / "a.csv", tmp_path / "b.csv")


@pytest.mark.parametrize(
    "keywords",
    [
        {"cross_type": "f22x"},
        {"sexx": "sex"},
        {"genotypes": {"A": "hom"}},
        {"x_chr": "20"},
        {"generations": (0, 0)},
        {"id_column": "tag"},
        {"roles": {"z": "map"}},
        {"male": "boy"},
    ],
)
def test_bad_keywords(keywords):
    assert preview(upload(rqtl_rows(CROSS)), **keywords).reading.problems


@pytest.mark.parametrize("codes", ["1 2 3 4", "AC AD BC BD", "1 2 3 4 5 6 7 8", "A B C D E F G H"])
def test_four_way_and_multi_parent_crosses_are_refused(codes):
    codes, rows = codes.split(), rqtl_rows(CROSS)
    for i, row in enumerate(rows[3:]):
        row[3:] = [codes[(i + j // 7) % len(codes)] for j in range(36)]
    assert "four-way or multi-parent" in refusal(rows)


@pytest.mark.parametrize("kind", ["do", "riself8", "magic19", "4way"])
def test_a_control_file_of_a_multi_parent_cross_is_refused(kind):
    message = refusal(f"crosstype: {kind}\ngeno: geno.csv\n")
    assert f"'{kind}'" in message and "multi-parent" in message


@pytest.mark.parametrize("how", ["parent folder", "absolute", "link", "zip", "upload"])
def test_a_control_file_reaches_nothing_outside_itself(tmp_path, monkeypatch, how):
    files, inner = qtl2_files(CROSS), tmp_path / "inner"
    inner.mkdir()
    outside = tmp_path / "private.csv"
    outside.write_text(files.pop("pheno.csv"))
    monkeypatch.chdir(tmp_path)
    named = {"parent folder": "../private.csv", "absolute": str(outside)}.get(how, "private.csv")
    files["cross.yaml"] = files["cross.yaml"].replace("pheno.csv", named)
    with zipfile.ZipFile(tmp_path / "cross.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            (inner / name).write_text(content)
    if how == "link":
        (inner / "private.csv").symlink_to(outside)
    given = {"zip": [tmp_path / "cross.zip"], "upload": [upload(v, k) for k, v in files.items()]}
    with pytest.raises(qv.InputError, match=r"private\.csv', which (lies outside|is not there)"):
        qv.read_cross(*given.get(how, [inner / "cross.yaml"]))


def test_limits(monkeypatch):
    assert limits.MAX_CELLS >= 2 * 2_000 * 100_000
    assert "past the limit" in refusal("a,b\n" * 30_000 + "," * 30_000 + "c\n")
    text = as_csv(rqtl_rows(CROSS)).encode()
    held = io.BytesIO()
    with zipfile.ZipFile(held, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", text)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(text) - 1)
    assert "unpacks larger than the limit" in refusal(held.getvalue())
    assert "unpacks larger than the limit" in refusal(gzip.compress(text))
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 100)
    assert "is larger than the limit" in refusal(text)


def test_a_worksheet_with_one_far_off_cell_is_refused():
    from openpyxl import Workbook

    book, held = Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(held)
    assert "1,048,576 rows and 16,384 columns" in refusal(held.getvalue())


def test_genotypes_listed_one_call_a_row_are_named_as_such():
    calls = [[row[0], *pair] for row in GENO[1:] for pair in zip(GENO[0][1:], row[1:], strict=True)]
    message = refusal([["Sample ID", "SNP Name", "Call"], *calls], MAP, PHENO)
    assert "file1.csv has a row for each individual at each marker" in message
