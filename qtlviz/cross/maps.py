"""Genetic maps: map functions, the scan grid, and finding things on it."""

import numpy as np
import pandas as pd

from qtlviz.errors import InputError, unknown

MAP_FUNCTIONS = ("haldane", "kosambi")
MAX_LOCI = 1_000_000
_SAME_PLACE = 0.01
"""A grid point this close to a marker, in cM, is left out."""


def recombination_fraction(distance: np.ndarray, map_function: str = "haldane") -> np.ndarray:
    """The chance of recombination over each distance in cM."""
    if map_function == "haldane":
        return -0.5 * np.expm1(-distance / 50)
    if map_function == "kosambi":
        return 0.5 * np.tanh(distance / 50)
    raise unknown("map function", map_function, MAP_FUNCTIONS)


def chromosome_slices(chromosomes: pd.Series | np.ndarray) -> dict[str, slice]:
    """The rows that each chromosome takes up in a map or a table of loci."""
    codes, names = pd.factorize(chromosomes)
    edges = np.searchsorted(codes, np.arange(len(names) + 1)).tolist()
    return {str(name): slice(edges[i], edges[i + 1]) for i, name in enumerate(names)}


def grid(markers: pd.DataFrame, step: float) -> tuple[pd.DataFrame, np.ndarray]:
    """Every marker, and a locus each `step` cM from a chromosome's first marker.

    Returns the loci (chr, pos, marker) and each one's row in `markers`, or -1 between markers.
    """
    slices = chromosome_slices(markers["chr"])
    everywhere = markers["pos"].to_numpy(float)
    length = sum(np.ptp(everywhere[rows]) for rows in slices.values())
    if step > 0 and length / step > MAX_LOCI:
        raise InputError(
            f"A step of {step:g} cM on a map of {length:,.0f} cM gives more than {MAX_LOCI:,} "
            "loci. Choose a larger step."
        )
    positions, sources = [], []
    for rows in slices.values():
        at = everywhere[rows]
        extra = np.arange(at[0] + step, at[-1], step) if step > 0 else np.empty(0)
        after = np.searchsorted(at, extra).clip(max=len(at) - 1)
        extra = extra[np.minimum(at[after] - extra, extra - at[after - 1]) > _SAME_PLACE]
        merged = np.concatenate([at, extra])
        order = np.argsort(merged, kind="stable")
        positions.append(merged[order])
        sources.append(np.where(order < len(at), order + rows.start, -1))
    source = np.concatenate(sources)
    loci = pd.DataFrame(
        {
            "chr": np.repeat(list(slices), [len(part) for part in positions]),
            "pos": np.concatenate(positions),
            "marker": pd.Series(markers.index[source], dtype="str").where(source >= 0),
        }
    )
    return loci, source


def nearest(loci: pd.DataFrame, chromosome: str, pos: float) -> int:
    """The row of a map or a table of loci that lies closest to a position."""
    rows = np.flatnonzero((loci["chr"] == str(chromosome)).to_numpy())
    if not len(rows):
        raise unknown("chromosome", chromosome, loci["chr"].unique())
    return int(rows[np.abs(loci["pos"].to_numpy()[rows] - pos).argmin()])


def nearest_marker(markers: pd.DataFrame, chromosome: str, pos: float) -> str:
    return str(markers.index[nearest(markers, chromosome, pos)])
