"""Values that already have types: pandas DataFrames, and R's by way of them."""

import numpy as np
import pandas as pd

from qtlviz.io.columns import typed_frame
from qtlviz.io.names import NO_VALUE, as_text, made_unique
from qtlviz.io.numbers import parse_column
from qtlviz.io.raw import RawCalls


def texts(values: pd.Series | pd.Index | np.ndarray) -> list[str]:
    return [as_text(value) for value in values.tolist()]


def calls_of(name: str, values: np.ndarray, markers: list[str], ids: list[str] | None) -> RawCalls:
    """From a matrix of individuals x markers, of any type."""
    cells = np.empty(values.shape, np.int16)
    known: dict[str, int] = {"": 0}
    for start in range(0, len(values), 64):
        block = values[start : start + 64]
        local, distinct = pd.factorize(block.ravel())
        table = [known.setdefault(text, len(known)) for text in texts(distinct)]
        # Past any plausible number of codes, one stands for the rest; they are refused later.
        cells[start : start + 64] = np.minimum([*table, 0], 30_000)[local].reshape(block.shape)
    return RawCalls(name, cells, list(known)[:30_001], markers, ids)


def phenotypes_of(frame: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    """The frame with the same types that a file would give: numbers, or else text."""
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], bool)
    values = np.full(frame.shape, np.nan)
    values[:, numeric] = frame.loc[:, numeric].to_numpy(float, na_value=np.nan)
    words: dict[int, list[str | None]] = {}
    for j in np.flatnonzero(~numeric).tolist():
        cells = texts(frame.iloc[:, j])
        column = parse_column(cells, ".")
        values[:, j] = column.values
        if column.strays:
            words[j] = [None if cell.casefold() in NO_VALUE else cell for cell in cells]
    values[np.isinf(values)] = np.nan
    return typed_frame(values, words, made_unique(texts(frame.columns)), ids)
