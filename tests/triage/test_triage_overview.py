import json

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.analysis.triage.discoveries import combined_p, doubtful
from qtlviz.analysis.triage.overview import hotspots, similar_together
from qtlviz.analysis.triage.rows import Rows
from qtlviz.cli import main
from tests.triage.crosses import many_traits

SHARING = {f"gene{i}" for i in range(20)}


@pytest.fixture(scope="module")
def result():
    return qv.triage(many_traits(), methods=["slm"])


def test_planted_traits_come_first_and_make_the_one_hotspot(result):
    assert set(result.table.index[:21]) == SHARING | {"gene20"}
    assert result.table.index[0] == "gene20"
    hot = hotspots(result, "slm").query("hotspot")
    assert set(hot["chr"]) == {"2"}
    assert hot["lo"].min() <= 30 <= hot["hi"].max() < hot["lo"].min() + 10


def test_peaks_are_those_of_the_single_trait_scans(result):
    peaks = result.peaks()
    for trait in ("gene0", "gene20"):
        single = qv.scan(result.cross, result.settings_for(trait)).peaks()
        columns = ["chr", "pos", "marker", "lod"]
        pd.testing.assert_frame_equal(
            peaks.loc[peaks["trait"] == trait, columns].reset_index(drop=True), single[columns]
        )


def test_the_heat_map_keeps_similar_traits_together(result):
    lod = similar_together(result, "slm")
    rows = np.flatnonzero(lod.index.isin(SHARING))
    assert np.ptp(rows) < 30 < len(lod)
    single = qv.scan_slm(result.cross, "gene7", permutations=0).lod["slm"]
    highest = single.groupby(result.layout.bin_of(single.index)).max()
    assert lod.loc["gene7"].to_numpy() == pytest.approx(highest, rel=1e-3)
    assert result.plot().data[0].y == tuple(lod.index)


def test_a_rows_p_allows_for_its_several_tests():
    p = np.random.default_rng(0).random((20_000, 5))
    p[::2, 3:] = np.nan
    assert (combined_p(p) <= 0.05).mean() == pytest.approx(0.05, abs=0.005)
    assert combined_p(np.array([[0.01, 0.5, np.nan], [np.nan] * 3])) == pytest.approx(
        [0.02, np.nan], nan_ok=True
    )


def test_only_doubtful_discoveries_get_a_second_look():
    rows = Rows.blank(200, 1, 1, 1)
    rows.p[:, 0], rows.drawn[:] = np.linspace(0.1, 1, 200), 1000
    rows.p[:2, 0] = 1e-9, 5e-4
    assert doubtful(rows) == [(1, 0)]


def test_a_second_look_draws_more_permutations(monkeypatch):
    monkeypatch.setattr("qtlviz.analysis.triage.run.doubtful", lambda rows: [(1, 0)])
    arguments = many_traits(), ["gene0", "gene1"], ["slm"]
    drawn = qv.triage(*arguments, checkpoints=False).table["slm_permutations"]
    assert drawn.to_dict() == {"gene0": 1000, "gene1": 10_000}
    assert set(qv.triage(*arguments, permutations=200).table["slm_permutations"]) == {200}


def test_the_command_prints_the_ranking_and_writes_files(tmp_path, capsys):
    cross = many_traits(25)
    cross = cross.replace(phenotypes=cross.phenotypes.rename(columns={"gene20": "=1+1"}))
    qv.write_csv(cross, path := tmp_path / "cross.csv")
    flags = ["--method", "slm", "--top", "3", "--exclude", "7", "--figure-format", "html"]
    with pytest.raises(SystemExit, match="0"):
        main(["triage", str(path), *flags, "--out", str(tmp_path / "out")])
    printed = capsys.readouterr()
    assert printed.out.startswith("21 of 25 traits have a QTL")
    assert "Not taken as traits: 'sex'" in printed.err
    table = pd.read_csv(tmp_path / "out" / "triage.csv", index_col=0)
    assert (len(table), table.index[0]) == (25, "'=1+1")
    settings = json.loads((tmp_path / "out" / "settings.json").read_text())["settings"]
    assert settings["slm"]["exclude"] == ["7"]
    assert {"heat_map_slm.html", "peaks.csv"} <= {p.name for p in (tmp_path / "out").iterdir()}
