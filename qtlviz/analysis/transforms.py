"""The scales that a trait can be analysed on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.errors import InputError, listing
from qtlviz.stats.linear import basis

_POWER_LIMIT = 3.0


@dataclass(frozen=True, eq=False)
class PowerScale:
    family: str
    """ "Box-Cox", or "Yeo-Johnson" (of the standardised trait) if any value is not positive."""
    power: float
    y: np.ndarray


def best_power_scale(
    y: np.ndarray, design: np.ndarray, weights: np.ndarray | None = None
) -> PowerScale:
    """The power, to 0.01, under which y [n] best fits a normal regression on design [n, p]."""
    positive = bool((y > 0).all())
    if positive:
        centre = np.log(y).mean()
        logs, sign = np.log(y) - centre, np.ones(len(y))
    else:
        standard = (y - y.mean()) / y.std()
        logs, sign = np.log1p(np.abs(standard)), np.where(standard < 0, -1.0, 1.0)
    root = np.ones(len(y)) if weights is None else np.sqrt(weights)
    q = basis(design * root[:, None])[0]

    def scaled(powers: np.ndarray) -> np.ndarray:
        exponent = np.where(sign > 0, powers[:, None], 2 - powers[:, None])
        exponent[exponent == 0] = 1e-100
        return sign * np.expm1((exponent * logs).clip(max=300)) / exponent

    def best_of(powers: np.ndarray) -> float:
        powers = powers.round(2).clip(-_POWER_LIMIT, _POWER_LIMIT)
        values = scaled(powers) * root
        rss = ((values - values @ q @ q.T) ** 2).sum(axis=1).clip(min=1e-300)
        return float(powers[np.argmax(powers * (sign @ logs) - len(y) / 2 * np.log(rss))])

    rough = best_of(np.linspace(-_POWER_LIMIT, _POWER_LIMIT, 25))
    power = best_of(rough + np.linspace(-0.2, 0.2, 41)) + 0.0
    values = scaled(np.array([power]))[0]
    if positive:
        # Scaled by the geometric mean, the values keep the trait's units near its centre.
        return PowerScale("Box-Cox", power, np.exp(centre) * (1 + values))
    return PowerScale("Yeo-Johnson", power, values)


def transformed(
    values: pd.Series, transform: str | float | None, design: np.ndarray
) -> tuple[np.ndarray, str]:
    """A trait (by ID, complete) on the chosen scale, and the scale's name, or "" for none.

    Box-Cox picks its power for the regression on `design`. No value is ever dropped: a scale
    that some value does not allow is an error.
    """
    y = values.to_numpy(float, copy=True)
    if transform is None:
        return y, ""
    if transform == "rank":
        from scipy.special import ndtri

        return ndtri((values.rank().to_numpy() - 0.5) / len(y)), "rank-normal"
    if transform == "log":
        _require(values, y > 0, "A log", "above 0")
        return np.log(y), "log"
    if transform == "boxcox":
        _require(values, y > 0, "Box-Cox", "above 0")
        scale = best_power_scale(y, design)
        return scale.y, f"Box-Cox {scale.power:g}"
    power = 0.5 if transform == "sqrt" else float(transform)
    name = "square root" if power == 0.5 else f"power {power:g}"
    allowed, rule = (y > 0, "above 0") if power < 0 else (y >= 0, "of 0 or more")
    _require(values, allowed, f"The {name}", rule)
    return y**power, name


def _require(values: pd.Series, allowed: np.ndarray, scale: str, rule: str) -> None:
    if not allowed.all():
        bad = values[~allowed]
        raise InputError(
            f"{scale} needs values {rule}, but '{values.name}' goes down to {bad.min():g} "
            f"(individuals {listing(bad.index)}). Use the rank-normal scale, or exclude them."
        )
