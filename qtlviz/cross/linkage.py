"""Recombination between markers, estimated from the calls by maximum likelihood."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qtlviz.cross.calls import AA, NOT_AA
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import Chain, chains
from qtlviz.cross.maps import chromosome_slices
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

_LOG_FRACTIONS = np.linspace(np.log(1e-6), np.log(0.45), 300)
_MOST_STEPS = 60


def pairwise(calls: np.ndarray, chain: Chain) -> tuple[np.ndarray, np.ndarray]:
    """The recombination fraction and the LOD for linkage [m, m] of every two of `calls` [n, m].

    Fractions are in steps of 0.01. One above 0.5 means that a marker's alleles are swapped. It is
    NaN where no individual has both calls.
    """
    m = calls.shape[1]
    fractions = np.linspace(0, 1, 101)
    emission = chain.emission(1e-4)
    used = [c for c in range(AA, NOT_AA + 1) if np.ptp(emission[c]) and (calls == c).any()]
    rf, lod = np.full((m, m), np.nan), np.zeros((m, m))
    if not used:
        return rf, lod
    joint = chain.start[:, None] * chain.transition(fractions)
    if not chain.start[1]:  # Inbred lines' tables are not made for fractions above a half.
        joint[51:] = joint[49::-1, :, ::-1]
    loglik = np.log10((emission[used] @ joint @ emission[used].T).clip(min=1e-300))
    gain = (loglik - loglik[50]).reshape(len(fractions), -1).T.astype(np.float32)
    has = np.stack([calls == call for call in used], axis=2).astype(np.float32)
    flat = has.reshape(len(calls), -1)
    step = 20_000 // m + 1
    for first in range(0, m, step):
        rows = slice(first, first + step)
        counts = has[:, rows].reshape(len(calls), -1).T @ flat
        counts = counts.reshape(-1, len(used), m, len(used)).transpose(0, 2, 1, 3)
        curves = counts.reshape(-1, len(used) ** 2) @ gain
        best = curves.argmax(axis=1)
        lod[rows] = curves[np.arange(len(best)), best].reshape(-1, m)
        rf[rows] = np.where(counts.any(axis=(2, 3)), fractions[best].reshape(-1, m), np.nan)
    return rf, lod


def estimate_map(
    cross: Cross, chromosomes: Sequence[str] | None = None, error_prob: float = 0.002
) -> pd.Series:
    """Each marker's position in Haldane cM, keeping their order: the multipoint estimate, by EM.

    The error rate is higher than a scan's, so that stray calls do not stretch a dense map.
    """
    slices = chromosome_slices(cross.markers["chr"])
    names = [name for name in slices if chromosomes is None or name in chromosomes]

    def positions(name: str) -> pd.Series:
        groups = [(cross.calls[rows, slices[name]], chain) for rows, chain in chains(cross, name)]
        steps = -50 * np.log1p(-2 * _fractions(groups, error_prob))
        return pd.Series(np.r_[0, steps.cumsum()].round(4), cross.markers.index[slices[name]])

    return pd.concat(pool.run(positions, names, Monitor()))


def _fractions(groups: list[tuple[np.ndarray, Chain]], error_prob: float) -> np.ndarray:
    from qtlviz.stats.crossovers import expected_pairs

    intervals = groups[0][0].shape[1] - 1
    fractions = np.full(intervals, min(0.2, 1 / (intervals + 1)))
    tables = [
        np.log(chain.transition(np.exp(_LOG_FRACTIONS)).clip(min=1e-300)).reshape(-1, 9).T
        for _, chain in groups
    ]
    for _ in range(_MOST_STEPS if intervals else 0):
        loglik = np.zeros((intervals, len(_LOG_FRACTIONS)))
        for (calls, chain), table in zip(groups, tables, strict=True):
            transition = np.ascontiguousarray(chain.transition(fractions))
            pairs = expected_pairs(calls, chain.start, transition, chain.emission(error_prob))
            loglik += pairs.reshape(-1, 9) @ table
        before, fractions = fractions, np.exp(_peaks(loglik))
        if np.abs(fractions - before).max() < 1e-4:
            break
    return fractions


def _peaks(loglik: np.ndarray) -> np.ndarray:
    """Each row's best log fraction, from a parabola through the top three points of the grid."""
    top = loglik.argmax(axis=1).clip(1, len(_LOG_FRACTIONS) - 2)
    left, middle, right = (loglik[np.arange(len(top)), top + shift] for shift in (-1, 0, 1))
    offset = (right - left) / 2 / (2 * middle - left - right).clip(min=1e-12)
    return _LOG_FRACTIONS[top] + offset.clip(-1, 1) * (_LOG_FRACTIONS[1] - _LOG_FRACTIONS[0])
