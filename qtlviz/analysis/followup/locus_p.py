"""The genome-wide significance of one locus, for less work than a whole scan."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qtlviz.analysis import slm
from qtlviz.analysis.design import Design
from qtlviz.analysis.dglm_region import RegionScan
from qtlviz.analysis.settings import MAX_PERMUTATIONS
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.significance import Tail, genome_p, region_alpha

ALPHA = 0.05


class Significance(NamedTuple):
    test: str
    lod: float
    p_genome: float
    threshold: float
    permutations: int


def significance(
    design: Design,
    row: int,
    test: str,
    monitor: Monitor,
    context: Sequence[str] = (),
    most: int = MAX_PERMUTATIONS,
) -> list[Significance]:
    """What a scan would say of `test` at a row of `design.loci`, among any `context` tests,
    which get at `most` this many permutations of the autosomes.

    Only the locus's region, the autosomes or the X, need be permuted.
    """
    region, genotypes = design.at(row)
    count = region.permutations
    if test == "slm":
        lods = {test: slm.regression(design, region).lod(genotypes.T[None])[0]}
        maxima = {test: slm.permuted_maxima(design, region, 0, count, monitor)}
    else:
        scan, tests = RegionScan(design, region, monitor.silent()), list(context or [test])
        lods = {name: scan.lod[name][np.searchsorted(region.rows, row)] for name in tests}
        if np.isnan(list(lods.values())).any():
            raise InputError("The fit did not converge at this locus.")
        fewer = min(count, count * most // design.settings.permutation_count)
        maxima = scan.maxima(0, fewer, tests, monitor.part(0, 0.5))
        if count > fewer:
            rest = scan.maxima(fewer, count, [test], monitor.part(0.5, 1))
            maxima[test] = np.append(maxima[test], rest[test])

    share = region.length / sum(other.length for other in design.regions)
    found = []
    for name, lod in lods.items():
        tail = Tail(maxima[name])
        p, threshold = genome_p(tail.p(lod), share), tail.lod(region_alpha(ALPHA, share))
        found.append(Significance(name, float(lod), float(p), threshold, len(maxima[name])))
    return found
