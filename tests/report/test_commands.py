"""`qtlviz scan` and `qtlviz simulate`, as a user at a shell meets them."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cli import main
from qtlviz.report.flags import SETTINGS
from qtlviz.runtime.folders import bundled


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code, *capsys.readouterr()


def test_simulate_then_scan(capsys, tmp_path):
    file, out = tmp_path / "cross.csv", tmp_path / "out"
    assert run(capsys, "simulate", "--out", file, "--qtl", "7:40:0.8", "--cross-type", "bc")[0] == 0
    options = ["--trait", "y", "--exclude", "5", "--figure-format", "html", "--out", out]
    code, printed, notes = run(capsys, "scan", file, *options)
    assert code == 0
    assert printed.startswith("A QTL on chr 7")
    assert "Excluded: '5'" in notes
    top = pd.read_csv(out / "peaks.csv").iloc[0]
    assert top["chr"] == 7
    assert top["lo"] <= 40 <= top["hi"]
    assert json.loads((out / "settings.json").read_text())["settings"]["exclude"] == ["5"]
    assert {"lod.csv", "report.html", "scan.html"} <= {path.name for path in out.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["scan", "nowhere.csv", "--trait", "y"], "nowhere.csv"),
        (["scan", "ordinary_qtl", "--trait", "insuline"], "Did you mean 'insulin'"),
        (["scan", "ordinary_qtl", "--trait", "insulin", "--method", "em"], "no method 'em'"),
        (["simulate", "--out", "x.csv", "--qtl", "7"], "CHR:POS:ADDITIVE"),
        (["simulate", "--out", __file__], "exists already"),
    ],
)
def test_bad_input_exits_2_with_one_message(capsys, arguments, message):
    code, printed, errors = run(capsys, *arguments)
    assert (code, printed) == (2, "")
    assert message in errors.splitlines()[-1]


def test_every_setting_has_a_flag():
    assert {"trait", "method", *SETTINGS} == set(vars(qv.Settings("y")))


def test_help_loads_no_heavy_library():
    script = "import sys, qtlviz.cli as c; c.application(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "typer" in loaded.split()
    assert not {"numpy", "pandas", "numba", "dash", "plotly"} & set(loaded.split())


@pytest.mark.parametrize(
    ("name", "trait", "method"),
    [
        ("ordinary_qtl", "body_weight", "slm"),
        ("variance_qtl", "activity", "dglm"),
        ("hidden_classes", "glucose", "lcqtl"),
    ],
)
def test_teaching_crosses_show_their_truth(name, trait, method):
    truth = json.loads((bundled("data") / "truth.json").read_text())[name][trait]
    peaks = qv.scan(qv.datasets.load(name), qv.Settings(trait, method)).peaks()
    for qtl in truth:
        near = peaks[(peaks["chr"] == qtl["chr"]) & ((peaks["pos"] - qtl["pos"]).abs() < 15)]
        assert len(near)
        if method == "dglm":
            assert set(near["kind"]) == {qtl["kind"]}
