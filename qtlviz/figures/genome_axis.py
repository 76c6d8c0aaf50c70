"""The x axis of every figure that runs along the genome."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from qtlviz.figures import theme

# A chromosome with one marker still needs room for its label.
_SHORTEST_SHARE = 0.015
_GAP_SHARE = 0.006


class GenomeAxis:
    """Lays chromosomes end to end or, given ``chromosome``, shows that one in cM.

    ``loci`` has the columns ``chr`` and ``pos``, each chromosome contiguous and sorted::

        axis = GenomeAxis(result.lod)
        trace = {"type": "scatter", **axis.curve(result.lod["slm"])}
        theme.figure([trace], xaxis=axis.layout(), shapes=axis.bands())
    """

    def __init__(self, loci: pd.DataFrame, chromosome: str | None = None) -> None:
        codes, names = pd.factorize(loci["chr"])
        positions = loci["pos"].to_numpy(float)
        first = np.flatnonzero(np.diff(codes, prepend=-1))
        self.names: list[str] = [str(name) for name in names]
        self.chromosome = chromosome if chromosome in self.names else None
        self._low = positions[first]
        self._high = np.maximum.reduceat(positions, first)

        length = self._high - self._low
        total = max(float(length.sum()), 1.0)
        width = np.maximum(length, _SHORTEST_SHARE * total) + _GAP_SHARE * total
        self._edges = np.concatenate([[0.0], np.cumsum(width)])
        self._offset = self._edges[:-1] + (width - length) / 2 - self._low
        self.rows = np.arange(len(loci))
        self._breaks = first[1:]
        if self.chromosome is not None:
            self._offset = np.zeros(len(names))
            self.rows = np.flatnonzero(codes == self.names.index(self.chromosome))
            self._breaks = first[:0]
        self._x = positions + self._offset[codes]

    def x(self, chromosome: Any, position: ArrayLike) -> Any:
        """Where positions lie on the axis; takes one chromosome, or one for each position."""
        index = pd.Index(self.names).get_indexer(pd.Index(np.atleast_1d(chromosome)))
        offset = self._offset[index if np.ndim(chromosome) else index[0]]
        return np.asarray(position, float) + offset

    def shows(self, chromosome: str) -> bool:
        """Whether a chromosome is on the axis."""
        return chromosome in self.names and self.chromosome in (None, chromosome)

    def span(self, chromosome: str) -> tuple[float, float]:
        """The stretch of the axis that belongs to a chromosome."""
        i = self.names.index(chromosome)
        if self.chromosome is None:
            return float(self._edges[i]), float(self._edges[i + 1])
        margin = max(0.015 * (self._high[i] - self._low[i]), 0.5)
        return float(self._low[i] - margin), float(self._high[i] + margin)

    def locate(self, x: float) -> tuple[str, float]:
        """The chromosome and position under a point of the axis."""
        if self.chromosome is None:
            i = int(np.searchsorted(self._edges[1:-1], x))
        else:
            i = self.names.index(self.chromosome)
        return self.names[i], float(np.clip(x - self._offset[i], self._low[i], self._high[i]))

    def joined(self, values: ArrayLike, gap: Any = np.nan) -> NDArray[Any]:
        """One value per locus, cut to those shown, with ``gap`` between chromosomes."""
        return np.insert(np.asarray(values)[self.rows], self._breaks, gap, axis=0)

    def curve(self, values: ArrayLike) -> dict[str, Any]:
        """``x`` and ``y`` of one line trace, far cheaper to draw than a trace per chromosome."""
        return {"x": self.joined(self._x), "y": self.joined(np.asarray(values, float))}

    def layout(self) -> dict[str, Any]:
        """The ``xaxis`` of the figure."""
        if self.chromosome is not None:
            title = f"Position on chromosome {theme.text(self.chromosome)} (cM)"
            return {"title": {"text": title}, "range": list(self.span(self.chromosome))}
        return {
            "title": {"text": "Chromosome"},
            "range": [0.0, float(self._edges[-1])],
            "tickvals": ((self._edges[:-1] + self._edges[1:]) / 2).tolist(),
            "ticktext": [theme.text(name) for name in self.names],
            "ticks": "",
            "ticklabelstandoff": 4,
            "autotickangles": [0, -90],
        }

    def bands(self) -> list[dict[str, Any]]:
        """Shapes that shade every other chromosome, over the figure's whole height."""
        shaded = map(self.span, self.names[1::2] if self.chromosome is None else [])
        # One path draws faster than a rectangle for each chromosome.
        path = "".join(f"M{lo},0H{hi}V1H{lo}Z" for lo, hi in shaded)
        style = {"fillcolor": theme.BAND, "line": {"width": 0}, "layer": "below"}
        return (
            [{"type": "path", "path": path, "xref": "x", "yref": "paper", **style}] if path else []
        )
