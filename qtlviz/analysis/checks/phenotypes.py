"""Checks of the traits: outliers, spikes, and which traits go together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qtlviz.analysis.checks.finding import Finding, found
from qtlviz.analysis.traits import shapes, trait_columns, trait_values
from qtlviz.cross.cross import Cross
from qtlviz.io.reading import counted
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

_CELLS_AT_ONCE = 1_000_000
_FEWEST_IN_COMMON = 10


def trait_table(cross: Cross, monitor: Monitor) -> pd.DataFrame:
    """`traits.shapes` of every trait, and whether its column holds only numbers."""
    names = trait_columns(cross).traits

    def measure(part: slice) -> pd.DataFrame:
        return shapes(trait_values(cross, names[part]), names[part])

    parts = pool.chunks(len(names), _CELLS_AT_ONCE // len(cross.ids)) or [slice(0)]
    table = pd.concat(pool.run(measure, parts, monitor))
    return table.assign(numeric=table.index.isin(cross.phenotypes.select_dtypes("number").columns))


def odd_traits(traits: pd.DataFrame) -> list[Finding]:
    traits = traits[traits["numeric"]]
    wild = traits[traits["outliers"] & ~traits["few values"]]
    wild = wild.sort_values("skewness", key=np.abs, ascending=False, kind="stable")
    spiked = traits[traits["spike"]].sort_values("mode_count", ascending=False, kind="stable")
    return found(
        "outliers",
        "blank-outliers",
        wild.index,
        [
            f"{counted(row.outlier_count, 'value')} outside {row.low:.4g} to {row.high:.4g}"
            for row in wild.itertuples()
        ],
        "has|have outliers",
        "One wild value can pass for a variance QTL or a hidden class. Check it against your "
        "records, and try a log or rank scale, before you set it aside.",
        serious=False,
    ) + found(
        "spike",
        "blank-spike",
        spiked.index,
        [
            f"{row.mode_count:,} of {row.n:,} values are exactly {row.mode:.6g}"
            for row in spiked.itertuples()
        ],
        "has|have a spike at one value",
        "A spike is often a detection limit, the end of a study or a code for missing. Setting "
        "it aside maps the trait among the other individuals only.",
        serious=False,
    )


def related_traits(cross: Cross, trait: str, most: int = 12) -> pd.DataFrame:
    """Rank correlations among a trait and those most correlated with it, over complete pairs.

    Among very many traits, Pearson's correlation chooses the candidates.
    """
    others = [name for name in trait_columns(cross).traits if name != trait]
    own = trait_values(cross, [cross.column(trait).name])[0]
    if len(others) > 10 * most:
        parts = pool.chunks(len(others), _CELLS_AT_ONCE // len(own))
        r = pool.run(lambda part: _strengths(own, trait_values(cross, others[part])), parts)
        others = [others[i] for i in np.argsort(-np.abs(np.concatenate(r)))[: 3 * most]]
    values = _frame(cross, [trait, *others])
    with_trait = np.abs(_strengths(values[trait].rank().to_numpy(), values.rank().to_numpy().T))
    with_trait[0] = np.inf
    chosen = values.iloc[:, np.argsort(-with_trait, kind="stable")[:most]]
    return chosen.corr("spearman", min_periods=_FEWEST_IN_COMMON)


def _frame(cross: Cross, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(trait_values(cross, names).T, cross.ids, names)


def _strengths(one: np.ndarray, many: np.ndarray) -> np.ndarray:
    """Pearson's r x sqrt(pairs) of one [n] with each row of many [traits, n]. Among thousands of
    traits, r alone would pick those that match by chance over a few individuals."""
    both = ~np.isnan(many) & ~np.isnan(one)
    n = both.sum(axis=1, keepdims=True)
    x, y = (np.where(both, values, 0) for values in (one, many))
    for values in (x, y):
        values -= values.sum(axis=1, keepdims=True) / n.clip(min=1)
        values *= both
    xy, xx, yy = (np.einsum("ti,ti->t", a, b) for a, b in ((x, y), (x, x), (y, y)))
    return xy / np.sqrt(xx * yy).clip(min=1e-300) * np.sqrt(n * (n >= _FEWEST_IN_COMMON))[:, 0]
