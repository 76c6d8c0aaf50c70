"""One double generalized linear model: regressions for the mean and the log variance together."""

from dataclasses import dataclass

import numpy as np

from qtlviz.stats import dglm_newton as newton
from qtlviz.stats.dglm_groups import centred, degenerate_group, pool_group, without_small_levels
from qtlviz.stats.linear import basis


@dataclass(frozen=True, eq=False)
class DglmFit:
    """A maximum-likelihood fit. A column that adds nothing has a NaN coefficient."""

    mean_coefficients: np.ndarray
    """On the log scale for counts."""
    mean_covariance: np.ndarray
    variance_coefficients: np.ndarray
    """On the log variance, or for counts the log dispersion."""
    variance_covariance: np.ndarray
    fitted: np.ndarray
    sd: np.ndarray
    """[n] each individual's fitted SD, given its weight and, for counts, its mean."""
    dispersion: np.ndarray
    """[n] the exponential of the variance submodel."""
    loglik: float
    rank: int
    """The number of free coefficients in both submodels."""
    converged: bool
    variance_design: np.ndarray
    """[n, q] as fitted. Pooling a small or tied group zeroes a column and changes others."""

    @property
    def mean_standard_errors(self) -> np.ndarray:
        return np.sqrt(np.diag(self.mean_covariance))

    @property
    def variance_standard_errors(self) -> np.ndarray:
        return np.sqrt(np.diag(self.variance_covariance))


def fit(
    y: np.ndarray,
    mean_design: np.ndarray,
    variance_design: np.ndarray,
    family: str = "gaussian",
    weights: np.ndarray | None = None,
) -> DglmFit:
    """Fit y [n] with designs [n, p] and [n, q], each with its intercept first.

    A tied group, or a very small one that 0/1 columns mark, gets no variance of its own.
    Standard errors come from the expected information.
    """
    n, poisson = len(y), family == "poisson"
    prior = np.ones(n) if weights is None else weights
    centre, scale = (0.0, 1.0) if poisson else (y.mean(), y.std())
    standard = (y - centre) / scale
    mean_basis = basis(mean_design)[0]
    working = np.log(y + 0.5) if poisson else standard
    start = mean_basis @ (mean_basis.T @ working)
    spread = np.mean(prior * deviance(standard, start, poisson)) + 1e-300

    variance = without_small_levels(variance_design, mean_design)
    for _ in range(variance.shape[1]):
        variance_basis = unit_columns(variance)
        table = model_table(standard, start, prior / spread, mean_basis.T, variance_basis, poisson)
        work = newton.workspace(table, n, mean_basis.shape[1], poisson)
        value, status = newton.climb(work, 1e-6, -np.inf, 0.0)
        member = degenerate_group(work, work.means + 1, status)
        if member < 0:
            break
        columns = centred(variance[:, 1:].T, np.zeros(n))
        pool_group(columns, member)
        variance = np.c_[np.ones(n), columns.T]

    predictor = centre + scale * (start + mean_basis @ work.coefficients[: work.means])
    log_dispersion = np.log(spread * scale**2) + work.coefficients[work.means :] @ variance_basis
    fitted = np.exp(predictor.clip(-50, 50)) if poisson else predictor
    dispersion = np.exp(log_dispersion.clip(-600, 600))
    growth = fitted if poisson else 1.0
    constant = np.log(2 * np.pi * spread * scale**2 / prior * (y.clip(1 / 6) if poisson else 1))
    return DglmFit(
        *_coefficients(mean_design, predictor, prior * growth / dispersion),
        *_coefficients(variance, log_dispersion, np.full(n, 0.5)),
        fitted=fitted,
        sd=np.sqrt(dispersion * growth / prior),
        dispersion=dispersion,
        loglik=float(value - constant.sum()) / 2,
        rank=len(work.coefficients),
        converged=status == newton.CONVERGED,
        variance_design=variance,
    )


def deviance(y: np.ndarray, predictor: np.ndarray, poisson: bool) -> np.ndarray:
    """Each individual's unit deviance at this linear predictor of the mean."""
    if poisson:
        return 2 * (_saturated(y) - y * predictor + np.exp(predictor))
    return (y - predictor) ** 2


def unit_columns(design: np.ndarray) -> np.ndarray:
    """Orthogonal rows [rank, n] that span a design [n, p]: ones, then others of variance one."""
    return basis(design)[0].T * np.sqrt(len(design))


def model_table(
    y: np.ndarray,
    offset: np.ndarray,
    prior: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
    poisson: bool,
) -> np.ndarray:
    """The kernels' table for y [..., n] and design rows [..., p, n] and [..., q, n].

    Coefficients of zero stand for a mean predictor of `offset` and a precision of `prior`.
    """
    *models, n = y.shape
    columns = np.concatenate([mean, variance], axis=-2)
    table = newton.padded_table(*models, newton.COLUMNS + columns.shape[-2] + newton.TILE, n)
    table[..., newton.COLUMNS : -newton.TILE, :n] = columns
    rows = {newton.Y: y, newton.OFFSET: offset, newton.PRIOR: prior, newton.PRESENT: 1.0}
    for row, values in rows.items():
        table[..., row, :n] = values
    if poisson:
        table[..., newton.SATURATED, :n] = _saturated(y)
    return table


def _saturated(y: np.ndarray) -> np.ndarray:
    return y * np.log(np.where(y > 0, y, 1)) - y


def _coefficients(
    design: np.ndarray, predictor: np.ndarray, information: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients that give a linear predictor, and their covariance."""
    q, kept = basis(design)
    inverse = np.linalg.inv(np.triu(q.T @ design[:, kept]))
    coefficients, covariance = np.full(len(kept), np.nan), np.full((len(kept),) * 2, np.nan)
    coefficients[kept] = inverse @ (q.T @ predictor)
    in_basis = np.linalg.pinv((q.T * information) @ q, hermitian=True)
    covariance[np.ix_(kept, kept)] = inverse @ in_basis @ inverse.T
    return coefficients, covariance
