"""The mean-variance scan of Corty et al.: a double generalized linear model at each locus."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis import slm
from qtlviz.analysis.design import Design, prepare
from qtlviz.analysis.dglm_region import RegionScan
from qtlviz.analysis.kind import BOTH, MEAN, VARIANCE, kind_of, variance_evidence
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.settings import Settings
from qtlviz.analysis.wording import joined, p_text, place
from qtlviz.cross.cross import Cross
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.dglm_groups import SMALLEST_GROUP
from qtlviz.stats.dglm_scan import TESTS

_CHECKED_P = 0.1
"""A scan settles the kind of the peaks up to this p-value. Weaker ones wait until asked for."""
_CHANGES = {MEAN: "the mean", VARIANCE: "the spread", BOTH: "both the mean and the spread"}


@dataclass(frozen=True, eq=False, repr=False)
class DglmResult(ScanResult):
    """A mean-variance scan: the tests mqtl, vqtl and mvqtl, with slm beside them."""

    variance_p: dict[str, np.ndarray]
    """`kind.variance_evidence` for the chromosomes that have needed it."""
    unconverged: int
    """The loci whose fit did not converge. Their LOD is NaN."""

    def peaks(self, alpha: float = 0.05) -> pd.DataFrame:
        """Each test's highest locus on each chromosome where it is significant, best first.

        `marker` is the nearest one, and `lo` to `hi` is the 1.5-LOD interval in cM. `kind` says
        what changes in that interval: "mean", "variance" or "mean and variance".
        """
        peaks = super().peaks(alpha)
        self._check_variance(alpha, Monitor())
        p = self.p_genome()
        chromosomes, pos = p["chr"].to_numpy(), p["pos"].to_numpy()
        mean_p = p["mqtl"].fillna(1).to_numpy()
        spread_p = p[["vqtl", "mvqtl"]].fillna(1).to_numpy().min(axis=1)
        kinds = []
        for chromosome, lo, hi in zip(peaks["chr"], peaks["lo"], peaks["hi"], strict=True):
            rows = np.flatnonzero(chromosomes == chromosome)
            inside = (lo <= pos[rows]) & (pos[rows] <= hi)
            seen = spread_p[rows[inside]].min() <= alpha
            variance_p = self.variance_p[chromosome][inside].min() if seen else 1.0
            kinds.append(kind_of(mean_p[rows[inside]].min(), variance_p, alpha))
        return peaks.assign(kind=pd.array(kinds, "str"))

    def finding(self) -> str:
        """The result in plain words."""
        if not self.maxima or (peaks := self.peaks()).empty:
            return super().finding()
        top = peaks.iloc[0]
        here = peaks[peaks["chr"] == top["chr"]]
        tests = set(here["test"])
        where, evidence = place(top["chr"], top["pos"]), f"genome-wide {p_text(top['p_genome'])}"
        if top["kind"] == MEAN and not tests & {"slm", "mqtl"}:
            sentences = [
                f"A locus on {where} is significant ({evidence}), but its effect on the spread "
                "does not hold on the best power scale with the mean in the model."
            ]
        else:
            sentences = [f"A QTL on {where} changes {_CHANGES[top['kind']]} ({evidence})."]
            if "vqtl" in tests and (here["kind"] == MEAN).all():
                sentences.append(
                    "The spread differs too, but the mean or the scale can explain it."
                )
        if "slm" not in tests:
            sentences.append("The standard scan misses it.")
        if others := list(peaks["chr"].unique())[1:]:
            sentences.append(f"Also significant: chr {joined(others)}.")
        return " ".join(sentences)

    def _check_variance(self, alpha: float, monitor: Monitor) -> None:
        """Add to `variance_p` the chromosomes where the spread differs at this level."""
        summits = super().peaks(alpha)
        found = summits.loc[summits["test"].isin(["vqtl", "mvqtl"]), "chr"].unique()
        for index, chromosome in enumerate(found):
            if chromosome not in self.variance_p:
                part = monitor.part(index / len(found), (index + 1) / len(found))
                self.variance_p[chromosome] = variance_evidence(self.design, chromosome, part)


def run(cross: Cross, settings: Settings, monitor: Monitor) -> DglmResult:
    design = prepare(cross, settings)
    scanning = monitor.part(0, 0.05 if settings.permutation_count else 1, "Scanning")
    scans = region_scans(design, scanning)
    lod = design.loci.assign(slm=slm.profile(design, monitor.silent()), **profiles(scans))
    maxima: dict[str, dict[str, np.ndarray]] = {}
    if settings.permutation_count:
        maxima["slm"] = slm.null_maxima(design, monitor.part(0.05, 0.1, "Permuting"))
        parts = slm.region_monitors(design, monitor.part(0.1, 0.9, "Permuting"))
        for scan, part in zip(scans, parts, strict=True):
            for test, values in scan.maxima(0, scan.region.permutations, TESTS, part).items():
                maxima.setdefault(test, {})[scan.region.name] = values

    unconverged = int(lod[list(TESTS)].isna().any(axis=1).sum())
    notes = design.notes + _notes(scans, unconverged)
    result = DglmResult(cross, settings, lod, maxima, notes, {}, unconverged)
    vars(result)["design"] = design
    if maxima:
        result._check_variance(_CHECKED_P, monitor.part(0.9, 1, "Checking the scale"))
    return result


def region_scans(design: Design, monitor: Monitor | None = None) -> list[RegionScan]:
    """The observed fits of each of the design's regions."""
    parts = slm.region_monitors(design, monitor or Monitor())
    return [RegionScan(design, *pair) for pair in zip(design.regions, parts, strict=True)]


def profiles(scans: list[RegionScan]) -> dict[str, np.ndarray]:
    """Each test's LOD at every locus of the design."""
    order = np.argsort(np.concatenate([scan.region.rows for scan in scans]))
    return {test: np.concatenate([scan.lod[test] for scan in scans])[order] for test in TESTS}


def _notes(scans: list[RegionScan], unconverged: int) -> tuple[str, ...]:
    notes = []
    if any(not np.array_equal(s.model.null.variance_design, s.region.variance) for s in scans):
        notes.append(
            "Some groups of a covariate, or strata of the X, are too small or too tied to have "
            "a variance of their own, and share the average."
        )
    if guarded := sum(int(scan.model.guarded.sum()) for scan in scans):
        notes.append(
            f"Loci where a genotype group is tied or has fewer than {SMALLEST_GROUP} individuals, "
            f"and so has no variance of its own: {guarded:,}."
        )
    if unconverged:
        notes.append(f"Loci with no LOD, because a fit did not converge: {unconverged:,}.")
    if failures := sum(scan.failures for scan in scans):
        notes.append(f"Fits left out of the permutations for not converging: {failures:,}.")
    return tuple(notes)
