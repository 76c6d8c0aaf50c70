"""Which columns are traits, and what is odd about their values. Both work on many at once."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from cachetools import cached

from qtlviz.cross.cross import Cross
from qtlviz.errors import listing
from qtlviz.runtime.pool import chunks

FLAGS = ("skew", "outliers", "spike", "few values")

_CELLS_AT_ONCE = 200_000
_NUMBERED = r"( ?(id|no|nr|num|number|code|tag))?"
_LABELS = {
    "an ID": re.compile(
        r"(^| )(ids?|rfid|barcode|ear ?tag)$|^id [a-z]|^(mouse|rat|animal|plant|fish|sample|subject"
        rf"|ind|indiv|individual|line|strain|ril|tag|index|row|unnamed \d+){_NUMBERED}$"
    ),
    "a batch or group number": re.compile(
        r"batch|^(cage|plate|litter|cohort|block|rep|replicate|tray|rack|room|tank|run|lane|chip"
        r"|array|group|family|dam|sire|mother|father|generation|experiment|site|location|year"
        rf"|operator|experimenter|treatment|diet){_NUMBERED}$"
    ),
    "sex or cross direction": re.compile(r"^(sex|gender|pgm|(cross )?direction)$"),
}
_DATE = re.compile(r"date|^(dob|dod|born|birthday)$")


@dataclass(frozen=True, eq=False)
class Columns:
    """A cross's columns, in the file's order."""

    traits: tuple[str, ...]
    left_out: dict[str, str]
    """What each other column is, such as "an ID" or "a date"."""

    def note(self) -> str:
        """One sentence on the columns that are not traits, or "" if there are none."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        parts = [f"{listing(names, 8)} ({reason})" for reason, names in by_reason.items()]
        return f"Not taken as traits: {'; '.join(parts)}." if parts else ""


@cached(WeakKeyDictionary(), key=lambda cross: cross, lock=threading.Lock())
def trait_columns(cross: Cross) -> Columns:
    """Tell traits from IDs, dates, batch numbers and text.

    A name alone never decides: the gene Id2 and a heading date in days are traits. So is a
    column of numbers with a few mistyped values, whose scan then says what to correct.
    """
    table = cross.phenotypes
    names = table.columns.tolist()
    numeric = _numeric(table)
    reasons = {names[i]: _why_not_numbers(table.iloc[:, i]) for i in np.flatnonzero(~numeric)}
    positions = np.flatnonzero(numeric)
    for part in chunks(len(positions), _CELLS_AT_ONCE // len(table)):
        values = _floats(table.iloc[:, positions[part]])
        whole = np.flatnonzero(~(np.floor(values) < values).any(axis=1))
        chosen = [names[i] for i in positions[part][whole]]
        reasons.update(zip(chosen, _why_labels(chosen, values[whole]), strict=True))
    if cross.sex_column:
        reasons[cross.sex_column] = "sex or cross direction"
    left_out = {name: reasons[name] for name in names if reasons.get(name)}
    return Columns(tuple(name for name in names if name not in left_out), left_out)


def trait_values(cross: Cross, names: Sequence[str]) -> np.ndarray:
    """[traits, individuals] in the cross's row order. What is not a finite number is NaN."""
    table = cross.phenotypes[list(names)]
    numeric = _numeric(table)
    values = np.empty((len(names), len(table)))
    values[numeric] = _floats(table if numeric.all() else table.iloc[:, numeric])
    for index in np.flatnonzero(~numeric):
        values[index] = _parsed(table.iloc[:, index])
    values[np.isinf(values)] = np.nan
    return values


def plain_numbers(table: pd.DataFrame) -> np.ndarray:
    """Which columns hold only finite numbers and missing values."""
    plain = _numeric(table)
    plain[plain] = ~np.isinf(_floats(table if plain.all() else table.iloc[:, plain])).any(axis=1)
    return plain


def shapes(values: np.ndarray, names: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each trait in values [traits, individuals], where NaN is missing.

    Columns: n, distinct, skewness, low and high (the fences), outlier_count, mode, mode_count,
    a bool for each of `FLAGS`, and `flags`, which lists those that hold.

    - skew: the skewness is beyond 1, and beyond three of its standard errors.
    - outliers: values lie over 3 interquartile ranges outside the quartiles (4.7 SD of a normal),
      or further on the long side of a skewed trait.
    - spike: 5% or more share one value, 3 times as many as share the third commonest.
    - few values: under 10 distinct values, each held by two individuals or more on average.
    """
    parts = [
        _measures(values[part]) for part in chunks(len(values), _CELLS_AT_ONCE // values.shape[1])
    ]
    parts = parts or [_measures(values)]
    columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    words = [", ".join(f for i, f in enumerate(FLAGS) if code >> i & 1) for code in range(16)]
    codes = sum(columns[flag] * (1 << i) for i, flag in enumerate(FLAGS))
    return pd.DataFrame(columns | {"flags": np.array(words, object)[codes]}, names)


def _measures(values: np.ndarray) -> dict[str, np.ndarray]:
    ordered = np.sort(values, axis=1)
    present = ~np.isnan(ordered)
    n, each = present.sum(axis=1), np.arange(len(values))

    def quantile(share: float) -> np.ndarray:
        below, rest = np.divmod(share * (n - 1).clip(min=0), 1)
        lower, upper = (ordered[each, (below + step).astype(int)] for step in (0, rest > 0))
        return lower + rest * (upper - lower)

    q1, median, q3 = map(quantile, (0.25, 0.5, 0.75))
    spread = np.where(q3 > q1, q3 - q1, np.inf)
    low = q1 - 3 * np.maximum(spread, 2 * (median - q1))
    high = q3 + 3 * np.maximum(spread, 2 * (q3 - median))
    outliers = (ordered < low[:, None]).sum(axis=1) + (ordered > high[:, None]).sum(axis=1)

    with np.errstate(all="ignore"):
        centred = np.where(present, ordered - median[:, None], 0)
        squares = centred * centred
        m1, m2 = centred.sum(axis=1) / n, squares.sum(axis=1) / n
        m3 = np.einsum("ti,ti->t", squares, centred) / n
        skewness = np.nan_to_num((m3 - 3 * m1 * m2 + 2 * m1**3) / (m2 - m1**2) ** 1.5)

    repeats = ordered[:, 1:] == ordered[:, :-1]
    distinct = n - repeats.sum(axis=1)
    mode, top, third = median.copy(), np.minimum(n, 1), np.ones(len(n), int)
    if len(tied := np.flatnonzero(distinct < n)):
        # Each value's count stands at the start of its run in the sorted trait.
        starts = np.flatnonzero(np.c_[np.ones(len(tied), bool), ~repeats[tied]])
        counts = np.zeros((len(tied), values.shape[1]), np.int32)
        counts.flat[starts] = np.diff(starts, append=counts.size)
        mode[tied], top[tied] = ordered[tied, counts.argmax(axis=1)], counts.max(axis=1)
        third[tied] = np.sort(counts, axis=1)[:, -min(3, values.shape[1])].clip(min=1)
    few = (distinct < 10) & (distinct <= n / 2) & (n > 0)
    return {
        **{"n": n, "distinct": distinct, "skewness": skewness, "low": low, "high": high},
        **{"outlier_count": outliers, "mode": mode, "mode_count": top},
        "skew": ~few & (np.abs(skewness) > np.maximum(1, 3 * np.sqrt(6 / n.clip(min=1)))),
        "outliers": outliers > 0,
        "spike": ~few & (top >= np.maximum(np.maximum(5, 0.05 * n), 3 * third)),
        "few values": few,
    }


def _numeric(table: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind in "fiu" for dtype in table.dtypes], bool)


def _floats(table: pd.DataFrame) -> np.ndarray:
    return table.to_numpy(float, na_value=np.nan).T


def _parsed(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "mM":
        return np.full(len(column), np.nan)
    return pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float, na_value=np.nan)


def _why_not_numbers(column: pd.Series) -> str:
    name, present = str(column.name), column.notna().sum()
    if not present:
        return "empty"
    if column.dtype.kind == "b" or pd.api.types.infer_dtype(column) == "boolean":
        return "true or false"
    values = _parsed(column)
    if np.isfinite(values).sum() > 0.8 * present:
        return "" if (np.floor(values) < values).any() else _why_labels([name], values[None])[0]
    if column.dtype.kind in "mM" or _DATE.search(_words(name)):
        return "a date"
    return "an ID" if column.nunique() == len(column) else "text"


def _why_labels(names: list[str], values: np.ndarray) -> list[str]:
    """What each column of whole numbers is if it is not a trait, or else ""."""
    ordered = np.sort(values, axis=1)
    n = np.isfinite(ordered).sum(axis=1)
    low, high = ordered[:, 0], ordered[np.arange(len(n)), n - 1]
    unique = ~(ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
    # Measurements packed this closely, or in the file's order, would have ties.
    serial = unique & (n >= 20) & ((high - low < 2 * n) | (np.diff(values) > 0).all(axis=1))
    calendar = (low >= 19500101) & (high <= 20991231)
    calendar[calendar] = ~((values[calendar] % 10000 > 1231) | (values[calendar] % 100 > 31)).any(1)

    def why(index: int, words: str) -> str:
        if not n[index]:
            return "empty"
        if calendar[index] or (low[index] >= 10_000 and _DATE.search(words)):
            return "a date"
        named = (reason for reason, pattern in _LABELS.items() if pattern.search(words))
        return next(named, "an ID" if serial[index] else "")

    return [why(index, _words(name)) for index, name in enumerate(names)]


def _words(name: str) -> str:
    """`MouseID`, `mouse_id` and `MOUSE.ID` all become `mouse id`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()
