import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.analysis.triage import workers
from qtlviz.analysis.triage.run import saved_rows
from qtlviz.cross.simulate import with_traits
from qtlviz.runtime import cache
from tests.triage.crosses import many_traits

CROSS = many_traits()
KILLED = """
import os, sys
import qtlviz as qv
from qtlviz.runtime import cache
from tests.triage.crosses import many_traits

cache.CODE_HASH = sys.argv[1]
qv.triage(many_traits(), methods=["slm"], progress=lambda done, _: done > 0.3 and os._exit(9))
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("QTLVIZ_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="module")
def expected():
    return qv.triage(CROSS, methods=["slm"], checkpoints=False).table


@pytest.fixture
def scanned(monkeypatch):
    """The traits that are given a first look from now on."""
    names, run_batch = [], workers.run_batch

    def counting(plan, traits, focus, monitor):
        names.extend([] if focus else traits.columns)
        return run_batch(plan, traits, focus, monitor)

    monkeypatch.setattr(workers, "run_batch", counting)
    return names


def resumes(expected, scanned):
    saved = saved_rows(CROSS, methods=["slm"]).table.index
    assert 0 < len(saved) < 200
    scanned.clear()
    table = qv.triage(CROSS, methods=["slm"]).table
    pd.testing.assert_frame_equal(table, expected, check_exact=True)
    assert set(scanned) == set(expected.index) - set(saved)


def test_a_cancelled_run_carries_on(expected, scanned):
    cancel, seen = threading.Event(), []

    def on_rows(peek):
        seen.append(len(peek().table))
        cancel.set()

    with pytest.raises(qv.Cancelled):
        qv.triage(CROSS, methods=["slm"], cancel=cancel, on_rows=on_rows)
    assert 0 < seen[0] < 200
    resumes(expected, scanned)


def test_a_killed_run_carries_on(expected, scanned):
    command = [sys.executable, "-c", KILLED, cache.CODE_HASH]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 9
    resumes(expected, scanned)


def test_damaged_checkpoints_are_computed_again(expected, scanned, home):
    qv.triage(CROSS, methods=["slm"])
    first, second, third, *_ = sorted(home.glob("store/triage/v1/*/*-all.npz"))
    first.write_bytes(first.read_bytes()[:500])
    second.write_bytes(third.read_bytes())
    resumes(expected, scanned)


def test_rows_are_reused_only_for_the_same_data_settings_and_code(scanned, monkeypatch):
    def rescans(cross=CROSS, **options):
        scanned.clear()
        qv.triage(cross, ["gene50", "gene51"], ["slm"], **{"permutations": 50, **options})
        return bool(scanned)

    assert rescans()
    assert not rescans()
    assert not rescans(CROSS.replace(name="A copy"))
    assert rescans(with_traits(CROSS, gene51=CROSS.column("gene52")))
    assert rescans(CROSS.replace(calls=CROSS.calls[::-1]))
    assert rescans(seed=1)
    assert rescans(covariates=[])
    assert rescans(checkpoints=False)
    monkeypatch.setattr(cache, "CODE_HASH", "a later version")
    assert rescans()


def test_a_store_that_cannot_be_written_to_costs_only_the_checkpoints(expected, home):
    (home / "store").write_text("a file in the folder's place")
    result = qv.triage(CROSS, methods=["slm"])
    pd.testing.assert_frame_equal(result.table, expected)
    assert "Progress could not be saved" in result.notes[-1]
