"""`qtlviz peak` and `qtlviz power`."""

import json

import pandas as pd
import pytest
from scipy.stats import f, ncf

import qtlviz as qv
from qtlviz import cli
from qtlviz.cross.simulate import even_map


def main(arguments, status=0):
    with pytest.raises(SystemExit) as stop:
        cli.main(arguments)
    assert stop.value.code == status


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("cross") / "cross.csv"
    qtl = [qv.Qtl("2", 30, 0.6, log_sd=0.3)]
    qv.write_csv(qv.simulate_cross(200, "f2", qtl, markers=even_map([60, 60], 10)).cross, path)
    return str(path)


def test_peak_answers_every_question_and_saves_it_with_the_exclusions(file, tmp_path, capsys):
    scan = "--trait y --method dglm --permutations 50 --exclude 7 --resamples 50"
    main(["peak", file, *scan.split(), "--figure-format", "html", "--out", str(tmp_path)])
    printed = capsys.readouterr().out
    result = qv.scan_dglm(qv.read_cross(file), "y", permutations=50, exclude=["7"])
    analyses = [qv.compare_scales, qv.peak_influence, qv.peak_effects, qv.multiple_qtl]
    for answer in [*(analysis(result) for analysis in analyses), qv.variance_covariates(result)]:
        assert answer.finding() in printed
        assert len(pd.read_csv(tmp_path / f"{answer.NAME}.csv")) == len(answer.table)
    assert "90% bootstrap" in printed
    assert json.loads((tmp_path / "settings.json").read_text())["settings"]["exclude"] == ["7"]
    assert len(list(tmp_path.glob("*.html"))) == 8


def test_peak_asks_only_what_it_is_told_to(file, capsys):
    main(["peak", file, "--trait", "y", "--chr", "1", "--ask", "effects", "--permutations", "0"])
    printed = capsys.readouterr().out
    assert "On chr 1 at" in printed and printed.count("?") == 1


def test_power_of_a_mean_qtl_is_the_f_test_s(tmp_path, capsys):
    model = "--mean 0 --mean 0.5 --n 100 --n 200 --n 400 --fixed-counts --simulations 2000"
    main(["power", *model.split(), "--figure-format", "html", "--out", str(tmp_path)])
    table = pd.read_csv(tmp_path / "sample_size.csv")
    n = table["n"].to_numpy()
    exact = ncf.sf(f.isf(5e-4, 1, n - 2), 1, n - 2, n * 0.25**2)
    assert table["slm"].to_numpy() == pytest.approx(exact, abs=0.04)
    assert capsys.readouterr().out.startswith("For 80% power the standard scan needs")


def test_power_from_a_peak_falls_with_the_effect_size(file, capsys):
    result = qv.scan_dglm(qv.read_cross(file), "y", permutations=0)
    main(["power", file, "--trait", "y", "--n", "80", "--simulations", "300"])
    whole, none = (qv.sample_size(result, [80], simulations=300, effect_scale=k) for k in (1, 0))
    assert whole.finding() in capsys.readouterr().out
    assert whole.table.at[0, "mvqtl"] > 0.3 and none.table.at[0, "mvqtl"] < 0.02


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("power", "either as --mean and --sd"),
        ("power FILE --trait y --mean 1", "either as --mean and --sd"),
        ("power --mean 0 --mean 1 --sd -1", "above 0"),
        ("power --mean 0 --mean 1 --target 80", "between 0 and 1"),
        ("peak FILE --trait y --ask scales", "Did you mean 'scale'"),
        ("peak FILE --trait y --ask interval --coverage 95", "between 0 and 1"),
    ],
)
def test_bad_input_exits_with_one_message(file, arguments, message, capsys):
    main([file if word == "FILE" else word for word in arguments.split()], status=2)
    assert message in capsys.readouterr().err
