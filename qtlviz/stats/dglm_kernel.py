"""The mean-variance model's exact fits along the genome, as observed and under permutation."""

from typing import NamedTuple

import numpy as np

from qtlviz.stats.dglm_groups import degenerate_group, pool_group
from qtlviz.stats.dglm_newton import BEATEN, COLLAPSED, COLUMNS, CONVERGED, Work, climb
from qtlviz.stats.jit import kernel
from qtlviz.stats.lanes import store, width, zeros

MQTL, VQTL, MVQTL, FULL = range(4)
"""The tests, which also number their null models, and the model with every term."""
MQTL_WHOLE = 4
"""mqtl with the genotypes shuffled in both submodels, so that its null is fitted anew."""
_TOLERANCE = 1e-4
"""The last step's gain is added without checking it, which leaves an error far below this."""
_SMOOTH = 2.5
"""With more slack than this there may be several maxima, so neighbours are not trusted."""
_DRIFT = 1.5
"""The share of its slack by which a score's error can change, for each unit of `Loci.along`."""


class Loci(NamedTuple):
    """A region's genotypes, and the fits to them as observed."""

    mean: np.ndarray
    """[L, K, n] centred genotype columns."""
    variance: np.ndarray
    """The same with small groups pooled."""
    mean_by: np.ndarray
    """[r, n] what multiplies each genotype column: ones, then the interactive covariates."""
    variance_by: np.ndarray
    along: np.ndarray
    """[L] the summed relative changes in the genotype columns since the first locus."""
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


@kernel
def _place(
    table: np.ndarray, stop: int, columns: np.ndarray, by: np.ndarray, order: np.ndarray
) -> None:
    """Fill the design rows that end at `stop` with columns[:, order] times each row of `by`."""
    count = len(columns)
    first = COLUMNS + stop - count * len(by)
    for k in range(count):
        row, column = table[first + k], columns[k]
        for i in range(len(order)):
            row[i] = column[np.uint32(order[i])]
        for j in range(1, len(by)):
            product, multiplier = table[first + j * count + k], by[j]
            for i in range(len(order)):
                product[i] = row[i] * multiplier[i]


@kernel
def _clear(table: np.ndarray, stop: int, count: int) -> None:
    """Take the `count` design rows that end at `stop` out of the model."""
    for row in range(COLUMNS + stop - count, COLUMNS + stop):
        for i in range(0, table.shape[1], width(table)):
            store(table, row, i, zeros(table))


@kernel
def arrange(work: Work, loci: Loci, locus: int, test: int | np.intp, order: np.ndarray) -> None:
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
            if model == VQTL:
                _clear(table, size, variance_columns)
            elif model == MQTL:
                _clear(table, work.means, mean_columns)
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
    test: int,
    orders: np.ndarray,
    ceilings: np.ndarray,
    least: np.ndarray,
    slack: np.ndarray,
    twin: float,
    pooled: np.ndarray,
    maxima: np.ndarray,
) -> int:
    """Raise maxima [P] to the highest likelihood ratio statistic under each of orders [P, n].

    ceilings [P, L], which are (score + least [L]) x slack [L], cap the statistics. Only loci that
    could beat the best so far are fitted, outwards from the highest. Each fit shows how far off
    its score was, which lowers its neighbours' ceilings. An infinite ceiling asks for a whole fit.
    A locus less than `twin` along from the last one fitted is passed over if that fell well short.
    Returns how many fits did not converge.
    """
    table, coefficients, count, failures = work.table, work.coefficients, ceilings.shape[1], 0
    scheme = np.intp(MVQTL) if test == MQTL_WHOLE else test
    pace = 2 * _DRIFT if test == MQTL_WHOLE else _DRIFT  # Two fits' errors drift there.
    # A spare row carries the last fit's departure from its null, to start the next.
    carried = work.factor[len(coefficients)]
    for p in range(len(orders)):
        top = 0
        for locus in range(count):
            if ceilings[p, locus] > ceilings[p, top]:
                top = locus
        last, fell_short = top, False
        reached = top_reached = np.nan  # The share of its ceiling, where neighbours can trust it.
        for turn in range(count):
            locus = top + turn if top + turn < count else count - 1 - turn
            if locus == top - 1:
                last, reached, fell_short = top, top_reached, False
            ceiling, null = ceilings[p, locus], loci.values[scheme, locus]
            if not ceiling > maxima[p] or np.isnan(null):
                continue
            apart = abs(loci.along[locus] - loci.along[last])
            if fell_short and apart < twin:
                continue
            drift = pace * apart
            smooth = ceiling < np.inf and slack[locus] < _SMOOTH
            near = smooth and drift < 1 and reached >= 0
            lowered = ceiling * (reached + drift * (1 - 1 / slack[locus])) - 0.8 * least[locus]
            if near and lowered < maxima[p]:
                continue
            arrange(work, loci, locus, scheme, orders[p])
            for j in range(len(coefficients) if near and (locus > top or last < top) else 0):
                coefficients[j] += carried[j]
            value, status = np.nan, CONVERGED
            if test == MQTL_WHOLE:
                _clear(table, work.means, loci.mean.shape[1] * len(loci.mean_by))
                null, status = _guarded_climb(work, loci.tied, -np.inf, 0.0, pooled)
                _place(table, work.means, loci.mean[locus], loci.mean_by, orders[p])
                for j in range(len(coefficients)):
                    carried[j] = coefficients[j]
            if status == CONVERGED:
                rival = null + maxima[p] if ceiling < np.inf else -np.inf
                value, status = _guarded_climb(work, loci.tied, rival, 1 + slack[locus], pooled)
            if status == CONVERGED and value - null > maxima[p]:
                maxima[p] = value - null
            failures += 1 if status > BEATEN else 0
            fell_short = status == CONVERGED and value - null < 0.8 * maxima[p]
            trusted = smooth and status <= BEATEN and pooled[0] < 0
            last, reached = locus, (value - null + least[locus]) / ceiling if trusted else np.nan
            top_reached = reached if locus == top else top_reached
            for j in range(0 if test == MQTL_WHOLE else len(coefficients)):
                carried[j] = coefficients[j] - loci.coefficients[scheme, locus, j]
    return failures
