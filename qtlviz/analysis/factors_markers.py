"""How strongly markers and their interactions go with the classes.

An interaction is tested for what it adds to its parts. Otherwise, when sex makes the classes,
every "marker x sex" would outrank all other causes.
"""

from itertools import product

import numpy as np
import pandas as pd

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.design import Design, is_x
from qtlviz.analysis.factors_columns import column_values, group_tests
from qtlviz.cross import maps
from qtlviz.cross.calls import GENOTYPES
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.linear import basis

SPACING = 10.0
"""In cM, or wider where that would give more than `_MOST_MARKERS`."""
_MOST_MARKERS = 300
_LISTED = 12
"""Of each kind."""
_MOST_PARTNER_GROUPS = 4
_MOST_PARTNERS = 8
_FEW_VALUES = 3


def screen_markers(
    design: Design, chance: np.ndarray, model: np.ndarray, partners: list[str], monitor: Monitor
) -> pd.DataFrame:
    """The best markers and interactions, one for each set of chromosomes and covariate.

    chance [n] is the first class's posterior, and r is what the QTL and covariates in
    model [n, p] leave of it. Each product u of centred columns adds
    (sum r u)^2 / sum (r u)^2 to a score test, which holds for unequal variances too. The products
    are uncorrelated, and clear of the main effects, because the markers are on different autosomes.
    """
    loci = _thinned(design)
    if not len(loci):
        return pd.DataFrame()
    q = basis(model)[0]
    residual = chance - q @ (q.T @ chance)
    genotypes = cov.genotype_columns(
        design.cross, design.genome, design.genome_rows[loci.index], design.rows, False
    )
    columns = np.array([_contrasts(locus.T) for locus in genotypes])
    chromosomes = pd.factorize(loci["chr"])[0]
    names = loci["marker"].to_numpy(object)
    weights: dict[tuple[str, ...], np.ndarray] = {(): residual[None]}
    weights |= {
        (name,): residual * _contrasts(filled_columns(values).to_numpy())
        for name, values in _partners(design, partners).items()
    }

    def test(task: tuple[int, tuple[str, ...]]) -> pd.DataFrame:
        order, partner = task
        score, df = _scores(columns, weights[partner], order)
        places = np.indices(df.shape).reshape(order, -1)
        distinct = (np.diff(chromosomes[places], axis=0) > 0).all(axis=0) & (df.ravel() > 0)
        places = places[:, distinct]
        table = pd.DataFrame({"score": score[*places], "df": df[*places]})
        table["set"] = np.ravel_multi_index(chromosomes[places], (len(loci),) * order)
        best = table.sort_values("score", ascending=False).drop_duplicates("set")[:_LISTED]
        return best.drop(columns="set").assign(
            factor=[cov.TIMES.join([*names[places[:, row]], *partner]) for row in best.index],
            kind=cov.TIMES.join(["marker"] * order + ["covariate"] * len(partner)),
            tried=len(table),
        )

    table = _best_of_each_kind(pool.run(test, product((1, 2), weights), monitor))
    papers = [group_tests(combinations(design, name), chance, design.y) for name in table["factor"]]
    return pd.DataFrame(papers).assign(**{name: table[name].to_numpy() for name in table})


def filled_columns(values: pd.Series) -> pd.DataFrame:
    """A covariate's columns, where an individual without a value gets their means."""
    columns = cov.columns_of(values[values.notna() & (values != np.inf) & (values != -np.inf)])
    return columns.reindex(values.index).fillna(columns.mean())


def combinations(design: Design, name: str) -> pd.Series:
    """A marker or an interaction as groups, such as "AB, male"."""
    groups = [_groups(design, part) for part in cov.parts(design.cross, name)]
    codes = np.array([part.codes for part in groups], int)
    labels = [", ".join(map(str, cell)) for cell in product(*(part.categories for part in groups))]
    cells = np.ravel_multi_index(tuple(codes), [len(part.categories) for part in groups], "clip")
    values = pd.Categorical.from_codes(np.where((codes < 0).any(axis=0), -1, cells), labels)
    return pd.Series(values.remove_unused_categories(), design.ids, name=name)


def _groups(design: Design, name: str) -> pd.Categorical:
    """A marker's likeliest genotypes, a covariate's groups, or the two halves of a quantity."""
    if cov.is_marker(design.cross, name):
        locus = int(np.flatnonzero(design.loci["marker"].to_numpy() == name)[0])
        return pd.Categorical.from_codes(design.probabilities(locus).argmax(axis=1), GENOTYPES)
    values = column_values(design, design.cross, name)
    if values.dtype == "category":
        return values.array
    if values.nunique() <= _FEW_VALUES:
        return pd.Categorical(values).rename_categories("{:.12g}".format)
    halves = np.where(values.isna(), -1, values > values.median())
    return pd.Categorical.from_codes(halves, ["low", "high"])


def _thinned(design: Design) -> pd.DataFrame:
    loci = design.loci
    # Where a column has a marker's name, that name as a covariate would mean the column.
    usable = loci["marker"].notna() & ~loci["marker"].isin(design.cross.phenotypes.columns)
    loci = loci[usable & ~is_x(design.cross, loci["chr"])]
    spans = maps.chromosome_slices(loci["chr"]).values()
    pos = loci["pos"].to_numpy()
    spacing = max(SPACING, sum(np.ptp(pos[span]) for span in spans) / _MOST_MARKERS)
    rows: list[int] = []
    for span in spans:
        at = pos[span]
        targets = np.linspace(at[0], at[-1], round(np.ptp(at) / spacing) + 1)
        rows.extend(span.start + np.unique(np.abs(at - targets[:, None]).argmin(axis=1)))
    return loci.iloc[rows]


def _partners(design: Design, names: list[str]) -> dict[str, pd.Series]:
    """Those of the named columns that are numbers or a few groups."""
    columns = (column_values(design, design.cross, name) for name in names)
    few = (c for c in columns if c.dtype != "category" or c.nunique() <= _MOST_PARTNER_GROUPS)
    return {str(c.name): c for _, c in zip(range(_MOST_PARTNERS), few, strict=False)}


def _contrasts(columns: np.ndarray) -> np.ndarray:
    """[K, n] centred, orthonormal rows that span columns [n, K], with zeros for any dependent."""
    q = basis(np.c_[np.ones(len(columns)), columns])[0].T[1:]
    return np.vstack([q, np.zeros((columns.shape[1] - len(q), len(columns)))])


def _scores(columns: np.ndarray, weights: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """The statistic and its degrees of freedom for each marker [M], or each pair [M, M].

    columns is [M, K, n], and weights [W, n] is the residual times each of a covariate's columns.
    """
    count, width, n = columns.shape
    left = columns.reshape(-1, n)
    right = left if order == 2 else np.ones((1, n))
    score, df = np.zeros((2, len(left), len(right)))
    for weight in weights:
        weighted = left * weight
        variance = weighted**2 @ (right**2).T
        df += variance > 0
        score += (weighted @ right.T) ** 2 / np.where(variance > 0, variance, np.inf)
    shape, within = (count, width) * order, (1, 3)[:order]
    return score.reshape(shape).sum(axis=within), df.reshape(shape).sum(axis=within)


def _best_of_each_kind(tests: list[pd.DataFrame]) -> pd.DataFrame:
    from scipy.special import chdtrc

    tried: dict[str, int] = {}
    for test in tests:
        for kind, count in test[["kind", "tried"]].to_numpy()[:1]:
            tried[kind] = tried.get(kind, 0) + count
    table = pd.concat(tests, ignore_index=True).astype({"df": int})
    table = table.iloc[np.argsort(chdtrc(table["df"], table["score"]), kind="stable")]
    return table.assign(tried=table["kind"].map(tried)).groupby("kind").head(_LISTED)
