"""Names as people write them: what a heading means, and when two spellings are one name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

# Cells that mean "no value" in any column, in lower case.
NO_VALUE = frozenset(
    {"", "-", "--", "---", ".", "?", "*", "_", "–", "—", "na", "n/a", "n.a.", "<na>", "nan", "null"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "missing"}
)

_UNITS = {"cm": "cM", "mb": "Mb", "mbp": "Mb", "kb": "kb", "kbp": "kb", "bp": "bp"}
_UNITS |= {"centimorgan": "cM", "centimorgans": "cM", "morgan": "M", "morgans": "M"}
_POSITION = re.compile(
    r"(genetic|gen|physical|phys|map|marker|snp)?(pos|posi|position|positions|loc|location|dist"
    r"|distance|coord|coordinate)(cm|mbp?|kb|bp)?"
)
_CHROMOSOME = re.compile(r"(ch|chrs?|chrom|chromosomes?|lg|linkagegroups?)(no|num|number|name|id)?")
_MARKER = re.compile(r"(markers?|mar|loc(us|i)|snps?|rs|probe)(name|id)?")
_INDIVIDUAL = re.compile(
    r"(ind|indv|indiv|individuals?|samples?|lines?|rils?|mouse|mice|rat|animal|fish|plant|strains?"
    r"|taxa|taxon|genotypes?|geno|accession|progeny|subject|entry|name|f2|dh)"
    r"(id|name|num|number|no|nr|code)?"
)
# A spreadsheet runs a cell that starts like this as a formula, unless it is just a number.
_FORMULA = re.compile(r"'*(?![+-]?[\d.]+(?:[eE][+-]?\d+)?\Z)(?: *[=+\-@]|[\t\r])")


def key(name: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> list[str]:
    """The lower-case words of a heading, without its digits."""
    return re.findall(r"[^\W\d_]+", name.casefold())


def chromosome_rank(heading: str) -> int:
    """How surely a heading names the chromosome: 2, 1 or not at all."""
    name = key(heading)
    return 2 if _CHROMOSOME.fullmatch(name) else int(name in ("group", "scaffold", "contig"))


def names_markers(heading: str) -> bool:
    return bool(_MARKER.fullmatch(key(heading)))


def id_rank(heading: str) -> int:
    """How surely a heading names the individuals: from 3 for `id` to 0 for not at all."""
    name = key(heading)
    if name in ("id", "ids", "iid"):
        return 3
    if _INDIVIDUAL.fullmatch(name):
        return 2
    return int(words(heading)[-1:] == ["id"] or heading.endswith("ID"))


def position_units(heading: str) -> str | None:
    """The units that a heading gives positions in: "" if unstated, None for no position."""
    parts = words(heading)
    match = next(filter(None, map(_POSITION.fullmatch, [*parts, key(heading)])), None)
    stated = [_UNITS[part] for part in [*parts, match and match[3]] if part in _UNITS]
    if match or (stated and parts[0] in (*_UNITS, "map", "genetic", "physical")):
        return stated[0] if stated else "Mb" if "phys" in key(heading) else ""
    return None


def whole(text: str) -> str:
    """`12` for `12.0`, as a spreadsheet or pandas rewrites it."""
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].lstrip("-").isdigit() else text


def as_text(value: object) -> str:
    """A value from a worksheet, R or pandas as it would stand in a text file."""
    if isinstance(value, str):
        return value.strip()
    text = "" if value is None else whole(str(value))
    return "" if text in ("nan", "<NA>", "NaT") else text


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(text: str) -> str:
    """Undo `spreadsheet_safe`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def match(names: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """The place of each name among `known`, or -1.

    A name with no exact match may differ in case, punctuation, leading zeros or the X that R puts
    before a digit, provided that only one spelling on each side is left to pair up.
    """
    places = {name: place for place, name in reversed(list(enumerate(known)))}
    strays, free = set(names) - places.keys(), places.keys() - set(names)
    if strays and free:
        by_key = _unambiguous(free)
        for loose, name in _unambiguous(strays).items():
            if loose in by_key:
                places[name] = places[by_key[loose]]
    return np.array([places.get(name, -1) for name in names], dtype=np.intp)


def count_matches(names: Sequence[str], known: Sequence[str]) -> int:
    """How many of `known` are among the names."""
    return len(set(match(names, known).tolist()) - {-1})


def made_unique(names: Sequence[str]) -> list[str]:
    """Number each repeat of a name: `a`, `a (2)`."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _unambiguous(names: set[str]) -> dict[str, str]:
    keys = {name: _loose_key(name) for name in names}
    counts = Counter(keys.values())
    return {loose: name for name, loose in keys.items() if loose and counts[loose] == 1}


def _loose_key(name: str) -> str:
    text = re.sub(r"^x(?=\d)", "", whole(name).casefold())
    text = re.sub(r"(?<!\d)0+(?=\d)", "", text)
    # Only a mark between two numbers tells names apart: 1-12 is not 11-2.
    return re.sub(r"[\W_]+", "", re.sub(r"(?<=\d)[\W_]+(?=\d)", "to", text))
