"""What neighbouring markers show about codes and distances, from a sample of the calls."""

from dataclasses import dataclass

import numpy as np

from qtlviz.cross.calls import AA, BB
from qtlviz.cross.inheritance import Chain
from qtlviz.cross.maps import recombination_fraction

_PAIRS = 600
_STEPS = np.abs(np.subtract.outer(range(3), range(3)))  # Alleles changed between two genotypes.


def pairs_at(groups: np.ndarray, lag: int) -> np.ndarray:
    """Some markers that have another `lag` places on in their own group (chromosome)."""
    left = np.flatnonzero(groups[lag:] == groups[:-lag])
    return left[:: len(left) // _PAIRS + 1]


def pair_counts(cells: np.ndarray, left: np.ndarray, right: np.ndarray, size: int) -> np.ndarray:
    """[size, size]: how often two codes stand at a pair of markers, in either order."""
    both = cells[:, left].astype(np.intp) * size + cells[:, right]
    counts = np.bincount(both.ravel(), minlength=size * size).reshape(size, size)
    return counts + counts.T


def linked_counts(cells: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """`pair_counts` at markers just far enough apart to recombine. Code 0 is no call."""
    counts, lag = np.zeros((size, size), int), 1
    while len(left := pairs_at(groups, lag)):
        counts = pair_counts(cells, left, left + lag, size)
        if np.trace(counts[1:, 1:]) < 0.9 * counts[1:, 1:].sum():
            break
        lag *= 2
    return counts


def persistence(cells: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """For each code, from 0 to 1: how much likelier it is to recur next door than far away.

    A genotype runs along the chromosome. A failed call does not, or is as common far away.
    """
    left = pairs_at(groups, 1)
    near, far = (
        np.diag(counts) / counts[:, 1:].sum(axis=1).clip(min=1)
        for right in (left + 1, (left + len(groups) // 2) % len(groups))
        for counts in [pair_counts(cells, left, right, size)]
    )
    return (near - far) / (1 - far).clip(min=0.01)


@dataclass(frozen=True)
class Recombination:
    """The alleles that changed between some pairs of markers, and their distances on the map."""

    distances: np.ndarray
    typed: np.ndarray
    changes: float

    @classmethod
    def at(cls, calls: np.ndarray, left: np.ndarray, lag: int, pos: np.ndarray) -> "Recombination":
        one, other = calls[:, left], calls[:, left + lag]
        typed = (one >= AA) & (one <= BB) & (other >= AA) & (other <= BB)
        changes = float((np.abs(one - other) * typed).sum())
        return cls(pos[left + lag] - pos[left], typed.sum(axis=0), changes)

    @classmethod
    def spaced(cls, calls: np.ndarray, groups: np.ndarray, pos: np.ndarray) -> "Recombination":
        """At markers far enough apart for crossovers to outnumber genotyping errors."""
        lag, found = 1, cls.at(calls, pairs_at(groups, 1), 1, pos)
        shares = np.bincount(calls[:, :: calls.shape[1] // 100 + 1].ravel(), minlength=6)[1:4]
        unlinked = shares @ _STEPS @ shares / max(shares.sum(), 1) ** 2
        while found.changes < 0.25 * unlinked * found.typed.sum():
            lag *= 2
            if 3 * (groups[lag:] == groups[:-lag]).sum() < len(groups):
                break
            found = cls.at(calls, pairs_at(groups, lag), lag, pos)
        return found

    def scale(self, chain: Chain) -> float:
        """The cM per unit of the map at which the chain gives as many changes. NaN if unknown."""
        reach = float(self.distances @ self.typed) / max(int(self.typed.sum()), 1)
        if reach <= 0 or self.changes < 20:
            return np.nan
        lengths = np.r_[0, np.geomspace(1e-3, 500, 80)]
        joint = chain.start[:, None] * chain.transition(recombination_fraction(lengths))
        rates = (joint * _STEPS).sum(axis=(1, 2))
        scales = np.geomspace(0.01, 300, 60) / reach
        expected = np.interp(np.outer(scales, self.distances), lengths, rates) @ self.typed
        if self.changes > 0.85 * rates[-1] * self.typed.sum():
            return np.nan  # The markers are all but unlinked, which says nothing of their units.
        return float(np.exp(np.interp(self.changes, expected, np.log(scales))))
