"""What each remedy does to a cross. `remedies` has checked that the names are in it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from qtlviz.analysis.traits import shapes, trait_values
from qtlviz.cross.calls import AA, AB, BB, MISSING, NOT_AA, NOT_BB, X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import Chain, chains
from qtlviz.errors import InputError, unknown

SEXES = ("male", "female", "female forward", "female reverse")
"""Plain "female" keeps the individual's cross direction."""
_MIRROR = np.array([MISSING, BB, AB, AA, NOT_AA, NOT_BB], np.int8)


def drop_individuals(cross: Cross, ids: list[str]) -> Cross:
    keep = ~cross.ids.isin(ids)
    if keep.sum() < 2:
        raise InputError("That remedy would leave fewer than two individuals.")
    return cross.replace(
        calls=cross.calls[keep],
        phenotypes=cross.phenotypes[keep],
        is_male=None if cross.is_male is None else cross.is_male[keep],
        is_reverse=cross.is_reverse[keep],
    )


def drop_markers(cross: Cross, names: list[str]) -> Cross:
    keep = ~cross.markers.index.isin(names)
    if not keep.any():
        raise InputError("That remedy would leave no markers.")
    return cross.replace(calls=cross.calls.compress(keep, axis=1), markers=cross.markers[keep])


def swap_alleles(cross: Cross, names: list[str]) -> Cross:
    """Exchange the two extreme genotypes that each individual can have: AA and BB in an F2,
    AA and AB in a backcross."""
    calls = cross.calls.copy()
    chosen, on_x = cross.markers.index.isin(names), (cross.markers["chr"] == X).to_numpy()
    for chromosome, columns in (("", chosen & ~on_x), (X, chosen & on_x)):
        for members, chain in chains(cross, chromosome):
            block = np.ix_(members, np.flatnonzero(columns))
            calls[block] = _swapped(calls[block], chain)
    return cross.replace(calls=calls)


def _swapped(calls: np.ndarray, chain: Chain) -> np.ndarray:
    mirrored = _MIRROR[calls]
    if chain.start[0] and chain.start[2]:
        return mirrored
    own, foreign, dominant = (AA, BB, NOT_AA) if chain.start[0] else (BB, AA, NOT_BB)
    table = np.arange(6, dtype=np.int8)
    table[[own, AB, dominant]] = AB, own, own
    # Where the wrong homozygote appears, it is the parents' alleles that were exchanged.
    exchanged = (calls == foreign).sum(axis=0) > (calls == own).sum(axis=0)
    return np.where(exchanged, mirrored, table[calls])


def move_markers(cross: Cross, names: list[str], chromosomes: list[str], at: list[str]) -> Cross:
    markers, known = cross.markers, cross.chromosomes
    chromosomes = [name.strip() for name in chromosomes]
    for name in set(chromosomes) - set(known):
        raise unknown("chromosome", name, known)
    positions = pd.to_numeric(pd.Series(at), errors="coerce").to_numpy(float)
    if not (usable := np.abs(positions) < 1e4).all():
        raise InputError(f"'{at[usable.argmin()]}' is no position. Give a number of cM.")
    markers.loc[names, "chr"], markers.loc[names, "pos"] = chromosomes, positions
    if "mb" in markers:
        markers.loc[names, "mb"] = np.nan  # The physical position was that of the wrong place.
    order = np.lexsort([markers["pos"], pd.Index(known).get_indexer(markers["chr"])])
    return cross.replace(calls=cross.calls.take(order, axis=1), markers=markers.iloc[order])


def set_sex(cross: Cross, ids: list[str], sexes: list[str]) -> Cross:
    if cross.is_male is None:
        raise InputError("The cross has no sex to correct. Name its column when reading it.")
    chosen = np.array([sex.strip().lower() for sex in sexes])
    for sex in set(chosen) - set(SEXES):
        raise unknown("sex", sex, SEXES)
    rows = cross.ids.get_indexer(pd.Index(ids))
    is_male, is_reverse = cross.is_male.copy(), cross.is_reverse.copy()
    is_male[rows] = chosen == "male"
    is_reverse[rows[chosen == "female forward"]] = False
    is_reverse[rows[chosen == "female reverse"]] = True
    phenotypes = cross.phenotypes
    if cross.sex_column in phenotypes:
        # The column is a covariate too, so it changes with the X, in the file's own spelling.
        column = phenotypes[cross.sex_column]
        spelt = [column[cross.is_male == male].mode() for male in (False, True)]
        if all(len(words) for words in spelt):
            column.iloc[rows] = [spelt[int(male)].iloc[0] for male in is_male[rows]]
        else:
            column = np.where(is_male, "male", "female")
        phenotypes[cross.sex_column] = column
    return cross.replace(is_male=is_male, is_reverse=is_reverse, phenotypes=phenotypes)


def blank_outliers(cross: Cross, traits: list[str]) -> Cross:
    def outside(values: np.ndarray, shape: pd.DataFrame) -> np.ndarray:
        return (values < shape[["low"]].to_numpy()) | (values > shape[["high"]].to_numpy())

    return _blanked(cross, traits, outside)


def blank_spike(cross: Cross, traits: list[str]) -> Cross:
    return _blanked(cross, traits, lambda values, shape: values == shape[["mode"]].to_numpy())


def _blanked(
    cross: Cross, traits: list[str], which: Callable[[np.ndarray, pd.DataFrame], np.ndarray]
) -> Cross:
    phenotypes = cross.phenotypes
    for name in phenotypes[traits].select_dtypes(exclude="number"):
        raise InputError(f"'{name}' holds values that are not numbers. Correct those first.")
    values = trait_values(cross, traits)
    blanked = np.where(which(values, shapes(values)), np.nan, values)
    parts = [phenotypes.drop(columns=traits), pd.DataFrame(blanked.T, cross.ids, traits)]
    return cross.replace(phenotypes=pd.concat(parts, axis=1)[phenotypes.columns])
