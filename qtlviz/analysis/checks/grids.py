"""The tables behind the heat maps, kept small enough to draw."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from qtlviz.cross.calls import AA, MISSING, X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import chains
from qtlviz.cross.linkage import pairwise
from qtlviz.errors import unknown

_BLOCKS = 400
_MARKERS = 240


def missing_blocks(cross: Cross) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The share of calls missing in blocks of individuals x markers, with the first row and the
    first column of each block."""
    n, m = cross.calls.shape
    rows, columns = (np.arange(0, size, -(-size // _BLOCKS)) for size in (n, m))
    counts = np.add.reduceat(np.add.reduceat(cross.calls == MISSING, columns, 1, np.int32), rows)
    return counts / np.outer(np.diff(rows, append=n), np.diff(columns, append=m)), rows, columns


def linkage(
    cross: Cross, chromosomes: Sequence[str] = (), keep: Collection[str] = ()
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Markers, and the recombination fraction and LOD of each pair of them. A dense map is
    thinned, but not of the markers in `keep`."""
    for name in set(chromosomes) - set(cross.chromosomes):
        raise unknown("chromosome", name, cross.chromosomes)
    rows = np.flatnonzero(cross.markers["chr"].isin(chromosomes or cross.chromosomes))
    kept = rows[cross.markers.index[rows].isin(keep)]
    rows = np.union1d(_thinned(rows, _MARKERS), _thinned(kept, _MARKERS // 4))
    markers, calls = cross.markers.iloc[rows], cross.calls[:, rows]
    fraction, lod = pairwise(calls, chains(cross, "")[0][1])
    if cross.has_x and (on_x := (markers["chr"] == X).to_numpy()).any():
        # Each sex and direction has two genotypes on the X, which are renamed as the first's.
        groups, block = chains(cross, X), np.ix_(on_x, on_x)
        for members, chain in groups:
            renamed = np.zeros(6, np.int8)
            renamed[AA + np.flatnonzero(chain.start)] = AA + np.flatnonzero(groups[0][1].start)
            calls[members] = renamed[calls[members]]
        fraction[block], lod[block] = pairwise(calls[:, on_x], groups[0][1])
    return markers, fraction, lod


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
