"""Approximate likelihood ratio statistics for permuted genotypes, to say where a fit is worthwhile.

Each is built from Q(a, b) = U' H^-1 U, the gain that one Newton step from the null expects. For
the shuffled columns g, U = sum(a g), and H is their b-weighted sum of squares about their mean.
A vector holds one number for each of several loci, so a permutation only picks rows.
"""

import numpy as np

from qtlviz.stats.dglm_kernel import MQTL, MVQTL, VQTL, Loci, arrange
from qtlviz.stats.dglm_newton import (
    MEAN_SCORE,
    MEAN_WEIGHT,
    VARIANCE_SCORE,
    VARIANCE_WEIGHT,
    Work,
    evaluate,
    padded_table,
)
from qtlviz.stats.jit import kernel
from qtlviz.stats.lanes import if_positive, load, store, width, zeros

_MEAN, _OBSERVED, _EXPECTED = range(3)
_WEIGHTS = 5
"""The mean's slope and curvature, and the variance's slope and two curvatures, by individual."""


def scores(work: Work, loci: Loci, part: slice, test: int, orders: np.ndarray) -> np.ndarray:
    """The approximate statistic [P, loci] of a test at some loci, under each of orders [P, n]."""
    count, columns = part.stop - part.start, loci.mean.shape[1]
    size = columns * len(loci.mean_by)
    block = padded_table(2 * columns + _WEIGHTS, work.n, 1, dtype=np.float32)
    sums = padded_table((size + 2) * size, 1, dtype=np.float32)
    gains = padded_table(3, len(orders), count, dtype=np.float32)
    _gains(work, loci, part.start, part.stop, test, orders, block, sums, gains)
    mean, observed, expected = gains[:, :, :count]
    if test == MQTL:
        return mean
    # For a group whose variance is r times the rest's, the observed curvature misses by r^(1/3).
    return mean + np.cbrt(observed * observed * expected)


@kernel
def _gains(
    work: Work,
    loci: Loci,
    start: int,
    stop: int,
    test: int,
    orders: np.ndarray,
    block: np.ndarray,
    sums: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Fill gains [3, P, loci]: Q for the mean, and for the variance with each curvature."""
    table, columns = work.table, loci.mean.shape[1]
    for first in range(start, stop, width(block)):
        for lane in range(min(width(block), stop - first)):
            locus = first + lane
            if test != MVQTL or locus == start:
                arrange(work, loci, locus, test, loci.identity)
                evaluate(work)
            for i in range(work.n):
                # When the variance moves too, each group's mean is judged by its own spread.
                spread = 2 * table[VARIANCE_WEIGHT, i] if test == MVQTL else 1.0
                block[0, i, lane] = table[MEAN_SCORE, i]
                block[1, i, lane] = table[MEAN_WEIGHT, i] * spread + 1e-9
                block[2, i, lane] = table[VARIANCE_SCORE, i]
                block[3, i, lane] = table[VARIANCE_WEIGHT, i] + 1e-9
                block[4, i, lane] = 0.5
                for k in range(columns):
                    block[_WEIGHTS + k, i, lane] = loci.mean[locus, k, i]
                    block[_WEIGHTS + columns + k, i, lane] = loci.variance[locus, k, i]
        for kind in range(_OBSERVED if test == VQTL else _MEAN, 1 if test == MQTL else 3):
            if kind == _MEAN:
                genotypes, by = block[_WEIGHTS : _WEIGHTS + columns], loci.mean_by
                slope, curvature = block[0], block[1]
            else:
                genotypes, by = block[_WEIGHTS + columns :], loci.variance_by
                slope, curvature = block[2], block[2 + kind]
            _newton_gains(genotypes, by, slope, curvature, orders, sums, gains[kind], first - start)


@kernel
def _newton_gains(
    genotypes: np.ndarray,
    by: np.ndarray,
    slope: np.ndarray,
    curvature: np.ndarray,
    orders: np.ndarray,
    sums: np.ndarray,
    gains: np.ndarray,
    first: int,
) -> None:
    """gains[p, first:] = Q(slope, curvature) for genotypes [K, orders[p], lanes] times by [r, n].

    `sums` is room for H's rows, then U, then H's diagonal.
    """
    columns, n = genotypes.shape[:2]
    size = columns * len(by)
    u, diagonal = size * size, size * size + size
    mass = zeros(slope)
    for i in range(n):
        mass += load(curvature, i, 0)
    per_mass = 1.0 / mass
    for p in range(len(orders)):
        order = orders[p]
        for j in range(min(1, size - 1), size):
            for k in range(max(j, 1)):
                left, left_by = genotypes[j % columns], by[j // columns]
                right, right_by = genotypes[k % columns], by[k // columns]
                uj = uk = sj = sk = jj = jk = kk = zeros(slope)
                for i in range(n):
                    gj, gk = load(left, order[i], 0), load(right, order[i], 0)
                    if j >= columns:
                        gj, gk = gj * left_by[i], gk * right_by[i]
                    a, b = load(slope, i, 0), load(curvature, i, 0)
                    bj, bk = b * gj, b * gk
                    uj, uk, sj, sk = uj + a * gj, uk + a * gk, sj + bj, sk + bk
                    jj, jk, kk = jj + bj * gj, jk + bj * gk, kk + bk * gk
                store(sums, j * size + k, 0, jk - sj * sk * per_mass)
                store(sums, j * size + j, 0, jj - sj * sj * per_mass)
                store(sums, k * size + k, 0, kk - sk * sk * per_mass)
                store(sums, u + j, 0, uj)
                store(sums, u + k, 0, uk)
                store(sums, diagonal + j, 0, jj)
                store(sums, diagonal + k, 0, kk)
        gain = zeros(slope)
        for j in range(size):
            pivot, uj = load(sums, j * size + j, 0), load(sums, u + j, 0)
            floor = 1e-5 * load(sums, diagonal + j, 0) + 1e-20
            inverse = if_positive(pivot - floor, 1.0 / pivot, 0.0)
            gain += uj * uj * inverse
            for k in range(j + 1, size):
                ratio = load(sums, k * size + j, 0) * inverse
                store(sums, u + k, 0, load(sums, u + k, 0) - ratio * uj)
                for m in range(j + 1, k + 1):
                    entry = load(sums, k * size + m, 0) - ratio * load(sums, m * size + j, 0)
                    store(sums, k * size + m, 0, entry)
        store(gains, p, first, gain)
