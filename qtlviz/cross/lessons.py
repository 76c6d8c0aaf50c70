"""The small simulated crosses behind the lessons, each with a few dials.

A seed fixes the genomes and the noise, so turning a dial changes only what that dial names, and
a larger sample is the smaller one with more individuals.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.cross.cross import Cross
from qtlviz.cross.simulate import Simulation, even_map, simulate_genotypes
from qtlviz.errors import InputError, unknown

FIRST, SECOND = ("2", 32.0), ("4", 52.0)
"""Where the QTL lie."""
TRAIT, TRUE_CLASS = "trait", "true_class"
MOST_INDIVIDUALS = 600
_CHROMOSOMES = (80,) * 5


@dataclass(frozen=True)
class Dial:
    default: float
    low: float
    high: float
    step: float


@dataclass(frozen=True, eq=False)
class _Draw:
    """All that is random about n individuals."""

    cross: Cross
    x: np.ndarray
    """[2, n] genotypes, as -1, 0 and 1, at `FIRST` and `SECOND`."""
    noise: np.ndarray
    uniform: np.ndarray

    def simulation(
        self, y: np.ndarray, truth: list[tuple[Any, ...]], first: np.ndarray | None = None
    ) -> Simulation:
        """A cross of unknown sex, so that no covariate distracts. `truth` is chr, pos, kind and
        whether the effect is there."""
        columns = pd.DataFrame({TRAIT: y}, self.cross.ids)
        if first is not None:
            columns[TRUE_CLASS] = np.where(first, "first", "second")
        cross = self.cross.replace(phenotypes=columns, is_male=None, sex_column=None)
        qtl = pd.DataFrame([row[:3] for row in truth if row[3]], columns=["chr", "pos", "kind"])
        return Simulation(cross, qtl, None if first is None else 2 - first)


def _threshold(draw: _Draw, effect: float) -> Simulation:
    return draw.simulation(10 + effect * draw.x[0] + draw.noise, [(*FIRST, "mean", effect)])


def _unequal_variance(draw: _Draw, effect: float, sd_ratio: float) -> Simulation:
    y = 20 + effect * draw.x[0] + draw.noise * sd_ratio ** np.asarray(draw.cross.is_male)
    qtl = draw.simulation(y, [(*FIRST, "mean", effect)]).qtl
    columns = draw.cross.phenotypes.assign(**{TRAIT: y})
    return Simulation(draw.cross.replace(phenotypes=columns), qtl)


def _variance_qtl(draw: _Draw, sd_ratio: float, fold: float) -> Simulation:
    sd = 0.3 * sd_ratio ** (draw.x[0] / 2)
    # The last term leaves the first QTL almost no effect on the mean, on either scale.
    log_y = np.log(fold) * draw.x[1] / 2 + sd * draw.noise - sd**2 / 4
    truth = [(*FIRST, "variance", sd_ratio != 1), (*SECOND, "mean", fold != 1)]
    return draw.simulation(10 * np.exp(log_y), truth)


def _hidden_classes(draw: _Draw, effect: float, other_effect: float, share: float) -> Simulation:
    first = draw.uniform < share
    y = 10 + np.where(first, effect, other_effect) * draw.x[0] + draw.noise
    kind = "mean" if effect == other_effect else "class"
    return draw.simulation(y, [(*FIRST, kind, effect or other_effect)], first)


def _skew(draw: _Draw, effect: float, skew: float) -> Simulation:
    normal = effect * draw.x[0] + draw.noise
    y = 10 * np.exp(skew * normal) if skew else 10 + normal
    return draw.simulation(y, [(*FIRST, "mean", effect)])


def _size(default: int) -> dict[str, Dial]:
    return {"n": Dial(default, 60, MOST_INDIVIDUALS, 20)}


_LESSONS: dict[str, tuple[Callable[..., Simulation], dict[str, Dial]]] = {
    "threshold": (_threshold, _size(200) | {"effect": Dial(0.7, 0, 1, 0.05)}),
    "unequal_variance": (
        _unequal_variance,
        _size(240) | {"effect": Dial(0.85, 0, 1.5, 0.05), "sd_ratio": Dial(5, 1, 8, 0.5)},
    ),
    "variance_qtl": (
        _variance_qtl,
        _size(500) | {"sd_ratio": Dial(2.5, 1, 3, 0.1), "fold": Dial(2, 1, 3, 0.1)},
    ),
    "hidden_classes": (
        _hidden_classes,
        _size(300)
        | {"effect": Dial(2, -3, 3, 0.25), "other_effect": Dial(-2, -3, 3, 0.25)}
        | {"share": Dial(0.5, 0.1, 0.9, 0.05)},
    ),
    "skew": (_skew, _size(300) | {"effect": Dial(0.5, 0, 1, 0.05), "skew": Dial(0.5, 0, 1, 0.05)}),
}
DIALS = {name: dials for name, (_, dials) in _LESSONS.items()}


def lesson(name: str, seed: int = 0, **dials: float) -> Simulation:
    """A lesson's F2, on five chromosomes, with the trait `trait`. See `DIALS` for the keywords."""
    if name not in _LESSONS:
        raise unknown("lesson", name, _LESSONS)
    make, known = _LESSONS[name]
    for key, value in dials.items():
        if key not in known:
            raise unknown("dial", key, known)
        if not known[key].low <= value <= known[key].high:
            limits = f"from {known[key].low:g} to {known[key].high:g}"
            raise InputError(f"{key} is {value:g}, but must be {limits}.")
    values = {key: dial.default for key, dial in known.items()} | dials
    return make(_draw(seed, int(values.pop("n"))), **values)


def _draw(seed: int, n: int) -> _Draw:
    whole = _population(seed)
    cross = whole.cross
    fewer = cross.replace(
        calls=cross.calls[:n],
        phenotypes=cross.phenotypes.iloc[:n],
        is_male=np.asarray(cross.is_male)[:n],
        is_reverse=None,
    )
    return _Draw(fewer, whole.x[:, :n], whole.noise[:n], whole.uniform[:n])


@lru_cache(16)
def _population(seed: int) -> _Draw:
    rng = np.random.default_rng(seed)
    markers = even_map(_CHROMOSOMES, spacing=4)
    cross, x = simulate_genotypes(MOST_INDIVIDUALS, "f2", markers, (FIRST, SECOND), seed=rng)
    cross = cross.replace(name="Lesson cross")
    return _Draw(cross, x.T, rng.normal(size=MOST_INDIVIDUALS), rng.random(MOST_INDIVIDUALS))
