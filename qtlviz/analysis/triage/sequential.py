"""Permutation tests that stop as soon as a trait is plainly null (Besag and Clifford 1991)."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import TypeVar

import numpy as np

from qtlviz.stats.resampling import besag_clifford_p
from qtlviz.stats.significance import Tail

Key = TypeVar("Key", bound=Hashable)

ENOUGH = 20
"""A test stops once this many permutations reach its LOD. Its p is then known to about 20%."""
_TIE = 1e-4
"""In LOD. A permutation that only rounding keeps below the observed value counts as reaching it."""


class Sequential:
    """One test's permutations so far. The outcome does not depend on how they were batched."""

    def __init__(self, observed: float, limit: int, enough: int = ENOUGH) -> None:
        self.observed, self.limit, self.enough = observed, limit, enough
        self.maxima = np.empty(0)
        self._reached = 0

    def wanted(self) -> range:
        """The permutations to draw next: about as many as should end the test, or none."""
        drawn, lacking = len(self.maxima), self.enough - self._reached
        expected = lacking * (drawn + 2) / (self._reached + 1)
        count = int(np.clip(expected, self.enough // 2, max(4 * drawn, 1.5 * self.enough)))
        return range(drawn, min(drawn + count, self.limit) if lacking else drawn)

    def add(self, maxima: np.ndarray) -> None:
        """Take the next permutations' maxima, up to the one that ends the test."""
        reached = self._reached + np.cumsum(maxima >= self.observed - _TIE)
        used = min(
            int(np.searchsorted(reached, self.enough)) + 1,
            len(maxima),
            self.limit - len(self.maxima),
        )
        self.maxima = np.append(self.maxima, maxima[:used])
        self._reached = int(reached[used - 1])

    def p(self) -> float:
        """Besag and Clifford's p if the test stopped early, and else the single-trait scan's."""
        if len(self.maxima) < self.limit:
            return besag_clifford_p(self._reached, len(self.maxima), self.enough)
        return float(self._tail.p(self.observed))

    def threshold(self, alpha: float) -> float:
        """The LOD that a permuted scan reaches with chance `alpha`."""
        if len(self.maxima) < self.limit:
            return float(np.quantile(self.maxima, 1 - alpha))
        return self._tail.lod(alpha)

    @cached_property
    def _tail(self) -> Tail:
        return Tail(self.maxima)


def finish(
    tests: Mapping[Key, Sequential],
    draw: Callable[[dict[Key, range]], Mapping[Key, np.ndarray]],
) -> None:
    """Run tests to their ends. `draw` gives the maxima of the permutations that each asks for."""
    while wanted := {key: more for key, test in tests.items() if (more := test.wanted())}:
        for key, maxima in draw(wanted).items():
            tests[key].add(maxima)
