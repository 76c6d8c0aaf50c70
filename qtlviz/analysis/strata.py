"""The groups within which genomes are exchangeable, and so may be permuted."""

import numpy as np
import pandas as pd

from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import x_strata
from qtlviz.errors import InputError, listing

_CLEAR_GAP = 0.25
"""As a share of the better typed side's number of calls."""
_SMALLEST_SIDE = 0.1


def permutation_strata(
    cross: Cross, rows: np.ndarray, groups: list[pd.Series], with_x: bool, notes: list[str]
) -> np.ndarray:
    """A number for each individual's stratum: the X strata, the user's groups, and the two
    sides of selective genotyping, which adds to `notes`."""
    dense = densely_typed(np.count_nonzero(cross.calls, axis=1)[rows])
    if dense.any():
        notes.append(
            f"Genotyping was selective: the {dense.sum():,} individuals with many calls and the "
            f"{(~dense).sum():,} with few are permuted separately."
        )
    strata = dense + (2 * x_strata(cross)[rows] if with_x else 0)
    for values in groups:
        strata = np.unique(strata, return_inverse=True)[1] * len(values.cat.categories)
        strata += values.cat.codes.to_numpy()[rows]
    _, strata, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    if groups and (sizes == 1).sum() > len(rows) / 2:
        raise InputError(
            f"Permuting within {listing(values.name for values in groups)} would leave most "
            "individuals alone in their group. Choose a column with fewer groups."
        )
    return strata


def densely_typed(counts: np.ndarray) -> np.ndarray:
    """Who lies above a clear gap in the number of calls. Nobody, if there is no such gap."""
    ordered = np.sort(counts)
    side = max(3, int(_SMALLEST_SIDE * len(counts)))
    middle = ordered[side - 1 : len(ordered) - side + 1]
    gaps = np.diff(middle)
    if not len(gaps) or gaps.max() < max(3, _CLEAR_GAP * middle[gaps.argmax() + 1]):
        return np.zeros(len(counts), bool)
    return counts > middle[gaps.argmax()]
