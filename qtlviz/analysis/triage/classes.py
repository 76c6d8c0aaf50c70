"""The latent class scan of one trait, with p-values for its verdict that can be small enough to
stand out among thousands."""

import numpy as np
import pandas as pd

from qtlviz.analysis import lcqtl, lcqtl_profile
from qtlviz.analysis.design import Region
from qtlviz.analysis.lcqtl_grid import LN10, Grids
from qtlviz.analysis.lcqtl_result import LcqtlResult
from qtlviz.analysis.lcqtl_verdict import Null, judged
from qtlviz.analysis.triage.alone import Task
from qtlviz.analysis.triage.sequential import Sequential

_ENOUGH_PERMUTATIONS = 10
_ENOUGH_RERUNS = 3
_MOST_RERUNS = 99


def latent_classes(task: Task) -> None:
    design, monitor, rows = task.design, task.monitor, task.rows
    grids = Grids(design)
    result, profiles = lcqtl.scan_profiles(grids, monitor)
    task.record(result.lod)
    if failed := int(result.lod["two_class"].isna().sum()):
        task.remark(f"The two-class fit did not converge at {failed:,} loci.")
    if not design.settings.permutation_count:
        return
    drawn: dict[str, list[pd.DataFrame]] = {region.name: [] for region in design.regions}

    def draw(region: Region, start: int, stop: int, _: tuple[str, ...]) -> pd.DataFrame:
        profile = profiles[design.regions.index(region)]
        drawn[region.name].append(
            lcqtl_profile.permuted_maxima(design, profile, start, stop, monitor)
        )
        return drawn[region.name][-1]

    task.permute(draw, _ENOUGH_PERMUTATIONS)
    if task.second_look:
        return
    maxima = {name: pd.concat(parts, ignore_index=True) for name, parts in drawn.items()}
    result = lcqtl.choose_models(result, grids, profiles, maxima)
    rows.delta_aicc[task.trait] = result.delta_aicc
    if not design.settings.reruns:
        return
    p = np.ones(2)
    if result.may_have_classes:
        result = judged(result, grids, monitor)
        verdict = result.verdict
        # Classes that differ in their QTL need a QTL, and then need to beat each null in turn.
        p[0] = max(task.p("two_class"), _null_p(task, result, grids, "A"))
        p[1] = max(p[0], _null_p(task, result, grids, "B"))
    else:  # No rerun could change the verdict.
        verdict = "mixture_only" if result.paper_reading == "strong" else "one_class"
    rows.word("verdict")[task.trait], rows.verdict_p[task.trait] = verdict, p


def _null_p(task: Task, result: LcqtlResult, grids: Grids, name: str) -> float:
    """A null's p-value, from more reruns if the verdict's own have beaten it."""
    test = result.nulls.get(name)
    if test is None or test.observed <= 0:
        return 1.0
    if not test.beaten:
        return test.p
    # AICc is twice a natural log-likelihood, and `Sequential` works in LOD.
    run = Sequential(
        test.observed / (2 * LN10), max(_MOST_RERUNS, len(test.reruns)), _ENOUGH_RERUNS
    )
    run.add(test.reruns / (2 * LN10))
    null = Null(result, grids, name)
    while more := run.wanted():
        reruns = null.draw(more.start, more.stop, task.monitor)
        run.add(np.array([evidence.gain for evidence in reruns]) / (2 * LN10))
    return run.p()
