"""Write then read gives the same cross; a damaged file gives a cross or an InputError."""

import contextlib
import csv
import io
import unicodedata

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import qtlviz as qv
from qtlviz.io import names
from qtlviz.io.write import csv_bytes, qtl2_bytes
from tests.io import samples
from tests.io.samples import as_csv, assert_same, read, simulated, upload

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=HealthCheck,
    phases=[Phase.generate],
)

# Text is stripped and composed on reading, and a few words mean "no value".
TEXT = (
    st.text(st.sampled_from("ab1 ,;\t\"'=+-@#<>/\\é中\n"), min_size=1, max_size=8)
    .map(lambda text: unicodedata.normalize("NFC", text).strip())
    .filter(lambda text: text not in names.NO_VALUE)
)


@st.composite
def crosses(draw):
    kind = draw(st.sampled_from(["f2", "bc", "riself", "risib", "dh", "haploid"]))
    n = draw(st.sampled_from([12, 40]))
    reverse = draw(st.sampled_from([0, 0.5])) * (kind in ("f2", "risib"))
    cross = simulated(kind, n, draw(st.sampled_from([0, 60])), 20, 2, reverse)
    phenotypes, markers = cross.phenotypes, cross.markers
    numbers = draw(st.lists(st.floats(allow_infinity=False), min_size=4, max_size=4))
    phenotypes[draw(TEXT) + "y"] = numbers * (n // 4)
    phenotypes[draw(TEXT) + "t"] = [draw(TEXT) + "x", "plain", None, "other"] * (n // 4)
    phenotypes.index = pd.Index([draw(TEXT) + "i", *cross.ids[1:]], name="id")
    markers.index = pd.Index([draw(TEXT) + "m", *markers.index[1:]], name="marker")
    return cross.replace(phenotypes=phenotypes, markers=markers)


@settings(SEEDED, max_examples=40)
@given(crosses())
def test_write_then_read_gives_the_same_cross(cross):
    written = csv_bytes(cross)
    from_csv = read(written, cross_type=cross.cross_type, map_units="cM")
    for found in (from_csv, read(qtl2_bytes(cross))):
        assert_same(found, cross)
        if cross.has_x:
            np.testing.assert_array_equal(found.is_reverse, cross.is_reverse)
    for row in csv.reader(io.StringIO(written.decode())):
        for cell in row:
            if cell[:1] in tuple("=+@-") and cell != "-":
                float(cell)  # Nothing but a number starts as a formula does.


SMALL = simulated(n=14, x=20, spacing=20, chromosomes=1)
QTL2 = samples.qtl2_files(SMALL)
LOOSE = {name: QTL2[name] for name in ("geno.csv", "gmap.csv", "pheno.csv")}
ONE = samples.rqtl_rows(SMALL)
FILES = [
    {"a.csv": as_csv(ONE)},
    {"a.csv": as_csv(samples.turned(ONE), delimiter=";")},
    LOOSE,
    QTL2,
    {"a.raw": samples.mapmaker_text(SMALL), "map.txt": QTL2["gmap.csv"]},
    {"a.zip": qtl2_bytes(SMALL)},
    {"a.xlsx": samples.workbook(Sheet=ONE)},
]
PIECES = [
    b"",
    b",",
    b";",
    b"\n",
    b'"',
    b"\0",
    b"\xff",
    b" ",
    b"-",
    b"X",
    b"1e999",
    b"*",
    b":",
    b"#",
]
EDITS = st.tuples(
    st.floats(0, 1), st.sampled_from([0, 1, 2, 7, 40, 10**6]), st.sampled_from(PIECES)
)


@settings(SEEDED, max_examples=250)
@given(st.sampled_from(FILES), st.integers(0, 3), st.lists(EDITS, min_size=1, max_size=4))
def test_a_damaged_file_gives_a_cross_or_an_input_error(files, which, edits):
    uploads = [upload(content, name) for name, content in files.items()]
    victim = uploads.pop(which % len(uploads))
    data = victim.data
    for share, length, piece in edits:
        at = int(share * len(data))
        data = data[:at] + piece + data[at + length :]
    with contextlib.suppress(qv.InputError):
        cross = qv.read_cross(upload(data, victim.name), *uploads)
        assert cross.calls.size and np.isfinite(cross.markers["pos"]).all()
