"""Fixtures for the published crosses and R's results on them, which are not in the repository."""

import os
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import qtlviz as qv

SHARED = Path(os.environ.get("QTLVIZ_TEST_DATA", Path(__file__).parents[2] / "shared"))


def unavailable(reason):
    """Skip on a user's machine. In CI everything must run."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keep the tests out of the user's own cache and store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QTLVIZ_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("QTLVIZ_DATA", str(SHARED / "crosses"))
        yield


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "crosses").is_dir():
        unavailable("the published crosses are absent: set QTLVIZ_TEST_DATA to their folder")
    return SHARED


@pytest.fixture(scope="session")
def published(shared):
    return cache(lambda name: qv.datasets.load(name))


@pytest.fixture(scope="session")
def reference(shared):
    text = dict.fromkeys(["marker", "chr", "id"], str)
    return lambda name: pd.read_csv(shared / "reference" / name, dtype=text)
