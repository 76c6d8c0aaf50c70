"""The peak that a follow-up question is about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from qtlviz.analysis.covariates import covariate_names
from qtlviz.analysis.design import Design, prepare
from qtlviz.analysis.locus import NO_GROUPS, AtLocus, at_locus
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.settings import Settings
from qtlviz.analysis.wording import place
from qtlviz.cross import maps
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError, unknown
from qtlviz.stats.significance import pointwise_p

TEST_WORDS = {"slm": "", "mqtl": "mean ", "vqtl": "variance ", "mvqtl": "joint "}
"""What goes before "LOD" or "peak" in a sentence."""


@dataclass(frozen=True, eq=False, repr=False)
class Peak:
    """One test at one locus of a scan. Make one with `choose_peak`."""

    cross: Cross
    settings: Settings
    chr: str
    pos: float
    test: str

    @cached_property
    def design(self) -> Design:
        return prepare(self.cross, self.settings)

    @cached_property
    def row(self) -> int:
        """The peak's row in `design.loci`."""
        return self.design.locate(self.chr, self.pos)

    @property
    def marker(self) -> str:
        """The nearest marker."""
        return maps.nearest_marker(self.cross.markers, self.chr, self.pos)

    @property
    def place(self) -> str:
        return place(self.chr, self.pos)

    @property
    def covariates(self) -> tuple[str, ...]:
        """The mean's covariates, with the default filled in."""
        return covariate_names(self.cross, self.settings)[0]

    @property
    def tests(self) -> tuple[str, ...]:
        """The tests of the peak's own method."""
        return ("slm",) if self.settings.method == "slm" else ("mqtl", "vqtl", "mvqtl")

    @property
    def fingerprint(self) -> str:
        """With this, answers can be cached as scans are."""
        return repr((self.cross.fingerprint, self.settings, self.chr, self.pos, self.test))

    def individuals(self, group: str | pd.Series | None = NO_GROUPS) -> AtLocus:
        """Everyone's value and genotype here, with the model-free means and SDs."""
        unscanned = ScanResult(self.cross, self.settings, self.design.loci, {}, ())
        return at_locus(unscanned, self.chr, self.pos, group)

    def __repr__(self) -> str:
        return f"The {TEST_WORDS[self.test]}peak of {self.settings.trait} on {self.place}"


def choose_peak(
    result: ScanResult, chr: str | None = None, pos: float | None = None, test: str | None = None
) -> Peak:
    """A scan's strongest peak, or the strongest with this chromosome, position (cM) or test.

    A latent class scan is followed up under its one-class model, which is the standard scan's.
    """
    if not isinstance(result, ScanResult):
        raise InputError(f"A peak comes from a scan's result, not from a {type(result).__name__}.")
    own = {"slm": ["slm"], "dglm": ["mqtl", "vqtl", "mvqtl"], "lcqtl": ["one_class"]}
    tests = own[result.settings.method]
    if test is not None:
        known = [name for name in result.tests if name != "two_class"]
        if test not in known:
            raise unknown("test to follow up called", test, known)
        tests = [test]
    rows = _rows(result.lod, None if chr is None else str(chr), pos)
    lod = result.lod[tests].fillna(0).to_numpy()[rows]
    p = result.p_genome()[tests].fillna(1).to_numpy()[rows] if result.maxima else np.ones(1)
    if p.min() > 0.05:
        # With nothing significant, take the highest, allowing for the joint test's extra freedom.
        columns = result.design.regions[0].genotypes.shape[1]
        p = pointwise_p(lod, np.array([columns * (1 + (name == "mvqtl")) for name in tests]))
    row, column = np.unravel_index(np.lexsort((-lod.ravel(), p.ravel()))[0], lod.shape)
    top, test = result.lod.iloc[rows[row]], tests[column]

    settings = result.settings
    if test in ("slm", "one_class"):
        test, settings = "slm", settings.replace(method="slm", family="gaussian")
    return Peak(result.cross, settings, str(top["chr"]), float(top["pos"]), test)


def as_peak(source: Peak | ScanResult) -> Peak:
    """A scan stands for its strongest peak."""
    return source if isinstance(source, Peak) else choose_peak(source)


def _rows(loci: pd.DataFrame, chromosome: str | None, pos: float | None) -> np.ndarray:
    """The loci among which to look."""
    if chromosome is None:
        if pos is not None:
            raise InputError(f"The position {pos} needs a chromosome to go with it.")
        return np.arange(len(loci))
    nearest = maps.nearest(loci, chromosome, pos or 0.0)
    rows = np.flatnonzero(loci["chr"] == chromosome)
    if pos is None:
        return rows
    first, last = loci["pos"].iloc[rows[[0, -1]]]
    # Far off the map, a position is more likely in Mb, or mistyped, than meant as the end.
    if not first - 10 <= pos <= last + 10:
        raise InputError(
            f"There is no position {pos:g} on chromosome '{chromosome}', whose markers run from "
            f"{first:g} to {last:g} cM."
        )
    return np.array([nearest])
