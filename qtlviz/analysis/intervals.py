"""Where on its chromosome a QTL lies, read from the LOD curve. As in R/qtl, an interval is one
stretch, even where the curve dips inside it."""

import numpy as np


def lod_drop(pos: np.ndarray, lod: np.ndarray, drop: float = 1.5) -> tuple[float, float]:
    """From the last locus before the curve comes within `drop` of its peak to the first after."""
    inside = np.flatnonzero(lod > np.nanmax(lod) - drop)
    return float(pos[max(inside[0] - 1, 0)]), float(pos[min(inside[-1] + 1, len(pos) - 1)])


def bayes(pos: np.ndarray, lod: np.ndarray, coverage: float = 0.95) -> tuple[float, float]:
    """The span of the highest loci that hold `coverage` of the area under 10^LOD."""
    widths = np.diff(np.concatenate([pos[:1], (pos[1:] + pos[:-1]) / 2, pos[-1:]]))
    area = np.nan_to_num(10 ** (lod - np.nanmax(lod))) * (widths + 1e-12)
    order = np.argsort(-lod, kind="stable")
    inside = order[: np.searchsorted(np.cumsum(area[order]) / area.sum(), coverage) + 1]
    return float(pos[inside].min()), float(pos[inside].max())
