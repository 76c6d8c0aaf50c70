"""Every marker's linkage to a framework of a few hundred well-typed markers.

So the work grows with the number of markers, and not with its square.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis.checks.association import Association, Dosages, expected_correlation
from qtlviz.cross.cross import Cross
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

LINKED = 3.5
"""The LOD at which two markers count as linked."""
BETTER = 5.0
"""By how much another place's LOD must beat that of a marker's own."""
HOME = 5.0
"""In cM. A marker's own place reaches this far, and to the next marker on each side."""
_FRAMEWORK = 500


@dataclass(frozen=True)
class Survey:
    """Every marker (rows) against the framework (columns)."""

    framework: np.ndarray
    r: np.ndarray
    lod: np.ndarray
    suspect: np.ndarray
    """Whether a marker's pattern of linkage better suits somewhere else."""
    due: np.ndarray
    """The LOD that the map leads one to expect with the second nearest framework marker."""


def _framework(markers: pd.DataFrame, information: np.ndarray) -> np.ndarray:
    """The rows of the most informative marker in each stretch of the map."""
    if len(markers) <= _FRAMEWORK:
        return np.arange(len(markers))
    width = max(2.0, map_length(markers) / _FRAMEWORK)
    bins = [pd.factorize(markers["chr"])[0], markers["pos"].to_numpy() // width]
    best = pd.Series(information).groupby(bins).idxmax().to_numpy()
    # A map of thousands of scaffolds has a stretch for each.
    return np.sort(best[np.argsort(-information[best], kind="stable")[: 3 * _FRAMEWORK]])


def map_length(markers: pd.DataFrame) -> float:
    return float(markers.groupby("chr")["pos"].agg(np.ptp).sum())


def surveyed(cross: Cross, dosages: Dosages, monitor: Monitor) -> Survey:
    markers = cross.markers
    frame = _framework(markers, dosages.entropy * dosages.typed.sum(axis=1))
    codes, pos = pd.factorize(markers["chr"])[0], markers["pos"].to_numpy(np.float32)
    anchors = dosages[frame]
    distances, correlations = expected_correlation(cross)

    def apart(rows: np.ndarray) -> np.ndarray:
        gaps = np.abs(pos[rows, None] - pos[frame])
        return np.where(codes[rows, None] == codes[frame], gaps, np.float32(1e6))

    def implied(gaps: np.ndarray) -> np.ndarray:
        return np.interp(gaps, distances, correlations**2, right=0).astype(np.float32)

    pattern = implied(apart(frame))

    def compare(part: slice) -> tuple[np.ndarray, ...]:
        rows = np.arange(part.start, part.stop)
        each, gaps = np.arange(len(rows)), apart(rows)
        pairs = Association.of(dosages[part], anchors)
        usable = (rows[:, None] != frame) & (pairs.n >= 10) & (anchors.entropy > 0.02)
        lod = pairs.lod * usable
        # The cosine between a marker's squared correlations and those that a place implies.
        fit = (pairs.r**2 * usable) @ pattern / np.sqrt(usable @ pattern**2 + np.float32(0.01))
        home = gaps <= gaps.min(axis=1, keepdims=True).clip(max=1e5) + HOME
        suspect = (fit * ~home).max(axis=1) > (fit * home).max(axis=1)
        gaps[~usable] = 1e6
        second = np.argsort(gaps, axis=1)[:, min(1, len(frame) - 1)]
        due = pairs.n[each, second] * pairs.entropy[each, second] * implied(gaps[each, second])
        return pairs.r, lod, suspect & (lod.max(axis=1) >= BETTER), due

    parts = pool.run(compare, pool.chunks(len(markers), 500), monitor)
    return Survey(frame, *map(np.concatenate, zip(*parts, strict=True)))
