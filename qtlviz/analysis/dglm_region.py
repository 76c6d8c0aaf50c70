"""The mean-variance tests on one region of a design: its profiles, then any of its permutations."""

from collections.abc import Sequence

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

_FIT_WORK_A_TASK = 8_000_000
_PERMUTED_WORK_A_TASK = 400_000_000
"""In individuals x loci x coefficients squared: hundredths of a second, so Cancel is prompt."""
_BATCH = 64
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
            parts = pool.chunks(len(region.rows), _FIT_WORK_A_TASK // self._cost)
            pool.run(model.fit, parts, monitor)
        self.lod = dict(zip(TESTS, model.lod, strict=True))
        if region.name != X_REGION and np.isnan(model.lod).any(axis=0).mean() > _MOST_FAILED:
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
        design, count, monitor = self.design, len(self.region.rows), monitor or Monitor()
        # A task takes enough permutations to pay for laying out its loci.
        loci = min(count, max(32, _PERMUTED_WORK_A_TASK // (self._cost * _BATCH) // 32 * 32))
        batch = int(np.clip(_PERMUTED_WORK_A_TASK // (self._cost * loci), 4, 4 * _BATCH))
        maxima = {test: np.zeros(stop - start) for test in tests}

        def raise_batch(task: tuple[slice, slice]) -> int:
            part, rows = task
            first, last = start + rows.start, start + rows.stop
            orders = permutations(design.strata, design.settings.seed, first, last)
            failures = 0
            for test, values in maxima.items():
                values[rows], failed = self.model.maxima(test, orders, part, values[rows])
                failures += failed
            return failures

        # Parts go in turn, since the maximum so far rules out most loci of the next.
        for part in pool.chunks(count, loci):
            tasks = [(part, rows) for rows in pool.chunks(stop - start, batch)]
            share = monitor.part(part.start / count, part.stop / count)
            self.failures += sum(pool.run(raise_batch, tasks, share))
        return maxima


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
