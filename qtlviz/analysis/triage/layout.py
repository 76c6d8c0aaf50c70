"""The loci that every trait in a run shares, grouped by chromosome, region and bin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from qtlviz.analysis.design import is_x, region_lengths
from qtlviz.cross import maps
from qtlviz.cross.cross import Cross

_BINS = 150
"""About 10 cM each in a mouse: as fine as a cross can place a QTL."""


@dataclass(frozen=True, eq=False)
class Layout:
    loci: pd.DataFrame
    """chr, pos and marker, which names the nearest one."""
    on_x: np.ndarray
    """[chromosomes]"""
    shares: dict[str, float]
    """Each region's share of the map."""
    bins: pd.DataFrame
    """chr, lo and hi in cM, and the first locus as `start`. A bin without loci is not listed."""

    @classmethod
    def of(cls, cross: Cross, loci: pd.DataFrame) -> "Layout":
        slices = maps.chromosome_slices(loci["chr"])
        lengths = region_lengths(cross, loci)
        width = max(sum(lengths.values()) / _BINS, 2.0)
        positions, names = loci["pos"].to_numpy(), loci["marker"].to_numpy(object, copy=True)
        bins = []
        for chromosome, rows in slices.items():
            pos = positions[rows]
            typed = np.flatnonzero(pd.notna(names[rows]))
            nearest = typed[np.searchsorted((pos[typed][1:] + pos[typed][:-1]) / 2, pos)]
            nearest[typed] = typed
            names[rows] = names[rows][nearest]
            edges = np.linspace(pos[0], pos[-1], max(1, round(np.ptp(pos) / width)) + 1)
            for i, first in zip(
                *np.unique(np.digitize(pos, edges[1:-1]), return_index=True), strict=True
            ):
                bins.append((chromosome, edges[i], edges[i + 1], rows.start + first))
        return cls(
            loci=loci.assign(marker=pd.array(names, dtype="str")),
            on_x=is_x(cross, pd.Series(list(slices))),
            shares={name: length / sum(lengths.values()) for name, length in lengths.items()},
            bins=pd.DataFrame(bins, columns=["chr", "lo", "hi", "start"]),
        )

    @cached_property
    def chromosomes(self) -> list[slice]:
        return list(maps.chromosome_slices(self.loci["chr"]).values())

    @cached_property
    def bin_starts(self) -> np.ndarray:
        return self.bins["start"].to_numpy()

    def chromosome_of(self, loci: np.ndarray) -> np.ndarray:
        """The index of each locus's chromosome."""
        return np.searchsorted([part.start for part in self.chromosomes], loci, "right") - 1

    def bin_of(self, loci: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.bin_starts, loci, "right") - 1

    def places(self, loci: np.ndarray) -> pd.DataFrame:
        """chr, pos and marker of these loci, and nothing for -1."""
        return self.loci.reindex(loci).reset_index(drop=True)
