"""The mean-variance scan of one trait, and the kind of its best peak."""

import numpy as np

from qtlviz.analysis import dglm
from qtlviz.analysis.intervals import lod_drop
from qtlviz.analysis.kind import MEAN, kind_of, variance_evidence
from qtlviz.analysis.triage.alone import Task
from qtlviz.analysis.triage.rows import ALPHA


def mean_variance(task: Task) -> None:
    design, monitor = task.design, task.monitor
    scans = {scan.region: scan for scan in dglm.region_scans(design, monitor)}
    curves = dglm.profiles(list(scans.values()))
    task.record(curves)
    if failed := int(np.isnan(list(curves.values())).any(axis=0).sum()):
        task.remark(f"The DGLM did not converge at {failed:,} loci.")
    if not design.settings.permutation_count:
        return
    task.permute(
        lambda region, start, stop, tests: scans[region].maxima(start, stop, tests, monitor)
    )
    best = min(task.tests, key=task.p)
    if task.p(best) <= ALPHA and not task.second_look:
        task.rows.word("kind")[task.trait] = _kind(task, curves, best)


def _kind(task: Task, curves: dict[str, np.ndarray], best: str) -> str:
    """What changes within the peak's 1.5-LOD interval, as in `DglmResult.peaks`."""
    layout, rows, column = task.plan.layout, task.rows, task.plan.tests.index
    index = int(layout.chromosome_of(rows.locus[task.trait, column(best)]))
    span = layout.chromosomes[index]
    pos = layout.loci["pos"].to_numpy()[span]
    lo, hi = lod_drop(pos, curves[best][span])
    inside = (lo <= pos) & (pos <= hi)

    def significant(test: str) -> bool:
        threshold = rows.threshold[task.trait, column(test), int(layout.on_x[index])]
        return bool((curves[test][span][inside] >= threshold).any())

    if not (significant("vqtl") or significant("mvqtl")):
        return MEAN
    spread_p = variance_evidence(task.design, layout.loci["chr"].iat[span.start], task.monitor)
    return kind_of(0.0 if significant("mqtl") else 1.0, spread_p[inside].min())
