"""Finding the column that names the individuals."""

import re
from collections.abc import Callable, Sequence

from qtlviz.errors import listing, unknown
from qtlviz.io.names import NO_VALUE, count_matches, id_rank, key, whole
from qtlviz.io.numbers import is_number
from qtlviz.io.options import ReadOptions
from qtlviz.io.reading import Reading

Cells = Callable[[int], list[str]]

_DECIMAL = re.compile(r"-?\d*[.,]\d+")
_FIRST, _LAST = 30, 5


def id_texts(cells: Sequence[str]) -> list[str]:
    return ["" if cell.casefold() in ("", "-", "na", "n/a") else whole(cell) for cell in cells]


def own_id_column(
    name: str, headings: Sequence[str], cells: Cells, options: ReadOptions, reading: Reading
) -> int | None:
    """Which of the columns beside the genotypes holds the IDs, if any does."""
    reading.columns = [heading for heading in headings if heading]
    if options.id_column is False:
        return None
    if options.id_column is not None:
        if (chosen := _named(options.id_column, headings)) is None:
            error = unknown(f"column of IDs in {name} named", options.id_column, headings)
            reading.fail(str(error), "id_column")
        return chosen
    scores = {j: _id_score(headings[j], id_texts(cells(j)), j) for j in _candidates(headings)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] > 0 else None


def keeps_its_values(heading: str, ids: Sequence[str]) -> bool:
    """Whether the IDs might be a measurement or a group too, and so stay a column."""
    if id_rank(heading):
        return id_rank(heading) < 3 and len(set(ids)) < 0.9 * len(ids)
    return bool(heading) and all(map(is_number, filter(None, ids)))


def matching_id_column(
    name: str, headings: Sequence[str], cells: Cells, ids: Sequence[str], reading: Reading
) -> tuple[int, int, int]:
    """The column of a phenotype table that best matches `ids`: (rank, matches, column).

    Row numbers or counts can match numeric IDs by chance, so the heading outranks the matches.
    """
    preferred = _named(reading.id_column, headings) if reading.id_column else None
    columns = dict.fromkeys([*([] if preferred is None else [preferred]), *_candidates(headings)])
    texts = {j: id_texts(cells(j)) for j in columns}
    known = set(ids)
    hits = {j: len(known.intersection(texts[j])) for j in columns}
    # Comparing spellings is slow, and pointless for a column of measurements.
    for j in columns:
        if hits[j] < len(known) and not any(map(_DECIMAL.fullmatch, texts[j][:20])):
            hits[j] = count_matches(texts[j], ids)
    most = max(hits.values())
    ranked = sorted(
        (4 if j == preferred else id_rank(headings[j]), hits[j], -j)
        for j in columns
        if 2 * hits[j] >= most
    )
    rank, count, first = ranked[-1]
    rivals = [-j for r, n, j in ranked if (r, n) == (rank, count) and texts[-j] != texts[-first]]
    if rivals and 2 * count > len(ids):
        names = listing(headings[j] for j in sorted([-first, *rivals]))
        reading.problem(
            f"{name}: columns {names} match the IDs equally well but in different orders. "
            "Give the right one the heading 'id'.",
        )
    return rank, count, -first


def _named(name: str, headings: Sequence[str]) -> int | None:
    if name in headings:
        return headings.index(name)
    return next((j for j, heading in enumerate(headings) if key(heading) == key(name)), None)


def _candidates(headings: Sequence[str]) -> list[int]:
    """The columns at either end, and any between with a likely heading."""
    last = len(headings) - _LAST
    likely = [j for j, name in enumerate(headings) if j < _FIRST or j >= last or id_rank(name) > 1]
    return likely if len(likely) <= 200 else likely[:195] + likely[-_LAST:]


def _id_score(heading: str, values: list[str], place: int) -> float:
    present = [value for value in values if value not in NO_VALUE]
    distinct = len(set(present)) / max(len(values), 1)
    rank = id_rank(heading)
    if rank == 3 and present:
        return 5 + distinct
    if rank == 2 and distinct > 0.9:
        return 3 + distinct
    if distinct > 0.9 and sum(map(is_number, present)) < len(present) / 2:
        return 1 + distinct + rank / 2
    if distinct == 1 and all(value.isdecimal() and len(value) < 19 for value in present):
        numbers = list(map(int, present))
        return float(rank or not heading or (place == 0 and numbers == sorted(numbers)))
    # Replicate rows of a line, each with its genotypes.
    return 0.5 if rank == 2 and place == 0 and distinct >= 0.1 and len(set(present)) > 12 else 0.0
