"""Files and code that users take away."""

import csv
import io
import re
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import qtlviz as qv
from qtlviz.cross.simulate import even_map, with_traits
from qtlviz.figures.locus import genotype_figure
from qtlviz.report import images
from qtlviz.report.code import Source, as_command, as_python
from qtlviz.report.files import csv_text, safe_name
from tests.conftest import unavailable

TRAIT = "-<b>体重</b> '$(touch owned)' \"q\" ../x"


@pytest.fixture(scope="module")
def cross():
    markers = even_map([60, 60], 15, 40)
    made = qv.simulate_cross(80, qtl=[qv.Qtl("2", 30, 1.0)], markers=markers).cross
    dam = np.arange(80) % 4 + 11
    return with_traits(made, **{TRAIT: np.exp(made.phenotypes["y"]).round(4), "dam": dam})


@pytest.mark.parametrize(
    "options",
    [
        {"method": "slm", "covariates": [], "transform": -0.5, "exclude": ["3", "7"], "seed": 4},
        {"method": "dglm", "covariates": ["dam"], "categorical": ["dam"], "transform": "log"}
        | {"variance_covariates": [], "step": 0, "error_prob": 0.01, "map_function": "kosambi"},
    ],
)
def test_copied_code_gives_the_same_numbers(cross, tmp_path, options):
    path = tmp_path / "my cross's.csv"
    qv.write_csv(cross, path)
    source = Source(files=(str(path),), options={"cross_type": "f2", "direction": False})
    settings = qv.Settings(TRAIT, permutations=60, **options)
    expected = qv.scan(qv.read_cross(path, **source.options), settings)

    variables = {}
    exec(as_python(source, settings), variables)
    pd.testing.assert_frame_equal(variables["result"].peaks(1), expected.peaks(1), check_exact=True)

    command = as_command(source, settings).replace("qtlviz", "-m qtlviz", 1)
    command = f"{shlex.quote(sys.executable)} {command} --alpha 1 --figure-format html --out out"
    subprocess.run(command, shell=True, check=True, cwd=tmp_path, capture_output=True)
    assert (tmp_path / "out" / "peaks.csv").read_text() == csv_text(expected.peaks(1))
    assert (tmp_path / "out" / "lod.csv").read_text() == csv_text(expected.lod)
    assert not (tmp_path / "owned").exists()
    assert str(tmp_path) not in (tmp_path / "out" / "report.html").read_text()


def test_spreadsheets_get_no_formulas():
    names = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =x", "-1.5", "plain", 'a,"b"']
    frame = pd.DataFrame({"=head": names, "number": -1.0}, pd.Index(names, name="id"))
    head, *rows = csv.reader(io.StringIO(csv_text(frame)))
    assert head == ["id", "'=head", "number"]
    safe = [f"'{name}" for name in names[:5]] + names[5:]
    assert rows == [[name, name, "-1.0"] for name in safe]


@pytest.mark.parametrize("name", ["../../etc/passwd", "C:\\x\\y", "..", "NUL.csv", "体" * 200, ""])
def test_file_names_stay_in_their_folder(name, tmp_path):
    path = tmp_path / safe_name(name)
    path.write_text("written")
    assert list(tmp_path.iterdir()) == [path]
    assert "\\" not in path.name
    assert path.stem != "NUL"


def test_figures_have_their_size_on_paper(cross):
    if not shutil.which("chromium"):
        unavailable("chromium is not on PATH")
    locus = qv.at_locus(qv.scan_slm(cross, TRAIT, permutations=0), "2", 30)
    files = images.figure_files({"f": genotype_figure(locus)}, images.FORMATS)
    png = Image.open(io.BytesIO(files["f.png"]))
    assert png.info["dpi"][0] == pytest.approx(600, abs=0.1)
    assert png.width / 600 * 25.4 == pytest.approx(174, abs=0.2)
    svg = ElementTree.fromstring(files["f.svg"])
    assert svg.get("width") == "174mm"
    assert TRAIT in list(svg.itertext())
    points = float(re.search(rb"/MediaBox \[0 0 ([\d.]+)", files["f.pdf"])[1])
    assert points / 72 * 25.4 == pytest.approx(174, abs=0.5)
    assert b"/Font" in files["f.pdf"]
    assert b"<script src=" not in files["f.html"]


def test_without_a_browser_figures_are_html(cross, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "none"))
    result = qv.scan_slm(cross, "y", permutations=0)
    assert tmp_path / "scan.html" in qv.write_results(result, tmp_path)
    with pytest.raises(qv.InputError, match="needs Chrome"):
        qv.save_figure(result.plot(), tmp_path / "scan.pdf")
