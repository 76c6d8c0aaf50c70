"""What does it do? A QTL's effects on the mean and the variance, with standard errors."""

import threading
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qtlviz.analysis.design import X_REGION
from qtlviz.analysis.followup.answer import Answer, answering
from qtlviz.analysis.followup.locus_model import LocusFit, fit_locus, refitter
from qtlviz.analysis.followup.peak import Peak, as_peak
from qtlviz.analysis.locus import AtLocus
from qtlviz.analysis.result import ScanResult
from qtlviz.cross.calls import GENOTYPES
from qtlviz.cross.inheritance import x_strata
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Monitor, Progress
from qtlviz.stats import linear
from qtlviz.stats.significance import pointwise_p

_MOST_LOCI = 120
"""A curve of effects needs no more points than this, however dense the markers."""


@dataclass(frozen=True, eq=False, repr=False)
class Effects(Answer):
    """`table` has every coefficient at the locus: part, term, estimate, se, p and is_qtl.

    `additive` is half of BB - AA, and `dominance` is AB less the homozygotes' midpoint.
    """

    NAME = "effects"
    FIGURES = ("mean_sd", "along")

    peak: Peak
    tests: pd.DataFrame
    """Each test's LOD here, with its degrees of freedom and pointwise p."""
    variance_explained: float
    genotypes: pd.DataFrame
    """The model's mean and SD of each genotype, at the average of the covariates."""
    groups: pd.DataFrame
    """The same within each group, like `observed.summary`, which assumes no model."""
    observed: AtLocus
    single_sd: float
    """The standard scan's residual SD."""
    along: pd.DataFrame
    """The QTL's terms along the chromosome: pos, part, term, estimate and se."""

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {
            "effects_tests": self.tests,
            "effects_along": self.along,
            "effects_model_based": self.groups,
            "effects_model_free": self.observed.summary,
        }

    def shown(self) -> pd.DataFrame:
        return self.table[self.table["is_qtl"]].drop(columns="is_qtl")

    def finding(self) -> str:
        if self.shown()["estimate"].isna().all():
            return f"No effect can be estimated on {self.peak.place}, apart from the covariates'."
        spans = [f"the mean runs {self._span('mean')}"]
        if self.peak.test != "slm":
            spans.append(f"the SD {self._span('sd')}")
        return (
            f"On {self.peak.place} {' and '.join(spans)}; the shift in the mean explains "
            f"{self.variance_explained:.1%} of the variance."
        )

    def _span(self, column: str) -> str:
        ordered = self.genotypes.sort_values(column)
        (low, first), (high, last) = ordered[[column, "genotype"]].to_numpy()[[0, -1]]
        # Enough decimals for two digits of the difference.
        decimals = int(np.clip(1 - np.floor(np.log10(max(high - low, 1e-12))), 0, 12))
        return f"from {low:,.{decimals}f} in {first} to {high:,.{decimals}f} in {last}"


def peak_effects(
    source: Peak | ScanResult,
    *,
    group: str | pd.Series | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Effects:
    """Fit the scan's full model at the peak and along its chromosome.

    `group` splits the mean-SD plots: a column, labels by ID, or "none". By default it is sex.
    """
    peak = as_peak(source)
    design = peak.design
    with answering(progress, cancel) as monitor:
        fit = fit_locus(design, peak.row)
        if not fit.converged:
            raise InputError(f"The fit on {peak.place} did not converge. Choose another locus.")
        along, failed = _along(peak, monitor.part(0, 1, "Fitting"))
        lods = {t: refitter(replace(peak, test=t))([]) for t in dict.fromkeys(["slm", *peak.tests])}
        plain = linear.fit(design.y, fit.mean.terms.matrix(), design.weights)

    mean_df, variance_df = fit.mean.qtl_df, fit.variance.qtl_df
    df = {"slm": mean_df, "mqtl": mean_df, "vqtl": variance_df, "mvqtl": mean_df + variance_df}
    tests = pd.DataFrame([(t, lods[t], df[t]) for t in lods], columns=["test", "lod", "df"])
    tests["p_pointwise"] = np.where(tests["df"], pointwise_p(tests["lod"], tests["df"]), 1.0)
    observed = peak.individuals(group)
    overall = _predicted(peak, fit, peak.individuals())
    explained = fit.qtl_variance() / design.y.var()
    if peak.test == "slm":
        explained = float(linear.variance_explained(lods["slm"], design.n))
    return Effects(
        table=_coefficients(fit),
        notes=_notes(peak, fit, failed),
        peak=peak,
        tests=tests,
        variance_explained=explained,
        genotypes=overall.drop(columns="group"),
        groups=_predicted(peak, fit, observed),
        observed=observed,
        single_sd=float(np.sqrt(plain.rss / (design.n - plain.rank))),
        along=along,
    )


def _coefficients(fit: LocusFit) -> pd.DataFrame:
    """With Wald's p-values."""
    from scipy.special import ndtr

    rows = [*fit.mean.rows(), *fit.variance.rows()]
    table = pd.DataFrame(rows, columns=["part", "term", "estimate", "se", "is_qtl"])
    table.insert(4, "p", 2 * ndtr(-(table["estimate"] / table["se"]).abs()))
    return table


def _predicted(peak: Peak, fit: LocusFit, observed: AtLocus) -> pd.DataFrame:
    """The model's mean and SD for each genotype and group that somebody has. The covariates
    are averaged over the group (on the X, over its strata with that genotype)."""
    design, people = peak.design, observed.individuals
    on_x = design.at(peak.row)[0].name == X_REGION
    strata = x_strata(peak.cross)[design.rows] if on_x else np.zeros(design.n)
    in_stratum = strata[:, None] == np.unique(strata)
    rows = []
    for name, group, n in observed.summary[["genotype", "group", "n"]].to_numpy():
        members = (people["group"] == group).to_numpy()
        members = members & np.isin(strata, strata[members & (people["genotype"] == name)])
        additive = GENOTYPES.index(observed.genotypes[name]) - 1
        columns = (
            additive * in_stratum if on_x else np.tile([additive, not additive], (design.n, 1))
        )
        rows.append((name, group, n, *fit.predict(columns, members)))
    return pd.DataFrame(rows, columns=observed.summary.columns)


def _along(peak: Peak, monitor: Monitor) -> tuple[pd.DataFrame, int]:
    """The QTL's terms along the chromosome, and how many fits did not converge."""
    design = peak.design
    pos = design.loci.loc[design.loci["chr"] == peak.chr, "pos"]
    if len(pos) > _MOST_LOCI:
        marks = np.searchsorted(pos, np.linspace(pos.min(), pos.max(), _MOST_LOCI))
        pos = pos.loc[np.union1d(pos.index[marks], [peak.row])]
    rows, failed = [], 0
    for index, (row, place) in enumerate(pos.items()):
        monitor.report(index / len(pos))
        fit = fit_locus(design, row)
        failed += not fit.converged
        blank = 1.0 if fit.converged else np.nan
        for part, term, estimate, se, is_qtl in (*fit.mean.rows(), *fit.variance.rows()):
            if is_qtl:
                rows.append((place, part, term, blank * estimate, blank * se))
    return pd.DataFrame(rows, columns=["pos", "part", "term", "estimate", "se"]), failed


def _notes(peak: Peak, fit: LocusFit, failed: int) -> tuple[str, ...]:
    notes = []
    if fit.pooled:
        notes.append("A genotype group is too small or too tied to have a variance of its own.")
    if peak.design.scale:
        notes.append(f"Effects are on the {peak.design.scale} scale.")
    if peak.settings.weights:
        notes.append("The model's SDs are those of an individual with the average weight.")
    if peak.settings.interactive:
        notes.append("A QTL term on its own is for the first group of a covariate, or for 0.")
    if failed:
        notes.append(f"The fit did not converge at {failed:,} loci, which are left blank.")
    return tuple(notes)
