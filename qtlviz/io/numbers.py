"""Numbers as people write them: decimal commas, thousands marks, units and missing values."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from qtlviz.io.grid import WINDOW, Grid
from qtlviz.io.names import NO_VALUE

# In a column of numbers these mean "no value" too. In a text column they may be a category.
NO_NUMBER = NO_VALUE | {"nd", "n.d.", "none", "inf", "-inf", "+inf", "infinity", "-infinity"}

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_SPACED = re.compile(r"[+-]?\d{1,3}([ '’]\d{3})+([.,]\d*)?")
_UNIT = re.compile(r"(.*\d)(?: ?(%)| ([^\W\d_][^\s\d]{0,7}\d?))")
_OTHER = {".": ",", ",": "."}


@dataclass
class Column:
    """A column's numbers, with NaN for cells that are missing or `strays`."""

    values: np.ndarray
    strays: list[int]
    unit: str = ""
    ambiguous: int | None = None  # A cell such as 1,234 that nothing else in the file explains.


def decimal_mark(grid: Grid) -> str | None:
    """The decimal mark that a table uses, where some of its cells show it."""
    if grid.data.startswith(b",") or b"," not in grid.data:
        return "."  # Commas only separate the cells, if there are any.
    height, width = grid.shape
    edges = np.unique(np.r_[: min(width, 30), max(width - 30, 0) : width])
    top = grid[1 : min(height, 30), :]
    mark = _evident_mark([*grid[1:, edges].sample(), *top.sample(30, 60), *grid[1:, :].sample()])
    return mark or ("," if grid.delimiter == ";" and b"." not in grid.data else None)


def plain_numbers(grid: Grid, mark: str, missing: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
    """Convert the ordinary cells in bulk. Gives the values, and which columns have other cells."""
    translate = np.arange(256, dtype=np.uint8)
    translate[ord(mark)] = ord(".")
    kinds = np.full(256, 2, np.uint8)  # 1: a digit; 0: allowed in a number; 2: not.
    kinds[list(b"\0+-eE" + mark.encode())] = 0
    kinds[list(b"0123456789")] = 1
    values = np.full(grid.shape, np.nan)
    sentinels = [code.encode() for code in missing if is_number(code)]
    unusual = np.zeros(grid.shape[1], bool)
    for place, starts, lengths in grid.blocks():
        characters = grid.characters(starts, lengths)
        seen = np.zeros(starts.shape, np.uint8)
        for position in range(characters.shape[-1]):
            seen |= kinds.take(characters[..., position])
        texts = characters.view(f"S{characters.shape[-1]}")[..., 0]
        plain = (seen == 1) & (lengths <= WINDOW)
        others = texts[~plain]
        absent = [text for text in set(others.tolist()) if _is_absent(text, missing)]
        present = plain.copy()
        present[~plain] = ~np.isin(others, absent) if absent else True
        if sentinels:
            present &= ~np.isin(texts, sentinels)
            plain &= present
        if mark != ".":
            texts = translate[characters].view(texts.dtype)[..., 0]
        block = np.full(texts.shape, np.nan)
        try:
            block[plain] = texts[plain].astype(np.float64)
        except ValueError:  # Such as a date, 2024-01-31.
            block[plain] = [_number(text.decode()) for text in texts[plain].tolist()]
        values[place] = block
        unusual[place[1]] |= (present & ~np.isfinite(block)).any(axis=0)
    return values, unusual


def parse_column(
    texts: list[str], mark: str | None, missing: Collection[str] = (), stated: bool = False
) -> Column:
    """Convert one column with care. `mark` is its file's decimal mark, `stated` by the user."""
    tidy = {
        text: _tidied(text)
        for text in set(texts)
        if text.casefold() not in NO_NUMBER and text not in missing
    }
    with_unit = {text: found for text in tidy if (found := _UNIT.fullmatch(tidy[text]))}
    units = {found[2] or found[3] for found in with_unit.values()}
    unit = units.pop() if len(units) == 1 and 2 * len(with_unit) > len(tidy) else ""
    if unit:
        tidy |= {text: _tidied(found[1]) for text, found in with_unit.items()}
    own = mark if stated else _evident_mark(tidy.values())
    used = own or mark or "."
    numbers = {text: _number(_with_point(value, used)) for text, value in tidy.items()}
    values = np.array([numbers.get(text, np.nan) for text in texts], dtype=np.float64)
    strays = [at for at in np.flatnonzero(np.isnan(values)).tolist() if texts[at] in tidy]
    column = Column(values, strays, unit)
    if own is None and not strays and mark != ".":
        grouped = _GROUPED[_OTHER[used]]
        doubtful = (at for at, text in enumerate(texts) if grouped.fullmatch(tidy.get(text, "")))
        column.ambiguous = next(doubtful, None)
    return column


def is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(_tidied(text).replace(",", ".")))


def _is_absent(cell: bytes, missing: Collection[str]) -> bool:
    text = cell.decode(errors="replace")
    return text.casefold() in NO_VALUE or text in missing


def _tidied(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    return re.sub("[ '’]", "", text) if _SPACED.fullmatch(text) else text


def _evident_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    votes = {".": 0, ",": 0}
    for text in texts:
        if "." in text or "," in text:
            fits = [mark for mark in votes if _PLAIN.fullmatch(_with_point(text, mark, True))]
            if len(fits) == 1:
                votes[fits[0]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _with_point(text: str, mark: str, strict: bool = False) -> str:
    """Rewrite with a decimal point. Unless `strict`, the other mark serves where it must."""
    other = _OTHER[mark]
    if _GROUPED[other].fullmatch(text):
        text = text.replace(other, "")
    elif strict and other in text:
        return ""
    return text.replace(",", ".")


def _number(text: str) -> float:
    value = float(text) if _PLAIN.fullmatch(text) else np.nan
    return value if abs(value) != np.inf else np.nan
