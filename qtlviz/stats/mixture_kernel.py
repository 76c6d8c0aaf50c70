"""The kernel that fits one class and two classes to each of a list of models."""

import math

import numpy as np

from qtlviz.stats.jit import kernel
from qtlviz.stats.lanes import load, store, total, width, zeros
from qtlviz.stats.linear import DEPENDENT
from qtlviz.stats.mixture_likelihood import (
    DESIGN,
    INVERSE,
    LOG_SD_RANGE,
    PRESENT,
    SHARE_RANGE,
    SLOPES,
    THETA,
    TRAIT,
    climb,
    combine,
    dot,
)

ONE_CLASS, TWO_CLASS, RANK, CONVERGED, SUMMARY = range(5)
"""The columns of the kernel's summary, and how many there are."""

_ROUGH = 1e-4


@kernel
def _append(table: np.ndarray, p: int, columns: np.ndarray, column: int, order: np.ndarray) -> bool:
    """Make `columns[column, order]` the design's next row, orthogonal to its first `p`, unless it
    depends on them. Its sign is set by the data, so that allele labels do not steer the starts."""
    n, row = order.shape[0], DESIGN + p
    for i in range(n):
        table[row, i] = columns[column, order[i]]
    before = dot(table, row, row)
    if before == 0:
        return False
    for j in range(DESIGN, row):
        combine(table, row, row, -dot(table, row, j) / n, j)
    after = dot(table, row, row)
    if not after > DEPENDENT * before:
        return False
    moments = zeros(table)
    for i in range(0, table.shape[1], width(table)):
        y = load(table, TRAIT, i)
        moments += load(table, row, i) * y * (1.0 + y)
    factor = math.copysign(math.sqrt(n / after), total(moments))
    for i in range(0, table.shape[1], width(table)):
        store(table, row, i, factor * load(table, row, i))
    return True


@kernel(inline=True)
def _angle(value: float) -> float:
    """The angle whose sine is `value`, kept off the bounds, where the gradient vanishes."""
    return math.asin(min(max(value, -0.99), 0.99))


@kernel
def _begin(
    table: np.ndarray, n: int, p: int, free: int, scaled: bool, start: np.ndarray, state: np.ndarray
) -> None:
    """Set `theta` and the complete data's inverse Hessian from a start, as `fit_models` has it."""
    for row in range(INVERSE + 2 * p + 3):
        for i in range(0, state.shape[1], width(state)):
            store(state, row, i, zeros(state))
    share, sd1, sd2 = start[0, n], start[0, n + 1], start[1, n + 1]
    for k in range(2):
        for i in range(n):
            table[SLOPES + k, i] = start[k, i]
    for j in range(p):
        first, second = dot(table, SLOPES, DESIGN + j) / n, dot(table, SLOPES + 1, DESIGN + j) / n
        if j < free:
            state[THETA, j], state[THETA, p + j] = first, second
            state[INVERSE + j, j] = sd1 * sd1 / (n * share)
            state[INVERSE + p + j, p + j] = sd2 * sd2 / (n * (1 - share))
        else:
            state[THETA, j] = share * first + (1 - share) * second
            state[INVERSE + j, j] = 1 / (n * (share / (sd1 * sd1) + (1 - share) / (sd2 * sd2)))
            state[INVERSE + p + j, p + j] = 0.5 / n if scaled else 0.0
    state[THETA, 2 * p] = _angle((share - 0.5) / SHARE_RANGE)
    state[THETA, 2 * p + 1] = 0.5 * math.log(sd1 * sd2)
    state[THETA, 2 * p + 2] = _angle(0.5 * math.log(sd1 / sd2) / LOG_SD_RANGE)
    state[INVERSE + 2 * p, 2 * p] = 2.0 / n
    state[INVERSE + 2 * p + 1, 2 * p + 1] = 0.5 / n
    state[INVERSE + 2 * p + 2, 2 * p + 2] = 2.0 / n


@kernel
def _record(
    table: np.ndarray, n: int, p: int, free: int, state: np.ndarray, fit: np.ndarray
) -> None:
    """Write the solution in `state` as a start: class means, then each class's share and SD."""
    tilt = SHARE_RANGE * math.sin(state[THETA, 2 * p])
    ratio = LOG_SD_RANGE * math.sin(state[THETA, 2 * p + 2])
    for k in range(2):
        for i in range(0, table.shape[1], width(table)):
            mean = zeros(table)
            for j in range(p):
                mean += state[THETA, k * p + j if j < free else j] * load(table, DESIGN + j, i)
            store(table, SLOPES, i, mean)
        for i in range(n):
            fit[k, i] = table[SLOPES, i]
        fit[k, n] = 0.5 + (1 - 2 * k) * tilt
        fit[k, n + 1] = math.exp(state[THETA, 2 * p + 1] + (1 - 2 * k) * ratio)


@kernel
def fit_models(
    y: np.ndarray,
    basis: np.ndarray,
    columns: np.ndarray,
    order: np.ndarray,
    models: np.ndarray,
    starts: np.ndarray,
    splits: np.ndarray,
    separate: int,
    scaled: bool,
    tolerance: float,
    table: np.ndarray,
    state: np.ndarray,
    summary: np.ndarray,
    fits: np.ndarray,
) -> None:
    """Fit y ~ basis + some columns, for each of M models, by one class and by two.

    y [n] is orthogonal to basis [b, n], whose rows are orthogonal; all have a mean square of 1.
    models [M, J] lists each model's rows of columns [C, N], padded with -1, and order [n] which
    entry of a column goes with each y. The first `separate` of a model's columns have their own
    effects in each class. The rest have one effect on everyone's mean and, if `scaled`, one on
    everyone's log SD.
    starts [M or 1, S, 2, n + 2] has for each class its fitted means, then its share and its SD.
    Being free of any design, one model's solution can start another. If S = 0 only one class is
    fitted. splits [S, K] pulls the classes of each start apart along the model's last K columns.
    table and state are zeroed working space; the table's dtype sets the precision.

    Fills summary [M, SUMMARY], and fits [M, 2, n + 2] with the best solutions, laid out as starts.
    """
    n, base = y.shape[0], basis.shape[0]
    constant = -0.5 * n * math.log(2 * math.pi)
    for i in range(n):
        table[TRAIT, i], table[PRESENT, i] = y[i], 1.0
    for j in range(base):
        for i in range(n):
            table[DESIGN + j, i] = basis[j, i]
    for m in range(models.shape[0]):
        p, free, newest, unexplained = base, base, base, 1.0
        for j in range(models.shape[1]):
            if j == models.shape[1] - splits.shape[1]:
                newest = p
            if models[m, j] >= 0 and _append(table, p, columns, models[m, j], order):
                unexplained -= (dot(table, TRAIT, DESIGN + p) / n) ** 2
                p += 1
                free += j < separate
        best = -math.inf
        for s in range(starts.shape[1]):
            start = starts[m % starts.shape[0], s]
            _begin(table, n, p, free, scaled, start, state)
            moved, wanted = False, False
            for k in range(splits.shape[1]):
                wanted |= splits[s, k] != 0
                if newest + k < free and splits[s, k] != 0:
                    state[THETA, newest + k] += splits[s, k] * start[1, n]
                    state[THETA, p + newest + k] -= splits[s, k] * start[0, n]
                    moved = True
            if wanted and not moved:
                continue
            loglik, converged = climb(table, n, p, free, state, _ROUGH, best)
            if loglik > best + 10 * _ROUGH:
                if tolerance < _ROUGH:
                    loglik, converged = climb(table, n, p, free, state, tolerance, best)
                best = loglik
                summary[m, CONVERGED] = converged
                _record(table, n, p, free, state, fits[m])
        summary[m, ONE_CLASS] = constant - 0.5 * n * (1 + math.log(max(unexplained, 1e-14)))
        summary[m, TWO_CLASS] = constant + best
        summary[m, RANK] = p
