"""The standard scan: Haley-Knott regression of the trait on expected genotypes."""

from itertools import product

import numpy as np

from qtlviz.analysis.design import Design, Region, prepare
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.settings import Settings
from qtlviz.cross.cross import Cross
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.regression_scan import RegressionScan
from qtlviz.stats.resampling import permutations

_LOCI_A_TASK = 512
_WORK_A_TASK = 400_000_000
"""In multiplications: a few hundredths of a second, so that Cancel is prompt."""


def run(cross: Cross, settings: Settings, monitor: Monitor) -> ScanResult:
    design = prepare(cross, settings)
    lod = design.loci.assign(slm=profile(design, monitor.part(0, 0.05, "Scanning")))
    maxima = {}
    if settings.permutation_count:
        maxima["slm"] = null_maxima(design, monitor.part(0.05, 1, "Permuting"))
    return ScanResult(cross, settings, lod, maxima, design.notes)


def profile(design: Design, monitor: Monitor | None = None) -> np.ndarray:
    """The LOD at each of the design's loci."""
    lod = np.empty(len(design.loci))
    tests = {region: regression(design, region) for region in design.regions}

    def fill(task: tuple[Region, slice]) -> None:
        region, loci = task
        lod[region.rows[loci]] = tests[region].lod(region.genotypes[loci])

    pool.run(fill, [(r, loci) for r in design.regions for loci in _blocks(r)], monitor)
    return lod


def null_maxima(design: Design, monitor: Monitor) -> dict[str, np.ndarray]:
    """The highest LOD of each permutation, by region."""
    return {
        region.name: permuted_maxima(design, region, 0, region.permutations, part)
        for region, part in zip(design.regions, region_monitors(design, monitor), strict=True)
    }


def permuted_maxima(
    design: Design, region: Region, start: int, stop: int, monitor: Monitor | None = None
) -> np.ndarray:
    """The region's highest LOD in permutations `start` to `stop`."""
    test = regression(design, region)
    columns = min(len(region.rows), _LOCI_A_TASK) * region.genotypes.shape[1]
    batches = pool.chunks(stop - start, int(np.clip(_WORK_A_TASK // (columns * test.cost), 4, 250)))
    tasks = list(product(batches, _blocks(region)))

    def highest(task: tuple[slice, slice]) -> np.ndarray:
        batch, loci = task
        first, last = start + batch.start, start + batch.stop
        orders = permutations(design.strata, design.settings.seed, first, last)
        return test.maxima(region.genotypes[loci], orders)

    maxima = np.zeros(stop - start)
    for index, values in pool.completed(highest, tasks, monitor):
        batch = tasks[index][0]
        maxima[batch] = np.maximum(maxima[batch], values)
    return maxima


def regression(design: Design, region: Region) -> RegressionScan:
    return RegressionScan(design.y, region.mean, design.interactive, design.weights, design.strata)


def region_monitors(design: Design, monitor: Monitor) -> list[Monitor]:
    """The monitor split among the regions, by the work in their permutations."""
    work = np.cumsum([0] + [len(r.rows) * max(r.permutations, 1) for r in design.regions])
    return [monitor.part(*work[i : i + 2] / work[-1]) for i in range(len(design.regions))]


def _blocks(region: Region) -> list[slice]:
    return pool.chunks(len(region.rows), _LOCI_A_TASK)
