"""Regression with two hidden classes, for many models of one trait."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qtlviz.stats import mixture_kernel as core
from qtlviz.stats import mixture_starts as guesses
from qtlviz.stats.lanes import BYTES
from qtlviz.stats.linear import basis
from qtlviz.stats.mixture_likelihood import DESIGN, INVERSE

_PRECISE, _ROUGH = 1e-9, 1e-4
_SAME_MAXIMUM = 0.02
_NULLS_KEPT = 3


@dataclass(frozen=True, eq=False)
class Fits:
    """The fits of M models. Log-likelihoods are natural, and on the trait's own scale."""

    one_class: np.ndarray
    two_class: np.ndarray
    rank: np.ndarray
    """The independent columns, covariates included."""
    converged: np.ndarray
    solutions: np.ndarray
    """[M, 2, n + 2] for each class its fitted means, its share and its SD, in the units of
    `Mixture.residual`. Any of them can start another fit."""

    def take(self, rows: np.ndarray) -> "Fits":
        return Fits(*(values[rows] for values in vars(self).values()))


class Mixture:
    """A trait y [n] and its covariates [n, p], intercept first, to which models add columns.

    `precise` fits are float64 and fully converged. The others are float32, twice as fast, and
    good to about 0.001 LOD: enough to compare models and for permutations.
    """

    def __init__(self, y: np.ndarray, covariates: np.ndarray, precise: bool = False) -> None:
        self.y, self.n, self.precise = y, len(y), precise
        self.basis = np.ascontiguousarray(basis(covariates)[0].T * np.sqrt(self.n))
        residual = self.without_covariates(self.without_covariates(y))
        self.scale = max(float(np.sqrt(residual @ residual / self.n)), np.finfo(float).tiny)
        self.residual, self.offset = residual / self.scale, y - residual
        self.order = np.arange(self.n, dtype=np.uint32)

    def without_covariates(self, values: np.ndarray) -> np.ndarray:
        """What the covariates leave of values [..., n]."""
        return values - values @ self.basis.T @ self.basis / self.n

    def paired(self, order: np.ndarray, precise: bool = False) -> "Mixture":
        """The same trait, where individual i takes entry `order[i]` of each column."""
        other = copy.copy(self)
        other.order, other.precise = order.astype(np.uint32), precise
        return other

    def fit(
        self,
        columns: np.ndarray,
        models: np.ndarray,
        starts: np.ndarray | None = None,
        splits: np.ndarray | None = None,
        separate: int | None = None,
        scaled: bool = False,
    ) -> Fits:
        """Fit models [M, J], which list rows of columns [C, n], each from the best of `starts`.

        starts is [S, 2, n + 2], or [M, S, 2, n + 2] to give each model its own. Without any, only
        one class is fitted. `mixture_kernel.fit_models` explains the rest.
        """
        n, (count, added) = self.n, models.shape
        starts = np.empty((0, 2, n + 2)) if starts is None else starts
        starts = np.ascontiguousarray(starts if starts.ndim == 4 else starts[None])
        most = len(self.basis) + added
        summary = np.zeros((count, core.SUMMARY))
        solutions = np.zeros((count if starts.size else 0, 2, n + 2))
        core.fit_models(
            self.residual,
            self.basis,
            _read_only(columns),
            self.order,
            np.ascontiguousarray(models, np.int64),
            starts,
            np.zeros((starts.shape[1], 0)) if splits is None else splits,
            added if separate is None else separate,
            scaled,
            _PRECISE if self.precise else _ROUGH,
            _table(DESIGN + most, max(n, 2 * most), np.float64 if self.precise else np.float32),
            _table(INVERSE + 2 * most + 3, 2 * most + 3, np.float64),
            summary,
            solutions,
        )
        units = n * np.log(self.scale)
        return Fits(
            summary[:, core.ONE_CLASS] - units,
            summary[:, core.TWO_CLASS] - units,
            summary[:, core.RANK].astype(int),
            summary[:, core.CONVERGED] > 0,
            solutions,
        )

    def lod(self, columns: np.ndarray, models: np.ndarray) -> np.ndarray:
        """The ordinary, one-class LOD of each model."""
        loglik = self.fit(columns, np.vstack([models, np.full(models.shape[1], -1)])).one_class
        return (loglik[:-1] - loglik[-1]) / np.log(10)

    def maxima(self, starts: np.ndarray) -> Fits:
        """The highest distinct maxima that the covariates alone reach from starts, best first."""
        fits = self.fit(np.empty((0, self.n)), np.empty((len(starts), 0)), starts[:, None])
        ranked = np.argsort(-fits.two_class, kind="stable")
        distinct = np.append(True, -np.diff(fits.two_class[ranked]) > _SAME_MAXIMUM)
        return fits.take(ranked[distinct][:_NULLS_KEPT])

    @cached_property
    def null(self) -> Fits:
        """The mixture with no QTL, and its runners-up, one of which a QTL may make the best."""
        return self.maxima(guesses.null_starts(self.basis))

    def improve_null(self, starts: np.ndarray) -> bool:
        """Try more starts for `null`, and say whether its best got better."""
        before = self.null
        self.null = self.maxima(np.concatenate([before.solutions, starts]))
        return bool(self.null.two_class[0] > before.two_class[0] + _SAME_MAXIMUM)

    def fit_loci(self, columns: np.ndarray, models: np.ndarray) -> Fits:
        """Fit two classes at single loci, from the whole set of deterministic starts."""
        starts, splits = guesses.locus_starts(self.null.solutions)
        return self.fit(columns, models, starts, splits[:, : models.shape[1]].copy())

    def posterior(self, solution: np.ndarray) -> np.ndarray:
        """[2, n] each individual's chance of belonging to each class."""
        means, shares, sds = guesses.parts(solution)
        density = np.log(shares / sds) - 0.5 * ((self.residual - means) / sds) ** 2
        return np.exp(density - np.logaddexp(*density))

    def in_trait_units(self, solution: np.ndarray) -> np.ndarray:
        means, shares, sds = guesses.parts(solution)
        return np.concatenate([self.offset + self.scale * means, shares, self.scale * sds], -1)

    def in_own_units(self, solution: np.ndarray) -> np.ndarray:
        means, shares, sds = guesses.parts(solution)
        return np.concatenate([(means - self.offset) / self.scale, shares, sds / self.scale], -1)


def parameter_count(rank: int, classes: int) -> int:
    """Each class has its coefficients and a variance, and two classes have a share."""
    return classes * (rank + 2) - 1


def aicc(loglik: float, parameters: int, n: int) -> float:
    """-2 log L + 2p + 2p(p + 1) / (n - p - 1), or infinity if n is too small for that."""
    if n <= parameters + 1:
        return np.inf
    return -2 * loglik + 2 * parameters * n / (n - parameters - 1)


def _table(rows: int, length: int, dtype: type) -> np.ndarray:
    """Zeros, in rows of whole `Lanes` that start on cache lines."""
    size = np.dtype(dtype).itemsize
    row_bytes = -(-length * size // BYTES) * BYTES
    raw = np.zeros(rows * row_bytes + BYTES, np.uint8)
    start = -raw.ctypes.data % BYTES
    return raw[start : start + rows * row_bytes].view(dtype).reshape(rows, -1)


def _read_only(columns: np.ndarray) -> np.ndarray:
    """numba would compile the kernel again for an array that differs only in this flag."""
    view = np.ascontiguousarray(columns, float).view()
    view.flags.writeable = False
    return view
