"""Each method on one trait: the single-trait scan's steps, with permutations that stop early."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from qtlviz.analysis import slm
from qtlviz.analysis.design import Design, Region
from qtlviz.analysis.triage.plan import Plan
from qtlviz.analysis.triage.rows import Rows
from qtlviz.analysis.triage.sequential import ENOUGH, Sequential, finish
from qtlviz.runtime.monitor import Monitor

Draw = Callable[[Region, int, int, tuple[str, ...]], Mapping[str, np.ndarray]]
"""The maxima of a region's permutations from start to stop, for some tests."""


@dataclass(frozen=True, eq=False)
class Task:
    """A trait, the tests to run on it, and the row to fill."""

    plan: Plan
    rows: Rows
    trait: int
    design: Design
    tests: tuple[str, ...]
    factor: int
    """What the number of permutations is multiplied by."""
    monitor: Monitor

    @property
    def second_look(self) -> bool:
        """Whether only a more precise p-value is wanted."""
        return self.factor > 1

    def p(self, test: str) -> float:
        return float(self.rows.p[self.trait, self.plan.tests.index(test)])

    def record(self, curves: Mapping[str, np.ndarray]) -> None:
        for test in self.tests:
            curve = np.nan_to_num(np.asarray(curves[test]))[None]
            self.plan.record_profiles(self.rows, np.array([self.trait]), test, curve)

    def remark(self, sentence: str) -> None:
        self.rows.add_reason(self.trait, sentence)

    def permute(self, draw: Draw, enough: int = ENOUGH) -> dict[str, dict[str, Sequential]]:
        """Test each region's top peak, and return the permutations by test and region."""
        runs: dict[str, dict[str, Sequential]] = {test: {} for test in self.tests}
        for region in self.design.regions:
            for test, run in runs.items():
                observed = self.plan.top(self.rows, self.trait, test, region.name)[1]
                run[region.name] = Sequential(observed, self.factor * region.permutations, enough)

            def more(wanted: dict[str, range], region: Region = region) -> Mapping[str, np.ndarray]:
                # The tests that are still going share their permutations.
                shortest = min(wanted.values(), key=len)
                maxima = draw(region, shortest.start, shortest.stop, tuple(wanted))
                return {test: np.asarray(maxima[test]) for test in wanted}

            finish({test: run[region.name] for test, run in runs.items()}, more)
        for test, run in runs.items():
            self.plan.record_tests(self.rows, self.trait, test, run)
        return runs


def standard(task: Task) -> None:
    design, monitor = task.design, task.monitor
    task.record({"slm": slm.profile(design, monitor)})
    if design.settings.permutation_count:
        task.permute(lambda r, a, b, _: {"slm": slm.permuted_maxima(design, r, a, b, monitor)})
