"""Linkage as a correlation between allele counts, which keeps its sign and is a matrix product."""

from dataclasses import dataclass

import numpy as np

from qtlviz.cross.calls import AA, MISSING, X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import autosomal_chain, chains
from qtlviz.cross.maps import recombination_fraction
from qtlviz.cross.probabilities import Genome

_DOSAGE = np.array([0, -1, 0, 1, -1 / 3, 1 / 3], np.float32)
"""By call: the expected number of B alleles, less one."""


@dataclass(frozen=True)
class Dosages:
    """[loci, individuals], centred, and 0 where `typed` is 0."""

    values: np.ndarray
    typed: np.ndarray
    entropy: np.ndarray
    """[loci] of the calls, in log10: the most LOD that one individual can add."""

    @classmethod
    def of(cls, cross: Cross) -> "Dosages":
        from qtlviz.stats.tallies import count_calls

        calls = np.ascontiguousarray(cross.calls.T)
        typed = (calls != MISSING).astype(np.float32)
        on_x = (cross.markers["chr"] == X).to_numpy()
        counts = count_calls(cross.calls.copy())[:, AA:]
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
        entropy = -(shares * np.log10(shares.clip(min=1e-9))).sum(axis=1, dtype=np.float32)
        return cls(_centred(cross, _DOSAGE[calls], typed, on_x), typed, entropy)

    @classmethod
    def expected(cls, cross: Cross, whole: Genome) -> "Dosages":
        values = whole.additive.astype(np.float32)
        typed, on_x = np.ones_like(values), (whole.loci["chr"] == X).to_numpy()
        return cls(_centred(cross, values, typed, on_x), typed, typed[:, 0])

    def __getitem__(self, rows: slice | np.ndarray) -> "Dosages":
        return Dosages(self.values[rows], self.typed[rows], self.entropy[rows])


def _centred(cross: Cross, values: np.ndarray, typed: np.ndarray, on_x: np.ndarray) -> np.ndarray:
    """The X is centred within each sex and direction, which would otherwise pass for linkage."""

    def centre(block: np.ndarray, seen: np.ndarray) -> np.ndarray:
        block -= seen * (block.sum(axis=1) / seen.sum(axis=1).clip(min=1))[:, None]
        return block

    centre(values, typed)
    for members, _ in chains(cross, X):
        cells = np.ix_(on_x, members)
        values[cells] = centre(values[cells], typed[cells])
    return values


@dataclass(frozen=True)
class Association:
    """[loci, other loci], over the `n` individuals typed at both."""

    r: np.ndarray
    n: np.ndarray
    entropy: np.ndarray

    @classmethod
    def of(cls, one: Dosages, other: Dosages) -> "Association":
        squares = (one.values**2 @ other.typed.T) * (one.typed @ (other.values**2).T)
        r = one.values @ other.values.T / np.sqrt(squares + np.float32(1e-3))
        entropy = np.minimum(one.entropy[:, None], other.entropy)
        return cls(r.clip(-0.9999, 0.9999), one.typed @ other.typed.T, entropy)

    @property
    def lod(self) -> np.ndarray:
        """The regression's LOD, held to what the calls can tell: two markers that share one
        rare call are perfectly correlated, but hardly linked."""
        squared = self.r**2
        return self.n * np.minimum(-0.5 * np.log10(1 - squared), self.entropy * squared)


def expected_correlation(cross: Cross) -> tuple[np.ndarray, np.ndarray]:
    """Distances in cM, and the correlation that this cross type gives at each."""
    distances = np.linspace(0, 150, 151)
    chain = autosomal_chain(cross.cross_type, cross.generations)
    centred = np.arange(3) - chain.start @ np.arange(3)
    weighted = chain.start * centred
    covariance = chain.transition(recombination_fraction(distances)) @ centred @ weighted
    return distances, covariance / (weighted @ centred)
