"""The X in a backcross or an F2: finding it, and squaring its calls with sex and direction.

Males have one X, written AA or BB. Females are AA or AB, or AB or BB in a reverse F2.
"""

from dataclasses import dataclass

import numpy as np

from qtlviz.cross.calls import AA, AB, BB, MISSING
from qtlviz.io.infer.sex import Groups
from qtlviz.io.reading import Reading, counted


@dataclass
class XReading:
    is_male: np.ndarray | None = None
    is_reverse: np.ndarray | None = None
    verdict: str = "x"
    """"x"; "autosome" if it does not behave as an X; or "leave out"."""


def find_x(
    calls: np.ndarray, slices: dict[str, slice], sex: Groups | None
) -> tuple[str, str] | None:
    """A chromosome that behaves as the X under another name, and the evidence."""
    if len(slices) < 2 or _shares(calls[:, :: calls.shape[1] // 200 + 1])[1] < 0.25:
        return None
    groups = [] if sex is None else [sex.values == value for value in (1, 0)]
    for name, columns in reversed(slices.items()):
        for males in groups if sex and sex.basis != "stated" else groups[:1]:
            block = calls[:, columns][:, :: (columns.stop - columns.start) // 50 + 1]
            aa, ab, bb = _shares(block[males])
            others = _shares(block[~males])[1] if (~males).sum() > 3 else 0.5
            typed = (block[males] > 0).any(axis=1).sum()
            # On a bird's or a moth's Z it is the females who have one copy.
            if (
                name.upper()[-1] != "Z"
                and typed >= 12
                and ab < 0.05
                and min(aa, bb) > 0.15
                and others > 0.2
            ):
                return name, "males are not heterozygous on it"
    if groups and all(group.any() for group in groups):
        return None
    # With no sexes to compare, an X still shows in an F2: heterozygotes carry one homozygote only.
    name, columns = list(slices.items())[-1]
    aa, ab, bb = _counts(calls[:, columns]).T
    fewer, more = sorted([((ab > 0) & (aa > 0)).sum(), ((ab > 0) & (bb > 0)).sum()])
    is_f2 = _shares(calls[:, : columns.start][:, :: columns.start // 200 + 1]).min() > 0.15
    if is_f2 and more >= max(15, 15 * fewer, len(calls) / 10) and name.isdecimal():
        return name, "its heterozygotes carry only one of the homozygotes"
    return None


def read_x(
    calls: np.ndarray,
    intercross: bool,
    sex: Groups | None,
    direction: Groups | None,
    by_direction: bool,
    reading: Reading,
) -> XReading:
    """`calls` holds the X's columns, and is repaired in place."""
    if sex is not None and not by_direction:
        _check_sexes(calls, sex, reading)
    if sex is None or sex.basis == "guess":
        result = _without_sex(calls, intercross, reading)
        if result.is_male is None:
            return result
        is_male = result.is_male
    else:
        is_male = _complete_sexes(calls, sex, intercross, reading)
        if intercross and _is_autosomal(calls[~is_male]) and _shares(calls[is_male])[1] > 0.3:
            return _not_an_x(reading)

    aa, ab, bb = _shares(calls[is_male])
    if ab > 0.15 and min(aa, bb) < 0.02:
        calls[is_male[:, None] & (calls == AB)] = BB if aa >= bb else AA
        if not by_direction:
            reading.note(
                "Males have one X, so their heterozygous calls on it mean the other allele."
            )
    aa, ab, bb = _shares(calls[~is_male])
    if ab < 0.02 and min(aa, bb) > 0.15 and not intercross:
        calls[~is_male[:, None] & (calls == BB)] = AB
        reading.note("Females' BB calls on the X are taken as AB, as a backcross requires.")
    is_reverse = np.zeros(len(calls), bool)
    if intercross:
        is_reverse = _directions(calls, ~is_male, direction, by_direction, reading)
    impossible = np.where(is_male, AB, np.where(is_reverse, AA, BB))
    if count := int((calls == impossible[:, None]).sum()):
        reading.note(
            f"{counted(count, 'call')} on the X cannot occur in the individual's sex and cross "
            "direction, and every analysis takes them as missing."
        )
    return XReading(is_male, is_reverse)


def lines_direction(calls: np.ndarray, direction: Groups | None, reading: Reading) -> XReading:
    """In sib-mated lines, two thirds of the X comes from the strain of the founding mother."""
    if direction is None:
        return XReading()
    if direction.basis == "guess":
        aa, _, bb = _counts(calls).T
        if (aa - bb) @ np.array([1, -1, 0])[direction.values] < 0:
            direction.swap()
    _note_direction(direction, reading)
    return XReading(is_reverse=direction.values == 1)


def _note_direction(direction: Groups, reading: Reading) -> None:
    reading.direction, reading.reverse = direction.column, direction.code(1)
    reading.note(
        f"Cross direction is read from '{direction.column}': {(direction.values == 0).sum():,} "
        f"forward and {(direction.values == 1).sum():,} reverse."
    )


def _counts(calls: np.ndarray) -> np.ndarray:
    """[individuals, 3]: the numbers of AA, AB and BB calls."""
    return np.stack([(calls == label).sum(axis=1) for label in (AA, AB, BB)], axis=1)


def _shares(calls: np.ndarray) -> np.ndarray:
    totals = _counts(calls).sum(axis=0)
    return totals / max(totals.sum(), 1)


def _is_autosomal(calls: np.ndarray) -> bool:
    """Whether heterozygotes go with either homozygote, some with both, as on an autosome."""
    aa, ab, bb = (_counts(calls) > 0).T
    either = min((ab & aa).sum(), (ab & bb).sum()) > 0.1 * len(calls)
    return not len(calls) or bool(either and _shares(calls)[1] > 0.38 and (aa & ab & bb).any())


def _not_an_x(reading: Reading) -> XReading:
    reading.repair("The chromosome named X segregates as an autosome does, and is treated as one.")
    return XReading(verdict="autosome")


def _check_sexes(calls: np.ndarray, sex: Groups, reading: Reading) -> None:
    """Numbers and unfamiliar words mean whichever sexes the X shows."""
    if sex.basis == "stated":
        return

    def hemizygous(value: int) -> bool:
        rows = calls[sex.values == value]
        aa, ab, bb = _shares(rows)
        return (rows > 0).any(axis=1).sum() >= 5 and ab < 0.1 and min(aa, bb) > 0.1

    alone = len(set(sex.values[sex.values >= 0].tolist())) == 1
    if hemizygous(0) and (alone or _shares(calls[sex.values == 1])[1] > 0.2):
        sex.swap()
        sex.basis = "stated"
        reading.note(f"The X shows that '{sex.code(1)}' in '{sex.column}' means male.")
    elif hemizygous(1):
        sex.basis = "stated"


def _without_sex(calls: np.ndarray, intercross: bool, reading: Reading) -> XReading:
    aa, ab, bb = _shares(calls)
    if min(aa, bb) < 0.03 or ab < 0.03:
        male = min(aa, bb) >= 0.03
        reading.note(
            f"No column gives sex. The calls on the X are those of {'' if male else 'fe'}males, "
            "so everyone is taken to be one."
        )
        return XReading(np.full(len(calls), male))
    if intercross and _is_autosomal(calls):
        return _not_an_x(reading)
    # A female and a male who are AA all along the X look alike, and guessing would fake a QTL.
    reading.repair(
        "Left out chromosome X: no column gives sex, and its calls show both sexes or directions "
        "without telling every individual's. Add a sex column, or name it with sex=."
    )
    return XReading(verdict="leave out")


def _complete_sexes(
    calls: np.ndarray, sex: Groups, intercross: bool, reading: Reading
) -> np.ndarray:
    aa, ab, bb = _counts(calls).T
    lacking = sex.values < 0
    female = lacking & (ab > 0.1 * (aa + ab + bb))
    male = lacking & ~female & (bb > 0) & ((aa > 0) | (not intercross))
    open_ = lacking & ~female & ~male
    calls[open_] = MISSING
    if lacking.any():
        reading.note(
            f"Sex is missing for {counted(int(lacking.sum()), 'individual')}. The X shows "
            f"{female.sum()} to be female and {male.sum()} male; the X calls of the other "
            f"{open_.sum()} are taken as missing."
        )
    mostly_male = (sex.values == 1).sum() > (sex.values == 0).sum()
    return (sex.values == 1) | male | (open_ & mostly_male)


def _directions(
    calls: np.ndarray,
    is_female: np.ndarray,
    direction: Groups | None,
    by_direction: bool,
    reading: Reading,
) -> np.ndarray:
    values = np.full(len(calls), -1) if direction is None else direction.values
    if by_direction and direction is not None:
        calls[(is_female & (values == 1))[:, None] & (calls == AA)] = BB
    aa, _, bb = _counts(calls).T * is_female

    def contradicted(value: int) -> bool:
        fits, clashes = (aa, bb)[:: -1 if value else 1]
        rows = values == value
        return clashes[rows].sum() > 4 * fits[rows].sum() and (clashes[rows] > 0).sum() >= 3

    if direction is not None:
        wrong = [value for value in (0, 1) if contradicted(value)]
        shown = [value for value in (0, 1) if (aa + bb)[values == value].any()]
        if wrong and wrong == shown:
            direction.swap()
            values = direction.values
            if direction.basis != "guess":
                reading.note(f"The females' X calls show the opposite of '{direction.column}'.")
        elif wrong:  # One code is used for the homozygote in both directions.
            rows = (is_female & (values == wrong[0]))[:, None]
            calls[rows & (calls == (AA if wrong[0] else BB))] = BB if wrong[0] else AA
            reading.note(f"Females' homozygous X calls are read according to '{direction.column}'.")
        _note_direction(direction, reading)

    forward, reverse = (
        (values == 0) | (values < 0) & (aa > bb),
        (values == 1) | (values < 0) & (bb > aa),
    )
    usual = reverse.sum() > forward.sum()
    lacking = (values < 0) & is_female
    # A lone homozygote of the other kind is likelier an error than another cross.
    if direction is None and min(forward.sum(), reverse.sum()) < max(3, 0.05 * lacking.sum()):
        forward = reverse = np.zeros(len(calls), bool)
    result = np.where(forward | reverse, reverse, usual)
    if lacking.any():
        reading.note(
            f"Cross direction is not given for {counted(int(lacking.sum()), 'female')}. Their X "
            f"calls show {(lacking & ~result).sum():,} forward and "
            f"{(lacking & result).sum():,} reverse."
        )
    return result
