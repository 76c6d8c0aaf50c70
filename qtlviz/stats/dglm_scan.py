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
from qtlviz.stats.dglm_kernel import (
    FULL,
    MQTL,
    MQTL_WHOLE,
    MVQTL,
    Loci,
    arrange,
    fit_observed,
    raise_maxima,
)
from qtlviz.stats.dglm_screen import margins, scores
from qtlviz.stats.linear import basis

TESTS = ("mqtl", "vqtl", "mvqtl")
PER_LOD = 2 * np.log(10)
"""The likelihood ratio statistic for a LOD of one."""
_TWIN = 0.005
"""Loci whose genotype columns are within this angle differ by no individual's genotype."""
_SKEWED = 0.5
"""Past this skewness of the residuals, shuffling the mean alone is too kind to mqtl.

A group's mean and variance then err together, which only shuffling both reproduces. So each
permutation's maximum becomes the higher of the two schemes'.
"""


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
        most_tied = np.unique(y, return_counts=True)[1].max()
        self._small = smallest < SMALLEST_GROUP - 0.5
        self._loci = Loci(
            mean=genotypes,
            variance=guarded,
            mean_by=mean_by,
            variance_by=variance_by,
            along=_along(genotypes),
            identity=np.arange(self.n, dtype=np.int32),
            tied=bool(most_tied >= SMALLEST_GROUP - 1),
            pooled=np.full((count, columns * len(variance_by) + 1), -1),
            coefficients=np.zeros((4, count, self.size)),
            values=np.full((4, count), np.nan),
        )
        self._loci.values[MVQTL] = newton.evaluate(self._work())[0]
        residuals = (y - self.null.fitted) / self.null.sd
        low_counts = self._poisson and y.mean() < 5
        self._least, self._slack = margins(
            residuals, smallest, self.size, len(mean_by), most_tied, low_counts
        )
        self._schemes = {test: [index] for index, test in enumerate(TESTS)}
        if abs(np.mean(residuals**3)) > _SKEWED:
            self._schemes["mqtl"].append(MQTL_WHOLE)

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

    def ceilings(self, test: str, orders: np.ndarray, part: slice) -> np.ndarray:
        """[schemes, P, loci] caps on the test's statistic at some loci under orders [P, n]."""
        work = self._work()
        found = [
            (scores(work, self._loci, part, s, orders) + self._least[s, part])
            * self._slack[s, part]
            for s in self._schemes[test]
        ]
        return np.fmin(found, np.inf)

    def maxima(
        self, test: str, orders: np.ndarray, ceilings: np.ndarray | None = None
    ) -> tuple[np.ndarray, int]:
        """The test's highest LOD [P] under orders [P, n], and how many fits did not converge.

        Without `ceilings` every locus is fitted.
        """
        work, pooled, schemes = self._work(), self._loci.pooled[0].copy(), self._schemes[test]
        twin = 0.0 if ceilings is None else _TWIN
        if ceilings is None:
            ceilings = np.full((len(schemes), len(orders), len(self._small)), np.inf)
        highest, failures = np.zeros(len(orders)), 0
        for scheme, caps in zip(schemes, ceilings, strict=True):
            bounds = self._least[scheme], self._slack[scheme]
            failures += raise_maxima(
                work, self._loci, scheme, orders, caps, *bounds, twin, pooled, highest
            )
        return highest / PER_LOD, failures

    @property
    def fitted_share(self) -> float:
        """Roughly the share of the loci that their ceilings leave to be fitted."""
        return float(np.mean(((self._slack[MVQTL] - 1) / 2).clip(0.1, 1) ** 2))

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


def _along(genotypes: np.ndarray) -> np.ndarray:
    """[L] the running sum of the largest angle by which a column turns from locus to locus."""
    norms = np.sqrt(np.einsum("lkn,lkn->lk", genotypes, genotypes))
    products, sizes = (
        np.einsum("lkn,lkn->lk", genotypes[1:], genotypes[:-1]),
        norms[1:] * norms[:-1],
    )
    both_empty = (norms[1:] + norms[:-1] == 0).astype(float)
    cosines = np.divide(products, sizes, out=both_empty, where=sizes > 0)
    return np.append(0, np.arccos(cosines.clip(-1, 1)).max(axis=1).cumsum())


def _lod(loci: Loci) -> np.ndarray:
    return (loci.values[FULL] - loci.values[:FULL]).clip(min=0) / PER_LOD
