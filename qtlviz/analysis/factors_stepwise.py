"""The forward-backward search for factors that leave two classes nothing to explain."""

from dataclasses import dataclass

import numpy as np

from qtlviz.analysis.lcqtl_result import MODERATE, STRONG, LcqtlResult
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats import linear
from qtlviz.stats.mixture import aicc, parameter_count
from qtlviz.stats.mixture_fit import fit_two_classes

MOST_CHOSEN = 5
_NEARLY_AS_GOOD = 0.85
"""Delta AICc is noisy, so of the factors that lower it nearly as far, the best ranked is taken."""
_INDIVIDUALS_A_PARAMETER = 3


@dataclass(frozen=True, eq=False)
class Entry:
    """A factor as it enters both models."""

    name: str
    columns: np.ndarray
    """[n, c] its own columns, and those of its interactions with `loci`."""
    loci: tuple[int, ...]


class Stepwise:
    """Adds factors to a result's one-class and two-class models. Candidates come best first."""

    def __init__(self, result: LcqtlResult, candidates: dict[str, np.ndarray]) -> None:
        assert result.classes is not None
        self._y, self._start = result.design.y, result.classes.fit.solution
        self._one, self._two = (result.models[test].matrix for test in ("one_class", "two_class"))
        self._before = result.delta_aicc or 0.0
        self._candidates = candidates
        self._qtl = {locus: result.design.at(locus)[1] for locus in result.models["two_class"].loci}
        self.alone: dict[str, float] = {}
        """Delta AICc with each candidate by itself, once `run` has tried it."""

    def run(self, monitor: Monitor) -> tuple[list[Entry], float]:
        """The chosen factors, and delta AICc with them."""
        chosen, delta = list[Entry](), self._before
        for step in range(MOST_CHOSEN):
            taken = {entry.name for entry in chosen}
            names = [name for name in self._candidates if name not in taken]
            part = monitor.part(1 - 0.5**step, 1 - 0.5 ** (step + 1))
            tried = pool.run(lambda name: self._try(chosen, name), names, part)
            self.alone = self.alone or {entry.name: value for entry, value, _ in tried}
            falls = [delta - value - free for _, value, free in tried]
            if not max(falls, default=0) >= MODERATE:
                break
            enough = max(_NEARLY_AS_GOOD * max(falls), MODERATE)
            entry, value, _ = next(
                t for t, fall in zip(tried, falls, strict=True) if fall >= enough
            )
            chosen.append(entry)
            if (delta := value) <= -STRONG:
                break
        while len(chosen) > 1:
            smaller = [chosen[:i] + chosen[i + 1 :] for i in range(len(chosen))]
            values = pool.run(self._delta, smaller, monitor.silent())
            if min(values) > max(delta + MODERATE, -STRONG):
                break
            chosen[:], delta = smaller[int(np.argmin(values))], min(values)
        return chosen, delta

    def _try(self, chosen: list[Entry], name: str) -> tuple[Entry, float, float]:
        """A candidate's entry, delta AICc with it, and how much of the fall does not count."""
        own = self._candidates[name]
        model = _widened(self._one, chosen)
        entry = Entry(name, own, ())
        for locus, genotypes in self._qtl.items():
            products = (own[:, :, None] * genotypes[:, None]).reshape(len(own), -1)
            without = np.c_[entry.columns, genotypes]
            larger = Entry(name, np.c_[without, products], (*entry.loci, locus))
            if self._has_room([*chosen, larger]) and self._helps(np.c_[model, without], products):
                entry = larger
        if not self._has_room([*chosen, entry]):
            return entry, np.inf, np.inf
        free = self._overhead([*chosen, entry]) - self._overhead(chosen)
        return (
            entry,
            self._delta([*chosen, entry]),
            free if self._helps(model, entry.columns) else np.inf,
        )

    def _overhead(self, entries: list[Entry]) -> float:
        """How far delta AICc lies below 0 if no column matters. Two classes pay for each column
        twice, so a factor with many groups would lower it without explaining anything."""
        one, two = (
            _parameters(model, entries, k) for k, model in enumerate((self._one, self._two), 1)
        )
        return (aicc(0, two, len(self._y)) - two) - (aicc(0, one, len(self._y)) - one)

    def _helps(self, model: np.ndarray, columns: np.ndarray) -> bool:
        before, after = map(self._one_class_aicc, (model, np.c_[model, columns]))
        return before - after >= STRONG

    def _one_class_aicc(self, model: np.ndarray) -> float:
        fit = linear.fit(self._y, model)
        return aicc(fit.loglik, parameter_count(fit.rank, 1), len(self._y))

    def _delta(self, entries: list[Entry]) -> float:
        two = fit_two_classes(self._y, _widened(self._two, entries), self._start)
        return self._one_class_aicc(_widened(self._one, entries)) - two.aicc

    def _has_room(self, entries: list[Entry]) -> bool:
        return _INDIVIDUALS_A_PARAMETER * _parameters(self._two, entries, 2) <= len(self._y)


def _parameters(model: np.ndarray, entries: list[Entry], classes: int) -> int:
    return parameter_count(int(linear.basis(_widened(model, entries))[1].sum()), classes)


def _widened(model: np.ndarray, entries: list[Entry]) -> np.ndarray:
    return np.hstack([model, *(entry.columns for entry in entries)])
