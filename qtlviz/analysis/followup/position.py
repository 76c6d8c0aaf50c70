"""Where is it? Three intervals for a peak's position, with the markers that flank them."""

import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis import intervals
from qtlviz.analysis.bootstrap import bootstrap_positions
from qtlviz.analysis.followup.answer import Answer, answering
from qtlviz.analysis.followup.peak import TEST_WORDS, Peak, as_peak
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.scan import scan
from qtlviz.analysis.wording import place
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Progress

MAX_RESAMPLES = 100_000
_WEAK_LOD = 2.5
"""Below this, chance peaks compete with the real one, if there is one."""


@dataclass(frozen=True, eq=False, repr=False)
class Position(Answer):
    """`table` has a row for each interval: `lo` to `hi` in cM, the markers at or just outside
    its ends, and `lo_mb` to `hi_mb` if the cross has a physical map."""

    NAME = "position"
    FIGURES = ("intervals",)

    peak: Peak
    curve: pd.DataFrame
    """chr, pos, marker, lod and perhaps mb, along the chromosome."""
    bootstrap: np.ndarray
    """Where each resample had its peak, in cM."""

    def finding(self) -> str:
        last = self.table.iloc[-1]
        # Resamples pile up at markers, and an interval of no width would promise too much.
        best = last if len(self.bootstrap) and last["hi"] > last["lo"] else self.table.iloc[0]
        summit = self.curve["pos"].iloc[self.curve["lod"].argmax()]
        opening = f"The {TEST_WORDS[self.peak.test]}peak on {place(self.peak.chr, summit)}"
        if self.curve["pos"].nunique() == 1:
            return f"{opening} cannot be placed, since all the markers there share one position."
        span = f"{best['lo']:.1f} and {best['hi']:.1f} cM"
        if pd.notna(best.get("lo_mb")):
            span += f", or {best['lo_mb']:.1f} and {best['hi_mb']:.1f} Mb"
        return f"{opening} probably lies between {span} ({best['interval']} interval)."


def position_intervals(
    source: Peak | ScanResult,
    *,
    drop: float = 1.5,
    coverage: float = 0.95,
    resamples: int = 1000,
    bootstrap_coverage: float = 0.9,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Position:
    """The `drop`-LOD, Bayes and bootstrap intervals of the peak's test on its chromosome.

    `coverage` is the Bayes interval's. `resamples=0` leaves the bootstrap out.
    """
    peak = as_peak(source)
    _check(drop, coverage, resamples, bootstrap_coverage)
    markers = peak.cross.markers[peak.cross.markers["chr"] == peak.chr]
    with answering(progress, cancel) as monitor:
        settings = peak.settings.replace(chromosomes=[peak.chr], permutations=0)
        result = scan(peak.cross, settings, progress=lambda *_: None, cancel=cancel)
        positions = np.empty(0)
        if resamples:
            part = monitor.part(0, 1, "Resampling")
            positions = bootstrap_positions(peak.design, peak.chr, peak.test, int(resamples), part)
    curve = result.lod[["chr", "pos", "marker"]].assign(lod=result.lod[peak.test])
    pos, lod = curve["pos"].to_numpy(), curve["lod"].to_numpy()
    if np.isnan(lod).all():
        raise InputError(f"No fit converged on chromosome '{peak.chr}', so it has no intervals.")
    spans = {
        f"{drop:g}-LOD drop": intervals.lod_drop(pos, lod, drop),
        f"{100 * coverage:g}% Bayes": intervals.bayes(pos, lod, coverage),
    }
    if len(positions):
        tail = (1 - bootstrap_coverage) / 2
        lo, hi = np.quantile(positions, [tail, 1 - tail], method="inverted_cdf")
        spans[f"{100 * bootstrap_coverage:g}% bootstrap"] = (lo, hi)

    table = pd.DataFrame([(name, *span) for name, span in spans.items()])
    table.columns = pd.Index(["interval", "lo", "hi"])
    table["lo_marker"], table["hi_marker"] = _flanking(markers, table["lo"], table["hi"])
    if "mb" in markers and markers["mb"].notna().any():
        table["lo_mb"], table["hi_mb"] = _mb(markers, table["lo"]), _mb(markers, table["hi"])
        curve["mb"] = _mb(markers, curve["pos"])
    notes = _notes(peak, pos, lod, drop)
    if failed := int(resamples) - len(positions):
        notes += (f"Resamples left out for not converging: {failed:,}.",)
    return Position(table, notes, peak, curve, positions)


def _check(drop: float, coverage: float, resamples: int, bootstrap_coverage: float) -> None:
    if not 0 < drop < np.inf:
        raise InputError(f"drop is {drop}, but must be a LOD above 0, such as 1.5.")
    for name, value in (("coverage", coverage), ("bootstrap_coverage", bootstrap_coverage)):
        if not 0 < value < 1:
            raise InputError(f"{name} is {value}, but must be between 0 and 1, such as 0.95.")
    if not 0 <= resamples <= MAX_RESAMPLES or resamples % 1:
        raise InputError(
            f"resamples is {resamples}, but must be a whole number from 0 to {MAX_RESAMPLES:,}."
        )


def _flanking(markers: pd.DataFrame, lo: pd.Series, hi: pd.Series) -> tuple[pd.Index, pd.Index]:
    """The nearest markers at or outside each end. Of several in one place, the outermost."""
    pos = markers["pos"].to_numpy()
    left = pos[(np.searchsorted(pos, lo, "right") - 1).clip(min=0)]
    right = pos[np.searchsorted(pos, hi).clip(max=len(pos) - 1)]
    names = markers.index
    return names[np.searchsorted(pos, left)], names[np.searchsorted(pos, right, "right") - 1]


def _mb(markers: pd.DataFrame, pos: pd.Series) -> np.ndarray:
    """Physical positions, interpolated between the markers that have one."""
    known = markers.dropna(subset="mb").groupby("pos")["mb"].mean()
    return np.interp(pos, known.index, known)


def _notes(peak: Peak, pos: np.ndarray, lod: np.ndarray, drop: float) -> tuple[str, ...]:
    notes = []
    top = int(np.nanargmax(lod))
    if not lod[np.abs(pos - peak.pos).argmin()] > lod[top] - drop:
        notes.append(
            f"The intervals belong to the chromosome's highest peak, at {pos[top]:.0f} cM, and "
            f"not to the locus chosen at {peak.pos:.0f} cM. To place a second QTL, make the "
            "first a covariate."
        )
    if lod[top] < _WEAK_LOD:
        notes.append(
            f"Intervals assume that there is a QTL, and a LOD of {lod[top]:.1f} is weak "
            "evidence for one."
        )
    return tuple(notes)
