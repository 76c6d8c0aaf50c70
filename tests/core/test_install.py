"""Compiled kernels survive an install that cannot be written to, and damage to their cache."""

import os
import shutil
import subprocess
import sys

import pytest

from qtlviz.runtime.folders import PACKAGE
from qtlviz.stats.resampling import permutations

SCRIPT = """
import qtlviz.stats.resampling as module
print(module.permutations([0] * 9, 1, 0, 1).tolist(), len(module._shuffle.stats.cache_hits))
"""


@pytest.fixture
def install(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "qtlviz", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def was_cached(install):
    # A file where a folder should be stops even root from writing there.
    (home := install / "home").touch()
    env = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=install, env=env)
    order, hits = printed.decode().rsplit(maxsplit=1)
    assert order == str(permutations([0] * 9, 1, 0, 1).tolist())
    return hits == "1"


def test_a_read_only_install_and_home(install):
    (install / "qtlviz" / "stats" / "__pycache__").touch()
    assert not was_cached(install)
    assert not list(install.rglob("*.nbi"))


def test_damaged_machine_code_is_compiled_again(install):
    assert not was_cached(install)
    for path in install.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:50])
    assert not was_cached(install)
    assert was_cached(install)
