"""Where qtlviz keeps things: the user's cache and store, and the files that it ships."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent.parent


def cache_folder() -> Path:
    """For what can be computed or downloaded again. It may not exist yet."""
    home = os.environ.get("QTLVIZ_HOME")
    return Path(home) / "cache" if home else platformdirs.user_cache_path("qtlviz")


def store_folder() -> Path:
    """For what a user would miss, so nothing here is ever evicted. It may not exist yet."""
    home = os.environ.get("QTLVIZ_HOME")
    return Path(home) / "store" if home else platformdirs.user_data_path("qtlviz") / "store"


def bundled(name: str) -> Path:
    """`assets` or `data`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / name
    return inside if inside.is_dir() else PACKAGE.parent / name
