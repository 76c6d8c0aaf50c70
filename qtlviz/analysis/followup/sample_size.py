"""How many individuals do I need? The power curves, and the sizes that they call for."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qtlviz.analysis.followup.answer import Answer
from qtlviz.analysis.followup.peak import Peak, as_peak
from qtlviz.analysis.power import POWER_TESTS, PowerCurve, QtlModel, estimated_model, power_curve
from qtlviz.analysis.result import ScanResult
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Progress

WINNERS_CURSE = "A peak's effects tend to be overestimated, since it was chosen for being high."
_DGLM_TESTS = {"mqtl": "mean", "vqtl": "variance", "mvqtl": "joint"}


@dataclass(frozen=True, eq=False, repr=False)
class SampleSize(Answer):
    """`table` has each test's power at each `n`."""

    NAME = "sample_size"
    FIGURES = ("power",)

    curve: PowerCurve
    target: float

    @property
    def needed(self) -> dict[str, int | None]:
        """About how many individuals give each test the target power, if any size tried does."""
        return {test: self.curve.needed(test, self.target) for test in POWER_TESTS}

    def tables(self) -> dict[str, pd.DataFrame]:
        model = self.curve.model
        assumed = pd.DataFrame({"mean": model.means, "sd": model.sds, "frequency": model.shares})
        assumed = assumed.assign(sex_effect=model.sex_effect, sex_sd_ratio=model.sex_sd_ratio)
        return super().tables() | {"sample_size_model": assumed.assign(alpha=self.curve.alpha)}

    def finding(self) -> str:
        needed, largest = self.needed, self.table["n"].max()
        if len(self.table) == 1:
            row = self.table.iloc[0]
            tests = ", ".join(f"{row[test]:.0%} ({name})" for test, name in _DGLM_TESTS.items())
            return (
                f"With {largest:,} individuals the standard scan has {row['slm']:.0%} power, and "
                f"the DGLM's tests have {tests}."
            )
        if not any(needed.values()):
            return f"No test reaches {self.target:.0%} power with up to {largest:,} individuals."
        best = min(_DGLM_TESTS, key=lambda test: needed[test] or np.inf)
        return (
            f"For {self.target:.0%} power the standard scan needs {self._count('slm')} "
            f"individuals, and the DGLM's {_DGLM_TESTS[best]} test {self._count(best)}."
        )

    def _count(self, test: str) -> str:
        needed, sizes = self.needed[test], self.table["n"]
        if needed is None:
            return f"more than {sizes.max():,}"
        return f"at most {needed:,}" if needed == sizes.min() else f"about {round(needed, -1):,}"


def peak_model(source: Peak | ScanResult) -> QtlModel:
    """Each genotype's mean and SD as estimated at a peak, to plan another cross from."""
    peak = as_peak(source)
    return estimated_model(peak.design, peak.row)


def sample_size(
    source: QtlModel | Peak | ScanResult,
    sizes: Sequence[int] | None = None,
    *,
    target: float = 0.8,
    effect_scale: float = 1.0,
    alpha: float = 5e-4,
    simulations: int = 1000,
    fixed_counts: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> SampleSize:
    """The power of the standard and mean-variance tests against sample size, by simulation.

    `effect_scale` multiplies the genotypes' differences in mean and in log SD. The other options
    are those of `analysis.power.power_curve`.
    """
    if not 0 < target < 1:
        raise InputError(f"target is {target}, but must be a power between 0 and 1, such as 0.8.")
    if not 0 <= effect_scale <= 10:
        raise InputError(f"effect_scale is {effect_scale}, but must be from 0 to 10, such as 0.75.")
    model = source if isinstance(source, QtlModel) else peak_model(source)
    curve = power_curve(
        model if effect_scale == 1 else _scaled(model, effect_scale),
        sizes,
        alpha=alpha,
        simulations=simulations,
        fixed_counts=fixed_counts,
        seed=seed,
        progress=progress,
        cancel=cancel,
    )
    notes = [] if isinstance(source, QtlModel) or effect_scale < 1 else [WINNERS_CURSE]
    if curve.unconverged:
        notes.append(
            f"Simulations that did not converge, counted as misses: {curve.unconverged:,}."
        )
    return SampleSize(curve.table, tuple(notes), curve, target)


def _scaled(model: QtlModel, factor: float) -> QtlModel:
    def towards_average(values: np.ndarray) -> np.ndarray:
        return factor * values + (1 - factor) * model.shares @ values

    means, sds = towards_average(np.array(model.means)), np.exp(towards_average(np.log(model.sds)))
    return replace(model, means=tuple(means), sds=tuple(sds))
