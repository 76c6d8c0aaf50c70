"""The three mean-variance tests at many loci, as observed and under permutation."""

import numpy as np

from qtlviz.stats import dglm
from qtlviz.stats import dglm_newton as newton
from qtlviz.stats.dglm_groups import (
    SMALLEST_GROUP,
    centred,
    without_small_groups,
    without_small_levels,
)
from qtlviz.stats.dglm_kernel import FULL, MQTL, MVQTL, Loci, arrange, fit_observed, raise_maxima
from qtlviz.stats.dglm_screen import scores
from qtlviz.stats.linear import basis

TESTS = ("mqtl", "vqtl", "mvqtl")
PER_LOD = 2 * np.log(10)
"""The likelihood ratio statistic for a LOD of one."""


class MeanVarianceScan:
    """The tests of y [n] at genotypes [L, K, n], given null designs [n, p] and [n, q].

    Both designs must hold the effects of `strata` [n], in each of which the genotypes are centred.
    An interactive covariate [n, r] multiplies the genotypes in each submodel that has it. Call
    `fit` on all the loci, in any parts and threads, before asking for LODs or maxima.
    """

    def __init__(
        self,
        y: np.ndarray,
        mean: np.ndarray,
        variance: np.ndarray,
        genotypes: np.ndarray,
        *,
        family: str = "gaussian",
        weights: np.ndarray | None = None,
        interactive: np.ndarray | None = None,
        strata: np.ndarray | None = None,
    ) -> None:
        self.n, self._poisson = len(y), family == "poisson"
        variance = without_small_levels(variance, mean, genotypes.shape[1])
        self.null = dglm.fit(y, mean, variance, family, weights)
        variance = self.null.variance_design
        strata = np.zeros(self.n) if strata is None else strata
        interactive = np.empty((self.n, 0)) if interactive is None else interactive
        in_variance = [not basis(np.c_[variance, column])[1][-1] for column in interactive.T]
        mean_by, variance_by = (
            np.ascontiguousarray(dglm.unit_columns(np.c_[np.ones(self.n), columns]))
            for columns in (interactive, interactive[:, np.array(in_variance, bool)])
        )
        count, columns = genotypes.shape[:2]
        self._nulls = dglm.unit_columns(mean), dglm.unit_columns(variance)
        mean_rows, variance_rows = (
            np.r_[null, np.zeros((columns * len(by), self.n))]
            for null, by in zip(self._nulls, (mean_by, variance_by), strict=True)
        )
        self._means, self.size = len(mean_rows), len(mean_rows) + len(variance_rows)
        self._table = self._null_table(y, weights, mean_rows, variance_rows)

        genotypes = centred(genotypes, strata)
        guarded, smallest = without_small_groups(genotypes, strata)
        self._small = smallest < SMALLEST_GROUP - 0.5
        self._loci = Loci(
            mean=genotypes,
            variance=guarded,
            mean_by=mean_by,
            variance_by=variance_by,
            identity=np.arange(self.n, dtype=np.int32),
            tied=bool(np.unique(y, return_counts=True)[1].max() >= SMALLEST_GROUP - 1),
            pooled=np.full((count, columns * len(variance_by) + 1), -1),
            coefficients=np.zeros((4, count, self.size)),
            values=np.full((4, count), np.nan),
        )
        self._loci.values[MVQTL] = newton.evaluate(self._work())[0]
        self._slack = self._allowance(y, smallest)

    def fit(self, part: slice) -> None:
        """Fit the observed genotypes at some of the loci."""
        fit_observed(self._work(), self._loci, part.start, part.stop)

    @property
    def lod(self) -> np.ndarray:
        """[3, L] for each of `TESTS`, and NaN where a fit did not converge."""
        return _lod(self._loci)

    def resampled_lod(self, counts: np.ndarray) -> np.ndarray:
        """Like `lod`, with each individual counted as often as counts [n] says."""
        work, loci = self._work(), self._loci
        work.table[[newton.PRIOR, newton.PRESENT], : self.n] *= counts
        loci = loci._replace(
            pooled=np.full_like(loci.pooled, -1),
            coefficients=np.zeros_like(loci.coefficients),
            values=np.empty_like(loci.values),
        )
        value, status = newton.climb(work, 1e-5, -np.inf, 0.0)
        loci.values[MVQTL] = value if status == newton.CONVERGED else np.nan
        fit_observed(work, loci, 0, len(loci.mean))
        return _lod(loci)

    @property
    def guarded(self) -> np.ndarray:
        """[L] whether some genotype group, being small or tied, has no variance of its own."""
        return self._small | (self._loci.pooled[:, 0] >= 0)

    def designs(self, locus: int) -> tuple[np.ndarray, np.ndarray]:
        """The centred QTL columns [n, .] that the mean and the variance were given at a locus."""
        work = self._work()
        arrange(work, self._loci, locus, MQTL, self._loci.identity)
        rows = work.table[newton.COLUMNS : -newton.TILE, : self.n]
        p, q = map(len, self._nulls)
        return rows[p : self._means].T, rows[self._means + q :].T

    def maxima(
        self,
        test: str,
        orders: np.ndarray,
        part: slice,
        floor: np.ndarray,
        everywhere: bool = False,
    ) -> tuple[np.ndarray, int]:
        """The highest LOD [P] over some loci under orders [P, n], or `floor` [P] if that is higher.

        Also returns how many fits did not converge. `everywhere` turns the screening off.
        """
        work, index = self._work(), TESTS.index(test)
        ceilings = np.full((len(orders), part.stop - part.start), np.inf)
        if not everywhere:
            score = scores(work, self._loci, part, index, orders)
            np.fmin(ceilings, (score + 0.3) * self._slack[index, part], out=ceilings)
        highest, pooled = floor * PER_LOD, self._loci.pooled[0].copy()
        caution = 1 + self._slack[index]
        failures = raise_maxima(
            work, self._loci, part.start, index, orders, ceilings, caution, pooled, highest
        )
        return highest / PER_LOD, failures

    def _null_table(
        self, y: np.ndarray, weights: np.ndarray | None, mean: np.ndarray, variance: np.ndarray
    ) -> np.ndarray:
        """The table in which coefficients of zero are the null's fit."""
        prior = (1.0 if weights is None else weights) / self.null.dispersion
        if self._poisson:
            return dglm.model_table(y, np.log(self.null.fitted), prior, mean, variance, True)
        centre, scale = y.mean(), self.null.sd.mean()
        y, offset = (y - centre) / scale, (self.null.fitted - centre) / scale
        return dglm.model_table(y, offset, prior * scale**2, mean, variance, False)

    def _work(self) -> newton.Work:
        table = newton.padded_table(*self._table.shape)
        table[:] = self._table
        return newton.workspace(table, self.n, self._means, self._poisson)

    def _allowance(self, y: np.ndarray, smallest: np.ndarray) -> np.ndarray:
        """[3, L] how many times its score a test's statistic is allowed to be.

        A score leaves out how the other coefficients give way. That part grows with their number
        and with the residuals' skew and tails, and shrinks with the smallest genotype group. The
        constants cover the worst shortfalls seen in simulations.
        """
        residuals = (y - self.null.fitted) / self.null.sd
        skew, kurtosis = abs(np.mean(residuals**3)), np.mean(residuals**4)
        columns = max(2, len(self._loci.mean_by) + 1)
        of_variance = 14 * skew + 2 * kurtosis
        of_groups = 6 * columns + np.array([4 + 3 * skew, of_variance, of_variance])
        of_covariates = max(self.size - 8, 0) * (2 + kurtosis / 2) / max(self.n - 2 * self.size, 1)
        return 1.05 + of_covariates + of_groups[:, None] / (smallest - 6).clip(min=0.01)


def _lod(loci: Loci) -> np.ndarray:
    return (loci.values[FULL] - loci.values[:FULL]).clip(min=0) / PER_LOD
