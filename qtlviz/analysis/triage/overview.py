"""Patterns across traits: which have similar scans, and where their peaks pile up."""

import numpy as np
import pandas as pd

from qtlviz.analysis.triage.discoveries import FDR
from qtlviz.analysis.triage.result import TriageResult

MOST_IN_HEAT_MAP = 400
"""About a pixel each. It also keeps the clustering, which is quadratic, out of the run's cost."""
_ALIKE = 0.6
"""The correlation at which curves form a group."""


def similar_together(
    result: TriageResult, test: str, traits: pd.Index | None = None
) -> pd.DataFrame:
    """The strongest traits' binned LODs [traits, bins], with similar curves next to each other."""
    table = result.table if traits is None else result.table.loc[traits]
    ranked = table.dropna(subset=f"{test}_lod").sort_values(
        [f"{test}_p", f"{test}_lod"], ascending=[True, False]
    )
    names = ranked.index[:MOST_IN_HEAT_MAP]
    lod = result.profiles(test, names)
    return pd.DataFrame(lod, names).iloc[_order(lod)]


def hotspots(result: TriageResult, test: str) -> pd.DataFrame:
    """Each bin's chr, lo, hi, number of `traits` with a peak there, and whether it is a `hotspot`.

    A hotspot has more peaks than any bin would get, 95% of the time, if they fell at random,
    and three times the average, because peaks also gather at the ends of chromosomes.
    Correlated traits share their peaks, true or false, so it is a lead and not a test.
    """
    from scipy.special import pdtrc

    bins, peaks = result.layout.bins, result.peaks()
    counts = np.bincount(peaks.loc[peaks["test"] == test, "bin"], minlength=len(bins))
    rare = pdtrc((counts - 1).clip(min=0), counts.mean()) < FDR / len(bins)
    rare &= result.permuted & (counts >= 3 * max(counts.mean(), 1))
    return bins[["chr", "lo", "hi"]].assign(traits=counts, hotspot=rare)


def _order(lod: np.ndarray) -> np.ndarray:
    """Average-linkage clustering by correlation. Squaring lets peaks count for more than noise."""
    from scipy.cluster import hierarchy

    if len(lod) < 3:
        return np.arange(len(lod))
    shape = lod**2 - (lod**2).mean(axis=1, keepdims=True)
    shape /= np.linalg.norm(shape, axis=1, keepdims=True).clip(min=1e-12)
    links = hierarchy.linkage(shape, "average")
    # Groups that have little in common go in the order of their peaks along the genome.
    groups = hierarchy.fcluster(links, np.sqrt(2 - 2 * _ALIKE), "distance")
    peak = pd.Series(lod.argmax(axis=1)).groupby(groups).transform("median")
    return np.lexsort((np.argsort(hierarchy.leaves_list(links)), groups, peak))
