"""A scan's full model at one locus, in terms that can be read: the same for both methods."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from qtlviz.analysis.bootstrap import resampled_curve
from qtlviz.analysis.covariates import TIMES
from qtlviz.analysis.design import Design, Region
from qtlviz.analysis.dglm_region import region_model
from qtlviz.analysis.followup.peak import Peak
from qtlviz.stats import dglm, linear

Refit = Callable[[list[int]], float]
"""The LOD without the individuals in these rows."""


@dataclass(frozen=True, eq=False)
class Terms:
    """A submodel's columns: the null's, the genotype's, and their products with `interactive`."""

    null: np.ndarray
    genotypes: np.ndarray
    interactive: np.ndarray
    names: tuple[str, ...]

    def matrix(self, genotypes: np.ndarray | None = None) -> np.ndarray:
        """[n, p], with everyone's own genotype columns or with these."""
        columns = self.genotypes if genotypes is None else genotypes[:, : self.genotypes.shape[1]]
        return np.column_stack(
            [self.null, columns, *(columns * z[:, None] for z in self.interactive.T)]
        )


@dataclass(frozen=True, eq=False)
class Submodel:
    part: str
    """What is linear in the terms: "mean", "log variance", or for counts "log mean" and
    "log dispersion"."""
    terms: Terms
    coefficients: np.ndarray
    """NaN for a term that cannot be estimated."""
    covariance: np.ndarray
    qtl_df: int

    def rows(self) -> Iterator[tuple[str, str, float, float, bool]]:
        """Each term's part, name, estimate and standard error, and whether it is the QTL's."""
        errors = np.sqrt(np.diag(self.covariance).clip(min=0))
        for i, name in enumerate(self.terms.names):
            yield self.part, name, self.coefficients[i], errors[i], i >= self.terms.null.shape[1]

    def predict(self, genotypes: np.ndarray, members: np.ndarray) -> tuple[float, float]:
        """The average linear predictor of `members` if they had these genotype columns, and its
        sampling variance."""
        row = self.terms.matrix(genotypes)[members].mean(axis=0)
        return row @ np.nan_to_num(self.coefficients), row @ np.nan_to_num(self.covariance) @ row


@dataclass(frozen=True, eq=False)
class LocusFit:
    mean: Submodel
    variance: Submodel
    """For the standard scan, an intercept alone."""
    fitted: np.ndarray
    sd: np.ndarray
    converged: bool = True
    pooled: bool = False
    """Whether a small or tied genotype group has no variance of its own."""

    @property
    def of_counts(self) -> bool:
        return self.mean.part == "log mean"

    def predict(self, genotypes: np.ndarray, members: np.ndarray) -> tuple[float, ...]:
        """The mean and SD, each followed by its standard error from the delta method."""
        mean, mean_variance = self.mean.predict(genotypes, members)
        log_variance, uncertainty = self.variance.predict(genotypes, members)
        mean_se = np.sqrt(max(mean_variance, 0))
        if self.of_counts:
            log_variance, uncertainty = log_variance + mean, uncertainty + mean_variance
            mean, mean_se = np.exp(mean), np.exp(mean) * mean_se
        sd = np.exp(log_variance / 2)
        return mean, mean_se, sd, sd * np.sqrt(max(uncertainty, 0)) / 2

    def qtl_variance(self) -> float:
        """The variance of the part of the fitted mean that the covariates alone do not give."""
        terms = self.mean.terms
        effect = (terms.matrix() - terms.matrix(0 * terms.genotypes)) @ np.nan_to_num(
            self.mean.coefficients
        )
        # Genotype codes have an arbitrary zero, which must not leak covariate effects into this.
        covariates = linear.basis(terms.null)[0]
        effect -= covariates @ (covariates.T @ effect)
        return float(np.var(self.fitted * -np.expm1(-effect) if self.of_counts else effect))


def fit_locus(design: Design, row: int) -> LocusFit:
    """The model that the scan fitted at a row of `design.loci`."""
    region, genotypes = design.at(row)
    mean = _terms(design, region, genotypes, region.mean, region.mean_names)
    if design.settings.method == "slm":
        return _constant_variance(design, mean)
    variance = _terms(design, region, genotypes, region.variance, region.variance_names)
    model = region_model(design, region, genotypes.T[None])
    model.fit(slice(0, 1))
    mean_qtl, variance_qtl = model.designs(0)
    null_variance = model.null.variance_design
    fitted_mean, family = np.c_[region.mean, mean_qtl], design.settings.family
    fit = dglm.fit(
        design.y, fitted_mean, np.c_[null_variance, variance_qtl], family, design.weights
    )
    parts = ("log mean", "log dispersion") if family == "poisson" else ("mean", "log variance")
    return LocusFit(
        _restated(parts[0], mean, fitted_mean, fit.mean_coefficients, fit.mean_covariance),
        _restated(
            parts[1],
            variance,
            fit.variance_design,
            fit.variance_coefficients,
            fit.variance_covariance,
        ),
        fit.fitted,
        fit.sd,
        fit.converged,
        bool(model.guarded[0]),
    )


def refitter(peak: Peak) -> Refit:
    """The LOD of the peak's test, as a function of who is left out. NaN if a fit fails."""
    design = peak.design
    region, genotypes = design.at(peak.row)
    curve = resampled_curve(design, region, genotypes.T[None], peak.test)

    def lod_without(rows: list[int]) -> float:
        counts = np.ones(design.n)
        counts[rows] = 0
        # The standard LOD is proportional to n, and its curve counts everyone.
        return float(curve(counts)[0] * (counts.mean() if peak.test == "slm" else 1))

    return lod_without


def _terms(
    design: Design, region: Region, genotypes: np.ndarray, null: np.ndarray, names: tuple[str, ...]
) -> Terms:
    """A covariate interacts with the QTL in each submodel that has it."""
    present = [z for z in design.interactive.T if not linear.basis(np.c_[null, z])[1][-1]]
    by = [str((design.mean.sub(z, axis=0) ** 2).sum().idxmin()) for z in present]
    products = (effect + TIMES + name for name in by for effect in region.genotype_names)
    interactive = np.array(present).reshape(-1, design.n).T
    return Terms(null, genotypes, interactive, (*names, *region.genotype_names, *products))


def _constant_variance(design: Design, terms: Terms) -> LocusFit:
    fit = linear.fit(design.y, terms.matrix(), design.weights)
    left, nothing = design.n - fit.rank, np.empty((design.n, 0))
    intercept = Terms(np.ones((design.n, 1)), nothing, nothing, ("intercept",))
    log_variance, uncertainty = np.log([fit.rss / left]), np.array([[2 / left]])
    weights = np.ones(design.n) if design.weights is None else design.weights
    return LocusFit(
        Submodel("mean", terms, fit.coefficients, fit.covariance, fit.rank - terms.null.shape[1]),
        Submodel("log variance", intercept, log_variance, uncertainty, 0),
        fit.fitted,
        np.sqrt(fit.rss / left / weights),
    )


def _restated(
    part: str, terms: Terms, fitted: np.ndarray, coefficients: np.ndarray, covariance: np.ndarray
) -> Submodel:
    """The scan centres its columns and pools small groups. This is its fit in plain terms."""
    matrix = terms.matrix()
    q, kept = linear.basis(matrix)
    change = np.full((len(kept), fitted.shape[1]), np.nan)
    change[kept] = np.linalg.solve(np.triu(q.T @ matrix[:, kept]), q.T @ fitted)
    qtl_df = int(np.isfinite(coefficients[terms.null.shape[1] :]).sum())
    restated = change @ np.nan_to_num(covariance) @ change.T
    return Submodel(part, terms, change @ np.nan_to_num(coefficients), restated, qtl_df)
