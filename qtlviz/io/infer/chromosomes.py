"""The markers in map order, on chromosomes with tidy names."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from qtlviz.cross.calls import X
from qtlviz.errors import listing, unknown
from qtlviz.io.names import made_unique, repeated, whole
from qtlviz.io.options import Column
from qtlviz.io.raw import RawMap
from qtlviz.io.reading import Reading, counted

NOT_THE_X = "X (autosome)"
_PREFIX = re.compile(r"^(chromosome|chrom|chr|ch|lg)[ _.-]?(?=.)", re.IGNORECASE)
_UNPLACED = ("un", "unk", "unknown", "unplaced", "unmapped", "unlinked")
_NOT_RECOMBINING = ("y", "m", "mt", "mito", "pt", "cp")
_ROMAN = [
    tens + units
    for tens in ("", "x", "xx", "xxx")
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]


def ordered_markers(raw: RawMap, reading: Reading) -> pd.DataFrame:
    """The placed markers by name: chr, pos as given, perhaps mb, and `column` in the calls."""
    spelling = _spellings(raw.chromosomes)
    markers = pd.DataFrame(
        {
            "chr": pd.array([spelling[name] for name in raw.chromosomes], dtype="str"),
            "pos": raw.positions,
            "column": np.arange(len(raw.markers)),
        },
        index=pd.Index(made_unique(raw.markers), dtype="str", name="marker"),
    )
    if raw.physical is not None:
        markers.insert(2, "mb", raw.physical)
    if raw.order is not None:
        markers = markers.iloc[np.argsort(raw.order, kind="stable")]
    if repeats := [name for name in repeated(raw.markers) if name]:
        reading.repair(
            f"More than one marker is named {listing(repeats)}. The later ones are numbered, as "
            f"in '{repeats[0]} (2)'."
        )
    names = sorted(set(spelling.values()) - {""})
    numbered = 2 * sum(bool(re.search(r"\d", name)) for name in names) > len(names)
    for name in names:
        if _bare(name) in _UNPLACED or (numbered and _bare(name) in _NOT_RECOMBINING):
            count = counted(int((markers["chr"] == name).sum()), "marker")
            reading.note(f"Left out chromosome '{name}' ({count}), which has no genetic map.")
            markers = markers[markers["chr"] != name]

    unplaced = markers["chr"] == ""
    if markers["pos"].isna().any():
        unplaced |= markers["pos"].isna() & (markers.groupby("chr")["pos"].transform("count") > 0)
    if unplaced.all():
        reading.fail(f"{raw.name} places none of the markers on a chromosome.")
    if unplaced.any():
        reading.note(
            f"Left out {counted(int(unplaced.sum()), 'marker')} with no place in the map "
            f"({listing(markers.index[unplaced], 3)})."
        )
        markers = markers[~unplaced]
    falls = markers["chr"][markers.groupby("chr")["pos"].diff() < 0].unique()
    if len(falls):
        reading.note(f"Put the markers in order of position on chromosome {listing(falls)}.")
    markers = in_order(markers)
    reading.chromosomes = list(markers["chr"].unique())
    return markers


def in_order(markers: pd.DataFrame) -> pd.DataFrame:
    """Chromosomes in their natural order with the X last, and markers by position."""
    codes, names = pd.factorize(markers["chr"])
    roman = _mostly_roman(list(names))
    ranked = sorted(range(len(names)), key=lambda k: _natural(names[k], roman))
    return markers.iloc[np.lexsort((markers["pos"].to_numpy(), np.argsort(ranked)[codes]))]


def named_x(names: list[str], given: Column, reading: Reading) -> str | None:
    """The chromosome that is the X by its name, or by the user's word."""
    if given is False:
        return None
    if given is not None:
        same = [name for name in names if _bare(name) == _bare(given)]
        if not same:
            reading.problem(str(unknown("chromosome", given, names)), "x_chr")
        return given if given in names else next(iter(same), None)
    found = next((name for name in names if _bare(name) == "x"), None)
    if found and _mostly_roman(names):
        reading.note(f"Chromosome '{found}' is taken for the Roman numeral 10, not for the X.")
        return None
    return found


def renamed(markers: pd.DataFrame, x: str | None) -> pd.DataFrame:
    """The name "X" for the X, and for nothing else."""
    names = {X: NOT_THE_X} | ({x: X} if x else {})
    return markers.assign(chr=markers["chr"].replace(names))


def _spellings(names: list[str]) -> dict[str, str]:
    """One spelling, the commonest, for names that differ in case or by a prefix."""
    chosen: dict[str, str] = {}
    for name, _ in Counter(names).most_common():
        chosen.setdefault(_same(name), whole(name))
    return {name: chosen[_same(name)] for name in set(names)}


def _same(name: str) -> str:
    return whole(name).casefold().removeprefix("chr") or name


def _bare(name: str) -> str:
    return _PREFIX.sub("", whole(name)).casefold()


def _mostly_roman(names: list[str]) -> bool:
    """Whether the numerals run on past V, as yeast's do and a nematode's do not."""
    return sum(_bare(name) in _ROMAN[6:10] + _ROMAN[11:] for name in names) >= 2


def _natural(name: str, roman: bool) -> tuple[bool, list[tuple[int, int, str]], str]:
    bare = "x" if name == NOT_THE_X else _bare(name)
    if bare in _ROMAN and (roman or bare != "x"):
        bare = str(_ROMAN.index(bare))
    parts = re.findall(r"[0-9]{1,18}|[^0-9]+", bare)
    pieces = [(0, int(part), "") if part[0] in "0123456789" else (1, 0, part) for part in parts]
    return name == X and not roman, pieces, name
