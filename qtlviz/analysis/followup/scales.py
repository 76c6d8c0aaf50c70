"""Is it an artefact of scale? The peak's LOD and genome-wide p under each transform."""

import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis.design import prepare
from qtlviz.analysis.dglm_region import are_counts
from qtlviz.analysis.followup.answer import Answer, answering
from qtlviz.analysis.followup.locus_p import ALPHA, Significance, significance
from qtlviz.analysis.followup.peak import TEST_WORDS, Peak, as_peak
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.settings import MAX_PERMUTATIONS, Settings
from qtlviz.analysis.wording import joined
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Progress

Scale = tuple[str | float | None, str]
"""The settings `transform` and `family`."""
_SCALES: dict[str, Scale] = {
    "untransformed": (None, "gaussian"),
    "log": ("log", "gaussian"),
    "square root": ("sqrt", "gaussian"),
    "Box-Cox": ("boxcox", "gaussian"),
    "rank-normal": ("rank", "gaussian"),
}
_CONTEXT_PERMUTATIONS = 250
"""For the tests other than the peak's own."""
_COLUMNS = ["scale", *Significance._fields]
_STEADIEST = ("Box-Cox", "rank-normal")
"""A peak that goes on one of these may owe its height to the trait's shape."""


@dataclass(frozen=True, eq=False, repr=False)
class ScaleComparison(Answer):
    """`table` has a row for each scale and test. A scale that the values do not allow has no
    LOD, and `refused` says why."""

    NAME = "scales"
    FIGURES = ("lods",)

    peak: Peak
    scales: dict[str, Scale]

    def shown(self) -> pd.DataFrame:
        return self.table.dropna(subset="lod")[_COLUMNS]

    def finding(self) -> str:
        test, subject = self.peak.test, f"The {TEST_WORDS[self.peak.test]}peak on {self.peak.place}"
        holds, fails = self._split(test)
        if not holds:
            return f"{subject} is not significant on any scale."
        if any(name.startswith(_STEADIEST) for name in fails):
            sentence = f"{subject} may be an artefact of scale: it is {_where(holds, fails)}."
        elif fails:
            sentence = f"{subject} is significant on every scale tried except {joined(fails)}."
        else:
            sentence = f"{subject} is no artefact of scale: it is significant on every one tried."
        # A mean effect keeps the joint test high while its apparent variance effect comes and goes.
        if test != "vqtl" and all(variance := self._split("vqtl")):
            sentence += f" Its effect on the variance is {_where(*variance)}."
        return sentence

    def _split(self, test: str) -> tuple[list[str], list[str]]:
        """The scales on which a test is significant, and those on which it is not."""
        rows = self.shown()
        rows = rows if test == "slm" else rows[rows["test"] == test]
        significant = rows["p_genome"] <= ALPHA
        return rows["scale"][significant].tolist(), rows["scale"][~significant].tolist()


def _where(holds: list[str], fails: list[str]) -> str:
    if len(holds) <= len(fails):
        return f"significant only on the {joined(holds)} scale{'s' * (len(holds) > 1)}"
    return f"not significant on the {joined(fails)} scale{'s' * (len(fails) > 1)}"


def compare_scales(
    source: Peak | ScanResult,
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> ScaleComparison:
    """Refit the peak's locus on each scale, and permute the genome on that scale.

    The peak's own test gets just what a whole scan with that transform would give at the locus.
    """
    peak = as_peak(source)
    scales, rows, notes = {}, [], []
    wanted = _scales_for(peak)
    with answering(progress, cancel) as monitor:
        for index, (name, scale) in enumerate(wanted.items()):
            part = monitor.part(
                index / len(wanted), (index + 1) / len(wanted), f"Permuting: {name}"
            )
            try:
                design = prepare(peak.cross, _settings(peak, *scale))
                test = "mqtl" if peak.test == "slm" and name == "Poisson" else peak.test
                context = () if peak.test == "slm" else peak.tests
                # On the scan's own scale, every p should be the one that the scan gave.
                own = scale == (peak.settings.transform, peak.settings.family)
                most = MAX_PERMUTATIONS if own else _CONTEXT_PERMUTATIONS
                found = significance(design, peak.row, test, part, context, most)
                lines: list[tuple[object, ...]] = [(*line, None) for line in found]
                name = design.scale or name
            except InputError as refusal:
                lines = [(test, np.nan, np.nan, np.nan, 0, str(refusal)) for test in peak.tests]
                notes.append(f"No {name} scale. {refusal}")
            scales[name] = scale
            rows += [(name, *line) for line in lines]
    if peak.test == "slm" and "Poisson" in scales:
        notes.append("The Poisson row is the mean test of the mean-variance scan.")
    table = pd.DataFrame(rows, columns=[*_COLUMNS, "refused"]).astype({"refused": "str"})
    return ScaleComparison(table, tuple(notes), peak, scales)


def _scales_for(peak: Peak) -> dict[str, Scale]:
    """The usual scales, the scan's own if it is another, and Poisson for counts."""
    scales, raw, own = dict(_SCALES), peak.design.raw, peak.settings.transform
    if isinstance(own, float) and own != 0.5:
        scales[peak.design.scale] = (own, "gaussian")
    if are_counts(raw).all():
        scales["Poisson"] = (None, "poisson")
    return scales


def _settings(peak: Peak, transform: str | float | None, family: str) -> Settings:
    return peak.settings.replace(
        method="dglm" if family == "poisson" else peak.settings.method,
        transform=transform,
        family=family,
        permutations=peak.settings.permutation_count or None,
    )
