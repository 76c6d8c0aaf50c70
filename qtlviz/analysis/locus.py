"""The individuals at one locus, and their means and SDs by genotype with no model assumed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.design import Design
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import place
from qtlviz.cross import maps
from qtlviz.cross.calls import GENOTYPES, X
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError

LATENT_CLASS, NO_GROUPS, EVERYONE = "latent class", "none", "everyone"
MOST_GROUPS = 8


@dataclass(frozen=True, eq=False)
class AtLocus:
    label: str
    """The trait and its scale."""
    place: str
    marker: str
    """The nearest one."""
    genotypes: dict[str, str]
    """Each genotype's name in the cross's own alleles, and whether that is AA, AB or BB."""
    individuals: pd.DataFrame
    """By ID: value, the likeliest genotype, its probability, and group."""
    summary: pd.DataFrame
    """genotype, group, n, mean, mean_se, sd and sd_se."""


def at_locus(
    result: ScanResult, chromosome: str, pos: float, group: str | pd.Series | None = None
) -> AtLocus:
    """Everyone in a scan, at its locus nearest to a position. `group` is as for `grouping`."""
    design = result.design
    row = design.locate(chromosome, pos)
    chromosome, pos = design.loci.at[row, "chr"], design.loci.at[row, "pos"]
    chances = design.probabilities(row)
    names, codes = _genotype_names(design, chromosome, chances.argmax(axis=1))
    individuals = pd.DataFrame(
        {
            "value": design.y,
            "genotype": pd.Categorical.from_codes(codes, list(names)).remove_unused_categories(),
            "probability": chances.max(axis=1),
            "group": grouping(result, group).array,
        },
        design.ids.rename("id"),
    )
    return AtLocus(
        label=design.label,
        place=place(chromosome, pos),
        marker=maps.nearest_marker(result.cross.markers, chromosome, pos),
        genotypes={name: names[name] for name in individuals["genotype"].cat.categories},
        individuals=individuals,
        summary=mean_sd(individuals),
    )


def bare_peaks(result: ScanResult, alpha: float) -> pd.DataFrame:
    """`peaks` without what a method adds, since the `kind` of a weak peak takes permutations."""
    return ScanResult.peaks(result, alpha)


def top_locus(result: ScanResult) -> tuple[str, float]:
    """The most significant peak or, without permutations, the highest."""
    if result.maxima:
        top = bare_peaks(result, 1.0).iloc[0]
    else:
        top = result.lod.loc[result.lod[result.tests].max(axis=1).idxmax()]
    return str(top["chr"]), float(top["pos"])


def grouping(result: ScanResult, by: str | pd.Series | None = None) -> pd.Series:
    """A group for each individual in a scan, as a categorical Series by ID.

    `by` is a column (one with many values is split at its median), "latent class" for a latent
    class scan, "none", or a Series of labels by ID. None means sex, where both are present.
    """
    cross, ids = result.cross, result.design.ids
    if by is None:
        by = next(iter(cov.default_covariates(cross)), NO_GROUPS)
    if isinstance(by, pd.Series):
        values = by.astype("category")
    elif by == NO_GROUPS:
        values = pd.Series(EVERYONE, ids, dtype="category")
    elif by == LATENT_CLASS:
        values = latent_classes(result)
    else:
        values = _column_groups(cross, by)
    values = values.reindex(ids).cat.rename_categories(str)
    if values.isna().any():
        values = values.cat.set_categories(values.cat.categories.union(["not known"], sort=False))
        values = values.fillna("not known")
    return values.cat.remove_unused_categories()


def latent_classes(result: ScanResult) -> pd.Series:
    """Each individual's likelier class in a latent class scan."""
    posterior = getattr(result, "posterior", None)
    if posterior is None:
        raise InputError("Only a latent class scan that fitted two classes can group by class.")
    codes = posterior.to_numpy().argmax(axis=1)
    return pd.Series(pd.Categorical.from_codes(codes, ["Class 1", "Class 2"]), posterior.index)


def mean_sd(individuals: pd.DataFrame) -> pd.DataFrame:
    """The mean and SD of `value` in each genotype and group, with standard errors.

    The SD's comes from the fourth moment, so that it holds for traits that are not normal:
    var(s^2) = (m4 - s^4 (n - 3) / (n - 1)) / n, and se(s) = se(s^2) / 2s.
    """
    rows = []
    for keys, part in individuals.groupby(["genotype", "group"], observed=True)["value"]:
        y, n = part.to_numpy(), len(part)
        sd = sd_se = y.std(ddof=1) if n > 1 else np.nan
        if sd > 0:
            kurtosis = np.mean(((y - y.mean()) / sd) ** 4)
            sd_se = sd / 2 * np.sqrt((kurtosis - (n - 3) / (n - 1)) / n)
        rows.append((*keys, n, y.mean(), sd / np.sqrt(n), sd, sd_se))
    return pd.DataFrame(rows, columns=["genotype", "group", "n", "mean", "mean_se", "sd", "sd_se"])


def _column_groups(cross: Cross, name: str) -> pd.Series:
    values = cov.covariate(cross, name)
    if values.nunique() <= MOST_GROUPS:
        groups = cov.covariate(cross, name, (name,))
        if values.dtype == "category":
            return groups
        return groups.cat.rename_categories(lambda level: f"{name} {level}")
    if values.dtype == "category":
        raise InputError(
            f"'{name}' has {values.nunique():,} groups, and a plot can tell {MOST_GROUPS} apart."
        )
    median = values.median()
    labels = [f"{name} ≤ {median:.3g}", f"{name} > {median:.3g}"]
    return pd.cut(values, [-np.inf, median, np.inf], labels=labels)


def _genotype_names(
    design: Design, chromosome: str, likeliest: np.ndarray
) -> tuple[dict[str, str], np.ndarray]:
    """Every genotype's name, and each individual's index into those. A male has one X."""
    cross = design.cross
    a, b = cross.alleles
    glue = "/" if max(len(a), len(b)) > 1 else ""
    pairs = [(a, a), (a, b), (b, b)]
    names = dict(zip(map(glue.join, pairs), GENOTYPES, strict=True))
    if cross.cross_type == "haploid":
        names = dict(zip([a, a + glue + b, b], GENOTYPES, strict=True))
    if (
        chromosome == X
        and cross.has_x
        and cross.cross_type != "risib"
        and cross.is_male is not None
    ):
        names |= {f"{a}/Y": "AA", f"{b}/Y": "BB"}
        likeliest = np.where(cross.is_male[design.rows], 3 + likeliest // 2, likeliest)
    return names, likeliest
