"""Where on its chromosome a test has its peak when the individuals are resampled."""

from collections.abc import Callable

import numpy as np

from qtlviz.analysis.design import Design, Region
from qtlviz.analysis.dglm_region import check_trait, chromosome_span, region_model
from qtlviz.errors import unknown
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.dglm_scan import TESTS
from qtlviz.stats.regression_scan import RegressionScan

_CELLS_A_TASK = 200_000
"""In individuals x loci x resamples."""
_TIE = 1e-6
_MOST_LOCI = 200
"""A denser chromosome is thinned to this many stretches, each far narrower than an interval."""


def bootstrap_positions(
    design: Design,
    chromosome: str,
    test: str,
    resamples: int = 1000,
    monitor: Monitor | None = None,
) -> np.ndarray:
    """The peak's position in cM in each resample, leaving out any in which no fit converged.

    A resample draws n individuals with replacement, and depends only on the seed and its number.
    """
    region, span = chromosome_span(design, chromosome)
    pos = design.loci["pos"].to_numpy()[region.rows[span]]
    if len(span) > _MOST_LOCI:
        kept = np.unique(np.searchsorted(pos, np.linspace(pos[0], pos[-1], _MOST_LOCI)))
        span, pos = span[kept], pos[kept]
    curve = resampled_curve(design, region, region.genotypes[span], test)

    def peak(number: int) -> float:
        rng = np.random.default_rng([design.settings.seed, number])
        lod = curve(np.bincount(rng.integers(design.n, size=design.n), minlength=design.n))
        if np.isnan(lod).all():
            return np.nan
        # A flat top would otherwise pull the interval to its left end.
        return pos[rng.choice(np.flatnonzero(lod >= np.nanmax(lod) - _TIE))]

    batches = pool.chunks(resamples, _CELLS_A_TASK // (design.n * len(span)))
    found = pool.run(lambda b: [peak(i) for i in range(b.start, b.stop)], batches, monitor)
    positions = np.array([position for batch in found for position in batch])
    return positions[~np.isnan(positions)]


def resampled_curve(
    design: Design, region: Region, genotypes: np.ndarray, test: str
) -> Callable[[np.ndarray], np.ndarray]:
    """The test's LOD curve as a function of how often each individual is drawn."""
    if test == "slm":
        weights = 1.0 if design.weights is None else design.weights
        return lambda counts: RegressionScan(
            design.y, region.mean, design.interactive, weights * counts
        ).lod(genotypes)
    if test not in TESTS:
        raise unknown("test", test, ("slm", *TESTS))
    check_trait(design)
    model = region_model(design, region, genotypes)
    return lambda counts: model.resampled_lod(counts)[TESTS.index(test)]
