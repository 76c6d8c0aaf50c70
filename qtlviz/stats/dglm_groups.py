"""Groups that get no variance of their own, because it could go to zero and the LOD to infinity.

Such a group is pooled: its log variance is held at the average, and the others keep theirs.
"""

import numpy as np

from qtlviz.stats.dglm_newton import COLLAPSED, COLUMNS, SCRATCH, Work, Y
from qtlviz.stats.jit import kernel

SMALLEST_GROUP = 5
TIED_SHARE = 0.9
"""A group is tied if this share of it has one value."""
_SPARE_INDIVIDUALS = 3
"""What a covariate's group needs beyond the number that the mean model could fit exactly."""


def centred(columns: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Columns [..., n] less their mean in each stratum. A constant column becomes exactly zero."""
    members = (strata[:, None] == np.unique(strata)).astype(float)
    flat = columns.reshape(-1, len(strata))
    rest = (flat @ members / members.sum(axis=0)) @ members.T
    np.subtract(flat, rest, out=rest)
    rest[np.einsum("cn,cn->c", rest, rest) <= 1e-16 * np.einsum("cn,cn->c", flat, flat)] = 0
    return rest.reshape(columns.shape)


def without_small_groups(
    columns: np.ndarray, strata: np.ndarray, least: int = SMALLEST_GROUP
) -> tuple[np.ndarray, np.ndarray]:
    """Centred columns [loci, K, n] with small groups pooled, and each locus's smallest group.

    An individual's leverage is one over the size of its group, which also gives a size to the
    groups of uncertain genotypes. `columns` itself comes back if no group is small.
    """
    _, stratum, counts = np.unique(strata, return_inverse=True, return_counts=True)
    most = 1 / (least - 0.5)
    floor = np.where(counts < least, 0, 1 / counts)[stratum]
    leverage = _leverage(columns) + floor
    smallest = 1 / leverage.max(axis=1).clip(min=1 / len(strata))
    small = np.flatnonzero(leverage.max(axis=1) > most)
    leverage = leverage[small]
    guarded = columns.copy() if len(small) else columns
    while len(small):
        for locus, individual in zip(small, leverage.argmax(axis=1), strict=True):
            pool_group(guarded[locus], individual)
        leverage = _leverage(guarded[small]) + floor
        still = leverage.max(axis=1) > most
        small, leverage = small[still], leverage[still]
    return guarded, smallest


def without_small_levels(variance: np.ndarray, mean: np.ndarray, added: int = 0) -> np.ndarray:
    """A variance design [n, q] with the small groups of its 0/1 columns pooled.

    What is small depends on the mean design [n, p], which is to get `added` more columns.
    """
    indicators = ((variance == 0) | (variance == 1)).all(axis=0) & (np.ptp(variance, axis=0) > 0)
    if not indicators.any():
        return variance
    levels = variance.T[indicators]
    varying = np.median([np.count_nonzero(np.ptp(mean[level == 1], axis=0)) for level in levels])
    least = max(SMALLEST_GROUP, 1 + int(varying) + added + _SPARE_INDIVIDUALS)
    together = np.zeros(len(variance))
    columns = centred(levels[None], together)
    guarded = without_small_groups(columns, together, least)[0]
    if guarded is columns:
        return variance
    variance = variance.astype(float)
    variance[:, indicators] = guarded[0].T
    return variance


def _leverage(columns: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(columns @ columns.transpose(0, 2, 1))
    scale = np.where(values > 1e-12 * values[:, -1:], values, np.inf) ** -0.5
    whitened = (vectors * scale[:, None]).transpose(0, 2, 1) @ columns
    return np.einsum("lkn,lkn->ln", whitened, whitened)


@kernel
def pool_group(columns: np.ndarray, individual: int) -> None:
    """Leave centred columns [K, n] spanning only the effects that are zero for this individual."""
    pivot = 0
    for k in range(len(columns)):
        if abs(columns[k, individual]) > abs(columns[pivot, individual]):
            pivot = k
    if columns[pivot, individual] == 0:
        return
    for turn in range(1, len(columns) + 1):
        k = (pivot + turn) % len(columns)
        ratio = columns[k, individual] / columns[pivot, individual]
        before = after = 0.0
        for i in range(columns.shape[1]):
            before += abs(columns[k, i])
            columns[k, i] -= ratio * columns[pivot, i]
            after += abs(columns[k, i])
        if after < 1e-9 * before:
            for i in range(columns.shape[1]):
                columns[k, i] = 0.0


@kernel
def degenerate_group(work: Work, first: int, status: int) -> int:
    """A member of the group with the lowest variance, if that collapsed or is tied; or else -1.

    Groups are told apart by the variance columns from `first` on.
    """
    table = work.table
    lowest, low, high = 0, np.inf, -np.inf
    for i in range(work.n):
        effect = 0.0
        for j in range(first, len(work.coefficients)):
            effect += work.coefficients[j] * table[COLUMNS + j, i]
        table[SCRATCH, i] = effect
        if effect < low:
            lowest, low = i, effect
        if effect > high:
            high = effect
    if not high > low:
        return -1
    if status == COLLAPSED:
        return lowest

    edge = low + (high - low) / 4
    mode, lead = 0.0, 0
    for i in range(work.n):  # Boyer and Moore's majority vote
        if table[SCRATCH, i] < edge:
            mode = table[Y, i] if lead == 0 else mode
            lead += 1 if table[Y, i] == mode else -1
    members = tied = 0
    for i in range(work.n):
        if table[SCRATCH, i] < edge:
            members += 1
            tied += 1 if table[Y, i] == mode else 0
    return lowest if tied >= SMALLEST_GROUP - 1 and tied >= TIED_SHARE * members else -1
