"""The forward-backward algorithm for one chromosome."""

import numpy as np

from qtlviz.stats.jit import kernel

_BLOCK = 64


@kernel(fastmath=True)
def forward_backward(
    calls: np.ndarray,
    start: np.ndarray,
    transition: np.ndarray,
    emission: np.ndarray,
    additive: np.ndarray,
    heterozygous: np.ndarray,
) -> None:
    """Fill `additive` with P(BB) - P(AA) and `heterozygous` with P(AB), given all the calls.

    calls and both outputs are [loci, n]; start is [3], transition [loci - 1, 3, 3] and emission
    [call, 3]. Individuals go side by side in blocks, so that the inner loops vectorise.
    """
    loci, n = calls.shape
    forward = np.empty((loci, 3, _BLOCK))
    message = np.empty((3, _BLOCK))
    seen = np.empty((3, _BLOCK))
    for first in range(0, n, _BLOCK):
        width = min(_BLOCK, n - first)
        for state in range(3):
            for i in range(_BLOCK):
                message[state, i] = start[state]
        for locus in range(loci):
            for state in range(3):
                for i in range(width):
                    forward[locus, state, i] = message[state, i]
            if locus + 1 < loci:
                _observe(calls[locus, first:], emission, message, seen, width)
                _advance(transition[locus], False, seen, message, width)

        for state in range(3):
            for i in range(_BLOCK):
                message[state, i] = 1.0
        for locus in range(loci - 1, -1, -1):
            _observe(calls[locus, first:], emission, message, seen, width)
            add, het = additive[locus, first:], heterozygous[locus, first:]
            for i in range(width):
                aa = forward[locus, 0, i] * seen[0, i]
                ab = forward[locus, 1, i] * seen[1, i]
                bb = forward[locus, 2, i] * seen[2, i]
                scale = 1.0 / (aa + ab + bb)
                add[i] = (bb - aa) * scale
                het[i] = ab * scale
            if locus > 0:
                _advance(transition[locus - 1], True, seen, message, width)


@kernel(fastmath=True, inline=True)
def _observe(
    calls: np.ndarray, emission: np.ndarray, message: np.ndarray, seen: np.ndarray, width: int
) -> None:
    for i in range(width):
        call = np.uint8(calls[i])
        for state in range(3):
            seen[state, i] = message[state, i] * emission[call, state]


@kernel(fastmath=True, inline=True)
def _advance(
    table: np.ndarray, backward: bool, seen: np.ndarray, message: np.ndarray, width: int
) -> None:
    """One step along the chain, rescaled so that long chromosomes do not underflow."""
    t00, t11, t22 = table[0, 0], table[1, 1], table[2, 2]
    t01, t02, t12 = table[0, 1], table[0, 2], table[1, 2]
    t10, t20, t21 = table[1, 0], table[2, 0], table[2, 1]
    if backward:
        t01, t02, t12, t10, t20, t21 = t10, t20, t21, t01, t02, t12
    for i in range(width):
        aa, ab, bb = seen[0, i], seen[1, i], seen[2, i]
        scale = 1.0 / (aa + ab + bb)
        message[0, i] = (aa * t00 + ab * t10 + bb * t20) * scale
        message[1, i] = (aa * t01 + ab * t11 + bb * t21) * scale
        message[2, i] = (aa * t02 + ab * t12 + bb * t22) * scale
