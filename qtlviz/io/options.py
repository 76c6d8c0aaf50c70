"""The keywords of `read_cross`. Each overrides one inference; None leaves it to the data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from qtlviz.errors import InputError, unknown
from qtlviz.io.names import key

CROSS_TYPES = ("bc", "f2", "riself", "risib", "dh", "haploid", "bcsft")
LABELS = ("missing", "AA", "AB", "BB", "not BB", "not AA")  # In the order of `cross.calls`.
MAP_UNITS = ("cM", "M", "Mb", "kb", "bp", "estimate")
ROLES = ("genotypes", "genotypes rotated", "map", "phenotypes", "phenotypes rotated", "ignore")

_TYPE_SYNONYMS = {
    "backcross": "bc",
    "bc1": "bc",
    "bc1f1": "bc",
    "f2backcross": "bc",
    "intercross": "f2",
    "f2intercross": "f2",
    "f3self": "f3",
    "ril": "riself",
    "doubledhaploid": "dh",
}
_MULTI_PARENT = re.compile(
    r"4way|fourway|cp|outbred|(riself|risib|ri|genril|genail|dh)\d+(self|sib)?|do\w*|hs\w*"
    r"|magic\w*|ail3|cc"
)
MANY_PARENTS = (
    "qtlviz maps crosses between two inbred parents, not four-way or multi-parent crosses. "
    "R/qtl and R/qtl2 can map those."
)

Column = str | Literal[False] | None


@dataclass
class ReadOptions:
    """See `read_cross`."""

    cross_type: str | None = None
    generations: tuple[int, int] | None = None
    genotypes: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] = ()
    id_column: Column = None
    sex: Column = None
    male: str | None = None
    direction: Column = None
    reverse: str | None = None
    x_chr: Column = None
    map_units: str | None = None
    decimal: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    r_object: str | None = None

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "ReadOptions":
        """Check the keywords, and put each in its one spelling."""
        known = [entry.name for entry in fields(cls)]
        for name in keywords.keys() - known:
            raise unknown("reading option", name, known)
        given = {name: value for name, value in keywords.items() if value is not None}
        for name in ("id_column", "sex", "direction", "x_chr", "male", "reverse"):
            if given.get(name) is True:
                del given[name]
            elif given.get(name, False) is not False:
                given[name] = str(given[name]).strip()
        options = cls(**given)
        if options.generations is not None:
            options.cross_type, options.generations = _scheme(options.generations)
        if "cross_type" in given:
            named, generations = parse_cross_type(str(given["cross_type"]))
            if named != "bcsft" or options.generations is None:
                options.cross_type, options.generations = named, generations
        options.genotypes = _labels(options.genotypes)
        missing = options.missing
        missing = [missing] if isinstance(missing, str | int | float) else missing
        options.missing = tuple(str(code).strip() for code in missing)
        if options.map_units is not None:
            options.map_units = _choice("map unit", options.map_units, MAP_UNITS)
        if options.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {options.decimal!r}.")
        options.roles = {
            str(name): _choice("file role", role, ROLES) for name, role in options.roles.items()
        }
        return options

    def spare_traits(self, codes: Sequence[str]) -> None:
        """A `missing` number that is among the calls is meant for them: a trait may well be 0."""
        numbers = {code for code in self.missing if code in codes and code.lstrip("-").isdecimal()}
        self.genotypes = dict.fromkeys(numbers, "missing") | dict(self.genotypes)
        self.missing = tuple(code for code in self.missing if code not in numbers)


def parse_cross_type(text: str) -> tuple[str, tuple[int, int] | None]:
    """A cross type as people write it, such as `RI self` or `BC2F3`, with a bcsft's (s, t)."""
    name = _TYPE_SYNONYMS.get(key(text), key(text))
    if name in CROSS_TYPES:
        return name, None
    if _MULTI_PARENT.fullmatch(name):
        raise InputError(f"The cross type is '{text}'. {MANY_PARENTS}")
    if name and (scheme := re.fullmatch(r"(?:bc(\d\d?))?(?:f(\d\d?))?", name)):
        backcrosses, filial = (int(number or 0) for number in scheme.groups())
        # Breeders call the plants that the last backcross gave BCsF1.
        return _scheme((backcrosses, max(filial - 1, 0) if backcrosses else filial))
    raise unknown("cross type", text, CROSS_TYPES)


def _scheme(generations: Any) -> tuple[str, tuple[int, int] | None]:
    try:
        numbers = re.findall(r"-?\d+", generations) if isinstance(generations, str) else generations
        backcrosses, selfings = (int(number) for number in numbers)
    except (TypeError, ValueError):
        backcrosses = selfings = -1
    if not (0 <= backcrosses <= 20 and (0 if backcrosses else 2) <= selfings <= 20):
        raise InputError(
            f"generations={generations!r} is no breeding scheme. Give (s, t), each up to 20: "
            "(0, 5) for F5 lines, (2, 0) for a second backcross, (1, 1) for BC1 selfed once."
        )
    plain = {(1, 0): "bc", (0, 2): "f2"}.get((backcrosses, selfings))
    return (plain, None) if plain else ("bcsft", (backcrosses, selfings))


def _labels(genotypes: Any) -> dict[str, str]:
    if isinstance(genotypes, list | tuple):  # R/qtl's way: the codes in the order of the labels.
        genotypes = dict(zip(genotypes, LABELS[1:], strict=False))
    if not isinstance(genotypes, Mapping):
        raise InputError("genotypes must map each code to a label, as in {'A': 'AA', 'H': 'AB'}.")
    return {
        str(code).strip(): _choice("genotype label", label or "missing", LABELS)
        for code, label in genotypes.items()
    }


def _choice(kind: str, value: object, choices: Sequence[str]) -> str:
    for choice in choices:
        if key(choice) == key(str(value)):
            return choice
    raise unknown(kind, value, choices)
