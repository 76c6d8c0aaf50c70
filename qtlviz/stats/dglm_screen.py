"""Approximate likelihood ratio statistics for permuted genotypes, to say where a fit is worthwhile.

Each is built from Q(a, b) = U' H^-1 U, the gain that one Newton step from the null expects. For
the shuffled columns g, U = sum(a g), and H is their b-weighted sum of squares about their mean.
A vector holds one number for each of several loci, so a permutation only picks rows.
"""

import numpy as np

from qtlviz.stats.dglm_kernel import MQTL, MQTL_WHOLE, MVQTL, VQTL, Loci, arrange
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
from qtlviz.stats.lanes import NARROW_BYTES, if_positive, sized, store

load, zeros, width = sized(NARROW_BYTES)

_MEAN, _OBSERVED, _EXPECTED = range(3)
_WEIGHTS = 5
"""The mean's slope and curvature, and the variance's slope and two curvatures, by individual."""


def scores(work: Work, loci: Loci, part: slice, test: int, orders: np.ndarray) -> np.ndarray:
    """The approximate statistic [P, loci] of a test at some loci, under each of orders [P, n]."""
    count, columns = part.stop - part.start, loci.mean.shape[1]
    size = columns * len(loci.mean_by)
    block = padded_table(2 * columns + _WEIGHTS, work.n, 1, dtype=np.float32)
    block[_WEIGHTS - 1] = 0.5
    sums = padded_table((size + 2) * size, 1, dtype=np.float32)
    gains = padded_table(3, len(orders), count, dtype=np.float32)
    _gains(work, loci, part.start, part.stop, test, orders, block, sums, gains)
    mean, observed, expected = gains[:, :, :count]
    if test in (MQTL, MQTL_WHOLE):
        return mean
    # For a group whose variance is r times the rest's, the observed curvature misses by r^(1/3).
    return mean + np.cbrt(observed * observed * expected)


def margins(
    residuals: np.ndarray,
    smallest: np.ndarray,
    size: int,
    multipliers: int,
    most_tied: int,
    low_counts: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """least and slack [schemes, L], such that a statistic is at most (score + least) x slack.

    A score leaves out how the model's other coefficients, `size` in all, give way. That part grows
    with their number and with the skew and tails of the standardised residuals [n], and shrinks
    with the smallest genotype group [L]. The constants cover the worst errors seen in simulations.
    """
    n = len(residuals)
    skew, kurtosis = min(abs(np.mean(residuals**3)), 4), min(np.mean(residuals**4), 30)
    of_shape = np.full(MQTL_WHOLE + 1, 14 * skew + 2 * kurtosis + 20 * low_counts)
    of_shape[MQTL] = 4 + 3 * skew
    of_groups = (6 + 6 * multipliers + of_shape[:, None]) / (smallest - 6).clip(min=1)
    of_covariates = max(size - 8, 0) * (2 + kurtosis / 2) * (1 + 2 * skew) / max(n - 2 * size, 1)
    # A group this small can have a second maximum, with a small variance about a distant mean.
    fickle = smallest < (20 if most_tied > n / 4 else 12)
    slack = np.where(fickle, np.inf, 1.05 + of_covariates + of_groups)
    least = np.full_like(slack, 0.3)
    # Refitting the null adds an error that does not vanish with the score.
    least[MQTL_WHOLE] += slack[MQTL_WHOLE] - 1
    return least, slack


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
    both = test in (MVQTL, MQTL_WHOLE)
    of_mean, of_variance = test != VQTL, test in (VQTL, MVQTL)
    for first in range(start, stop, width(block)):
        for lane in range(min(width(block), stop - first)):
            locus = first + lane
            if locus == start or not both:
                arrange(work, loci, locus, np.intp(MVQTL) if both else test, loci.identity)
                evaluate(work)
            # With both shuffled there is one null for all loci, which the first block lays out.
            for i in range(0 if both and first > start else work.n):
                if of_mean:
                    # When the variance moves too, each group's mean is judged by its own spread.
                    spread = 2 * table[VARIANCE_WEIGHT, i] if both else 1.0
                    block[0, i, lane] = table[MEAN_SCORE, i]
                    block[1, i, lane] = table[MEAN_WEIGHT, i] * spread + 1e-9
                if of_variance:
                    block[2, i, lane] = table[VARIANCE_SCORE, i]
                    block[3, i, lane] = table[VARIANCE_WEIGHT, i] + 1e-9
            for k in range(0 if of_mean else columns, 2 * columns if of_variance else columns):
                column = loci.mean[locus, k] if k < columns else loci.variance[locus, k - columns]
                for i in range(work.n):
                    block[_WEIGHTS + k, i, lane] = column[i]
        for kind in range(_MEAN if of_mean else _OBSERVED, 3 if of_variance else 1):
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
