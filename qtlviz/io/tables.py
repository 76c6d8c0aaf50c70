"""Text files and workbooks as Grids, with titles, comments and empty rows taken off."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from qtlviz.errors import InputError
from qtlviz.io import limits
from qtlviz.io.grid import Grid
from qtlviz.io.names import as_text
from qtlviz.io.reading import Reading, first_few, shown
from qtlviz.io.sources import Source, is_workbook, members

Rows = Iterable[tuple[int, bytes]]

_CELL = r'(?:"[^"]*"|[^,;\t"])*+'
_FIRST_CELLS = re.compile(rf"(?:{_CELL}[,;\t]){{24}}{_CELL}")
_COMMENTS = re.compile(r"(?:# .*\n)*")
_NUMBER = re.compile(rb"-?\d[\d.,]*")
_HEAD = 40  # How far down a header is looked for.


def decoded(source: Source) -> str:
    """A file's text, with plain line ends."""
    from charset_normalizer import from_bytes

    # A table's punctuation looks like chaos to the library, so all that decodes is let through.
    found = from_bytes(source.data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9)
    best = max(found, key=lambda match: "utf_8" in match.could_be_from_charset, default=None)
    if best is None:
        raise InputError(
            f"{source.name} is not a table, a workbook, an R object or text in a known encoding. "
            "Save it as CSV (UTF-8)."
        )
    text = unicodedata.normalize("NFC", str(best)).replace("\0", "").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def grids_of(source: Source, text: str | None = None) -> list[Grid]:
    """The table in a text file, or one for each worksheet that has anything in it."""
    if is_workbook(source.data):
        grids = list(_worksheets(source))
    else:
        grids = [_text_grid(source.name, decoded(source) if text is None else text)]
    if found := [grid for grid in grids if grid is not None]:
        return found
    raise InputError(f"{source.name} is empty.")


def grid_of_cells(name: str, rows: Iterable[Iterable[object]]) -> Grid | None:
    """The table in rows of Python values."""
    joined = ("\0".join(map(as_text, row)) for row in rows)
    encoded = (unicodedata.normalize("NFC", row).encode(errors="replace") for row in joined)
    return _trimmed(name, enumerate(encoded, 1), b"\0")


def report_shape(grid: Grid, reading: Reading, whole_from: int | None = None) -> None:
    """Report skipped titles and uneven rows.

    A row that is too long is always a problem. One that stops early is a problem from
    `whole_from` cells on, since a lost cell moves every later call to the wrong marker.
    """
    if grid.titles:
        reading.note(f"{grid.name}: skipped the text above the header ({shown(grid.titles[0])}).")
    if not grid.uneven:
        return
    (_, expected), *rows = grid.uneven
    faults = [
        f"{grid.name}, row {line}: {cells:,} cells, where the header has {expected:,}. "
        + ("Look for a stray separator." if cells > expected else "Add the cells that it lacks.")
        for line, cells in rows
        if cells > expected or (whole_from is not None and cells >= whole_from)
    ]
    for message in first_few(faults, f"rows of the wrong length in {grid.name}"):
        reading.problem(message)
    if not faults:
        reading.repair(
            f"{grid.name}: the cells after the end of a short row are taken as missing "
            f"(row {', '.join(str(line) for line, _ in rows[:5])}{', ...' * (len(rows) > 5)})."
        )


def _text_grid(name: str, text: str) -> Grid | None:
    limits.check_shape(name, text.count("\n"), 1)
    delimiter = _delimiter(text)
    body = _COMMENTS.match(text).end()  # type: ignore[union-attr]
    untidy = ['"', "\xa0"]
    if text.find(" ", body) >= 0:
        untidy += [f"{delimiter} ", f" {delimiter}", " \n", "\n "]
    if delimiter != "\t":
        untidy.append("\t")
    rows: Rows
    if not delimiter and '"' not in text:
        rows = enumerate(("\0".join(line.split()).encode() for line in text.split("\n")), 1)
        grid = _trimmed(name, rows, b"\0")
    elif any(text.find(part, max(body - 1, 0)) >= 0 for part in untidy):
        grid = _trimmed(name, _quoted_rows(name, text, delimiter or " "), b"\0")
    else:
        rows = enumerate(text.strip(" ").encode().split(b"\n"), 1)
        grid = _trimmed(name, rows, delimiter.encode())
    return grid and replace(grid, delimiter=delimiter)


def _delimiter(text: str) -> str:
    """The separator, or "" for white space. The start of a few rows is enough to tell."""
    from clevercsv import Detector

    lines = (line.group().strip(" ") for line in re.finditer(r"^[^#@\n].{0,1500}", text, re.M))
    starts = [
        cut.group() if (cut := _FIRST_CELLS.match(line)) else line
        for line in islice(filter(None, lines), 16)
    ]
    dialect = Detector().detect("\n".join(starts[-12:]), delimiters=",;\t") if starts else None
    return (dialect.delimiter or "") if dialect else ","


def _quoted_rows(name: str, text: str, delimiter: str) -> Iterator[tuple[int, bytes]]:
    reader = csv.reader(
        (line + "\n" for line in text.split("\n")), delimiter=delimiter, skipinitialspace=True
    )
    line, widest = 1, 2
    unclosed = "a quotation mark opens here and is not closed. Remove it or close it."
    try:
        for cells in reader:
            widest = max(widest, len(cells))
            # A cell may hold a line break, but not the rows that follow it.
            cut_off = reader.line_num > line and (len(cells) < widest or cells[-1][-1:] == "\n")
            if cut_off and any(cell.count(delimiter) >= widest - 1 for cell in cells):
                raise InputError(f"{name}, row {line}: {unclosed}")
            yield line, "\0".join(map(str.strip, cells)).encode()
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"{name}, row {line}: {unclosed}") from None


def _trimmed(name: str, numbered: Rows, separator: bytes) -> Grid | None:
    kept = [(line, row) for line, row in numbered if row.strip(separator)]
    kept = [(line, row) for line, row in kept if not _is_remark(row, separator)]
    if not kept:
        return None
    start = _header_row(kept[: _HEAD + 10], separator)
    titles = [row.replace(separator, b" ").decode().strip() for _, row in kept[:start]]
    lines, rows = [line for line, _ in kept[start:]], [row for _, row in kept[start:]]
    counts = [row.count(separator) + 1 for row in rows]
    if set(counts[1:]) == {counts[0] + 1} and not all(row.endswith(separator) for row in rows[1:]):
        rows[0] = separator + rows[0]  # R's write.table gives the row names no heading.
        counts[0] += 1
    named = rows[0].rstrip(separator).count(separator) + 1
    uneven = [
        (line, count)
        for line, row, count in zip(lines, rows, counts, strict=True)
        if count < named
        or (count > counts[0] and row.rstrip(separator).count(separator) >= counts[0])
    ]
    grid = Grid.of(name, rows, lines, separator)
    used = np.array([bool(heading) for heading in grid.row(0)])
    unnamed = np.flatnonzero(~used[: counts[0]])
    for _, _, lengths in grid[:, unnamed].blocks():
        used[unnamed] |= lengths.any(axis=0)
    return replace(
        grid[:, used],
        titles=[title for title in titles if not title.startswith(("#", "sep="))],
        uneven=[(lines[0], named), *uneven] if uneven else (),
    )


def _is_remark(row: bytes, separator: bytes) -> bool:
    """A comment or a code fence on a line of its own."""
    return row.startswith((b"#", b"```")) and separator not in row.rstrip(separator)


def _header_row(head: list[tuple[int, bytes]], separator: bytes) -> int:
    """How many rows of title or export details stand above the table."""
    cells = [row.split(separator) for _, row in head]
    filled = [len(row) - row.count(b"") for row in cells]
    table = [n for n, row in zip(filled, cells, strict=True) if not row[0].startswith(b"#")]
    usual = max(Counter(table or filled).most_common(), key=lambda pair: pair[::-1])[0]
    start = 0
    for row, count in zip(cells[:-1][:_HEAD], filled, strict=False):
        gap = head[start + 1][0] > head[start][0] + 1
        comment = row[0].startswith((b"#", b"@")) and (count != usual or row[0][1:2] in b" ")
        title = count == 1 and bool(row[0]) and usual > 1
        sparse = 2 * count < usual and (count <= 4 or (gap and count <= 20))
        if not (comment or title or sparse or _groups_the_headings(cells[start : start + 4])):
            break
        start += 1
    return start


def _groups_the_headings(rows: list[list[bytes]]) -> bool:
    """Whether the first row has gaps, above a full row of words and then rows with numbers."""
    if len(rows) < 4 or b"" not in rows[0][1 : len(rows[1])] or b"" in rows[1]:
        return False
    numeric = [any(_NUMBER.fullmatch(cell) for cell in row[:500]) for row in rows]
    return numeric == [False, False, True, True] and len(set(rows[1])) == len(rows[1])


def _worksheets(source: Source) -> Iterator[Grid | None]:
    from python_calamine import CalamineWorkbook

    if source.data.startswith(b"PK"):
        for member in members(source):
            if member.name.startswith("xl/worksheets/"):
                _check_extent(source.name, member.data)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
            values = {
                name: sheet.to_python(skip_empty_area=False)
                for name, sheet in sheets.items()
                if sheet.start is not None
            }
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in the Rust reader is no Exception.
        raise InputError(
            f"{source.name} cannot be opened as a workbook ({error}). Save it again, or as CSV."
        ) from None
    for name, rows in values.items():
        yield grid_of_cells(source.name if len(values) == 1 else f"{source.name} [{name}]", rows)


def _check_extent(name: str, sheet: bytes) -> None:
    """The reader allocates the whole rectangle, which one far-off cell can make enormous."""
    letters, height = {b"A"}, 0
    for cell in re.finditer(rb' r="([A-Z]+)(\d{1,9})"[^>/]*>', sheet):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    last = max(letters, key=lambda column: (len(column), column))[:6]
    width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))
    limits.check_shape(name, height, width, limits.MAX_SHEET_CELLS)
