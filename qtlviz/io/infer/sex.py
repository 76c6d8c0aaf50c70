"""The columns that give sex and cross direction."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.errors import listing, unknown
from qtlviz.io.layouts.frames import texts
from qtlviz.io.names import key, words
from qtlviz.io.options import Column
from qtlviz.io.reading import Reading, counted

_SEX = ("sex", "gender", "sexe", "sexo", "geschlecht")
_DIRECTION = ("pgm", "crossdirection", "direction", "crossinfo", "paternalgrandmother")
_MALE = {"m", "male", "males", "mâle", "macho", "männlich", "♂"}
_FEMALE = {"f", "female", "females", "fem", "femelle", "hembra", "w", "weiblich", "♀"}


@dataclass
class Groups:
    """A column of two groups. `values` is 1 for male or reverse, and -1 if unknown."""

    column: str
    cells: list[str]
    values: np.ndarray
    basis: str
    """"stated" by the user, the file or plain words; a "convention"; or an arbitrary "guess"."""

    def swap(self) -> None:
        self.values = np.where(self.values < 0, -1, 1 - self.values)

    def code(self, value: int) -> str | None:
        """The commonest spelling of one group."""
        spelled = Counter(c for c, v in zip(self.cells, self.values, strict=True) if v == value)
        return spelled.most_common(1)[0][0] if spelled else None


def read_sex(
    phenotypes: pd.DataFrame, column: Column, male: str | None, reading: Reading
) -> Groups | None:
    name = _column(phenotypes, column, _SEX, "sex", reading)
    if name is None and column is None:
        name = _column_of_sexes(phenotypes)
    if name is None or not any(cells := texts(phenotypes[name])):
        return None
    present = Counter(_level(cell) for cell in cells if cell)
    if male is None and present.keys() & (_MALE | _FEMALE):
        values = [
            1 if (c := _level(cell)) in _MALE else 0 if c in _FEMALE else -1 for cell in cells
        ]
        return Groups(name, cells, np.array(values), "stated")
    return _two_groups(name, cells, male, "male", column is not None, reading)


def read_direction(
    phenotypes: pd.DataFrame, column: Column, reverse: str | None, reading: Reading
) -> Groups | None:
    name = _column(phenotypes, column, _DIRECTION, "direction", reading)
    if name is None or not any(cells := texts(phenotypes[name])):
        return None
    return _two_groups(name, cells, reverse, "reverse", column is not None, reading)


def finish_sex(
    sex: Groups | None, phenotypes: pd.DataFrame, chosen: bool, reading: Reading
) -> Groups | None:
    """Record the reading of sex, once the X has had its say. Unreadable cells become missing."""
    if sex is None:
        return None
    if sex.basis == "guess":
        message = (
            f"Nothing shows which of {listing(sorted(set(sex.cells) - {''}))} in '{sex.column}' "
            f"means male. Pass male={sex.code(1)!r} or male={sex.code(0)!r}"
        )
        if chosen:
            reading.problem(f"{message}.", "male")
        else:
            reading.repair(f"{message} to have it used as sex.")
        return None
    odd = (sex.values < 0) & np.array([bool(cell) for cell in sex.cells])
    if odd.any():
        phenotypes[sex.column] = phenotypes[sex.column].mask(odd)
        reading.repair(
            f"'{sex.column}' has {listing(dict.fromkeys(np.array(sex.cells)[odd]))} for "
            f"{listing(phenotypes.index[odd])}, whose sex is taken as missing."
        )
    reading.sex, reading.male = sex.column, sex.code(1)
    parts = [
        f"{counted(int((sex.values == value).sum()), noun)} ('{sex.code(value)}')"
        for value, noun in ((0, "female"), (1, "male"))
        if (sex.values == value).any()
    ]
    reading.note(f"Sex is read from '{sex.column}': {' and '.join(parts)}.")
    return sex


def _column(
    phenotypes: pd.DataFrame, given: Column, usual: tuple[str, ...], keyword: str, reading: Reading
) -> str | None:
    if given is False:
        return None
    if given in phenotypes.columns:
        return given
    wanted = usual if given is None else (key(given),)
    by_key = {key(name): name for name in reversed(phenotypes.columns.tolist())}
    found = next((by_key[name] for name in wanted if name in by_key), None)
    if found is None and given is not None:
        error = unknown(f"{keyword} column", given, phenotypes.columns)
        reading.problem(str(error), keyword)
    return found


def _column_of_sexes(phenotypes: pd.DataFrame) -> str | None:
    """A column under another heading that says male and female, or is headed `Sex (M/F)`."""
    for name in phenotypes.select_dtypes(exclude="number").columns[:200]:
        levels = {_level(cell) for cell in texts(phenotypes[name]) if cell}
        headed = bool(set(words(name)) & set(_SEX))
        parental = {"sire", "dam", "parent", "mother", "father", "partner"} & set(words(name))
        spelled = levels <= _MALE | _FEMALE if headed else levels == {"male", "female"}
        if levels and spelled and not parental:
            return name
    return None


def _level(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".")


def _two_groups(
    name: str, cells: list[str], first: str | None, keyword: str, chosen: bool, reading: Reading
) -> Groups | None:
    levels = [_level(cell) for cell in cells]
    present = Counter(filter(None, levels))
    top = [level for level, _ in present.most_common(2)]
    if len(present) > 2 and sum(present[level] for level in top) < 0.8 * present.total():
        message = f"'{name}' has the values {listing(present)}, so it cannot mark two groups."
        if chosen:
            reading.problem(message, "sex" if keyword == "male" else "direction")
        else:
            reading.repair(message)
        return None
    if first is not None:
        one, basis = _level(first), "stated"
        if len(present) > 1 and one and one not in present:
            reading.problem(f"'{name}' has {listing(present)}, but no '{first}'.", keyword)
    elif set(top) <= {"0", "1"} or (keyword == "male" and set(top) <= {"1", "2"}):
        one, basis = "1", "convention"  # R/qtl's 0 and 1, and PLINK's 1 and 2.
    else:
        one, basis = max(top), "guess"
    other = next((level for level, _ in present.most_common() if level != one), None)
    values = [
        -1 if not level else 1 if level == one else 0 if level == other else -1 for level in levels
    ]
    return Groups(name, cells, np.array(values), basis)
