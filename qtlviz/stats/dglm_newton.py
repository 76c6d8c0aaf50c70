"""The double generalized linear model's likelihood, and Newton's method on it.

With m the mean's linear predictor, v the log dispersion's and d the unit deviance, the kernels
maximise -sum(v + prior x exp(-v) x d), which is twice the log-likelihood up to a constant. For a
Gaussian d = (y - m)^2. For counts it is Poisson's deviance at the mean exp(m), which makes this
the extended quasi-likelihood.
"""

from typing import NamedTuple

import numpy as np

from qtlviz.stats.jit import kernel
from qtlviz.stats.lanes import BYTES, NARROW_BYTES, exp, load, sized, store, total, width, zeros
from qtlviz.stats.linear import solve

narrow_load, narrow_zeros, narrow_width = sized(NARROW_BYTES)

# The rows of a workspace's table. Its columns are individuals, padded with zeros.
Y, OFFSET, PRIOR, SATURATED, PRESENT = range(5)
"""The data. m starts at OFFSET, SATURATED is y log y - y, and each counts PRESENT times."""
MEAN_WEIGHT, MEAN_SCORE, VARIANCE_WEIGHT, VARIANCE_SCORE, SCRATCH = range(5, 10)
"""Each individual's curvature and slope of the log-likelihood, in m and in v."""
COLUMNS = 10
"""The mean's design starts at this row, and the variance's follows it, intercept first."""
TILE = 4

CONVERGED, BEATEN, COLLAPSED, FAILED = range(4)
_MOST_EVALUATIONS = 200
_MOST_UNEVEN = 1000.0
"""The precisions' mean over their geometric mean, past which a variance is heading for zero."""
_TRUSTED_GAIN = 1.5
"""While Newton's method expects to gain less than this, it cannot gain many times more."""


class Work(NamedTuple):
    """One model's data and room to fit it, for one thread."""

    table: np.ndarray
    coefficients: np.ndarray
    step: np.ndarray
    hessian: np.ndarray
    factor: np.ndarray
    n: int
    means: int
    """How many of the coefficients are the mean's."""
    poisson: bool


def padded_table(*shape: int, dtype: type = np.float64) -> np.ndarray:
    """Zeros whose rows are lengthened to whole vectors, and aligned for them."""
    item = np.dtype(dtype).itemsize
    shape = (*shape[:-1], shape[-1] + -shape[-1] % (BYTES // item))
    size = int(np.prod(shape))
    room: np.ndarray = np.zeros(size + BYTES // item, dtype)
    start = -room.ctypes.data % BYTES // item
    return room[start : start + size].reshape(shape)


def workspace(table: np.ndarray, n: int, means: int, poisson: bool) -> Work:
    """Room to fit the model in `table`, which ends in `TILE` spare rows."""
    size = len(table) - COLUMNS - TILE
    hessian, factor = np.zeros((2, size + 1, size + TILE))
    return Work(table, np.zeros(size), np.zeros(size), hessian, factor, n, means, poisson)


@kernel
def evaluate(work: Work) -> tuple[float, float]:
    """The objective, and how uneven the precisions are. Fills the weight and score rows."""
    table, coefficients = work.table, work.coefficients
    logs = deviances = precisions = zeros(table)
    for i in range(0, table.shape[1], width(table)):
        m, v = load(table, OFFSET, i), zeros(table)
        for j in range(work.means):
            m += coefficients[j] * load(table, COLUMNS + j, i)
        for j in range(work.means, len(coefficients)):
            v += coefficients[j] * load(table, COLUMNS + j, i)
        y, present, precision = load(table, Y, i), load(table, PRESENT, i), exp(0.0 - v)
        weight = precision * load(table, PRIOR, i)
        if work.poisson:
            mean = exp(m)
            half = weight * (load(table, SATURATED, i) - y * m + mean)
            store(table, MEAN_WEIGHT, i, weight * mean)
        else:
            mean = m
            half = 0.5 * weight * (y - m) * (y - m)
            store(table, MEAN_WEIGHT, i, weight)
        store(table, MEAN_SCORE, i, weight * (y - mean))
        store(table, VARIANCE_WEIGHT, i, half)
        store(table, VARIANCE_SCORE, i, half - 0.5 * present)
        logs += v * present
        deviances += half
        precisions += precision * present
    log_sum = total(logs)
    return -log_sum - 2 * total(deviances), total(precisions) / work.n * np.exp(log_sum / work.n)


@kernel(inline=True)
def _products(
    table: np.ndarray, weight: np.intp, j: int, start: np.intp, stop: int, sums: np.ndarray
) -> None:
    """sums[j, k] = sum(weight x column j x column k), and the same for j + 1, in whole tiles."""
    for k in range(start, stop, TILE):
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = narrow_zeros(table)
        for i in range(0, table.shape[1], narrow_width(table)):
            w = narrow_load(table, weight, i)
            a, b = (
                w * narrow_load(table, COLUMNS + j, i),
                w * narrow_load(table, COLUMNS + j + 1, i),
            )
            c0, c1 = narrow_load(table, COLUMNS + k, i), narrow_load(table, COLUMNS + k + 1, i)
            c2, c3 = narrow_load(table, COLUMNS + k + 2, i), narrow_load(table, COLUMNS + k + 3, i)
            a0, a1, a2, a3 = a0 + a * c0, a1 + a * c1, a2 + a * c2, a3 + a * c3
            b0, b1, b2, b3 = b0 + b * c0, b1 + b * c1, b2 + b * c2, b3 + b * c3
        upper, lower = sums[j], sums[j + 1]
        upper[k], upper[k + 1], upper[k + 2] = total(a0), total(a1), total(a2)
        lower[k], lower[k + 1], lower[k + 2] = total(b0), total(b1), total(b2)
        upper[k + 3], lower[k + 3] = total(a3), total(b3)


@kernel
def _newton_step(work: Work) -> tuple[float, bool]:
    """Set the step from the last evaluation. Returns its expected gain, and whether it is Newton's.

    Where the likelihood is not concave, the two submodels step separately, as each is concave.
    """
    table, hessian, factor, means = work.table, work.hessian, work.factor, work.means
    size = len(work.step)
    # The lower triangle's three blocks, in an order in which each overwrites the last's overrun.
    for block in range(3):
        weight = np.intp(
            MEAN_WEIGHT if block == 0 else MEAN_SCORE if block == 1 else VARIANCE_WEIGHT
        )
        for j in range(means if block else 0, size if block else means, 2):
            stop = means if block == 1 else min(j + 2, size if block else means)
            _products(table, weight, j, np.intp(means if block == 2 else 0), stop, hessian)
    # The mean's gradient is already in the row of the variance's intercept.
    for j in range(size):
        slope = zeros(table)
        for i in range(0, table.shape[1] if j >= means else 0, width(table)):
            slope += load(table, VARIANCE_SCORE, i) * load(table, COLUMNS + j, i)
        hessian[size, j] = total(slope) if j >= means else hessian[means, j]

    joint = True
    while True:
        for j in range(size):
            work.step[j] = hessian[size, j]
            for k in range(j + 1):
                factor[j, k] = hessian[j, k] if joint or not k < means <= j else 0.0
        gain = solve(factor, work.step, size)
        concave = True
        for j in range(means, size):
            if factor[j, j] == 0:
                taken = 0.0
                for k in range(j):
                    taken += factor[j, k] * factor[j, k]
                concave = concave and taken <= hessian[j, j] * (1 + 1e-7)
        if concave or not joint:
            return gain, joint
        joint = False


@kernel
def climb(work: Work, tolerance: float, rival: float, caution: float) -> tuple[float, int]:
    """Maximise from the present coefficients. Returns the objective and how the climb ended.

    It has converged when less than `tolerance` is left to gain. It is BEATEN, and stops, once
    `caution` times the expected gain would still leave it below `rival`.
    """
    coefficients, step = work.coefficients, work.step
    reached = -np.inf
    for evaluation in range(_MOST_EVALUATIONS):
        value, uneven = evaluate(work)
        if not value >= reached - 1e-9:
            if evaluation == 0:
                break
            for j in range(len(step)):
                coefficients[j] -= 0.6 * step[j]
                step[j] *= 0.4
            continue
        if not uneven < _MOST_UNEVEN:
            return value, COLLAPSED
        reached = value
        gain, joint = _newton_step(work)
        for j in range(len(step)):
            coefficients[j] += step[j]
        if gain < tolerance:
            return value + gain, CONVERGED
        if joint and gain < _TRUSTED_GAIN and value + caution * gain < rival:
            return value + gain, BEATEN
    return reached, FAILED
