"""Turning the names that users give into numbers for a model."""

import numpy as np
import pandas as pd

from qtlviz.analysis.settings import Settings
from qtlviz.cross.calls import X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import X_STRATA, x_strata
from qtlviz.cross.probabilities import Genome, genome
from qtlviz.errors import InputError, listing, unknown

SEX = "sex"
LEAST_COUNT = 1 - 1e-6
"""The expected count that a genotype needs: one, with room for rounding."""
MOST_PARTS = 3
TIMES = " x "
"""Joins the parts of an interaction, as in "D1Mit7 x sex"."""


def canonical(cross: Cross, name: str) -> str:
    """The sex column goes by "sex", whatever the file calls it."""
    return SEX if name == cross.sex_column else name


def default_covariates(cross: Cross, trait: str = "") -> tuple[str, ...]:
    """Sex, where both sexes are present."""
    both = cross.is_male is not None and 0 < cross.is_male.sum() < len(cross.is_male)
    return (SEX,) if both and canonical(cross, trait) != SEX else ()


def covariate_names(cross: Cross, settings: Settings) -> tuple[tuple[str, ...], ...]:
    """The mean, variance and interactive covariates, with the defaults filled in.

    Interactive covariates are always in the mean. The standard scan has none in the variance.
    """

    def tidy(*names: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(canonical(cross, name) for name in names))

    chosen = settings.covariates
    mean = default_covariates(cross, settings.trait) if chosen is None else chosen
    mean = tidy(*mean, *settings.interactive)
    variance = mean if settings.variance_covariates is None else settings.variance_covariates
    return mean, () if settings.method == "slm" else tidy(*variance), tidy(*settings.interactive)


def numbers(values: pd.Series) -> pd.Series:
    """A column as floats. Text or an infinite value is an error that names its individual."""
    if values.dtype.kind in "mM":
        raise InputError(f"'{values.name}' holds dates or times, not numbers.")
    converted = values if values.dtype == float else pd.to_numeric(values, errors="coerce")
    converted = converted.astype(float)
    bad = values.notna().to_numpy() & ~np.isfinite(converted.to_numpy())
    if bad.any():
        others = f", and {bad.sum() - 1:,} more like it" if bad.sum() > 1 else ""
        raise InputError(
            f"'{values.name}' must hold numbers, but individual '{values.index[bad][0]}' "
            f"(data row {bad.argmax() + 1}) has '{values[bad].iloc[0]}'{others}. "
            "Correct the value, or name it as a missing code."
        )
    return converted


def is_marker(cross: Cross, name: str) -> bool:
    """Whether a covariate's name means a marker. A column of the same name comes first."""
    return name in cross.markers.index and name not in cross.phenotypes.columns


def parts(cross: Cross, name: str) -> tuple[str, ...]:
    """The columns and markers behind a covariate: two or three for an interaction, else itself."""

    def known(part: str) -> bool:
        return part == SEX or part in cross.phenotypes.columns or part in cross.markers.index

    words = name.replace(" × ", TIMES).split(TIMES)
    if known(name) or len(words) == 1:
        return (name,)
    found: list[str] = []
    while words and len(found) < MOST_PARTS:
        # A part's own name may hold an " x ".
        size = next((n for n in range(len(words), 1, -1) if known(TIMES.join(words[:n]))), 1)
        found.append(canonical(cross, TIMES.join(words[:size])))
        del words[:size]
    if words:
        raise InputError(f"'{name}' has too many parts: an interaction may have two or three.")
    return tuple(found)


def factorial(blocks: list[pd.DataFrame]) -> pd.DataFrame:
    """The columns of each part of an interaction, and all their products across parts."""
    whole = blocks[0]
    for block in blocks[1:]:
        products = {a + TIMES + b: whole[a] * block[b] for a in whole for b in block}
        whole = pd.concat([whole, block, pd.DataFrame(products, whole.index)], axis=1)
        whole = whole.loc[:, ~whole.columns.duplicated()]
    return whole


def covariate(cross: Cross, name: str, categorical: tuple[str, ...] = ()) -> pd.Series:
    """A column by ID: floats if it is a quantity, and a pandas category if it marks groups."""
    if canonical(cross, name) == SEX and cross.is_male is not None:
        sexes = pd.Series(np.where(cross.is_male, "male", "female"), cross.ids, name=SEX)
        known = cross.column(cross.sex_column).notna() if cross.sex_column else sexes.notna()
        return sexes.where(known).astype("category")
    if name not in cross.phenotypes.columns:
        raise unknown("column or marker", name, [*cross.phenotypes, *cross.markers.index])
    values = cross.column(name)
    if name not in categorical:
        levels = values.dropna().unique()
        # A quantity with a mistyped value must not pass as a hundred groups.
        mistyped = values.dtype.kind not in "mM" and len(levels) > 10
        mistyped = mistyped and pd.to_numeric(pd.Series(levels), "coerce").notna().mean() > 0.8
        if values.dtype.kind in "fiu" or (mistyped and values.dtype != "category"):
            return numbers(values)
    groups = values.astype("category")
    return groups.cat.rename_categories(lambda level: str(level).removesuffix(".0"))


def columns_of(values: pd.Series) -> pd.DataFrame:
    """A complete covariate's columns: itself, or an indicator for each group after the first."""
    if values.dtype != "category":
        return values.to_frame()
    groups = values.cat.remove_unused_categories()
    levels = groups.cat.categories
    if len(levels) > max(2, len(values) // 2):
        raise InputError(
            f"'{values.name}' has {len(levels):,} groups ({listing(levels, 3)}) among "
            f"{len(values):,} individuals, too many for a covariate."
        )
    indicators = groups.cat.codes.to_numpy()[:, None] == np.arange(1, len(levels))
    names = [f"{values.name}: {level}" for level in levels[1:]]
    return pd.DataFrame(indicators.astype(float), values.index, names)


def x_strata_columns(cross: Cross, rows: np.ndarray) -> pd.DataFrame:
    """An indicator for each X stratum after the first among these individuals."""
    strata = pd.Categorical.from_codes(x_strata(cross)[rows], X_STRATA)
    return columns_of(pd.Series(strata, cross.ids[rows], name="X stratum"))


def scan_genome(cross: Cross, settings: Settings) -> Genome:
    return genome(cross, settings.step, settings.error_prob, settings.map_function)


def genotype_names(cross: Cross, rows: np.ndarray, on_x: bool) -> list[str]:
    """What each of `genotype_columns`'s columns means."""
    if on_x:
        return [f"additive in {X_STRATA[s]}" for s in np.unique(x_strata(cross)[rows])]
    three = cross.cross_type == "f2" or (cross.cross_type == "bcsft" and cross.generations[1])
    return ["additive", "dominance"] if three else ["additive"]


def genotype_columns(
    cross: Cross, whole: Genome, loci: np.ndarray, rows: np.ndarray, on_x: bool
) -> np.ndarray:
    """The columns [loci, K, individuals] that a QTL adds to a model.

    On an autosome these are P(BB) - P(AA) and, with three genotypes, P(AB). The X has the first
    for each stratum. A column is zero where a genotype that it needs has an expected count
    below one.
    """
    count = len(genotype_names(cross, rows, on_x))
    columns = np.zeros((len(loci), count, len(rows)))
    strata = x_strata(cross)[rows] if on_x else np.zeros(len(rows))
    for start in range(0, len(loci), 256):
        part = slice(start, start + 256)
        additive = whole.additive[loci[part]].take(rows, axis=1)
        heterozygous = whole.heterozygous[loci[part]].take(rows, axis=1)
        for index, stratum in enumerate(np.unique(strata)):
            members = (strata == stratum).astype(float)
            balance, ab = additive @ members, heterozygous @ members
            rest = members.sum() - ab
            counts = np.array([(rest - balance) / 2, ab, (rest + balance) / 2])
            present = (counts >= LEAST_COUNT).sum(axis=0)
            columns[part, index] = additive * members if on_x else additive
            columns[part, index][present < 2] = 0
        if count == 2 and not on_x:
            columns[part, 1] = heterozygous
            columns[part, 1][present < 3] = 0
    return columns


def marker_columns(cross: Cross, settings: Settings, name: str, rows: np.ndarray) -> pd.DataFrame:
    """A marker as a covariate: its expected genotype, so that missing calls lose nobody."""
    whole = scan_genome(cross, settings)
    locus = np.flatnonzero((whole.loci["marker"] == name).to_numpy())
    on_x = cross.has_x and cross.markers.at[name, "chr"] == X
    values = genotype_columns(cross, whole, locus, rows, on_x)[0].T
    names = [f"{name}: {effect}" for effect in genotype_names(cross, rows, on_x)]
    columns = pd.DataFrame(values, cross.ids[rows], names).loc[:, values.any(axis=0)]
    return pd.concat([x_strata_columns(cross, rows), columns], axis=1) if on_x else columns
