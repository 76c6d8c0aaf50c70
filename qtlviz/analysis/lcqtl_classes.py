"""The two classes described: who is in them, their coefficients and their own scans (step 6)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis.design import Design
from qtlviz.analysis.lcqtl_grid import STRATA, Grid, Grids, each_permutation
from qtlviz.analysis.slm import region_monitors
from qtlviz.analysis.wording import place
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats import linear
from qtlviz.stats.mixture import Mixture
from qtlviz.stats.mixture_fit import TwoClassFit, posterior_variance_explained
from qtlviz.stats.mixture_screen import Features, slopes

CLASSES = ("class_1", "class_2")
_LOCI_TRIED = 3
_FEWEST_SPARE = 5
"""A class is scanned only if it has this many individuals more than a QTL model has columns."""


@dataclass(frozen=True, eq=False)
class Classes:
    """The final two-class model. Class 1 has the higher mean."""

    fit: TwoClassFit
    """In the order of `Design.ids`."""
    summary: pd.DataFrame
    """By class: share, n (assigned), mean, sd (residual), qtl_variance (as a share of its own)."""
    coefficients: pd.DataFrame
    """term, kind (covariate or qtl), group (everyone, class_1 or class_2), estimate, se.
    `everyone` is one regression on the same terms."""
    lod: pd.DataFrame
    """chr, pos, marker, class_1, class_2: the standard scan of each class's members."""
    maxima: dict[str, dict[str, np.ndarray]]
    """By class and region, from permutations that repeat the fit and the assignment."""
    qtl_variance: float
    """The share of the trait's variance that the model gives to QTL, less what chance gives."""
    paper_variance: float
    """The paper's variance explained, from fitted values weighted by the posteriors."""


def class_lods(
    y: np.ndarray,
    grid: Grid,
    models: np.ndarray,
    first: np.ndarray,
    order: np.ndarray | None = None,
) -> np.ndarray:
    """[2, models] the standard scan of the individuals in `first`, and of the rest.

    With `order`, individual i has the genome of `order[i]`, and the fits are rough.
    """
    lods = np.full((2, len(models)), np.nan)
    for lod, members in zip(lods, map(np.flatnonzero, (first, ~first)), strict=True):
        values = np.sort(y[members])
        half = len(values) // 2
        # In a class that is mostly one tied value, a few others would decide every LOD.
        if half < _FEWEST_SPARE or (values[half:] == values[:-half]).any():
            continue
        alone = Mixture(y[members], grid.region.mean[members])
        roomy = len(members) >= len(alone.basis) + models.shape[1] + _FEWEST_SPARE
        if roomy and alone.scale > 1e-7 * y.std():
            genomes = members if order is None else order[members]
            lod[:] = alone.paired(genomes, precise=order is None).lod(grid.columns, models)
    return lods


def describe(
    grids: Grids, terms: tuple[int, ...], fit: TwoClassFit, monitor: Monitor | None
) -> Classes:
    """Without a monitor the permutations are left out, and the class scans have no thresholds."""
    design, first = grids.design, fit.posterior[:, 0] > 0.5
    lods = np.empty((2, len(design.loci)))
    for grid in grids.regions:
        everywhere = grid.models(np.arange(len(grid.pos)))
        lods[:, grid.region.rows] = class_lods(design.y, grid, everywhere, first)
    maxima: dict[str, dict[str, np.ndarray]] = {}
    if monitor:
        for grid, part in zip(grids.regions, region_monitors(design, monitor), strict=True):
            for name, values in zip(CLASSES, _class_maxima(design, grid, fit, part), strict=True):
                maxima.setdefault(name, {})[grid.region.name] = values

    names, covariates = term_names(grids, terms)
    explained = [
        qtl_variance(fit.design, covariates, *estimates)
        for estimates in zip(fit.coefficients, fit.covariances, strict=True)
    ]
    summary = {
        "share": fit.shares,
        "n": [first.sum(), (~first).sum()],
        "mean": fit.means.mean(axis=1),
        "sd": fit.sds,
        "qtl_variance": explained / (fit.means.var(axis=1) + fit.sds**2),
    }
    return Classes(
        fit=fit,
        summary=pd.DataFrame(summary, pd.Index(CLASSES, name="class")),
        coefficients=_coefficients(fit, names, covariates),
        lod=design.loci.assign(**dict(zip(CLASSES, lods, strict=True))),
        maxima=maxima,
        qtl_variance=float(fit.shares @ explained / design.y.var()),
        paper_variance=posterior_variance_explained(design.y, fit.means, fit.posterior.T),
    )


def _class_maxima(design: Design, grid: Grid, fit: TwoClassFit, monitor: Monitor) -> np.ndarray:
    """[2, permutations] each class's highest LOD, when a locus with no effect is in the model.

    Classes fitted with a locus line up with its genotypes, which inflates its LOD within them.
    So each permutation adds its own best locus to the final model, fits the classes again,
    assigns everyone again, and only then scans each class.
    """
    mixture = Mixture(design.y, np.c_[fit.design, grid.region.mean])
    solution = mixture.in_own_units(fit.solution)
    features = Features(mixture, [slopes(mixture, solution)])
    anchors = grid.models(grid.places)

    def maxima(order: np.ndarray) -> list[float]:
        likely = np.argsort(-grid.screen.scores(features, order)[0], kind="stable")[:_LOCI_TRIED]
        fits = mixture.paired(order).fit(grid.columns, anchors[likely], solution[None])
        first = mixture.posterior(fits.solutions[fits.two_class.argmax()])[0] > 0.5
        return np.nan_to_num(class_lods(design.y, grid, anchors, first, order)).max(axis=1).tolist()

    return each_permutation(design, maxima, 0, grid.region.permutations, 30, mixture, monitor).T


def term_names(grids: Grids, terms: tuple[int, ...]) -> tuple[list[str], int]:
    """The names of the columns of `grids.matrix(terms)`, and how many come before the QTL's."""
    design = grids.design
    names = list(design.regions[-1].mean_names if STRATA in terms else design.mean.columns)
    covariates = len(names)
    for locus in terms[STRATA in terms :]:
        where = place(*design.loci.loc[locus, ["chr", "pos"]])
        names += [f"{where}: {effect}" for effect in design.at(locus)[0].genotype_names]
    return names, covariates


def qtl_variance(
    matrix: np.ndarray, covariates: int, coefficients: np.ndarray, covariance: np.ndarray
) -> float:
    """The variance of the fitted QTL effects, less the part expected from their own errors.

    The QTL's columns follow the first `covariates` of matrix [n, p], and count only for what
    those leave of them.
    """
    q = linear.basis(matrix[:, :covariates])[0]
    genotypes = matrix[:, covariates:] - q @ (q.T @ matrix[:, covariates:])
    effects = np.nan_to_num(coefficients[covariates:])
    errors = np.nan_to_num(covariance[covariates:, covariates:])
    spread = genotypes.T @ genotypes / len(matrix)
    return max(float(effects @ spread @ effects - np.sum(spread * errors)), 0.0)


def _coefficients(fit: TwoClassFit, names: list[str], covariates: int) -> pd.DataFrame:
    pooled = linear.fit(fit.y, fit.design)
    table = {
        "term": names * 3,
        "kind": (["covariate"] * covariates + ["qtl"] * (len(names) - covariates)) * 3,
        "group": np.repeat(["everyone", *CLASSES], len(names)),
        "estimate": np.append(pooled.coefficients, fit.coefficients),
        "se": np.append(pooled.standard_errors, fit.standard_errors),
    }
    return pd.DataFrame(table).dropna(subset="estimate", ignore_index=True)
