"""False-discovery rates across traits."""

import numpy as np

from qtlviz.analysis.triage.rows import Rows

FDR = 0.05
_DOUBT = (0.01, 0.2)
_FEW_EXCEEDING = 3
_SECOND_LOOK_SHARE = 0.02


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values. NaN is not a test, and stays NaN."""
    order = np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def combined_p(p: np.ndarray) -> np.ndarray:
    """Simes's p-value [traits] that none of a trait's tests [traits, tests] has a QTL.

    It holds for tests that are positively related, as these are.
    """
    count = np.count_nonzero(~np.isnan(p), axis=1)[:, None]
    return np.fmin.reduce(np.sort(p, axis=1) * count / np.arange(1, p.shape[1] + 1), axis=1)


def doubtful(rows: Rows) -> list[tuple[int, int]]:
    """The (trait, test) pairs where more permutations could change a discovery: q is near the
    usual cut, and p lies beyond what the permutations so far can count."""
    q = q_values(combined_p(rows.p))
    best = np.nan_to_num(rows.p, nan=np.inf).argmin(axis=1)
    each = np.arange(len(q))
    uncounted = rows.p[each, best] * rows.drawn[each, best] < _FEW_EXCEEDING
    near = np.flatnonzero(uncounted & (q > _DOUBT[0]) & (q < _DOUBT[1]))
    near = near[np.argsort(np.abs(np.log(q[near] / FDR)), kind="stable")]
    return [(int(i), int(best[i])) for i in near[: int(_SECOND_LOOK_SHARE * len(q))]]
