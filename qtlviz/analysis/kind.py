"""Whether a peak changes the mean, the variance or both.

A QTL that only shifts the mean also changes the spread on a skewed scale or at low counts, and
between the marker classes some way off, each of which mixes its genotypes. So a variance effect
counts only if it stays significant genome-wide on the best power scale, permuted on that scale,
with the chromosome's mean peak in the model.
"""

from dataclasses import replace

import numpy as np

from qtlviz.analysis import slm
from qtlviz.analysis.design import Design, Region
from qtlviz.analysis.dglm_region import RegionScan, are_counts, chromosome_span
from qtlviz.analysis.transforms import best_power_scale
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats import dglm, linear
from qtlviz.stats.significance import Tail, genome_p

MEAN, VARIANCE, BOTH = "mean", "variance", "mean and variance"

_LOW_COUNT = 10
_FIRST_DRAW = 100
_SETTLED = 3.0
"""Permuting stops once the p-value is this many standard errors from the significance level."""


def kind_of(mean_p: float, variance_p: float, alpha: float = 0.05) -> str:
    """A peak's kind, from its mqtl p-value and the p-value of `variance_evidence`."""
    if not variance_p <= alpha:
        return MEAN
    return BOTH if mean_p <= alpha else VARIANCE


def variance_evidence(
    design: Design, chromosome: str, monitor: Monitor | None = None, alpha: float = 0.05
) -> np.ndarray:
    """At each locus of a chromosome, the genome-wide p of a variance effect that no mean explains.

    Permuting stops early when the best locus is plainly on one side of `alpha`.
    """
    monitor = monitor or Monitor()
    region, span = chromosome_span(design, chromosome)
    genotypes = region.genotypes[span]
    peak = genotypes[slm.regression(design, region).lod(genotypes).argmax()].T
    terms = [peak * column[:, None] for column in design.interactive.T]
    region = replace(region, mean=np.column_stack([region.mean, peak, *terms]))
    scales = [best_power_scale(design.raw, region.mean, design.weights).y]
    if are_counts(design.raw).all():
        constant = np.ones((design.n, 1))
        means = dglm.fit(design.raw, region.mean, constant, "poisson", design.weights).fitted
        # No power steadies the variance of low counts, but dividing by the root of the mean does.
        if means.min() < _LOW_COUNT:
            scales.append((design.raw - means) / np.sqrt(means))

    share = region.length / sum(other.length for other in design.regions)
    p = np.zeros(len(span))
    for index, y in enumerate(scales):
        rescaled = replace(design, y=y, settings=design.settings.replace(family="gaussian"))
        part = monitor.part(index / len(scales), (index + 1) / len(scales))
        p = np.maximum(p, _vqtl_p(rescaled, region, span, share, alpha, part))
        if p.min() > alpha:
            break
    return p


def _vqtl_p(
    design: Design, region: Region, span: np.ndarray, share: float, alpha: float, monitor: Monitor
) -> np.ndarray:
    if not linear.basis(np.c_[region.mean, design.y])[1][-1]:
        return np.ones(len(span))
    try:
        scan = RegionScan(design, region, monitor.silent())
    except InputError:  # With the mean peak in the model, no spread is left to explain.
        return np.ones(len(span))
    lod = np.nan_to_num(scan.lod["vqtl"][span])
    level, maxima = 1 - (1 - alpha) ** share, np.empty(0)
    while len(maxima) < region.permutations:
        stop = min(max(2 * len(maxima), _FIRST_DRAW), region.permutations)
        more = scan.maxima(len(maxima), stop, ["vqtl"], monitor.silent())["vqtl"]
        maxima = np.append(maxima, more)
        monitor.report(stop / region.permutations)
        reached = np.sum(maxima >= lod.max())
        if abs(reached - level * stop) > _SETTLED * np.sqrt(stop * level * (1 - level)):
            break
    return genome_p(Tail(maxima).p(lod), share)
