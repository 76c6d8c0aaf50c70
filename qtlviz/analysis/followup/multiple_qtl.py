"""What else is there? The best model with several QTL, and what each adds to the others."""

import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis.design import Design
from qtlviz.analysis.followup.answer import Answer, answering
from qtlviz.analysis.followup.peak import Peak, as_peak
from qtlviz.analysis.intervals import lod_drop
from qtlviz.analysis.lcqtl_grid import STRATA, Grids, Scores
from qtlviz.analysis.lcqtl_positions import placed
from qtlviz.analysis.lcqtl_search import Loci, Search
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.slm import profile, run
from qtlviz.analysis.wording import joined, place
from qtlviz.cross import maps
from qtlviz.runtime.monitor import Progress
from qtlviz.stats import linear
from qtlviz.stats.mixture import Mixture
from qtlviz.stats.regression_scan import RegressionScan
from qtlviz.stats.significance import pointwise_p

_COLUMNS = ["chr", "pos", "marker", "lo", "hi", "df", "lod", "variance_explained", "p_pointwise"]


@dataclass(frozen=True, eq=False, repr=False)
class MultipleQtl(Answer):
    """`table` has a row for each QTL, with what the model loses when that one is dropped."""

    NAME = "multiple_qtl"
    FIGURES = ("profiles",)

    lod: float
    """Of all the QTL together, against the covariates alone."""
    variance_explained: float
    """What they add to the covariates, as a share of the trait's variance."""
    curves: pd.DataFrame
    """chr, pos, the standard scan's LOD `alone`, and the LOD `given` the model's other QTL."""
    thresholds: dict[str, float]

    def finding(self) -> str:
        if self.table.empty:
            return "No QTL is clear enough to enter a multiple-QTL model with one variance."
        places = joined(map(place, self.table["chr"], self.table["pos"]))
        count = len(self.table)
        size = "one mean QTL" if count == 1 else f"{count} mean QTL"
        return (
            f"The best model has {size}, on {places}, explaining "
            f"{self.variance_explained:.0%} of the variance (LOD {self.lod:.1f})."
        )


def multiple_qtl(
    source: ScanResult | Peak,
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> MultipleQtl:
    """Search for the best additive model of QTL on the mean, with one variance for everyone."""
    peak = as_peak(source)
    notes = []
    if peak.settings.method != "slm":
        notes.append(
            "Like the standard scan, this search looks only at the mean. To look for further "
            "QTL of any kind, make the peak a covariate."
        )
    if peak.settings.interactive:
        notes.append("Here the covariates do not interact with the QTL.")
    settings = peak.settings.replace(
        method="slm",
        family="gaussian",
        covariates=peak.covariates,
        interactive=(),
        permutations=peak.settings.permutation_count or None,
    )
    with answering(progress, cancel) as monitor:
        scan = run(peak.cross, settings, monitor.part(0, 0.9))
        thresholds = scan.thresholds().loc["slm"].dropna().to_dict()
        loci = one_class_qtl(scan.design, thresholds)
        table, lod, explained, given = drop_one(scan.design, loci)
    curves = scan.lod[["chr", "pos"]].assign(alone=scan.lod["slm"], given=given)
    if near := _passed_over(scan, given, loci, thresholds):
        notes.append(f"With these held, {joined(near)} would pass the 5% threshold too.")
    if loci:
        notes.append("The positions were chosen from these data, so the p-values are too small.")
    return MultipleQtl(table, tuple(notes), lod, explained, curves, thresholds)


def one_class_qtl(design: Design, thresholds: dict[str, float]) -> Loci:
    """The rows of `design.loci` in the best ordinary multiple-QTL model.

    `thresholds` holds the standard scan's 5% LOD by region. Weights are honoured.
    """
    grids = Grids(design)
    root = np.ones(design.n) if design.weights is None else np.sqrt(design.weights)
    mixture = Mixture(design.y * root, grids.covariates * root[:, None], precise=True)
    scores = Scores(np.arange(len(design.loci)), profile(design))
    search = Search(grids, mixture, "one_class", scores, {"one_class": thresholds})
    return placed(search, search.best(), any_shape=False)


def _passed_over(
    scan: ScanResult, given: np.ndarray, loci: Loci, thresholds: dict[str, float]
) -> list[str]:
    """Loci on other chromosomes that stand out only once the model's QTL are allowed for."""
    curve = scan.lod.assign(given=given, region="")
    for region in scan.design.regions:
        curve.loc[region.rows, "region"] = region.name
    elsewhere = ~curve["chr"].isin(curve["chr"].iloc[list(loci)])
    high = curve[elsewhere & (given > curve["region"].map(thresholds))]
    tops = high.loc[high.groupby("chr", sort=False)["given"].idxmax()]
    return list(map(place, tops["chr"], tops["pos"])) if loci else []


def drop_one(design: Design, loci: Loci) -> tuple[pd.DataFrame, float, float, np.ndarray]:
    """The drop-one table of these rows of `design.loci`, the model's LOD and variance explained,
    and each locus's LOD given the QTL (apart from its own chromosome's nearest)."""
    grids = Grids(design)
    # The X strata stay in when an X QTL is dropped, so that it gets no credit for them.
    strata = (STRATA,) if grids.needs_strata(loci) else ()

    def fit(model: Loci) -> linear.LinearFit:
        return linear.fit(design.y, grids.matrix(strata + model), design.weights)

    full, null = fit(loci), fit(())
    total = linear.fit(design.y, np.ones((design.n, 1)), design.weights).rss
    given = _given(grids, loci, np.arange(len(design.loci)))
    rows = []
    for locus in loci:
        others = tuple(other for other in loci if other != locus)
        reduced = fit(others)
        chromosome, pos = design.loci.loc[locus, ["chr", "pos"]]
        own = _territory(grids, locus, others)
        given[own] = _given(grids, others, own)
        df, lod = full.rank - reduced.rank, (full.loglik - reduced.loglik) / np.log(10)
        marker = maps.nearest_marker(design.cross.markers, chromosome, pos)
        interval = lod_drop(grids.pos[own], given[own])
        explained = (reduced.rss - full.rss) / total
        rows.append((chromosome, pos, marker, *interval, df, lod, explained, pointwise_p(lod, df)))
    lod = (full.loglik - null.loglik) / np.log(10)
    return pd.DataFrame(rows, columns=_COLUMNS), lod, (null.rss - full.rss) / total, given


def _territory(grids: Grids, locus: int, others: Loci) -> np.ndarray:
    """The loci on a QTL's chromosome that are no nearer to another QTL."""
    everywhere = np.arange(len(grids.pos))
    distance = grids.distance(everywhere, locus)
    own = np.isfinite(distance)
    for other in others:
        own &= distance <= grids.distance(everywhere, other)
    return everywhere[own]


def _given(grids: Grids, held: Loci, rows: np.ndarray) -> np.ndarray:
    """The LOD of adding each of these loci to a model that has the QTL `held`."""
    design, lod = grids.design, np.empty(len(rows))
    for region in design.regions:
        inside = np.isin(rows, region.rows)
        if inside.any():
            null = np.c_[region.mean, grids.matrix(grids.terms(held))]
            first, last = np.searchsorted(region.rows, rows[inside][[0, -1]])
            test = RegressionScan(design.y, null, weights=design.weights)
            lod[inside] = test.lod(region.genotypes[first : last + 1])
    return lod
