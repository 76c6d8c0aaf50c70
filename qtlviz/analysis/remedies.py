"""Remedies: changes to a cross, each written as one line of text such as `drop-markers:m1,m2`.

They are held in the dashboard's URL and given to `--remedy`, and never touch the user's files.
"""

import base64
import csv
import io
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from qtlviz.analysis import repairs
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError, listing, unknown
from qtlviz.io.reading import counted

_PACKED = "-packed"
_LONGEST = 400
"""Characters, past which a list of names is packed for the URL."""


class Verb(NamedTuple):
    change: Callable[..., Cross]
    """change(cross, names, *a list for each of `fields`)."""
    noun: str
    done: str
    fields: tuple[str, ...] = ()
    """What follows each name."""


VERBS = {
    "drop-individuals": Verb(repairs.drop_individuals, "individual", "Left out {}"),
    "drop-markers": Verb(repairs.drop_markers, "marker", "Left out {}"),
    "swap-alleles": Verb(repairs.swap_alleles, "marker", "Swapped the alleles of {}"),
    "move-markers": Verb(repairs.move_markers, "marker", "Moved {}", ("chromosome", "cM")),
    "set-sex": Verb(repairs.set_sex, "individual", "Set the sex of {}", ("sex",)),
    "blank-outliers": Verb(repairs.blank_outliers, "trait", "Set aside the outliers of {}"),
    "blank-spike": Verb(repairs.blank_spike, "trait", "Set aside the commonest value of {}"),
}


def apply_remedies(cross: Cross, remedies: str | Iterable[str]) -> Cross:
    """The cross after these remedies, in order, each recorded in its notes.

    A remedy is `drop-individuals:ID,...`, `drop-markers:NAME,...`, `swap-alleles:NAME,...`,
    `move-markers:NAME,CHR,CM,...`, `set-sex:ID,SEX,...`, `blank-outliers:TRAIT,...` or
    `blank-spike:TRAIT,...`. Names are quoted as in a CSV file. `check` suggests remedies.
    """
    original = cross
    for text in [remedies] if isinstance(remedies, str) else remedies:
        name, rows = _parse(text, original)
        verb = VERBS[name]
        # What an earlier remedy left out needs no other, so any one of them can be undone.
        rows = rows[rows[0].isin(_names(cross, verb))]
        if len(rows):
            cross = verb.change(cross, *(rows[column].tolist() for column in rows))
            cross = cross.replace(notes=[*cross.notes, _sentence(verb, rows)])
    return cross


def remedy(verb: str, cells: Iterable[object]) -> str:
    """The text of a remedy, from each name followed by its fields."""
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return verb + ":" + line.getvalue().removesuffix("\r\n")


def describe(text: str, original: Cross) -> str:
    """What a remedy does, as a sentence."""
    name, rows = _parse(text, original)
    return _sentence(VERBS[name], rows)


def applies(text: str, original: Cross) -> bool:
    """Whether the cross has everything that a remedy names."""
    try:
        return bool(_parse(text, original))
    except InputError:
        return False


def shortened(text: str, original: Cross) -> str:
    """The same remedy, with a long list of names as one bit for each name in `original`."""
    if len(text) <= _LONGEST:
        return text
    name, rows = _parse(text, original)
    if VERBS[name].fields:
        return text
    names = _names(original, VERBS[name])
    bits = zlib.compress(np.packbits(names.isin(rows[0])).tobytes())
    return (
        f"{name}{_PACKED}:{len(names)}.{_checksum(names)}.{base64.urlsafe_b64encode(bits).decode()}"
    )


def _parse(text: str, original: Cross) -> tuple[str, pd.DataFrame]:
    """The verb, and a row for each name with its fields."""
    head, _, rest = str(text).partition(":")
    name = head.strip().removesuffix(_PACKED)
    if name not in VERBS:
        raise unknown("remedy", name, VERBS)
    verb, known = VERBS[name], _names(original, VERBS[name])
    cells = _unpacked(rest, known) if head.endswith(_PACKED) else _cells(rest)
    width = 1 + len(verb.fields)
    if not cells or len(cells) % width:
        form = ",".join(word.upper() for word in (verb.noun, *verb.fields))
        raise InputError(f"The remedy '{text[:80]}' is incomplete. Write {name}:{form},...")
    rows = pd.DataFrame(np.array(cells, object).reshape(-1, width))
    rows[0] = rows[0].where(rows[0].isin(known), rows[0].str.strip())
    if len(strangers := rows[0][~rows[0].isin(known)]):
        raise unknown(verb.noun, strangers.iloc[0], known)
    return name, rows.drop_duplicates(0, keep="last")


def _cells(line: str) -> list[str]:
    try:
        return next(csv.reader([line]), [])
    except csv.Error as error:
        raise InputError(f"The names in a remedy must be one line of CSV ({error}).") from None


def _unpacked(text: str, names: pd.Index) -> Sequence[str]:
    try:
        count, checksum, packed = text.split(".")
        names = names[: int(count)]  # A table added since then only lengthens the list.
        bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), len(names))
    except (ValueError, zlib.error):
        checksum, bits = "", b""
    if checksum != _checksum(names) or len(bits) != -(-len(names) // 8):
        raise InputError(
            "This packed remedy is cut short, or was made for other data. Check the cross again."
        )
    return names[np.unpackbits(np.frombuffer(bits, np.uint8), count=len(names)) > 0].tolist()


def _checksum(names: pd.Index) -> str:
    return f"{zlib.crc32(chr(0).join(names.tolist()).encode()):08x}"


def _names(cross: Cross, verb: Verb) -> pd.Index:
    if verb.noun == "trait":
        return cross.phenotypes.columns
    return cross.ids if verb.noun == "individual" else cross.markers.index


def _sentence(verb: Verb, rows: pd.DataFrame) -> str:
    if len(rows) > 1:
        return verb.done.format(f"{counted(len(rows), verb.noun)}: {listing(rows[0])}") + "."
    name, *values = rows.iloc[0]
    target = ("", " to {}", " to chromosome {} at {} cM")[len(values)].format(*values)
    return verb.done.format(f"{verb.noun} '{name}'") + f"{target}."
