"""The ways in which genotypes are commonly written."""

import re
import unicodedata
from collections.abc import Collection

from qtlviz.cross.calls import AA, AB, BB, NOT_AA, NOT_BB
from qtlviz.io.names import NO_VALUE, whole

NO_CALL = {text.upper() for text in NO_VALUE} | {"U", "UU", "..", "??", "__", "-9", "-99", "-999"}
NO_CALL |= {"NC", "NOCALL", "FAIL", "FAILED", "UNKNOWN", "UNK", "ND", "-.", "N/A", "-/-", "./."}
MAYBE_NO_CALL = {"N", "NN", "X", "XX", "M", "9", "99", "999", "-1", "00"}
"""Each of these stands for a failed call in some files and for a genotype in others."""
HETEROZYGOTE = {"H", "HH", "HET", "HETERO", "HETEROZYGOUS", "HETEROZYGOTE", "HT", "HZ", "F1"}

LETTERS = {"A": AA, "AA": AA, "AB": AB, "B": BB, "BB": BB, "D": NOT_BB, "C": NOT_AA}
LETTERS |= {"NOTBB": NOT_BB, "NOTB": NOT_BB, "-A": NOT_BB, "A_": NOT_BB}
LETTERS |= {"NOTAA": NOT_AA, "NOTA": NOT_AA, "-B": NOT_AA, "B_": NOT_AA}
LETTERS |= dict.fromkeys(HETEROZYGOTE, AB)
NUMBERS = (
    {"1": AA, "2": AB, "3": BB, "4": NOT_BB, "5": NOT_AA},
    {"0": AA, "1": AB, "2": BB},
    {"-1": AA, "0": AB, "1": BB},
    {"0": AA, "0.5": AB, "1": BB},
)

# Outcrosses as R/qtl, OneMap and JoinMap write them.
_FOUR_WAY = ({"AC", "AD", "BC", "BD"}, {"LL", "LM", "NN", "NP"}, {"HK", "LM"}, {"HK", "NP"})


def token(code: str, keep_case: bool = False) -> str:
    """One spelling for the ways of writing a code: `b/a`, `BA` and `AB`, or `1.0` and `1`."""
    text = unicodedata.normalize("NFKC", code).replace("−", "-")
    if text.upper() in NO_CALL:
        return ""
    text = re.sub(r"\s", "", whole(text).replace(",", "."))
    text = re.sub(r"^(.)[/|:_](.)$", r"\1\2", text if keep_case else text.upper())
    if text in NO_CALL:
        return ""
    is_pair = len(text) == 2 and text not in HETEROZYGOTE and not re.fullmatch(r"[-A-Z]\d", text)
    return "".join(sorted(text)) if is_pair else text


def allele_pairs(common: Collection[str]) -> dict[str, int] | None:
    """The labels for codes that spell out two alleles, such as SS, SR and RR."""
    spelled = [code for code in common if code not in HETEROZYGOTE]
    alleles = sorted({letter for code in spelled for letter in code})
    lengths = {len(code) for code in spelled}
    if len(alleles) != 2 or 2 not in lengths or lengths - {1, 2}:
        return None
    one, other = alleles
    table = {one: AA, 2 * one: AA, one + other: AB, other: BB, 2 * other: BB}
    table |= {f"NOT{2 * other}": NOT_BB, f"NOT{2 * one}": NOT_AA}
    return dict.fromkeys(HETEROZYGOTE, AB) | table if set(spelled) <= table.keys() else None


def is_four_way(common: Collection[str]) -> bool:
    """Whether the codes are those of an outcross, or name more than two founders."""
    numbers = {int(code) for code in common if code.isdecimal() and len(code) <= 2}
    founders = {letter for code in common if len(code) <= 2 for letter in code}
    return (
        any(codes <= set(common) for codes in _FOUR_WAY)
        or len(numbers & {5, 6, 7, 8}) >= 3
        or (founders >= set("ABCDEF"))
    )
