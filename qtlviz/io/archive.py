"""A cross or a table as members of a zip file, in JSON and `.npy`.

This is format 1 of the store, which every later release must still open. So it shares no code
with the readers or the cache, and a change needs a new format number and a reader beside this.
"""

import json
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from qtlviz.cross.cross import Cross

_FACTS = (
    *("cross_type", "is_male", "is_reverse", "sex_column", "generations"),
    *("alleles", "notes", "name", "credit", "descriptions"),
)


def put_cross(archive: ZipFile, cross: Cross) -> None:
    put_json(archive, "cross.json", {name: getattr(cross, name) for name in _FACTS})
    _put_array(archive, "calls.npy", cross.calls)
    put_frame(archive, "markers", cross.markers)
    put_frame(archive, "phenotypes", cross.phenotypes)


def get_cross(archive: ZipFile) -> Cross:
    return Cross(
        calls=_get_array(archive, "calls.npy"),
        markers=get_frame(archive, "markers"),
        phenotypes=get_frame(archive, "phenotypes"),
        **get_json(archive, "cross.json"),
    )


def put_frame(archive: ZipFile, name: str, frame: pd.DataFrame) -> None:
    """Columns of one NumPy type go into one array, so that 50,000 traits are quick."""
    by_type: dict[Any, list[int]] = {}
    for position, dtype in enumerate(frame.dtypes):
        by_type.setdefault(dtype, []).append(position)
    blocks = []
    for number, (dtype, positions) in enumerate(by_type.items()):
        part = frame.iloc[:, positions]
        block: dict[str, Any] = {"positions": positions, "dtype": str(dtype)}
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            block["array"] = f"{name}/{number}.npy"
            _put_array(archive, block["array"], part.to_numpy())
        else:
            block["cells"] = part.astype(object).where(part.notna(), None).to_numpy().tolist()
        if isinstance(dtype, pd.CategoricalDtype):
            block |= {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
        blocks.append(block)
    labels = {"rows": frame.index.tolist(), "columns": frame.columns.tolist()}
    put_json(archive, f"{name}.json", {**labels, "row_name": frame.index.name, "blocks": blocks})


def get_frame(archive: ZipFile, name: str) -> pd.DataFrame:
    layout = get_json(archive, f"{name}.json")
    rows = pd.Index(layout["rows"], name=layout["row_name"])
    parts = [pd.DataFrame(index=rows)]
    for block in layout["blocks"]:
        if "array" in block:
            values = _get_array(archive, block["array"])
            parts.append(pd.DataFrame(values, rows, block["positions"], copy=False))
            continue
        dtype = block["dtype"]
        if "categories" in block:
            dtype = pd.CategoricalDtype(block["categories"], block["ordered"])
        cells = pd.DataFrame(block["cells"], rows, block["positions"], dtype=object)
        parts.append(cells.where(cells.notna(), np.nan).astype(dtype))
    return pd.concat(parts, axis=1).sort_index(axis=1).set_axis(layout["columns"], axis=1)


def put_json(archive: ZipFile, name: str, value: Any) -> None:
    def plain(item: Any) -> Any:
        return item.tolist() if isinstance(item, np.ndarray | np.generic) else str(item)

    archive.writestr(name, json.dumps(value, default=plain))


def get_json(archive: ZipFile, name: str) -> Any:
    return json.loads(archive.read(name))


def _put_array(archive: ZipFile, name: str, values: np.ndarray) -> None:
    with archive.open(name, "w", force_zip64=True) as member:
        np.lib.format.write_array(member, values, allow_pickle=False)


def _get_array(archive: ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        return np.lib.format.read_array(member, allow_pickle=False)
