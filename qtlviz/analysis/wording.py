"""Phrases that the findings share."""

from collections.abc import Iterable


def p_text(p: float) -> str:
    """`p = 0.0063`. Far past the permutations, only a bound can be trusted."""
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def p_cell(p: float) -> str:
    """`p_text` for a table whose heading already says p."""
    return p_text(p).removeprefix("p ").removeprefix("= ")


def place(chromosome: str, pos: float) -> str:
    """`chr 6 at 19 cM`, without doubling a prefix that the name already has."""
    prefix = "" if chromosome.lower().startswith(("chr", "lg")) else "chr "
    return f"{prefix}{chromosome} at {pos:.0f} cM"


def joined(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
