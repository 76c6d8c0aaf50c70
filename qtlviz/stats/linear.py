"""Small least-squares problems: ranks, single fits, and a solver for use inside kernels."""

from dataclasses import dataclass

import numpy as np

from qtlviz.stats.jit import kernel

DEPENDENT = 1e-10
"""A column is dependent if those before it leave less than this share of its sum of squares."""


def basis(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis [n, rank] built from left to right, and which columns added to it."""
    rows = np.empty((design.shape[1], len(design)))
    kept = np.zeros(design.shape[1], bool)
    rank = 0
    for index, column in enumerate(np.asarray(design, float).T):
        # What the first column (the intercept) leaves is the yardstick, so offsets do not count.
        rest = column - (rows[:1] @ column) @ rows[:1] if rank else column
        yardstick = max(DEPENDENT * (rest @ rest), 1e-26 * (column @ column))
        for _ in range(2):
            rest = rest - (rows[:rank] @ rest) @ rows[:rank]
        if rest @ rest > yardstick:
            rows[rank], kept[index] = rest / np.sqrt(rest @ rest), True
            rank += 1
    return np.ascontiguousarray(rows[:rank].T), kept


@dataclass(frozen=True, eq=False)
class LinearFit:
    coefficients: np.ndarray
    """NaN for a dependent column, as are its row and column of the covariance."""
    covariance: np.ndarray
    fitted: np.ndarray
    rss: float
    rank: int
    loglik: float

    @property
    def standard_errors(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance))


def fit(y: np.ndarray, design: np.ndarray, weights: np.ndarray | None = None) -> LinearFit:
    """Weighted least squares of y [n] on design [n, p]."""
    n, p = design.shape
    root = np.ones(n) if weights is None else np.sqrt(weights)
    weighted = design * root[:, None]
    q, kept = basis(weighted)
    inverse = np.linalg.inv(np.triu(q.T @ weighted[:, kept]))
    effects = q.T @ (y * root)
    fitted = q @ effects / root
    rss = max(float(np.sum(((y - fitted) * root) ** 2)), np.finfo(float).tiny)
    coefficients, covariance = np.full(p, np.nan), np.full((p, p), np.nan)
    coefficients[kept] = inverse @ effects
    covariance[np.ix_(kept, kept)] = inverse @ inverse.T * rss / max(n - len(effects), 1)
    loglik = -n / 2 * (np.log(2 * np.pi * rss / n) + 1) + np.log(root).sum()
    return LinearFit(coefficients, covariance, fitted, rss, len(effects), float(loglik))


def variance_explained(lod: np.ndarray | float, n: int) -> np.ndarray:
    """The share of the null model's residual variance, for a constant-variance model."""
    return 1 - 10 ** (-2 * np.asarray(lod) / n)


def explained_to_lod(explained: np.ndarray, n: np.ndarray | int) -> np.ndarray:
    """The inverse of `variance_explained`. Even a perfect fit gets a finite LOD."""
    return -n / 2 * np.log1p(-explained.clip(0, 1 - 1e-12)) / np.log(10)


@kernel(fastmath=True)
def solve(gram: np.ndarray, right: np.ndarray, size: int) -> float:
    """Solve gram x = right in the leading `size` rows, and return right' x.

    Reads and overwrites the lower triangle of `gram` with its Cholesky factor (holding the
    diagonal's reciprocals), and overwrites `right` with x. A dependent column gets x = 0.
    """
    explained = 0.0
    for j in range(size):
        pivot, value = gram[j, j], right[j]
        for k in range(j):
            entry = gram[j, k]
            for m in range(k):
                entry -= gram[j, m] * gram[k, m]
            entry *= gram[k, k]
            gram[j, k] = entry
            pivot -= entry * entry
            value -= entry * right[k]
        gram[j, j] = 1 / np.sqrt(pivot) if pivot > DEPENDENT * abs(gram[j, j]) else 0.0
        right[j] = value * gram[j, j]
        explained += right[j] * right[j]
    for j in range(size - 1, -1, -1):
        value = right[j]
        for k in range(j + 1, size):
            value -= gram[k, j] * right[k]
        right[j] = value * gram[j, j]
    return explained
