"""Named traits with and without hidden classes, for calibration and teaching.

Ia, Ib, Ic, II and III follow the simulations of Ye et al. (2017). The others are traits that a
two-class model can mistake for classes, and one whose effects cancel.
"""

import numpy as np
import pandas as pd

from qtlviz.cross.simulate import Simulation, even_map, simulate_genotypes, with_traits
from qtlviz.errors import unknown

LOCI = (("1", 33.0), ("3", 69.0), ("5", 57.5))
TWO_CLASS = {
    "Ia": ((1.1, 0.4, 1.1), (0.5, 1.3, 0.5)),
    "Ib": ((1.0, 0.45, 0.0), (0.0, 1.0, 0.8)),
    "Ic": ((1.0, 1.0, 0.0), (0.0, 0.0, 1.4)),
    "flip": ((1.2, 0.0, 0.0), (-0.8, 0.0, 0.0)),
}
"""Each class's additive effects at the three loci."""
ONE_CLASS = ("II", "III", "skewed", "heavy", "lognormal", "shifted", "variance")
SCENARIOS = (*TWO_CLASS, *ONE_CLASS)

_EXPLAINED_WITHIN_CLASS = 0.40
_EXPLAINED_OVERALL = 0.15


def scenario(
    name: str,
    seed: int = 0,
    *,
    n: int = 500,
    share: float = 0.4,
    cross_type: str = "f2",
    spacing: float = 4.0,
) -> Simulation:
    """A cross on the mouse autosomes with one trait, `y`. `share` is the first class's."""
    if name not in SCENARIOS:
        raise unknown("scenario", name, SCENARIOS)
    rng = np.random.default_rng([seed, SCENARIOS.index(name)])
    cross, x = simulate_genotypes(n, cross_type, even_map(spacing=spacing), LOCI, seed=rng)
    x -= x.mean(axis=0)
    first = rng.permutation(n) < share * n
    truth = pd.DataFrame(LOCI, columns=["chr", "pos"])
    if name in ONE_CLASS:
        truth = truth.assign(additive=1.0).iloc[: 0 if name == "III" else None]
        return Simulation(with_traits(cross, y=_one_class(name, x, first, rng)), truth)
    effects = np.array(TWO_CLASS[name])
    y = _two_classes(x, first, effects, rng, raised=name != "flip")
    truth = truth.assign(class_1=effects[0], class_2=effects[1])[effects.any(axis=0)]
    return Simulation(with_traits(cross, y=y), truth, np.where(first, 1, 2))


def _two_classes(
    x: np.ndarray, first: np.ndarray, effects: np.ndarray, rng: np.random.Generator, raised: bool
) -> np.ndarray:
    """If `raised`, the first class's mean is moved up until one regression on the QTL explains
    only `_EXPLAINED_OVERALL` of the pooled variance."""
    shares = np.array([first.mean(), 1 - first.mean()])
    genetic = x @ effects.T
    within = genetic.var(axis=0) / _EXPLAINED_WITHIN_CLASS
    sd = np.sqrt(within * (1 - _EXPLAINED_WITHIN_CLASS))
    by_class = genetic + sd * rng.normal(size=(len(x), 1))
    between = (genetic @ shares).var() / _EXPLAINED_OVERALL - within @ shares
    shift = np.sqrt(max(between, 0) / shares.prod()) if raised else 0.0
    return np.where(first, by_class[:, 0] + shift, by_class[:, 1])


def _one_class(name: str, x: np.ndarray, first: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    n = len(x)
    residual = rng.normal(size=n)
    if name == "III":
        return residual
    if name == "skewed":
        residual = (rng.gamma(8, size=n) - 8) / np.sqrt(8)
    elif name == "heavy":
        residual = rng.standard_t(5, size=n)
    elif name == "shifted":
        residual += 2.5 * first
    elif name == "variance":
        residual *= np.exp(0.25 * x[:, 0])
    genetic = x.sum(axis=1)
    ratio = _EXPLAINED_OVERALL / (1 - _EXPLAINED_OVERALL)
    y = genetic * np.sqrt(ratio) / genetic.std() + residual / residual.std()
    return np.exp(0.4 * y) if name == "lognormal" else y
