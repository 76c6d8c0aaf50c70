"""How strongly each column of a table goes with the classes.

Each gets the paper's test against the assigned class, and a `score` against the posterior, which
is what ranks it. The posterior keeps what assigning rounds away. Its mean is also the same for
every genotype, whereas doubtful individuals all go to the larger class, so that anything linked
to a QTL would go with the assigned class.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.design import Design
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

COVARIATE, TRAIT = "covariate", "trait"
_FEWEST_VALUES = 10
_FEWEST_IN_A_GROUP = 4
"""On average. A column with more groups than that allows is a label, such as an ID."""
_CELLS_A_TASK = 250_000


def screen_columns(
    design: Design, table: Cross, names: pd.Index, chance: np.ndarray, monitor: Monitor
) -> pd.DataFrame:
    """Test the named columns of `table` against chance [n], the first class's posterior.

    Numbers get Student's t and groups Pearson's chi-square, each on the individuals that have a
    value. `score` is n R² for both, a chi-square with `df` degrees of freedom.
    """
    settings, frame = design.settings, table.phenotypes
    plain = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], bool)
    plain &= ~frame.columns.isin([*settings.categorical, table.sex_column])
    wanted = frame.columns.isin(names)
    positions = np.flatnonzero(plain & wanted)

    def block(part: slice) -> pd.DataFrame:
        columns = frame.iloc[:, positions[part]]
        values = columns.to_numpy(float, na_value=np.nan).T.take(design.rows, axis=1)
        return _test_numbers(values, chance, design.y).assign(factor=columns.columns)

    tests = pool.run(block, pool.chunks(len(positions), _CELLS_A_TASK // design.n), monitor)
    for name in frame.columns[~plain & wanted]:
        # A column that cannot be a covariate, having a mistyped number, is no candidate either.
        with suppress(InputError):
            values = column_values(design, table, name)
            if values.dtype == "category":
                test = pd.DataFrame([group_tests(values, chance, design.y)])
            else:
                test = _test_numbers(values.to_numpy()[None], chance, design.y)
            tests.append(test.assign(factor=values.name))
    if not tests:
        return pd.DataFrame()
    joined = pd.concat(tests, ignore_index=True).dropna(subset="score")
    in_model = [part for model in cov.covariate_names(table, settings) for part in model]
    joined.loc[joined["factor"].isin(in_model), "kind"] = COVARIATE
    return joined.assign(tried=joined.groupby("kind")["kind"].transform("size"))


def column_values(design: Design, table: Cross, name: str) -> pd.Series:
    """A column for the scan's individuals, as floats or as groups."""
    values = cov.covariate(table, name, design.settings.categorical).iloc[design.rows]
    return values.cat.remove_unused_categories() if values.dtype == "category" else values


def group_tests(groups: pd.Series, chance: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    """The tests of one column of groups. Its correlation with the trait y is that of the group
    means, less what so many groups give by chance."""
    from scipy.special import chdtrc

    codes = groups.cat.codes.to_numpy()
    known = codes >= 0
    n, count = int(known.sum()), len(np.unique(codes[known]))
    assigned, posterior, trait = (
        _between_groups(codes[known], values[known]) for values in (chance > 0.5, chance, y)
    )
    usable = n >= _FEWEST_VALUES and 2 <= count <= n / _FEWEST_IN_A_GROUP
    return {
        **{"kind": COVARIATE, "n": n, "test": "chi-square", "statistic": n * assigned},
        **{"df": count - 1, "p": chdtrc(count - 1, n * assigned)},
        "score": n * posterior if usable else np.nan,
        "trait_correlation": np.sqrt(max(0, 1 - (1 - trait) * (n - 1) / max(n - count, 1))),
    }


def _test_numbers(values: np.ndarray, chance: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    """values is [columns, n], and anything in it that is not finite is missing."""
    from scipy.special import stdtr

    present = np.isfinite(values)
    n = present.sum(axis=1)
    others = np.c_[chance > 0.5, chance - chance.mean(), (y - y.mean()) / y.std()]
    with np.errstate(all="ignore"):
        # Measured from one of its own values, a constant column is exactly zero.
        origin = np.take_along_axis(values, present.argmax(axis=1)[:, None], axis=1)
        centred = np.where(present, values - origin, 0)
        centred -= present * (centred.sum(axis=1) / n)[:, None]
        sums, squares = np.hsplit(present @ np.c_[others, others**2], 2)
        spread = np.einsum("ci,ci->c", centred, centred)[:, None] * (squares - sums**2 / n[:, None])
        r = np.where(spread > 0, centred @ others / np.sqrt(spread), np.nan).clip(-1, 1)
        r[n < _FEWEST_VALUES] = np.nan
        # Two values, as in a column of 0 and 1, mark groups.
        extreme = (centred == centred.max(axis=1)[:, None]) | (
            centred == centred.min(axis=1)[:, None]
        )
        kind = np.where((extreme | ~present).all(axis=1), COVARIATE, TRAIT)
        t = r[:, 0] * np.sqrt((n - 2) / (1 - r[:, 0] ** 2))
    return pd.DataFrame(
        {
            **{"kind": kind, "n": n, "test": "t", "statistic": t, "df": 1},
            "p": 2 * stdtr(n - 2, -np.abs(t)),
            "score": n * r[:, 1] ** 2,
            "trait_correlation": r[:, 2],
        }
    )


def _between_groups(codes: np.ndarray, y: np.ndarray) -> float:
    """The share of y's variance that lies between groups."""
    if not len(y) or y.min() == y.max():
        return np.nan
    sizes, sums = np.bincount(codes), np.bincount(codes, y - y.mean())
    return float(np.sum(sums[sizes > 0] ** 2 / sizes[sizes > 0]) / (len(y) * y.var()))
