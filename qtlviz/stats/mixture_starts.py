"""Deterministic starting points for the mixture, whose likelihood has many maxima.

All are in units of the residual SD after the covariates. They were picked, one at a time, for
how often they led to a maximum that the others missed.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

# The first class's share, its distance above the second, and the two SDs.
_LEVEL = (0.5, 1.4, 0.7, 0.7)
_WIDE = (0.2, 0.0, 1.6, 0.8)
_SHAPES = (
    _LEVEL,
    _WIDE,
    (0.15, 0.0, 0.4, 1.1),
    *((0.15, side * 1.5, 0.75, 0.75) for side in (1, -1)),
    *((0.12, side * 0.8, 0.4, 1.0) for side in (1, -1)),
    *((0.12, side * 1.8, 0.4, 0.9) for side in (1, -1)),
)
_EVEN = (0.5, 0.0, 0.85, 0.85)
_SMALL = (0.12, 0.0, 0.6, 0.9)
_TIGHT = (0.12, 0.0, 0.4, 1.0)
# A shape, and how far apart the classes' effects start for each genotype column. That splits
# the individuals by the sign of trait x genotype.
_SPLITS = (
    (_WIDE, (0.0, 0.0, 0.0)),
    (_EVEN, (1.1, 0.0, 0.0)),
    (_SMALL, (-1.7, 0.0, 0.0)),
    (_SMALL, (1.2, 1.2, 0.8)),
    (_SMALL, (0.0, -1.7, -0.8)),
    (_TIGHT, (0.0, 1.2, -0.8)),
    (_TIGHT, (1.2, 0.0, 0.8)),
)
_MOST_SPLIT_COLUMNS = 6


def parts(solution: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The classes' means [..., 2, n], shares [..., 2, 1] and SDs [..., 2, 1]."""
    return solution[..., :-2], solution[..., -2:-1], solution[..., -1:]


def shaped(shapes: Sequence[tuple[float, ...]] | np.ndarray, along: np.ndarray) -> np.ndarray:
    """Starts [S, 2, n + 2] whose classes differ by multiples of along [n] or [S, n]."""
    share, distance, *sds = np.transpose(shapes)
    starts = np.empty((len(share), 2, along.shape[-1] + 2))
    starts[:, 0, :-2] = (distance * (1 - share))[:, None] * along
    starts[:, 1, :-2] = (-distance * share)[:, None] * along
    starts[:, :, -2], starts[:, :, -1] = np.c_[share, 1 - share], np.transpose(sds)
    return starts


def by_level(n: int) -> np.ndarray:
    """A split into high and low values."""
    return shaped([_LEVEL], np.ones(n))


def null_starts(basis: np.ndarray) -> np.ndarray:
    """Splits by level, by spread, and by the sign of trait x column for rows of basis [p, n]."""
    splits = [(share, 1.5, 0.75, 0.75) for share in (0.15, 0.5, 0.85)]
    by_column = [shaped(splits, column) for column in basis[1:][-_MOST_SPLIT_COLUMNS:]]
    return np.concatenate([shaped(_SHAPES, basis[0]), *by_column])


def scattered_starts(basis: np.ndarray, count: int) -> np.ndarray:
    """A fixed scatter of splits along mixtures of the rows of basis [p, n]."""
    rng = np.random.default_rng(0)
    along = rng.normal(size=(count, len(basis))) @ basis / np.sqrt(len(basis))
    shapes = np.array([_EVEN, _SMALL, _TIGHT])[np.arange(count) % 3]
    shapes[:, 1] = 1.3
    return shaped(shapes, along)


def locus_starts(nulls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts [S, 2, n + 2] and splits [S, 3] for one locus, given the no-QTL solutions."""
    starts, splits = _split_starts(nulls.shape[2] - 2)
    return np.concatenate([nulls, starts]), np.concatenate([np.zeros((len(nulls), 3)), splits])


@lru_cache(8)
def _split_starts(n: int) -> tuple[np.ndarray, np.ndarray]:
    shapes, splits = zip(*_SPLITS, strict=True)
    return shaped(shapes, np.ones(n)), np.array(splits)
