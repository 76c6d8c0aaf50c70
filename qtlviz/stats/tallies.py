"""Counting calls and crossovers."""

import numpy as np

from qtlviz.stats.jit import kernel


@kernel
def count_calls(calls: np.ndarray) -> np.ndarray:
    """[markers, 6] counts of each call in calls [n, markers]."""
    n, m = calls.shape
    counts = np.zeros((m, 6), np.int64)
    for i in range(n):
        for j in range(m):
            counts[j, np.uint8(calls[i, j])] += 1
    return counts


@kernel
def count_crossovers(calls: np.ndarray, fits: np.ndarray, between_homozygotes: int) -> np.ndarray:
    """[n] fewest crossovers that explain each row of calls [n, markers] on one chromosome.

    fits [call, genotype] says which of AA, AB and BB a call allows. Going to or from AB costs
    one, and between AA and BB `between_homozygotes`. This is the shortest path through them.
    """
    n, m = calls.shape
    counts = np.zeros(n, np.int64)
    barred = 1 << 30
    for i in range(n):
        aa = ab = bb = 0
        for j in range(m):
            call = np.uint8(calls[i, j])
            to_aa = min(aa, ab + 1, bb + between_homozygotes)
            to_ab = min(ab, aa + 1, bb + 1)
            to_bb = min(bb, ab + 1, aa + between_homozygotes)
            aa = to_aa if fits[call, 0] else barred
            ab = to_ab if fits[call, 1] else barred
            bb = to_bb if fits[call, 2] else barred
        counts[i] = min(aa, ab, bb)
    return counts
