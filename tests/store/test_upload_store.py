"""Uploads last until they are removed, and a release must open what an earlier one stored."""

import inspect
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.io import archive, store
from qtlviz.io.sources import Upload

FROZEN = Path(__file__).with_name("format1")
"""Written from `sample()` by the first release. Never write it again."""
FILES = [Upload("../gé no.csv", b"id,m1\r\n\xff"), Upload("map.csv", b"m1,1,0")]
OPTIONS = {"cross_type": "bcsft", "genotypes": {"B": "AA"}, "x_chr": False}


def sample():
    ids = pd.Index(["007", "b<i>", "遺"], name="id")
    phenotypes = pd.DataFrame(
        {
            "weight": [0.1 + 0.2, np.nan, 1e-300],
            "sex": pd.array(["m", "f", "f"], "str"),
            "litter": [1, 2, 2**60],
            "=note": pd.array(["NA", None, ""], "str"),
            "alive": [True, False, True],
            "born": pd.to_datetime(["2020-01-31", None, "2021-05-01"]),
            "diet": pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True),
            "pups": pd.array([3, None, 0], "Int64"),
            "length": [np.inf, 2.0, 3.0],
        },
        ids,
    )
    markers = pd.DataFrame(
        {"chr": ["01", "X"], "pos": [0.0, 12.5], "mb": [3.25, np.nan]},
        pd.Index(["1", "m2"], name="marker"),
    )
    return qv.Cross(
        "bcsft",
        np.array([[1, 3], [4, 0], [5, 2]]),
        markers,
        phenotypes,
        is_male=np.array([True, False, False]),
        is_reverse=np.array([False, False, True]),
        sex_column="sex",
        generations=(1, 3),
        alleles=("B6", "D2"),
        notes=["A note."],
        name="Sample",
        credit="Made up.",
        descriptions={"weight": "In grams."},
    )


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("QTLVIZ_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(store, "_unsaved", {})
    return tmp_path / "home"


def assert_whole(key):
    cross, expected = store.load_cross(key), sample()
    pd.testing.assert_frame_equal(cross.phenotypes, expected.phenotypes, check_exact=True)
    pd.testing.assert_frame_equal(cross.markers, expected.markers, check_exact=True)
    assert cross.fingerprint == expected.fingerprint
    for name in inspect.signature(qv.Cross).parameters.keys() - {"markers", "phenotypes"}:
        np.testing.assert_equal(getattr(cross, name), getattr(expected, name))
    assert store.originals(key) == FILES
    assert store.entry(key).options == OPTIONS


def test_a_cross_is_kept_whole_until_it_is_removed(home):
    key = store.save_cross(sample(), FILES, OPTIONS).key
    assert_whole(key)
    assert store.save_cross(sample(), FILES, OPTIONS).key == key
    assert [path.name for path in home.rglob("*") if path.is_file()] == [f"{key}.zip"]
    store.remove(key)
    assert store.entries() == []
    with pytest.raises(qv.InputError, match="no longer stored"):
        store.load_cross(key)


def test_format_1_opens_whole():
    shutil.copytree(FROZEN, store.folder())
    keys = {entry.kind: entry.key for entry in store.entries()}
    assert_whole(keys["cross"])
    pd.testing.assert_frame_equal(store.load_table(keys["table"]), sample().phenotypes)


def test_the_store_holds_every_part_of_a_cross():
    key = store.save_cross(sample(), FILES, OPTIONS).key
    with zipfile.ZipFile(store.folder() / f"{key}.zip") as saved:
        stored = {*json.loads(saved.read("cross.json")), "calls", "markers", "phenotypes"}
    assert stored == set(inspect.signature(qv.Cross).parameters)


def test_the_same_files_read_differently_get_another_key():
    other = sample().replace(is_reverse=None)
    keys = {store.save_cross(cross, FILES, OPTIONS).key for cross in (sample(), other)}
    table = sample().phenotypes
    keys |= {store.save_table(each, FILES[0]).key for each in (table, table.assign(sex="f"))}
    assert len(keys) == 4


def test_a_table_joins_the_cross():
    table = pd.DataFrame({"gene": [2.5, 1.5]}, ["遺", "007"])
    cross = store.with_tables(sample(), [store.save_table(table, FILES[1]).key])
    np.testing.assert_array_equal(cross.column("gene"), [1.5, np.nan, 2.5])


def test_a_home_that_cannot_be_written_falls_back_to_memory_and_says_so(home):
    home.write_text("A file in the folder's place stops even the superuser.")
    entry = store.save_cross(sample(), FILES, OPTIONS)
    assert not entry.on_disk
    assert_whole(entry.key)
    store.remove(entry.key)
    assert store.entries() == []


def test_a_write_cut_short_harms_nothing(monkeypatch):
    key = store.save_cross(sample(), FILES, OPTIONS).key

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(archive, "put_frame", interrupted)
    for options in (OPTIONS, {}):
        with pytest.raises(KeyboardInterrupt):
            store.save_cross(sample(), FILES, options)
    assert [path.stem for path in store.folder().iterdir()] == [key]
    assert_whole(key)


def test_damaged_and_later_files_are_listed_with_the_reason():
    key = store.save_cross(sample(), FILES, OPTIONS).key
    path = store.folder() / f"{key}.zip"
    path.with_stem("0" * 16).write_bytes(path.read_bytes()[:500])
    with zipfile.ZipFile(path.with_stem("1" * 16), "w") as later:
        later.writestr("manifest.json", json.dumps({"format": 2}))
    good, newer, damaged = store.entries()
    assert (good.key, newer.kind, damaged.kind) == (key, "unreadable", "unreadable")
    assert "Upgrade" in newer.summary
    assert "cannot be read" in damaged.summary

    path.write_bytes(path.read_bytes().replace(np.float64(12.5).tobytes(), bytes(8)))
    with pytest.raises(qv.InputError, match="cannot be read"):
        store.load_cross(key)


@pytest.mark.parametrize("use", [store.load_cross, store.remove, store.originals])
def test_a_key_is_never_a_path(use):
    key = store.save_cross(sample(), FILES, OPTIONS).key
    outside = shutil.copy(store.folder() / f"{key}.zip", store.folder().parent / "other.zip")
    for name in ("../other", str(outside.with_suffix("")), f"{key}\n", ""):
        with pytest.raises(qv.InputError, match="There is no upload"):
            use(name)
    assert outside.exists()
