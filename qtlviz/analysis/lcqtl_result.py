"""What a latent class scan gives, and how it is put into words."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.analysis.lcqtl_classes import CLASSES, Classes
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import joined, place
from qtlviz.errors import InputError

VERDICTS = {
    "one_class": "One model fits everyone.",
    "mixture_only": "Subgroups or a non-normal shape, with no sign that their QTL differ.",
    "classes_or_variance": (
        "QTL effects vary between individuals; hidden classes and a variance QTL both fit."
    ),
    "distinct_classes": "Two classes with different QTL effects.",
}
"""From the weakest to the strongest."""
MODERATE, STRONG = 2.0, 6.0
"""The paper's readings of delta AICc."""
ALPHA = 0.05
_SAME_QTL = 15.0


@dataclass(frozen=True, eq=False)
class Model:
    """The final model with one class, or with two."""

    loci: tuple[int, ...]
    """Its QTL, as rows of `lod`."""
    qtl: pd.DataFrame
    """chr, pos, marker (the nearest), and lod (that locus's own)."""
    matrix: np.ndarray
    """[n, p] the covariates, the X strata if either model has an X QTL, and the QTL's columns."""
    loglik: float
    parameters: int
    aicc: float
    glod: float
    p_glod: float
    """As the search scored it, before the positions were refined."""
    qtl_variance: float
    """The share of the trait's variance that it gives to QTL, less what chance gives."""


@dataclass(frozen=True, eq=False)
class NullTest:
    """Where the trait falls among traits rebuilt under a null and searched in the same way."""

    name: str
    scale: str
    """The scale on which the traits were rebuilt, or "" for the scan's own."""
    statistic: str
    """What `observed` and `reruns` measure, as an axis title."""
    observed: float
    reruns: np.ndarray
    p: float
    """Besag-Clifford: the reruns stop once several have reached `observed`."""
    paper_variance: np.ndarray
    """The paper's variance explained in each rerun."""
    converged: bool
    """Whether the fit from which the traits were rebuilt did."""

    @property
    def beaten(self) -> bool:
        """Two classes must also fit better than their rival, not just less badly than usual."""
        return self.p <= ALPHA and self.observed > 0


@dataclass(frozen=True, eq=False, repr=False)
class LcqtlResult(ScanResult):
    """The tests are `one_class` and `two_class`.

    With permutations=0 there are only the profiles. With reruns=0 there is all but the verdict,
    which `lcqtl.add_verdict` can add later.
    """

    loglik: pd.DataFrame
    """Like `lod`, with natural log-likelihoods."""
    caution: str = ""
    """Why this trait cannot be said to have classes (a spike of tied values), or ""."""
    grid_thresholds: dict[str, dict[str, float]] = field(default_factory=dict)
    """The paper's T on the search's thinned grid, by test and region."""
    models: dict[str, Model] = field(default_factory=dict)
    """By test."""
    classes: Classes | None = None
    verdict: str | None = None
    """One of `VERDICTS`."""
    nulls: dict[str, NullTest] = field(default_factory=dict)
    """"A", one genetic model, and then "B", a variance QTL, if A was beaten."""

    @property
    def delta_aicc(self) -> float | None:
        """AICc with one class less AICc with two."""
        if not self.models:
            return None
        return self.models["one_class"].aicc - self.models["two_class"].aicc

    @property
    def paper_reading(self) -> str:
        """`strong`, `moderate` or `no`: the evidence for two classes, by the paper's rule."""
        delta = self.delta_aicc or 0.0
        return "strong" if delta >= STRONG else "moderate" if delta >= MODERATE else "no"

    @property
    def has_classes(self) -> bool:
        """Whether the verdict is that QTL effects vary between individuals."""
        return self.verdict in ("classes_or_variance", "distinct_classes")

    @property
    def p_classes(self) -> float:
        """The p-value behind `has_classes`. It is 1 if the trait fails before null A is asked."""
        test = self.nulls.get("A")
        return test.p if test and self.may_have_classes and test.observed > 0 else 1.0

    @property
    def may_have_classes(self) -> bool:
        """Whether the paper's rule finds two classes, with a QTL, in a trait without a spike."""
        strong = self.paper_reading == "strong"
        return strong and bool(self.models["two_class"].loci) and not self.caution

    @property
    def model(self) -> Model:
        """The model that the verdict supports."""
        self._classes()
        return self.models["two_class" if self.has_classes else "one_class"]

    @property
    def qtl(self) -> pd.DataFrame:
        return self.model.qtl

    @property
    def all_loci(self) -> tuple[int, ...]:
        """The rows of `lod` for the QTL of either final model, counting close ones once."""
        self._classes()
        chromosome, pos = self.lod["chr"].to_numpy(), self.lod["pos"].to_numpy()
        loci = list(self.models["two_class"].loci)
        for locus in self.models["one_class"].loci:
            linked = chromosome[loci] == chromosome[locus]
            if not (linked & (np.abs(pos[loci] - pos[locus]) < _SAME_QTL)).any():
                loci.append(locus)
        return tuple(sorted(loci))

    @property
    def posterior(self) -> pd.DataFrame:
        """Each individual's chance of being in each class."""
        return pd.DataFrame(self._classes().fit.posterior, self.design.ids, list(CLASSES))

    @property
    def assigned(self) -> pd.Series:
        """Each individual's likelier class, 1 or 2."""
        return (2 - (self.posterior[CLASSES[0]] > 0.5).astype(int)).rename("class")

    @cached_property
    def class_scan(self) -> ScanResult:
        """The standard scan of each class, with thresholds that allow for their being fitted."""
        classes = self._classes()
        return ScanResult(self.cross, self.settings, classes.lod, classes.maxima, ())

    def class_peaks(self, alpha: float = 0.05) -> pd.DataFrame:
        """Like `peaks`, for each class. `class_only` marks a chromosome on which the standard
        scan of everyone finds nothing."""
        peaks, pooled = self.class_scan.peaks(alpha), self.peaks(alpha)
        seen = pooled.loc[pooled["test"] == "one_class", "chr"]
        peaks.insert(1, "class", peaks["test"].map(CLASSES.index).astype(int) + 1)
        return peaks.assign(class_only=~peaks["chr"].isin(seen))

    def variance_explained(self) -> pd.Series:
        """Shares of variance. `qtl` is the one to quote: that of the model behind `qtl`.

        `paper` uses posteriors that have seen the trait, so read it beside `paper_null`, its
        median when one model fits everyone.
        """
        classes = self._classes()
        null = np.median(self.nulls["A"].paper_variance) if self.nulls else np.nan
        shares = {"qtl": self.model.qtl_variance}
        shares |= {test: model.qtl_variance for test, model in self.models.items()}
        shares |= classes.summary["qtl_variance"].to_dict()
        return pd.Series(shares | {"paper": classes.paper_variance, "paper_null": null})

    def factors(self, candidates: Any = None, **options: Any) -> pd.DataFrame:
        """What separates the classes, best first. `candidates` adds a table, by individual ID."""
        from qtlviz.analysis.factors import search_factors

        return search_factors(self, candidates, **options).ranked

    def finding(self) -> str:
        if not self.models:
            return super().finding()
        paper = (
            f"Delta AICc is {self.delta_aicc:.1f}, which Ye et al. read as "
            f"{self.paper_reading} evidence for two classes."
        )
        if self.verdict is None:
            return f"{paper} {self.caution or 'A verdict needs the reruns.'}"
        places = [place(*row) for row in self.qtl[["chr", "pos"]].itertuples(index=False)]
        found = f"QTL on {joined(places)}." if places else "No QTL is found."
        spiked = self.caution and self.verdict == "mixture_only"
        return f"{self.caution if spiked else VERDICTS[self.verdict]} {found} {paper}"

    def _classes(self) -> Classes:
        if self.classes is None:
            raise InputError(
                "The QTL and the classes are chosen with thresholds from permutations, and this "
                "scan was run with permutations=0. Run it again with some, or with the default."
            )
        return self.classes
