"""The mean-variance model's exact fits along the genome, as observed and under permutation."""

from typing import NamedTuple

import numpy as np

from qtlviz.stats.dglm_groups import degenerate_group, pool_group
from qtlviz.stats.dglm_newton import BEATEN, COLLAPSED, COLUMNS, CONVERGED, Work, climb
from qtlviz.stats.jit import kernel

MQTL, VQTL, MVQTL, FULL = range(4)
"""The tests, which also number their null models, and the model with every term."""
_TOLERANCE = 1e-5
"""The last step's gain is added without checking it, which leaves an error far below this."""
_SMOOTH = 3.5
"""Where more caution is called for, there may be several maxima, so a fit starts from the null."""


class Loci(NamedTuple):
    """A region's genotypes, and the fits to them as observed."""

    mean: np.ndarray
    """[L, K, n] centred genotype columns."""
    variance: np.ndarray
    """The same with small groups pooled."""
    mean_by: np.ndarray
    """[r, n] what multiplies each genotype column: ones, then the interactive covariates."""
    variance_by: np.ndarray
    identity: np.ndarray
    """[n] the order that permutes nothing."""
    tied: bool
    """Whether enough individuals share a value to make a tied group."""
    pooled: np.ndarray
    """[L, variance columns + 1] a member of each group that fitting had to pool, then -1."""
    coefficients: np.ndarray
    """[4, L, size] for each model."""
    values: np.ndarray
    """[4, L] their objectives, NaN where a fit did not converge."""


@kernel(inline=True)
def _place(
    table: np.ndarray, stop: int, columns: np.ndarray, by: np.ndarray, order: np.ndarray
) -> None:
    """Fill the design rows that end at `stop` with columns[:, order] times each row of `by`."""
    first = COLUMNS + stop - len(columns) * len(by)
    for j in range(len(by)):
        for k in range(len(columns)):
            row, column, multiplier = table[first + j * len(columns) + k], columns[k], by[j]
            for i in range(len(order)):
                row[i] = column[np.uint32(order[i])] * multiplier[i]


@kernel
def arrange(work: Work, loci: Loci, locus: int, test: int, order: np.ndarray) -> None:
    """Set up the full model at a locus, with the genotypes that `test` is about in this order.

    The coefficients start at the fit of that test's null.
    """
    size = len(work.coefficients)
    mean_order = loci.identity if test == VQTL else order
    variance_order = loci.identity if test == MQTL else order
    _place(work.table, work.means, loci.mean[locus], loci.mean_by, mean_order)
    _place(work.table, size, loci.variance[locus], loci.variance_by, variance_order)
    rows = work.table[COLUMNS + size - (loci.pooled.shape[1] - 1) : COLUMNS + size]
    for turn in range(len(rows)):
        if test == MQTL and loci.pooled[locus, turn] >= 0:
            pool_group(rows, loci.pooled[locus, turn])
    for j in range(size):
        work.coefficients[j] = loci.coefficients[test, locus, j]


@kernel
def _guarded_climb(
    work: Work, tied: bool, rival: float, caution: float, pooled: np.ndarray
) -> tuple[float, int]:
    """`climb`, starting again without each degenerate genotype group, noted in `pooled`."""
    size = len(work.coefficients)
    first = size - (len(pooled) - 1)
    value, status = 0.0, 0
    for turn in range(len(pooled)):
        value, status = climb(work, _TOLERANCE, rival, caution)
        pooled[turn] = -1
        if status == BEATEN or not (tied or status == COLLAPSED) or turn == len(pooled) - 1:
            break
        pooled[turn] = degenerate_group(work, first, status)
        if pooled[turn] < 0:
            break
        pool_group(work.table[COLUMNS + first : COLUMNS + size], pooled[turn])
        for j in range(size):
            work.coefficients[j] = 0.0
    return value, status


@kernel
def fit_observed(work: Work, loci: Loci, start: int, stop: int) -> None:
    """Fit the full model, and the nulls of mqtl and vqtl, at loci `start` to `stop`."""
    size, table = len(work.coefficients), work.table
    mean_columns = loci.mean.shape[1] * len(loci.mean_by)
    variance_columns = loci.pooled.shape[1] - 1
    for locus in range(start, stop):
        for stage in range(4):
            # The full model starts from vqtl's null, and settles which groups mqtl's null pools.
            # If that null then does better, the full model had found a lesser maximum.
            model = VQTL if stage == 0 else MQTL if stage == 2 else FULL
            if stage == 3 and not loci.values[MQTL, locus] > loci.values[FULL, locus]:
                break
            arrange(work, loci, locus, np.intp(VQTL if stage < 2 else MQTL), loci.identity)
            if model != FULL:
                end = size if model == VQTL else work.means
                for j in range(end - (variance_columns if model == VQTL else mean_columns), end):
                    for i in range(work.n):
                        table[COLUMNS + j, i] = 0.0
            pooled = loci.pooled[locus][0 if stage == 1 else variance_columns :]
            value, status = _guarded_climb(work, loci.tied, -np.inf, 0.0, pooled)
            loci.values[model, locus] = value if status == CONVERGED else np.nan
            for j in range(size):
                loci.coefficients[model, locus, j] = (
                    work.coefficients[j] if status == CONVERGED else 0.0
                )


@kernel
def raise_maxima(
    work: Work,
    loci: Loci,
    start: int,
    test: int,
    orders: np.ndarray,
    ceilings: np.ndarray,
    caution: np.ndarray,
    pooled: np.ndarray,
    maxima: np.ndarray,
) -> int:
    """Raise maxima [P] to the highest likelihood ratio statistic under each of orders [P, n].

    ceilings [P, loci] caps the statistic at the loci from `start` on, so only those that could
    beat the best so far are fitted; an infinite one asks for a whole fit from the null.
    Returns how many fits did not converge.
    """
    coefficients, count, failures = work.coefficients, ceilings.shape[1], 0
    for p in range(len(orders)):
        top = 0
        for index in range(count):
            if ceilings[p, index] > ceilings[p, top]:
                top = index
        neighbour = -2
        for turn in range(count):
            index = (top + turn) % count
            locus = start + index
            null = loci.values[test, locus]
            if not ceilings[p, index] > maxima[p] or np.isnan(null):
                continue
            screened = ceilings[p, index] < np.inf
            # A spare row carries the last fit's departure from its null, to start the next.
            carried = work.factor[len(coefficients)]
            arrange(work, loci, locus, test, orders[p])
            if screened and neighbour == index - 1 and caution[locus] < _SMOOTH:
                for j in range(len(coefficients)):
                    coefficients[j] += carried[j]
            rival = null + maxima[p] if screened else -np.inf
            value, status = _guarded_climb(work, loci.tied, rival, caution[locus], pooled)
            if status == CONVERGED and value - null > maxima[p]:
                maxima[p] = value - null
            failures += 1 if status > BEATEN else 0
            neighbour = index if status <= BEATEN and pooled[0] < 0 else -2
            for j in range(len(coefficients)):
                carried[j] = coefficients[j] - loci.coefficients[test, locus, j]
    return failures
