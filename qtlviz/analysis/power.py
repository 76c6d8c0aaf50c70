"""How many individuals a QTL needs: each test's power against sample size, by simulation."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.analysis.design import X_REGION, Design
from qtlviz.analysis.dglm_region import check_trait, fit_locus
from qtlviz.cross.inheritance import autosomal_chain, x_strata
from qtlviz.errors import InputError, unknown
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Progress, watching

POWER_TESTS = ("slm", "mqtl", "vqtl", "mvqtl")
CROSS_TYPES = ("f2", "bc", "riself", "risib", "dh", "haploid")
SIZE_RANGE = (20, 20_000)
MAX_SIMULATIONS = 100_000
_MOST_SIZES = 50
_ROUND_SIZES = (20, 30, 40, 50, 75, 100, 150, 200, 250, 300, 400, 500, 700, 1000, 1400, 2000)
_SIZES_SHOWN = 9
_INDIVIDUALS_A_TASK = 25_000


@dataclass(frozen=True)
class QtlModel:
    """A normal trait's mean and SD in each genotype, averaged over the sexes."""

    means: tuple[float, ...]
    """For AA, AB and BB in an F2, and for the two genotypes of any other cross."""
    sds: tuple[float, ...]
    """The same, or one for all."""
    cross_type: str = "f2"
    sex_effect: float = 0.0
    """The males' mean less the females'."""
    sex_sd_ratio: float = 1.0
    """The males' SD over the females'."""
    frequencies: tuple[float, ...] | None = None
    """The genotypes' relative frequencies, if not the cross type's."""

    def __post_init__(self) -> None:
        if self.cross_type not in CROSS_TYPES:
            raise unknown("cross type", self.cross_type, CROSS_TYPES)
        expected = autosomal_chain(self.cross_type).start
        given = expected[expected > 0] if self.frequencies is None else self.frequencies
        count = int(np.count_nonzero(expected))
        sds = np.repeat(self.sds, count) if np.size(self.sds) == 1 else self.sds
        vars(self).update(
            means=_numbers("means", self.means, count, -math.inf),
            sds=_numbers("sds", sds, count, 0),
            frequencies=_numbers("frequencies", given, count, 0),
            sex_effect=_numbers("sex_effect", self.sex_effect, 1, -math.inf)[0],
            sex_sd_ratio=_numbers("sex_sd_ratio", self.sex_sd_ratio, 1, 0)[0],
        )

    @property
    def shares(self) -> np.ndarray:
        frequencies = np.array(self.frequencies)
        return frequencies / frequencies.sum()


@dataclass(frozen=True, eq=False)
class PowerCurve:
    table: pd.DataFrame
    """n, and the share of simulations that each of slm, mqtl, vqtl and mvqtl found significant."""
    model: QtlModel
    alpha: float
    simulations: int
    unconverged: int
    """The simulations in which a fit did not converge. Its tests count as having missed the QTL."""

    def needed(self, test: str, power: float = 0.8) -> int | None:
        """About how many individuals give a test this power, or None if no size tried does."""
        n, reached = self.table["n"].to_numpy(), np.maximum.accumulate(self.table[test].to_numpy())
        if reached[-1] < power:
            return None
        last = int(np.argmax(reached >= power))
        step = slice(max(last - 1, 0), last + 1)
        # Power's probit is close to a straight line in the root of n.
        probits = [NormalDist().inv_cdf(p) for p in np.clip([power, *reached[step]], 0.001, 0.999)]
        return math.ceil(np.interp(probits[0], probits[1:], np.sqrt(n[step])) ** 2 - 1e-6)


def power_curve(
    model: QtlModel,
    sizes: Sequence[int] | None = None,
    *,
    alpha: float = 5e-4,
    simulations: int = 1000,
    fixed_counts: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> PowerCurve:
    """Simulate the QTL at each size, with half of the individuals male, and test it there.

    `alpha` is pointwise; the default is near a genome-wide 5% in a mouse F2. Genotypes are drawn
    afresh each time unless `fixed_counts` holds them to their frequencies.
    """
    from qtlviz.stats.dglm_batch import pointwise_tests

    if not 0 < alpha < 1:
        raise InputError(f"alpha is {alpha}, but must be between 0 and 1, such as 0.0005.")
    simulations = _whole("simulations", simulations, 1, MAX_SIMULATIONS)
    seed = _whole("seed", seed, 0, 2**53)
    sizes = _spanning_sizes(model) if sizes is None else np.ravel(sizes).tolist()
    if not 0 < len(sizes) <= _MOST_SIZES:
        raise InputError(f"Give from 1 to {_MOST_SIZES} sample sizes, not {len(sizes):,}.")
    sizes = sorted({_whole("A sample size", n, *SIZE_RANGE) for n in sizes})

    def test(task: tuple[int, slice]) -> np.ndarray:
        n, batch = task
        rng = np.random.default_rng([seed, n, batch.start])
        return pointwise_tests(*_simulate(model, n, batch.stop - batch.start, fixed_counts, rng))

    tasks = [(n, b) for n in sizes for b in pool.chunks(simulations, _INDIVIDUALS_A_TASK // n)]
    with watching(progress, cancel) as monitor:
        p = np.concatenate(pool.run(test, tasks, monitor.part(0, 1, "Simulating")))
    found = (p <= alpha).reshape(len(sizes), simulations, -1).mean(axis=1)
    table = pd.DataFrame({"n": sizes, **dict(zip(POWER_TESTS, found.T, strict=True))})
    return PowerCurve(table, model, alpha, simulations, int(np.isnan(p).any(axis=1).sum()))


def estimated_model(design: Design, locus: int) -> QtlModel:
    """The Gaussian mean-variance fit at a row of `design.loci`, at the covariates' average.

    An X locus becomes a backcross, with each stratum's two genotypes in the order A, B.
    """
    design = replace(design, settings=design.settings.replace(family="gaussian"))
    check_trait(design)
    fit = fit_locus(design, locus)
    if not fit.converged:
        raise InputError("The fit at this locus did not converge. Choose another locus.")
    cross, chances = design.cross, design.probabilities(locus)
    cross_type, frequencies = cross.cross_type, None
    expected = autosomal_chain(cross_type, cross.generations).start
    if design.at(locus)[0].name == X_REGION:
        forward = (x_strata(cross)[design.rows] == 1) & (cross_type != "risib")
        second = np.where(forward, chances[:, 1], chances[:, 2])
        cross_type, chances = "bc", np.c_[1 - second, second]
    else:
        chances = chances[:, expected > 0]
        if cross_type == "bcsft":
            cross_type, frequencies = (
                "f2" if expected.all() else "bc",
                tuple(expected[expected > 0]),
            )

    # The covariates other than sex are held at their average, and sex at one half.
    region = design.at(locus)[0]
    male = np.zeros(design.n) if cross.is_male is None else cross.is_male[design.rows] * 1.0
    by_genotype, by_sex = [], []
    variance = fit.variance_design[:, : region.variance.shape[1]]
    for values, null, coefficients in (
        (fit.fitted, region.mean, fit.mean_coefficients),
        (np.log(fit.dispersion), variance, fit.variance_coefficients),
    ):
        covariates = null @ np.nan_to_num(coefficients[: null.shape[1]])
        qtl = np.linalg.lstsq(chances, values - covariates, rcond=1e-3)[0]
        sex = np.polyfit(male, covariates, 1)[0] if np.ptp(male) else 0.0
        by_genotype.append(qtl + covariates.mean() + sex * (0.5 - male.mean()))
        by_sex.append(float(sex))
    means, sds = tuple(by_genotype[0]), tuple(np.exp(by_genotype[1] / 2))
    return QtlModel(means, sds, cross_type, by_sex[0], math.exp(by_sex[1] / 2), frequencies)


def _simulate(
    model: QtlModel, n: int, count: int, fixed_counts: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Traits [count, n], the null's rows, and genotype indicators [count, K, n]."""
    draws = rng.random((count, n))
    if fixed_counts:
        draws = (draws.argsort(axis=1) + 0.5) / n
    genotype = np.searchsorted(np.cumsum(model.shares)[:-1], draws)
    sex = np.arange(n) % 2 - 0.5
    sd = np.take(model.sds, genotype) * model.sex_sd_ratio**sex
    y = np.take(model.means, genotype) + model.sex_effect * sex + sd * rng.normal(size=(count, n))
    sexes_differ = model.sex_effect != 0 or model.sex_sd_ratio != 1
    null = np.array([np.ones(n), sex][: 1 + sexes_differ])
    return y, null, (genotype[:, None] == np.arange(1, len(model.means))[:, None]).astype(float)


def _spanning_sizes(model: QtlModel) -> list[int]:
    """Round sizes that reach past high power for the joint test, and if near, the standard one."""
    shares, means, variances = model.shares, np.array(model.means), np.square(model.sds)
    overall = shares @ (variances + (means - shares @ means) ** 2)
    # A likelihood ratio's noncentrality grows by this much an individual; 30 gives high power.
    joint = np.log(overall) - shares @ np.log(variances)
    standard = np.log(overall / (shares @ variances))
    largest = min(30 / max(standard, 1e-9), 90 / max(joint, 1e-9))
    top = np.searchsorted(_ROUND_SIZES, largest).clip(_SIZES_SHOWN - 1, len(_ROUND_SIZES) - 1)
    return list(_ROUND_SIZES[top - _SIZES_SHOWN + 1 : top + 1])


def _numbers(name: str, values: Any, count: int, above: float) -> tuple[float, ...]:
    try:
        numbers = np.array(values, float).ravel()
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if len(numbers) != count or not ((numbers > above) & (np.abs(numbers) < 1e100)).all():
        wanted = "a number" if count == 1 else f"{count} numbers, one for each genotype"
        rule = f", above {above:g}" if above > -math.inf else ""
        raise InputError(f"{name} is {np.ravel(values).tolist()}, but must be {wanted}{rule}.")
    return tuple(numbers.tolist())


def _whole(name: str, value: float, low: int, high: int) -> int:
    if not isinstance(value, int | float | np.number) or not low <= value <= high or value % 1:
        raise InputError(f"{name} is {value!r}, but must be a whole number from {low} to {high:,}.")
    return int(value)
