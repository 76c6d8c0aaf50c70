"""Permutations that depend only on their seed and number, never on who draws them."""

import numpy as np

from qtlviz.stats.jit import kernel


def permutations(
    strata: np.ndarray, seed: int, start: int, stop: int, stream: int = 0
) -> np.ndarray:
    """Permutations `start` to `stop` of `range(n)` within strata, as int32 [stop - start, n].

    Different streams under one seed are independent.
    """
    members = np.argsort(strata, kind="stable")
    ordered = np.asarray(strata)[members]
    key = np.random.SeedSequence([seed, stream]).generate_state(1, np.uint64)[0]
    orders = np.empty((stop - start, len(members)), np.int32)
    _shuffle(members, np.searchsorted(ordered, ordered), key, int(start), orders)
    return orders


def besag_clifford_p(exceeded: int, drawn: int, enough: int) -> float:
    """The p-value of a run that stops once `enough` draws have reached the observed value."""
    return exceeded / drawn if exceeded >= enough else (exceeded + 1) / (drawn + 1)


@kernel(inline=True)
def _mix(state: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _shuffle(
    members: np.ndarray, first: np.ndarray, key: np.uint64, start: int, orders: np.ndarray
) -> None:
    """Fisher-Yates. `members` lists individuals by stratum; `first` is where each one's begins."""
    for row in range(len(orders)):
        order = orders[row]
        state = _mix(key ^ _mix(np.uint64(start + row)))
        for i in range(len(members)):
            state += np.uint64(0x9E3779B97F4A7C15)
            choices = np.uint64(i - first[i] + 1)
            j = first[i] + np.int64(((_mix(state) >> np.uint64(32)) * choices) >> np.uint64(32))
            order[members[i]] = order[members[j]]
            order[members[j]] = members[i]
