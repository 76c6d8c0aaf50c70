"""The expected genotype pairs at adjacent markers: the E step of estimating a genetic map."""

import numpy as np

from qtlviz.stats.jit import kernel


@kernel(fastmath=True)
def expected_pairs(
    calls: np.ndarray, start: np.ndarray, transition: np.ndarray, emission: np.ndarray
) -> np.ndarray:
    """[markers - 1, 3, 3]: the sum over individuals of P(g at a marker, h at the next | calls).

    calls is [n, markers], start [3], transition [markers - 1, 3, 3] and emission [call, 3]. Each
    term is proportional to forward(g) x transition(g, h) x emission(h) x backward(h).
    """
    n, markers = calls.shape
    pairs = np.zeros((markers - 1, 3, 3))
    forward = np.empty((markers, 3))
    ahead, backward = np.empty(3), np.empty(3)
    for i in range(n):
        for g in range(3):
            forward[0, g] = start[g] * emission[calls[i, 0], g]
        for j in range(1, markers):
            scale = 1.0 / (forward[j - 1, 0] + forward[j - 1, 1] + forward[j - 1, 2])
            for h in range(3):
                arriving = 0.0
                for g in range(3):
                    arriving += forward[j - 1, g] * transition[j - 1, g, h]
                forward[j, h] = arriving * scale * emission[calls[i, j], h]
        backward[:] = 1.0
        for j in range(markers - 2, -1, -1):
            for h in range(3):
                ahead[h] = backward[h] * emission[calls[i, j + 1], h]
            total = 0.0
            for g in range(3):
                backward[g] = 0.0
                for h in range(3):
                    backward[g] += transition[j, g, h] * ahead[h]
                total += forward[j, g] * backward[g]
            scale = 1.0 / total
            for g in range(3):
                for h in range(3):
                    pairs[j, g, h] += forward[j, g] * transition[j, g, h] * ahead[h] * scale
                backward[g] *= scale
    return pairs
