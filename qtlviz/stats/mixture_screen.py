"""Cheap scores that say at which loci a two-class fit is worth making.

A high gLOD needs the trait's distribution to differ between genotypes. Each score is a score test
for that: the squared correlations of the genotype columns with a few functions of the trait. No
one set of functions suits every shape of trait, so there are three.
"""

import numpy as np

from qtlviz.stats.linear import basis
from qtlviz.stats.mixture import Mixture
from qtlviz.stats.mixture_starts import parts

_MOST_COVARIATES = 2


class Features:
    """Sets of functions [F, n] of a trait, each made orthonormal after the covariates."""

    def __init__(self, mixture: Mixture, sets: list[np.ndarray]) -> None:
        bases = [basis(mixture.without_covariates(functions).T)[0] for functions in sets]
        self.values = np.hstack(bases).astype(np.float32)
        sizes = [functions.shape[1] for functions in bases]
        self.membership = np.repeat(np.eye(len(sets), dtype=np.float32), sizes, axis=0)


def slopes(mixture: Mixture, solution: np.ndarray) -> np.ndarray:
    """[2, n] the mixture's own score: each class's residuals, weighted by its posterior."""
    return mixture.posterior(solution) * (mixture.residual - parts(solution)[0])


def all_features(mixture: Mixture) -> Features:
    """The no-QTL mixture's slopes; the trait's first five moments; and a blend of the two that
    adds the runner-up mixtures and products with covariates."""
    # A mixture's slopes grow no faster than the trait, so plain powers would overrate outliers.
    powers = np.cumprod(np.tile(np.tanh(mixture.residual / 2), (5, 1)), axis=0)
    nulls = [slopes(mixture, solution) for solution in mixture.null.solutions]
    products = [column * powers[:2] for column in mixture.basis[1 : 1 + _MOST_COVARIATES]]
    return Features(mixture, [nulls[0], powers, np.vstack([*nulls, powers[:3], *products])])


class Screen:
    """Genotypes [loci, K, n], made orthonormal within each locus after null [n, p] is removed."""

    def __init__(self, genotypes: np.ndarray, null: np.ndarray) -> None:
        q = basis(null)[0]
        columns = genotypes - genotypes @ q @ q.T
        for k in range(columns.shape[1]):
            column = columns[:, k]
            for earlier in columns[:, :k].swapaxes(0, 1):
                column -= earlier * np.einsum("ln,ln->l", earlier, column)[:, None]
            length = np.linalg.norm(column, axis=1, keepdims=True)
            column /= np.where(length > 1e-5, length, np.inf)
        self._shape = (*columns.shape[:2], -1)
        self._columns = columns.reshape(-1, len(q)).astype(np.float32)

    def scores(self, features: Features, order: np.ndarray) -> np.ndarray:
        """[sets, loci] when individual i has the genome of `order[i]`."""
        values = np.empty_like(features.values)
        values[order] = features.values
        squares = np.square(self._columns @ values) @ features.membership
        return squares.reshape(self._shape).sum(axis=1).T
