"""Which covariates affect the variance, and so belong in its model?"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.design import Design, prepare
from qtlviz.analysis.followup.answer import Answer, answering
from qtlviz.analysis.followup.locus_model import fit_locus
from qtlviz.analysis.followup.locus_p import ALPHA
from qtlviz.analysis.followup.peak import Peak, as_peak
from qtlviz.analysis.group_columns import group_columns
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.settings import Settings
from qtlviz.analysis.traits import trait_columns
from qtlviz.analysis.wording import joined, p_text
from qtlviz.cross.calls import GENOTYPES
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Progress
from qtlviz.stats import linear
from qtlviz.stats.resampling import permutations
from qtlviz.stats.significance import pointwise_p

_SHUFFLES = 2000
_THIRDS = ("low", "middle", "high")
_MOST_CANDIDATES = 20
_COLUMNS = ["covariate", "n", "df", "sd_ratio", "statistic", "p"]


@dataclass(frozen=True, eq=False, repr=False)
class VarianceCovariates(Answer):
    """`table` has a row for each covariate tested, strongest first. `sd_ratio` is the widest
    group's residual SD over the narrowest's, and `p_adjusted` is Holm's."""

    NAME = "variance_covariates"
    FIGURES = ("spread",)

    levels: pd.DataFrame
    """covariate, level, n, relative_sd and se. A quantity is cut into thirds."""
    groups: tuple[str, ...]
    """The suggested columns whose numbers were taken as groups, ready for `categorical=`."""

    @property
    def significant(self) -> tuple[str, ...]:
        return tuple(self.table["covariate"][self.table["p_adjusted"] <= ALPHA])

    @property
    def suggested(self) -> tuple[str, ...]:
        """The significant ones that the scan's variance model lacks."""
        lacking = set(self.table["covariate"][~self.table["in_variance"]])
        return tuple(name for name in self.significant if name in lacking)

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"variance_covariates_levels": self.levels}

    def finding(self) -> str:
        if self.table.empty:
            return "There is no covariate to test for an effect on the variance."
        if not self.significant:
            names = self.table["covariate"]
            tested = joined(names) if len(names) <= 4 else f"{len(names)} of them"
            return f"No covariate clearly affects the variance (tested: {tested})."
        rows = self.table.set_index("covariate").loc[list(self.significant)]
        found = joined(
            f"{name} (SD ratio {ratio:.2f}, {p_text(p)})"
            for name, ratio, p in rows[["sd_ratio", "p_adjusted"]].itertuples()
        )
        if not self.suggested:
            return f"The variance depends on {found}, which the scan already allows for."
        return f"The variance depends on {found}: add {joined(self.suggested)} to its model."


def candidates_of(peak: Peak) -> list[str]:
    """The scan's own covariates, and the columns that look like part of the design."""
    mean, variance, _ = cov.covariate_names(peak.cross, peak.settings)
    others = group_columns(peak.cross)[:_MOST_CANDIDATES]
    trait = cov.canonical(peak.cross, peak.settings.trait)
    return [name for name in dict.fromkeys([*mean, *variance, *others]) if name != trait]


def variance_covariates(
    source: Peak | ScanResult,
    *,
    candidates: Sequence[str] | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> VarianceCovariates:
    """Test each candidate on the variance, with it in the mean and the peak in the model.

    By default the candidates are the scan's covariates and the columns that look like groups.
    """
    peak = as_peak(source)
    cross, settings = peak.cross, peak.settings
    given = [candidates] if isinstance(candidates, str) else candidates
    names = candidates_of(peak) if given is None else [cov.canonical(cross, n) for n in given]
    names = list(dict.fromkeys(names))
    mean, variance, _ = cov.covariate_names(cross, settings)
    labels = trait_columns(cross).left_out
    # Cage 12 is not twice cage 6. The scan's own covariates stay as the user coded them.
    groups = [n for n in names if n in labels and n not in (cov.SEX, *mean, *variance)]
    coded = (cov.covariate(cross, name) for name in groups)
    groups = [str(c.name) for c in coded if c.dtype != "category" and c.nunique() > 2]
    rows, levels, notes = [], [], []
    with answering(progress, cancel) as monitor:
        for index, name in enumerate(names):
            monitor.report(index / len(names))
            trial = settings.replace(
                covariates=[*mean, name],
                variance_covariates=[other for other in variance if other != name],
                categorical=[*settings.categorical, *groups],
            )
            if given is not None:
                prepare(cross, trial)
            try:
                row, spreads = _test(peak, trial, name)
            except InputError as refusal:
                notes.append(f"'{name}' was not tested. {refusal}")
            else:
                rows.append(row)
                levels.append(spreads.assign(covariate=name))

    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"p": float})
    table = table.sort_values("p", kind="stable", ignore_index=True)
    table["p_adjusted"] = (table["p"] * np.arange(len(table), 0, -1)).cummax().clip(upper=1)
    table["in_variance"] = table["covariate"].isin(variance)
    columns = ["covariate", "level", "n", "relative_sd", "se"]
    spread = (
        pd.concat(levels, ignore_index=True)[columns] if levels else pd.DataFrame(columns=columns)
    )
    wanted = table["covariate"][table["p_adjusted"] <= ALPHA].tolist()
    for name, n in table.loc[table["covariate"].isin(wanted), ["covariate", "n"]].to_numpy():
        if lost := peak.design.n - n:
            notes.append(f"Adding '{name}' leaves out those with no value of it: {lost:,}.")
    return VarianceCovariates(table, tuple(notes), spread, tuple(n for n in groups if n in wanted))


def _test(peak: Peak, settings: Settings, name: str) -> tuple[tuple[object, ...], pd.DataFrame]:
    """Koenker's test: n R^2 from regressing the squared standardised residuals on the covariate.

    A likelihood ratio would take heavy tails for differences in variance, and this does not.
    """
    design = prepare(peak.cross, settings)
    fit = fit_locus(design, peak.row)
    if not fit.converged:
        raise InputError("The fit did not converge.")
    growth = fit.fitted if fit.of_counts else 1.0
    weighted = fit.mean.terms.matrix() * (growth / fit.sd)[:, None]
    room = 1 - (linear.basis(weighted)[0] ** 2).sum(axis=1)
    # Someone alone in a group is fitted exactly, and so says nothing of the variance.
    usable = room > 1e-8
    squares = ((design.y - fit.fitted) / fit.sd)[usable] ** 2 / room[usable]

    columns = prepare(peak.cross, settings.replace(method="dglm", variance_covariates=[name]))
    known = fit.variance.terms.matrix()
    basis, kept = linear.basis(np.c_[known, columns.variance.to_numpy(float)][usable])
    held, added = np.split(basis, [kept[: known.shape[1]].sum()], axis=1)
    if not added.shape[1]:
        raise InputError("It is constant, or fixed by the rest of the variance's model.")
    rest = squares - held @ (held.T @ squares)
    orders = permutations(np.zeros(len(rest), int), settings.seed, 0, _SHUFFLES)
    shuffled = np.r_[rest[None], rest[orders]]
    statistic, *null = len(rest) * ((shuffled @ added) ** 2).sum(axis=1) / (rest @ rest)
    # The chi-square tail is too light when a group is small, and the shuffles then say so.
    tail = float(pointwise_p(statistic / (2 * np.log(10)), added.shape[1]))
    p = max(tail, float(np.mean(np.array(null) >= statistic)))

    spreads = _spreads(squares, _levels(columns, name)[usable])
    sds = spreads["relative_sd"]
    return (name, design.n, added.shape[1], sds.max() / sds.min(), statistic, p), spreads


def _levels(design: Design, name: str) -> np.ndarray:
    """Each individual's group, likeliest genotype, or third of a quantity, as text."""
    cross, labels = design.cross, []
    for part in cov.parts(cross, name):
        if cov.is_marker(cross, part):
            row = int(np.flatnonzero(design.genome.loci["marker"] == part)[0])
            likeliest = design.genome.probabilities(row)[design.rows].argmax(axis=1)
            labels.append(np.array(GENOTYPES)[likeliest])
            continue
        values = cov.covariate(cross, part, design.settings.categorical).iloc[design.rows]
        if values.dtype != "category" and values.nunique() > 3:
            values = pd.cut(values.rank(pct=True), [0, 1 / 3, 2 / 3, 1], labels=_THIRDS)
        labels.append(values.astype(str).str.removesuffix(".0").to_numpy())
    return np.array([", ".join(words) for words in zip(*labels, strict=True)])


def _spreads(squares: np.ndarray, levels: np.ndarray) -> pd.DataFrame:
    by_level = pd.Series(squares / squares.mean()).groupby(levels).agg(["size", "mean", "sem"])
    sd = np.sqrt(by_level["mean"])
    table = pd.DataFrame({"n": by_level["size"], "relative_sd": sd, "se": by_level["sem"] / 2 / sd})
    return table.rename_axis("level").reset_index()
