"""Haley-Knott regression at many loci and for many permutations at once.

A fit needs only sums over individuals of a genotype column times something about the individual.
So permuting the individuals' side and multiplying matrices gives every fit's sums in one go.
"""

import numpy as np

from qtlviz.stats.jit import kernel
from qtlviz.stats.linear import DEPENDENT, basis, explained_to_lod


class RegressionScan:
    """The test of y ~ null + genotype + genotype x interactive against y ~ null.

    y is [n], null [n, p] and interactive [n, r]. Give `strata` if permutations will stay within
    them: covariates that are constant within strata then cost nothing.
    """

    def __init__(
        self,
        y: np.ndarray,
        null: np.ndarray,
        interactive: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        strata: np.ndarray | None = None,
    ) -> None:
        self.n = n = len(y)
        root = np.ones(n) if weights is None else np.sqrt(weights)
        terms = np.ones((n, 1)) if interactive is None else np.c_[np.ones(n), interactive]
        self._multipliers = basis(terms)[0].T * root
        self._plain = weights is None and len(self._multipliers) == 1

        fixed = np.zeros(null.shape[1], bool)
        if self._plain:
            labels = np.zeros(n) if strata is None else strata
            _, first, stratum = np.unique(labels, return_index=True, return_inverse=True)
            fixed = (null == null[first[stratum]]).all(axis=0)
        order = np.argsort(~fixed, kind="stable")
        q, kept = basis(null[:, order] * root[:, None])
        residual = (y - y.mean()) * root
        residual -= q @ (q.T @ residual)
        residual /= max(np.linalg.norm(residual), np.finfo(float).tiny)
        count = int((kept & fixed[order]).sum())
        self._fixed = q[:, :count] / np.sqrt(n)
        self._moving = self._multipliers[:, None] * np.c_[q[:, count:], residual].T

    @property
    def cost(self) -> int:
        """Roughly the multiplications for one genotype column and one permutation."""
        return self._moving.size + (0 if self._plain else 2 * len(self._moving) ** 2 * self.n)

    def lod(self, genotypes: np.ndarray) -> np.ndarray:
        """The LOD [loci] for genotypes [loci, columns, n]."""
        return explained_to_lod(self._explained(genotypes, np.arange(self.n)[None])[:, 0], self.n)

    def maxima(self, genotypes: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """The highest LOD [permutations] of `genotypes[:, :, order]` for each row of `orders`."""
        return explained_to_lod(self._explained(genotypes, orders).max(axis=0), self.n)

    def _explained(self, genotypes: np.ndarray, orders: np.ndarray) -> np.ndarray:
        loci, columns, n = genotypes.shape
        count, size = len(orders), columns * len(self._multipliers)
        inverse = np.empty_like(orders)
        np.put_along_axis(inverse, orders, np.arange(n, dtype=orders.dtype)[None], axis=1)

        def sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            return left.reshape(-1, n) @ right.take(inverse, axis=-1).reshape(-1, n).T

        cross = sums(genotypes, self._moving).reshape(loci, size, -1, count)
        if self._plain:
            gram = np.einsum("lkn,ljn->lkj", genotypes, genotypes)[..., None] / n
        else:
            terms = len(self._multipliers)
            gram = sums(
                genotypes[:, :, None] * genotypes[:, None],
                self._multipliers[:, None] * self._multipliers,
            ).reshape(loci, columns, columns, terms, terms, count)
            gram = gram.transpose(0, 1, 3, 2, 4, 5).reshape(loci, size, size, count)
        fixed = (genotypes.reshape(-1, n) @ self._fixed).reshape(loci, columns, -1)
        explained = np.zeros((loci, count))
        _eliminate(np.ascontiguousarray(gram), fixed, cross, explained)
        return explained


@kernel(fastmath=True)
def _eliminate(
    gram: np.ndarray, fixed: np.ndarray, cross: np.ndarray, explained: np.ndarray
) -> None:
    """Add b' M^-1 b to explained [loci, P], where M = gram - F F' - C C'.

    gram [loci, D, D, P or 1] holds the products of the D added columns. F = fixed [loci, D, f]
    and C = cross[:, :, :-1] hold their products with the null's orthonormal basis, and
    b = cross[:, :, -1] those with the unit residual. cross is [loci, D, c + 1, P].
    """
    loci, size, depth, count = cross.shape
    matrix = np.empty((size, size, count))
    right = np.empty((size, count))
    scale = np.empty(count)
    stride = 1 if gram.shape[3] == count else 0
    for locus in range(loci):
        for j in range(size):
            for p in range(count):
                right[j, p] = cross[locus, j, depth - 1, p]
            for k in range(j + 1):
                known = 0.0
                for c in range(fixed.shape[2]):
                    known += fixed[locus, j, c] * fixed[locus, k, c]
                for p in range(count):
                    matrix[j, k, p] = gram[locus, j, k, np.uint64(p * stride)] - known
                for c in range(depth - 1):
                    for p in range(count):
                        matrix[j, k, p] -= cross[locus, j, c, p] * cross[locus, k, c, p]
        for j in range(size):
            for p in range(count):
                floor = DEPENDENT * gram[locus, j, j, np.uint64(p * stride)] + 1e-20
                scale[p] = 1 / matrix[j, j, p] if matrix[j, j, p] > floor else 0.0
                explained[locus, p] += right[j, p] * right[j, p] * scale[p]
            for k in range(j + 1, size):
                for p in range(count):
                    right[k, p] -= matrix[k, j, p] * scale[p] * right[j, p]
                for m in range(j + 1, k + 1):
                    for p in range(count):
                        matrix[k, m, p] -= matrix[k, j, p] * scale[p] * matrix[m, j, p]
