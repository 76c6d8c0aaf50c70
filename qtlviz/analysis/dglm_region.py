"""The mean-variance tests on one region of a design: its profiles, then any of its permutations."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from qtlviz.analysis.design import X_REGION, Design, Region
from qtlviz.cross.inheritance import x_strata
from qtlviz.errors import InputError, listing, unknown
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats import dglm
from qtlviz.stats.dglm_groups import SMALLEST_GROUP, TIED_SHARE
from qtlviz.stats.dglm_scan import TESTS, MeanVarianceScan
from qtlviz.stats.resampling import permutations

_WORK_A_TASK = 60_000_000
"""In fits x individuals x coefficients squared: hundredths of a second, so Cancel is prompt."""
_SCORES_A_TASK = 8_000_000
"""In loci x permutations x individuals."""
_SCORES_AT_ONCE = 1_500_000
"""In loci x permutations."""
_BLOCK = 32
_MOST_FAILED = 0.1


class RegionScan:
    """A region's observed fits, which its permutations need too. Keep it to draw more of them."""

    def __init__(self, design: Design, region: Region, monitor: Monitor | None = None) -> None:
        check_trait(design)
        self.design, self.region = design, region
        self.model = model = region_model(design, region, region.genotypes)
        self.failures = 0
        """How many of the permutations' fits have not converged."""
        self._cost = design.n * model.size**2
        if model.null.converged:
            parts = pool.chunks(len(region.rows), _WORK_A_TASK // (6 * self._cost))
            pool.run(model.fit, parts, monitor)
        self.lod = dict(zip(TESTS, model.lod, strict=True))
        failed = np.isnan(model.lod).any(axis=0).mean()
        # Trouble on the X alone is no reason to withhold the autosomes.
        if failed > _MOST_FAILED and region.name == design.regions[0].name:
            raise InputError(
                f"The mean-variance model of '{design.settings.trait}' cannot be fitted: "
                f"{design.n:,} individuals are too few, or their values too often tied, for its "
                f"{model.size} coefficients. Remove some covariates, those of the variance first, "
                "or use the standard scan."
            )

    def maxima(
        self, start: int, stop: int, tests: Sequence[str] = TESTS, monitor: Monitor | None = None
    ) -> dict[str, np.ndarray]:
        """Each test's highest LOD in permutations `start` to `stop`.

        A test shuffles the genotypes only in the submodels that it is about.
        """
        monitor, design, loci = monitor or Monitor(), self.design, len(self.region.rows)
        size = min(_SCORES_AT_ONCE // loci, _SCORES_A_TASK // (_BLOCK * design.n))
        maxima = {test: np.empty(stop - start) for test in tests}
        for rows in pool.chunks(stop - start, size):
            first, last = start + rows.start, start + rows.stop
            orders = permutations(design.strata, design.settings.seed, first, last)
            batch = monitor.part(rows.start / (stop - start), rows.stop / (stop - start))
            for index, test in enumerate(tests):
                part = batch.part(index / len(tests), (index + 1) / len(tests))
                maxima[test][rows] = self._highest(test, orders, part)
        return maxima

    def _highest(self, test: str, orders: np.ndarray, monitor: Monitor) -> np.ndarray:
        model, loci = self.model, len(self.region.rows)
        parts = pool.chunks(loci, _BLOCK * max(1, _SCORES_A_TASK // (_BLOCK * orders.size)))
        scoring = monitor.part(0, 0.3)
        ceilings = np.dstack(pool.run(partial(model.ceilings, test, orders), parts, scoring))
        size = _WORK_A_TASK / (self._cost * (5 + loci * model.fitted_share))
        found = pool.run(
            lambda rows: model.maxima(test, orders[rows], ceilings[:, rows]),
            pool.chunks(len(orders), int(size)),
            monitor.part(0.3, 1),
        )
        self.failures += sum(failures for _, failures in found)
        return np.concatenate([values for values, _ in found])


def region_model(design: Design, region: Region, genotypes: np.ndarray) -> MeanVarianceScan:
    """The region's tests at genotypes [L, K, n]."""
    return MeanVarianceScan(
        design.y,
        region.mean,
        region.variance,
        genotypes,
        family=design.settings.family,
        weights=design.weights,
        interactive=design.interactive,
        strata=x_strata(design.cross)[design.rows] if region.name == X_REGION else None,
    )


def chromosome_span(design: Design, chromosome: str) -> tuple[Region, np.ndarray]:
    """A chromosome's region, and where in that region its loci are."""
    if chromosome not in design.chromosomes:
        raise unknown("chromosome", chromosome, design.chromosomes)
    loci = np.flatnonzero(design.loci["chr"] == chromosome)
    region = design.at(loci[0])[0]
    return region, np.searchsorted(region.rows, loci)


def fit_locus(design: Design, locus: int) -> dglm.DglmFit:
    """The full model at a row of `design.loci`, exactly as the scan fitted it.

    Each submodel has the region's null columns, then the centred genotype columns, then their
    products with each standardised interactive covariate that it has.
    """
    region, genotypes = design.at(locus)
    model = region_model(design, region, genotypes.T[None])
    model.fit(slice(0, 1))
    mean, variance = model.designs(0)
    return dglm.fit(
        design.y,
        np.c_[region.mean, mean],
        np.c_[model.null.variance_design, variance],
        design.settings.family,
        design.weights,
    )


def are_counts(values: np.ndarray) -> np.ndarray:
    """Which values are whole numbers of zero or more."""
    return (values >= 0) & (values == values.round())


def check_trait(design: Design) -> None:
    """Refuse a trait whose spread cannot be told from its mean, or that is not of its family."""
    trait = design.settings.trait
    values, counts = np.unique(design.raw, return_counts=True)
    if len(values) == 2:
        raise InputError(
            f"'{trait}' has only two values, so its mean fixes its variance and a mean-variance "
            "scan has nothing more to find. Use the standard scan."
        )
    if counts.max() > min(TIED_SHARE * design.n, design.n - SMALLEST_GROUP):
        raise InputError(
            f"'{trait}' is nearly constant: {counts.max():,} of {design.n:,} individuals have the "
            f"value {values[counts.argmax()]:g}, which leaves too little spread to map. Use the "
            "standard scan."
        )
    if design.settings.family != "poisson":
        return
    if design.scale:
        raise InputError(
            f"The Poisson family takes the counts as they are, not on the {design.scale} scale. "
            "Remove the transform, or use the Gaussian family."
        )
    if not (valid := are_counts(design.y)).all():
        raise InputError(
            f"The Poisson family needs counts (0, 1, 2...), but '{trait}' has values such as "
            f"{design.y[~valid][0]:g} (individuals {listing(design.ids[~valid])}). Use the "
            "Gaussian family."
        )
