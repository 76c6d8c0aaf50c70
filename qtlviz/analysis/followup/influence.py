"""Is it a few individuals? The peak's LOD without each one, and without the strongest in turn."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qtlviz.analysis.followup.answer import Answer, answering
from qtlviz.analysis.followup.locus_model import Refit, fit_locus, refitter
from qtlviz.analysis.followup.locus_p import ALPHA, significance
from qtlviz.analysis.followup.peak import TEST_WORDS, Peak, as_peak
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import joined, p_text
from qtlviz.errors import InputError
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor, Progress

_REFITS_A_TASK = 20
_REMOVALS = 5
_COUNTS = {2: "Two", 3: "Three", 4: "Four", 5: "Five"}
_RETRIED = 25
"""After each removal, this many of those who added most at first are tried again."""
_DRIVER_LOD, _DRIVER_SHARE = 1.0, 0.15
"""A fall is steep if it takes this much of the LOD, both outright and as a share."""


@dataclass(frozen=True, eq=False, repr=False)
class Influence(Answer):
    """`table` has every individual, with the LOD without it and the `support` it gives (the LOD
    lost), largest first."""

    NAME = "influence"
    FIGURES = ("support", "removals")

    peak: Peak
    removals: pd.DataFrame
    """The LOD with everyone, and then as the strongest support is `removed` again and again."""
    drivers: tuple[str, ...]
    """The IDs of those who stand out, ready for `exclude=`."""
    p_without_drivers: float | None
    """Genome-wide, from new permutations: outliers raise the threshold as well as the peak."""
    label: str
    genotypes: dict[str, str]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"influence_removals": self.removals}

    def shown(self) -> pd.DataFrame:
        return self.table.head(_REMOVALS)

    def finding(self) -> str:
        lods, name = self.removals["lod"], f"{TEST_WORDS[self.peak.test]}LOD"
        if not (count := len(self.drivers)):
            return (
                f"No outlier drives this peak: nobody adds more than "
                f"{self.table['support'].max():.2f} to its {name} of {lods[0]:.2f}."
            )
        who = "One individual carries" if count == 1 else f"{_COUNTS[count]} individuals carry"
        outcome = ""
        if (p := self.p_without_drivers) is not None:
            word = "significant" if p <= ALPHA else "not significant"
            outcome = f", which is {word} (genome-wide {p_text(p)})"
        return (
            f"{who} much of this peak: without {joined(self.drivers)} the {name} falls from "
            f"{lods[0]:.2f} to {lods[count]:.2f}{outcome}."
        )


def peak_influence(
    source: Peak | ScanResult,
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Influence:
    """Refit the peak's test without each individual, and name any who drive it."""
    peak = as_peak(source)
    with answering(progress, cancel) as monitor:
        lod_without = refitter(peak)
        if np.isnan(whole := lod_without([])):
            raise InputError(f"The fit on {peak.place} did not converge. Choose another locus.")

        def refit(batch: slice) -> list[float]:
            return [lod_without([i]) for i in range(batch.start, batch.stop)]

        batches = pool.chunks(peak.design.n, _REFITS_A_TASK)
        without = np.concatenate(pool.run(refit, batches, monitor.part(0, 0.3, "Refitting")))
        order = np.argsort(without, kind="stable")
        ids, path = _remove_in_turn(peak, lod_without, order[:_RETRIED], monitor.part(0.3, 0.4))
        steps, support = np.array([whole, *path]), whole - without
        locus = peak.individuals()
        genotypes = locus.individuals["genotype"].cat.codes.to_numpy()
        outlying = _outlying(peak, genotypes, peak.design.ids.get_indexer(ids))
        drivers = ids[: _count_drivers(steps, outlying)]
        p = None
        if drivers and peak.settings.permutation_count:
            rest, part = _without(peak, drivers), monitor.part(0.4, 1, "Permuting without them")
            with suppress(InputError):  # The others alone may be too few to scan.
                p = significance(rest.design, rest.row, rest.test, part)[0].p_genome

    table = locus.individuals[["genotype", "value"]].astype({"genotype": str}).reset_index()
    table = table.assign(lod_without=without, support=support)
    removals = pd.DataFrame({"removed": range(len(steps)), "id": [None, *ids], "lod": steps})
    return Influence(
        table=table.iloc[order].reset_index(drop=True),
        notes=_notes(table, whole, bool(drivers)),
        peak=peak,
        removals=removals,
        drivers=tuple(drivers),
        p_without_drivers=p,
        label=locus.label,
        genotypes=locus.genotypes,
    )


def _without(peak: Peak, ids: list[str], **changes: object) -> Peak:
    exclude = [*peak.settings.exclude, *ids]
    return replace(peak, settings=peak.settings.replace(exclude=exclude, **changes))


def _remove_in_turn(
    peak: Peak, lod_without: Refit, candidates: np.ndarray, monitor: Monitor
) -> tuple[list[str], list[float]]:
    """Who goes at each step, and the LOD that a scan which excluded them would then have."""
    removed: list[int] = []
    path = []
    for step in range(min(_REMOVALS, peak.design.n // 10)):
        monitor.report(step / _REMOVALS)
        rest = [i for i in candidates.tolist() if i not in removed]
        lods = np.nan_to_num([lod_without([*removed, i]) for i in rest], nan=np.inf)
        removed.append(rest[lods.argmin()])
        fewer = _without(peak, peak.design.ids[removed].tolist(), chromosomes=[peak.chr])
        try:
            path.append(refitter(fewer)([]))
        except InputError:  # Too few individuals, or too few values, are left.
            break
    return peak.design.ids[removed[: len(path)]].tolist(), path


def _count_drivers(path: np.ndarray, outlying: np.ndarray) -> int:
    """Everyone removed up to the last outlier who takes a steep fall with it, since outliers can
    mask one another, and any further outliers who come next.

    A steep fall alone is no sign of trouble: a real variance QTL rests on its tails too.
    """
    count = np.flatnonzero(outlying & (-np.diff(path) >= _steep(path[:-1]))).max(initial=-1) + 1
    while 0 < count < len(outlying) and outlying[count]:
        count += 1
    return int(count)


def _outlying(peak: Peak, genotypes: np.ndarray, removed: np.ndarray) -> np.ndarray:
    """Whether each, when its turn comes, is unlike the rest of its genotype (a t test of the
    residual, at 5% over everyone), or has almost nobody to be compared with."""
    from scipy.special import stdtrit

    fit, left = fit_locus(peak.design, peak.row), np.ones(peak.design.n, bool)
    residuals = (peak.design.y - fit.fitted) / fit.sd
    outlying = np.ones(len(removed), bool)
    for step, row in enumerate(removed):
        left[row] = False
        if len(peers := residuals[left & (genotypes == genotypes[row])]) > 2:
            spread = peers.std(ddof=1) * np.sqrt(1 + 1 / len(peers))
            limit = stdtrit(len(peers) - 1, 1 - ALPHA / 2 / len(left)) * spread
            outlying[step] = abs(residuals[row] - peers.mean()) > limit
    return outlying


def _steep(lod: np.ndarray | float) -> np.ndarray:
    return np.maximum(_DRIVER_LOD, _DRIVER_SHARE * lod)


def _notes(table: pd.DataFrame, lod: float, has_drivers: bool) -> tuple[str, ...]:
    notes = []
    if has_drivers:
        notes.append("Check their records: being extreme does not make a value wrong.")
    against = table.loc[table["support"].idxmin()]
    if -against["support"] >= _steep(lod):
        notes.append(
            f"Individual {against['id']} works against the peak: without it the LOD rises to "
            f"{against['lod_without']:.2f}."
        )
    if failed := int(table["support"].isna().sum()):
        notes.append(f"Refits that did not converge, and are left blank: {failed:,}.")
    return tuple(notes)
