"""Tables and file names in which users' text stays text."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from qtlviz.errors import InputError
from qtlviz.io.names import spreadsheet_safe

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def csv_text(frame: pd.DataFrame) -> str:
    """A table as CSV, with its index if that has a name or holds text. Text that a spreadsheet
    would run as a formula gets a leading apostrophe."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_inert, na_action="ignore")
    header = [_inert(str(name)) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _inert(cell: object) -> object:
    return spreadsheet_safe(cell) if isinstance(cell, str) else cell


def safe_name(text: str) -> str:
    """A file name, on any system, that resembles `text` and cannot point to another folder."""
    name = re.sub(r"[^\w.+-]+", "_", text).strip("._+-") or "untitled"
    if len(name.encode()) > 120:
        start = name.encode()[:100].decode(errors="ignore")
        name = f"{start}-{hashlib.sha256(name.encode()).hexdigest()[:8]}{Path(name).suffix[:6]}"
    return f"_{name}" if _RESERVED.fullmatch(name) else name


def write_files(folder: str | Path, contents: Mapping[str, str | bytes]) -> list[Path]:
    """Write each named file into `folder`, making it if need be. Text is written as UTF-8."""
    paths = [Path(folder, safe_name(name)) for name in contents]
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, content in zip(paths, contents.values(), strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder."
        ) from error
    return paths
