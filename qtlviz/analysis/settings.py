"""Everything that decides a scan's result, shared by the dashboard, the commands and Python."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from qtlviz.errors import InputError, unknown

METHODS = ("slm", "dglm", "lcqtl")
FAMILIES = ("gaussian", "poisson")
TRANSFORMS = ("log", "sqrt", "boxcox", "rank")
MAX_PERMUTATIONS = 1_000_000

_CHOICES = {"method": METHODS, "family": FAMILIES, "map_function": ("haldane", "kosambi")}
_NAME_LISTS = (
    *("covariates", "variance_covariates", "interactive", "exclude"),
    *("categorical", "strata", "chromosomes"),
)
_RANGES = {
    "step": (float, 0, 1000),
    "error_prob": (float, 0, 0.49),
    "permutations": (int, 0, MAX_PERMUTATIONS),
    "seed": (int, 0, 2**53),
    "reruns": (int, 0, 9999),
    "max_qtl": (int, 1, 20),
}


@dataclass(frozen=True)
class Settings:
    """A scan's settings. Lists may be given as any sequence, or as one name."""

    trait: str
    method: str = "slm"
    covariates: tuple[str, ...] | None = None
    """Columns or markers. None means sex, where both sexes are present."""
    variance_covariates: tuple[str, ...] | None = None
    """None means the same as `covariates`."""
    interactive: tuple[str, ...] = ()
    """Covariates that change the QTL's effect. They are in the null model too."""
    family: str = "gaussian"
    transform: str | float | None = None
    """One of `TRANSFORMS`, or a power."""
    exclude: tuple[str, ...] = ()
    step: float = 2.0
    permutations: int | None = None
    """None means 1,000, or 200 for lcQTL."""
    seed: int = 0
    categorical: tuple[str, ...] = ()
    strata: tuple[str, ...] = ()
    weights: str | None = None
    """A column proportional to each value's precision."""
    error_prob: float = 1e-4
    map_function: str = "haldane"
    chromosomes: tuple[str, ...] | None = None
    reruns: int = 39
    """lcQTL: the most reruns under each null behind the verdict. 0 gives no verdict."""
    max_qtl: int = 6

    def __post_init__(self) -> None:
        clean: dict[str, Any] = {"trait": str(self.trait), "transform": _scale(self.transform)}
        for name, choices in _CHOICES.items():
            clean[name] = str(getattr(self, name)).strip().lower()
            if clean[name] not in choices:
                raise unknown(name.replace("_", " "), getattr(self, name), choices)
        for name in (*_NAME_LISTS, *_RANGES):
            value = getattr(self, name)
            if value is None:
                clean[name] = getattr(Settings, name)
            else:
                clean[name] = _number(name, value) if name in _RANGES else _names(value)
        if not isinstance(self.weights, str | None):
            raise InputError(
                "weights must name a column. Add the values with cross.with_phenotypes() first."
            )
        vars(self).update(clean)

    @property
    def permutation_count(self) -> int:
        """The number of permutations of the autosomes."""
        if self.permutations is not None:
            return self.permutations
        return 200 if self.method == "lcqtl" else 1000

    def replace(self, **changes: Any) -> "Settings":
        return Settings.from_dict(vars(self) | changes)

    def to_dict(self) -> dict[str, Any]:
        """The trait and the settings that are not at their default, as JSON values."""
        return {
            field.name: list(value) if isinstance(value, tuple) else value
            for field in dataclasses.fields(self)
            if (value := getattr(self, field.name)) != field.default
        }

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Settings":
        known = [field.name for field in dataclasses.fields(cls)]
        for name in values:
            if name not in known:
                raise unknown("setting", name, known)
        return cls(**values)


def _names(value: Any) -> tuple[str, ...]:
    values = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
    return tuple(dict.fromkeys(str(name) for name in values))


def _number(name: str, value: Any) -> float:
    kind, low, high = _RANGES[name]
    try:
        if low <= float(value) <= high and kind(float(value)) == float(value):
            return kind(float(value))
    except (TypeError, ValueError, OverflowError):
        pass
    noun = "whole number" if kind is int else "number"
    raise InputError(f"{name} is {value!r}, but must be a {noun} from {low:,} to {high:,}.")


def _scale(transform: Any) -> str | float | None:
    name = str(transform).strip().lower().replace("box-cox", "boxcox")
    if name in ("none", ""):
        return None
    if name in TRANSFORMS:
        return name
    try:
        power = float(name)
    except ValueError:
        power = math.nan
    if not abs(power) <= 10:
        raise InputError(
            f"There is no transform '{transform}'. Choose {', '.join(TRANSFORMS)}, "
            "or a power from -10 to 10 such as 0.25."
        )
    return {0.0: "log", 1.0: None}.get(power, power)
