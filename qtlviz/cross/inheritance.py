"""How genotypes run along a chromosome in each cross type: the tables of a Markov chain.

Every chain has the states AA, AB and BB. Those that a cross cannot produce have no probability.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from qtlviz.cross.calls import AA, AB, BB, NOT_AA, NOT_BB, X
from qtlviz.cross.cross import Cross

_COMPATIBLE = {AA: [0], AB: [1], BB: [2], NOT_BB: [0, 1], NOT_AA: [1, 2]}


@dataclass(frozen=True)
class Chain:
    start: np.ndarray
    """[3] genotype frequencies."""
    transition: Callable[[np.ndarray], np.ndarray]
    """Recombination fractions [m] to the chances [m, from, to] of the next genotype."""

    def emission(self, error_prob: float) -> np.ndarray:
        """[call, genotype] chances. A call that no possible genotype fits counts as missing."""
        possible = self.start > 0
        table = np.ones((6, 3))
        for call, states in _COMPATIBLE.items():
            fits = np.isin(range(3), states) & possible
            if fits.sum() == 1:
                table[call] = np.where(fits, 1 - error_prob, error_prob / (possible.sum() - 1))
            elif fits.any() and possible.all():
                table[call] = np.where(fits, 1 - error_prob / 2, error_prob)
        return table


def autosomal_chain(cross_type: str, generations: tuple[int, int] = (0, 0)) -> Chain:
    if cross_type in ("dh", "haploid"):
        return _two_lines(lambda r: r)
    if cross_type == "riself":
        return _two_lines(lambda r: 2 * r / (1 + 2 * r))
    if cross_type == "risib":
        return _two_lines(lambda r: 4 * r / (1 + 6 * r))
    return _pedigree(*{"bc": (1, 0), "f2": (0, 2)}.get(cross_type, generations))


def chains(cross: Cross, chromosome: str) -> list[tuple[np.ndarray, Chain]]:
    """The chain that each group of individuals (as row numbers) follows on a chromosome."""
    if chromosome != X or not cross.has_x:
        return [(np.arange(len(cross.ids)), autosomal_chain(cross.cross_type, cross.generations))]
    if cross.cross_type == "risib":
        forward = _two_lines(lambda r: 2 * r / (1 + 4 * r), share_a=2 / 3)
        by_stratum = {1: forward, 2: _relabelled(forward, [2, 1, 0])}
    else:
        # The X is followed as a backcross, with one meiosis a generation after the F1.
        s, t = cross.generations if cross.cross_type == "bcsft" else (1, 0)
        forward = _pedigree(max(1, s + t - (s == 0)), 0)
        male, reverse = _relabelled(forward, [0, 2, 1]), _relabelled(forward, [2, 0, 1])
        by_stratum = {0: male, 1: forward, 2: reverse}
    strata = x_strata(cross)
    return [(np.flatnonzero(strata == s), by_stratum[s]) for s in np.unique(strata)]


X_STRATA = ("males", "forward females", "reverse females")


def x_strata(cross: Cross) -> np.ndarray:
    """Each individual's place in `X_STRATA`. Inbred lines differ only by direction."""
    strata = 1 + (cross.is_reverse & (cross.cross_type != "bc"))
    if cross.is_male is not None and cross.cross_type != "risib":
        strata[cross.is_male] = 0
    return strata


def _two_lines(switch: Callable[[np.ndarray], np.ndarray], share_a: float = 0.5) -> Chain:
    """Homozygotes only, where `switch` gives the chance of going from AA to BB."""

    def transition(r: np.ndarray) -> np.ndarray:
        table = np.zeros((len(r), 3, 3))
        table[:, 0, 2] = switch(r)
        table[:, 2, 0] = switch(r) * share_a / (1 - share_a)
        table[:, 0, 0], table[:, 2, 2] = 1 - table[:, 0, 2], 1 - table[:, 2, 0]
        return table

    return Chain(np.array([share_a, 0, 1 - share_a]), transition)


def _relabelled(chain: Chain, source: list[int]) -> Chain:
    return Chain(chain.start[source], lambda r: chain.transition(r)[:, source][:, :, source])


def _pedigree(backcrosses: int, selfings: int) -> Chain:
    start = _two_locus_table(backcrosses, selfings, np.zeros(1))[0].sum(axis=1)
    return Chain(start, partial(_conditional, backcrosses, selfings))


def _conditional(backcrosses: int, selfings: int, r: np.ndarray) -> np.ndarray:
    joint = _two_locus_table(backcrosses, selfings, r)
    return joint / joint.sum(axis=2, keepdims=True).clip(min=1e-300)


def _two_locus_table(backcrosses: int, selfings: int, r: np.ndarray) -> np.ndarray:
    """The joint chances [m, 3, 3] of the genotypes at two loci in a BCsFt.

    As in R/qtl, t counts the F1 when there is no backcross, so an F2 is (0, 2). A haplotype is
    numbered 2 x its allele at the first locus + its allele at the second.
    """
    one, other = np.divmod(np.arange(16), 4)
    unit = np.eye(4)
    intact = (unit[one] + unit[other]) / 2
    crossed = (unit[one & 2 | other & 1] + unit[other & 2 | one & 1]) / 2
    gametes = intact + r[:, None, None] * (crossed - intact)
    pairs = np.zeros((len(r), 16))
    pairs[:, 3] = 1
    for _ in range(backcrosses):
        passed = (pairs[:, None] @ gametes)[:, 0]
        pairs = np.pad(passed, [(0, 0), (0, 12)])
    for _ in range(selfings - (backcrosses == 0)):
        pairs = ((gametes * pairs[:, :, None]).transpose(0, 2, 1) @ gametes).reshape(-1, 16)
    genotype_pair = 3 * (one // 2 + other // 2) + one % 2 + other % 2
    return (pairs @ np.eye(9)[genotype_pair]).reshape(-1, 3, 3)
