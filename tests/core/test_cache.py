"""The cache gives back what was computed, and only ever saves time."""

import sqlite3

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cross.simulate import even_map, with_traits
from qtlviz.runtime import cache, codec

SETTINGS = qv.Settings("y", permutations=50)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("QTLVIZ_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="module")
def cross():
    return qv.simulate_cross(60, markers=even_map(spacing=1)).cross


def computed(cross, settings=SETTINGS):
    """Whether the scan had to run. Either way its result must be right."""
    steps = []
    result = cache.cached_call(qv.scan, cross, settings, progress=lambda *step: steps.append(step))
    pd.testing.assert_frame_equal(result.peaks(1), qv.scan(cross, settings).peaks(1))
    return bool(steps)


def test_only_the_same_data_settings_and_code_hit(home, cross, monkeypatch):
    assert computed(cross)
    cache._open.cache_clear()
    assert not computed(cross)
    assert computed(cross, SETTINGS.replace(seed=1))
    assert computed(with_traits(cross, y=cross.phenotypes["y"].where(cross.ids != "7", 0)))
    assert computed(cross.replace(calls=np.roll(cross.calls, 1, axis=0)))
    assert computed(cross.replace(markers=cross.markers.assign(pos=cross.markers["pos"] * 2)))
    monkeypatch.setattr(cache, "CODE_HASH", "another release")
    assert computed(cross)


@pytest.mark.parametrize("pattern", ["*.val", "cache.db*"])
def test_a_damaged_cache_is_rebuilt(home, cross, pattern):
    assert computed(cross)
    cache._open(home / "cache").close()
    cache._open.cache_clear()
    files = list(home.rglob(pattern))
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[::-1])
    assert computed(cross)
    computed(cross)
    assert not computed(cross)


def test_a_full_or_unwritable_cache_loses_nothing(home, cross, monkeypatch):
    def full(*arguments):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(cache._open(home / "cache"), "set", full)
    assert computed(cross)
    (home / "file").touch()
    monkeypatch.setenv("QTLVIZ_HOME", str(home / "file"))
    assert computed(cross)


def test_tables_come_back_whole():
    frame = pd.DataFrame(
        {
            "text": ["a", None],
            "number": [np.nan, np.inf],
            "group": pd.Categorical(["x", None], ["y", "x"]),
            "count": pd.array([1, None], "Int64"),
            "flag": [True, False],
            "mixed": [("a", 1), None],
        },
        pd.Index(["001", "β"], name="id"),
    )
    for table in (frame, frame.iloc[:0], frame.set_index("flag", append=True)):
        pd.testing.assert_frame_equal(codec.decode(codec.encode({"t": (table,)}))["t"][0], table)
