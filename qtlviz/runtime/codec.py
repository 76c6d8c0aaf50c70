"""Results as bytes and back, without pickle: JSON for the structure, `.npz` for the arrays."""

import dataclasses
import io
import json
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd


def encode(value: Any, shared: object = None) -> bytes:
    """Bytes for `value`. The object `shared` (a cross) is not stored, only referred to."""
    arrays: dict[str, Any] = {}

    def column(values: pd.Series | pd.Index) -> Any:
        if isinstance(values.dtype, pd.CategoricalDtype):
            parts = values.array
            return {"category": [node(parts.codes), node(parts.categories), bool(parts.ordered)]}
        if isinstance(values.dtype, np.dtype) and values.dtype != object:
            return node(values.to_numpy())
        cells = values.to_numpy(dtype=object, na_value=None).tolist()
        plain = isinstance(values.dtype, pd.StringDtype)
        return {"cells": [cells if plain else node(cells), str(values.dtype)]}

    def node(item: Any) -> Any:
        if isinstance(item, np.generic):
            item = item.item()
        if item is None or isinstance(item, str | int | float):
            return item
        if item is shared:
            return {"shared": None}
        if isinstance(item, list):
            return [node(part) for part in item]
        if isinstance(item, tuple):
            return {"tuple": node(list(item))}
        if isinstance(item, dict):
            return {"dict": [[node(key), node(part)] for key, part in item.items()]}
        if isinstance(item, np.ndarray):
            if item.dtype == object:
                return {"objects": node(item.tolist())}
            arrays[name := f"a{len(arrays)}"] = item
            return {"array": name}
        if isinstance(item, pd.MultiIndex):
            return {"levels": [node(item.get_level_values(i)) for i in range(item.nlevels)]}
        if isinstance(item, pd.Index):
            return {"index": [column(item), node(item.name)]}
        if isinstance(item, pd.Series):
            return {"series": [column(item), node(item.index), node(item.name)]}
        if isinstance(item, pd.DataFrame):
            columns = [column(values) for _, values in item.items()]
            return {"frame": [columns, node(item.index), node(item.columns), node(item.attrs)]}
        if dataclasses.is_dataclass(item):
            fields = {f.name: getattr(item, f.name) for f in dataclasses.fields(item) if f.init}
            return {"record": [type(item).__module__, type(item).__name__, node(fields)]}
        raise TypeError(f"A {type(item).__name__} cannot be stored.")

    structure = json.dumps(node(value)).encode()
    buffer = io.BytesIO()
    np.savez(buffer, structure=np.frombuffer(structure, np.uint8), **arrays)
    return buffer.getvalue()


def decode(data: bytes, shared: object = None) -> Any:
    """The value that `encode` was given. The zip's checksums catch damaged bytes."""
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    builders: dict[str, Any] = {
        "shared": lambda _: shared,
        "tuple": tuple,
        "dict": dict,
        "array": lambda name: arrays[name],
        "objects": lambda cells: np.array(cells, dtype=object),
        "category": lambda parts: pd.Categorical.from_codes(*parts),
        "cells": lambda parts: pd.array(parts[0], dtype=parts[1]),
        "levels": pd.MultiIndex.from_arrays,
        "index": lambda parts: pd.Index(parts[0], dtype=parts[0].dtype, name=parts[1]),
        "series": lambda parts: _series(*parts),
        "frame": lambda parts: _frame(*parts),
        "record": lambda parts: _record(*parts),
    }

    def build(node: dict[str, Any]) -> Any:
        ((kind, content),) = node.items()
        return builders[kind](content)

    return json.loads(arrays["structure"].tobytes(), object_hook=build)


def _series(values: Any, index: pd.Index | None = None, name: Any = None) -> pd.Series:
    return pd.Series(values, index=index, name=name, dtype=values.dtype)


def _frame(columns: list[Any], index: pd.Index, names: pd.Index, attrs: Any) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(map(_series, columns))), index=range(len(index)))
    frame.index, frame.columns, frame.attrs = index, names, attrs
    return frame


def _record(module: str, name: str, fields: dict[str, Any]) -> Any:
    kind = getattr(import_module(module), name) if module.startswith("qtlviz.") else None
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        raise TypeError(f"{module}.{name} is not a qtlviz result.")
    return kind(**fields)
