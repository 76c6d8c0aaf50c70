"""The log-likelihood of two classes of linear regression, its gradient, and its maximum.

    y ~ share N(X b1, sd1^2) + (1 - share) N(X b2, sd2^2)

Everything works on one table with a column for each individual, padded with zeros to whole
`Lanes`: the rows named below, then from row `DESIGN` on the columns of X. Those are orthogonal,
each with a mean square of 1, and the first is the intercept.

`theta` is b1, b2, then three numbers for the share, the mean log SD and the log SD ratio. The
share and the ratio pass through a sine, so that a maximum on a bound is an ordinary one.

Columns of X from `free` on make the rival of a two-class QTL, in which the classes only shape the
residual: b1 moves everyone's mean and b2 everyone's log SD, and the mixture describes
(y - X b1) / exp(X b2).
"""

import math

import numpy as np

from qtlviz.stats.jit import kernel
from qtlviz.stats.lanes import exp, if_positive, load, product, store, total, width, zeros

SMALLEST_SHARE = 0.1
LARGEST_VARIANCE_RATIO = 10.0
SHARE_RANGE = 0.5 - SMALLEST_SHARE
LOG_SD_RANGE = math.log(LARGEST_VARIANCE_RATIO) / 4

# EFFECTS is b1 and b2 in the table's precision. SLOPES is four rows of derivatives by individual.
TRAIT, PRESENT, EFFECTS, SLOPES, DESIGN = 0, 1, 2, 3, 7
# The rows of the optimiser's own table, which ends in its estimate of the inverse Hessian.
THETA, GRADIENT, TRIAL, TRIAL_GRADIENT, DIRECTION, CHANGE, INVERSE = 0, 1, 2, 3, 4, 5, 6

_MOST_STEPS = 1000
_MOST_TRIALS = 12
_LONGEST_STEP = 0.5
_DAMPING = 0.2
_NEARLY = 0.01
# A product of this many numbers below 2 cannot overflow.
_STRETCH = 512


@kernel(inline=True)
def dot(table: np.ndarray, a: int, b: int) -> float:
    """The inner product of two rows."""
    sums = zeros(table)
    for i in range(0, table.shape[1], width(table)):
        sums += load(table, a, i) * load(table, b, i)
    return total(sums)


@kernel(inline=True)
def combine(table: np.ndarray, into: int, a: int, factor: float, b: int) -> None:
    """Row `into` becomes row `a` plus `factor` times row `b`."""
    for i in range(0, table.shape[1], width(table)):
        store(table, into, i, load(table, a, i) + factor * load(table, b, i))


@kernel
def evaluate(table: np.ndarray, n: int, p: int, free: int, state: np.ndarray) -> float:
    """The log-likelihood at `state[TRIAL]`, less its constant. Fills `state[TRIAL_GRADIENT]`.

    With z_k = (y - X b_k) / sd_k and w_k the posterior of class k (the E step of EM), the
    gradient is X'(w_k z_k) / sd_k for b_k, and sum(w_k (z_k^2 - 1)) for log sd_k.
    """
    tilt, share_slope = math.sin(state[TRIAL, 2 * p]), math.cos(state[TRIAL, 2 * p])
    ratio, ratio_slope = math.sin(state[TRIAL, 2 * p + 2]), math.cos(state[TRIAL, 2 * p + 2])
    share = 0.5 + SHARE_RANGE * tilt
    log_sd1 = state[TRIAL, 2 * p + 1] + LOG_SD_RANGE * ratio
    log_sd2 = state[TRIAL, 2 * p + 1] - LOG_SD_RANGE * ratio
    precision1, precision2 = math.exp(-log_sd1), math.exp(-log_sd2)
    prior_odds = math.log(share / (1 - share)) + log_sd2 - log_sd1
    loglik = n * (math.log(1 - share) - log_sd2)

    for j in range(2 * p):
        table[EFFECTS, j] = state[TRIAL, j]
    zero = zeros(table)
    members = squares1 = squares2 = zero
    for stretch in range(0, table.shape[1], _STRETCH):
        likelier, remainder = zero, zero + 1.0
        for i in range(stretch, min(stretch + _STRETCH, table.shape[1]), width(table)):
            y, present, shrink = load(table, TRAIT, i), load(table, PRESENT, i), zero
            if free < p:
                for j in range(free, p):
                    y -= table[EFFECTS, j] * load(table, DESIGN + j, i)
                    shrink -= table[EFFECTS, p + j] * load(table, DESIGN + j, i)
                shrink = exp(shrink)
                y *= shrink
            z1 = z2 = y
            for j in range(free):
                z1 -= table[EFFECTS, j] * load(table, DESIGN + j, i)
                z2 -= table[EFFECTS, p + j] * load(table, DESIGN + j, i)
            z1 *= precision1
            z2 *= precision2
            density1, density2 = prior_odds * present - 0.5 * z1 * z1, -0.5 * z2 * z2
            log_odds = density1 - density2
            odds = exp(if_positive(log_odds, zero - log_odds, log_odds)) * present
            posterior = if_positive(log_odds, 1.0, odds) / (1.0 + odds)
            likelier += if_positive(log_odds, density1, density2)
            remainder *= 1.0 + odds
            slope1, slope2 = posterior * z1, z2 - posterior * z2
            members += posterior
            squares1 += slope1 * z1
            squares2 += slope2 * z2
            store(table, SLOPES, i, slope1)
            store(table, SLOPES + 1, i, slope2)
            if free < p:
                pull = precision1 * slope1 + precision2 * slope2
                store(table, SLOPES + 2, i, pull * shrink)
                store(table, SLOPES + 3, i, pull * y)
        loglik += total(likelier) + math.log(product(remainder))

    for j in range(p):
        row = SLOPES if j < free else SLOPES + 2
        sums1 = sums2 = zero
        for i in range(0, table.shape[1], width(table)):
            sums1 += load(table, row, i) * load(table, DESIGN + j, i)
            sums2 += load(table, row + 1, i) * load(table, DESIGN + j, i)
        state[TRIAL_GRADIENT, j] = total(sums1) * (precision1 if j < free else 1.0)
        state[TRIAL_GRADIENT, p + j] = total(sums2) * (precision2 if j < free else 1.0)
    count = total(members)
    spread1, spread2 = total(squares1) - count, total(squares2) - (n - count)
    by_share = (count - n * share) / (share * (1 - share))
    state[TRIAL_GRADIENT, 2 * p] = by_share * SHARE_RANGE * share_slope
    state[TRIAL_GRADIENT, 2 * p + 1] = spread1 + spread2
    state[TRIAL_GRADIENT, 2 * p + 2] = (spread1 - spread2) * LOG_SD_RANGE * ratio_slope
    return loglik


@kernel
def _update(state: np.ndarray, size: int, step: float, slope: float, new_slope: float) -> None:
    """The BFGS update of the inverse Hessian, after a move of `step` along the direction.

    Where the likelihood is flat or curves upward, Powell's damping lengthens the next step.
    """
    expected, curvature, trust = step * slope, slope - new_slope, 1.0
    if curvature < _DAMPING * expected:
        trust = (1 - _DAMPING) * expected / (expected - curvature)
        curvature = _DAMPING * expected
    combine(state, GRADIENT, GRADIENT, trust + (1 - trust) * step - 1, GRADIENT)
    combine(state, GRADIENT, GRADIENT, -trust, TRIAL_GRADIENT)
    _multiply(state, size, GRADIENT, CHANGE)
    weight = 0.5 * (step + dot(state, GRADIENT, CHANGE) / curvature)
    combine(state, CHANGE, CHANGE, -weight, DIRECTION)
    for i in range(0, state.shape[1], width(state)):
        change = load(state, CHANGE, i) * (1 / curvature)
        direction = load(state, DIRECTION, i) * (1 / curvature)
        for j in range(size):
            both = state[DIRECTION, j] * change + state[CHANGE, j] * direction
            store(state, INVERSE + j, i, load(state, INVERSE + j, i) - both)


@kernel(inline=True)
def _multiply(state: np.ndarray, size: int, row: int, into: int) -> None:
    """Row `into` becomes the inverse Hessian times `row`."""
    for i in range(0, state.shape[1], width(state)):
        sums = zeros(state)
        for j in range(size):
            sums += state[row, j] * load(state, INVERSE + j, i)
        store(state, into, i, sums)


@kernel
def climb(
    table: np.ndarray, n: int, p: int, free: int, state: np.ndarray, tolerance: float, rival: float
) -> tuple[float, bool]:
    """Move `state[THETA]` uphill to a maximum; return its log-likelihood and if it got there.

    The inverse Hessian starts as that of the complete data, so the first step is EM's, and BFGS
    then learns the long flat ridges along which EM crawls. The climb ends when the next step
    promises less than `tolerance`. One that is nearly over and cannot reach `rival` ends sooner.
    """
    size = 2 * p + 3
    combine(state, TRIAL, THETA, 0.0, THETA)
    loglik = evaluate(table, n, p, free, state)
    for _ in range(_MOST_STEPS):
        combine(state, THETA, TRIAL, 0.0, TRIAL)
        combine(state, GRADIENT, TRIAL_GRADIENT, 0.0, TRIAL_GRADIENT)
        _multiply(state, size, GRADIENT, DIRECTION)
        slope = dot(state, GRADIENT, DIRECTION)
        if not slope > tolerance or (slope < _NEARLY and loglik + 300 * slope < rival):
            return loglik, math.isfinite(slope)
        # Short steps keep a climb on the hill where it started.
        step = min(1.0, _LONGEST_STEP / math.sqrt(dot(state, DIRECTION, DIRECTION)))
        for _ in range(_MOST_TRIALS):
            combine(state, TRIAL, THETA, step, DIRECTION)
            gain = evaluate(table, n, p, free, state) - loglik
            new_slope = dot(state, TRIAL_GRADIENT, DIRECTION)
            # Near the top a gain is lost in rounding, while the slopes still tell.
            if gain > 0 or (gain > -10 * tolerance and new_slope > -0.8 * slope):
                break
            step *= max(0.1, 0.5 * slope * step / (slope * step - gain))
        else:
            return loglik, slope < _NEARLY
        loglik += gain
        _update(state, size, step, slope, new_slope)
    return loglik, False
