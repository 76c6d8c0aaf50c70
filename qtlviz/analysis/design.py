"""A cross and its settings, aligned and cleaned once, so that every fit sees only arrays."""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.settings import Settings
from qtlviz.analysis.strata import permutation_strata
from qtlviz.analysis.transforms import transformed
from qtlviz.cross import maps
from qtlviz.cross.calls import X
from qtlviz.cross.cross import Cross
from qtlviz.cross.probabilities import Genome
from qtlviz.errors import InputError, listing, unknown
from qtlviz.stats.linear import basis

AUTOSOME, X_REGION = "autosome", "x"
MIN_INDIVIDUALS = 10
_SHORTEST_CHROMOSOME = 20.0
_MOST_EXTRA_X_PERMUTATIONS = 10


@dataclass(frozen=True, eq=False)
class Region:
    """The autosomes or the X: loci that share a null model and a threshold."""

    name: str
    rows: np.ndarray
    """[L] its rows in `Design.loci`."""
    genotypes: np.ndarray
    """[L, K, n], shared between scans, so never written to; see `covariates.genotype_columns`."""
    genotype_names: tuple[str, ...]
    mean: np.ndarray
    """[n, p] the null's mean model, of full rank, in the covariates' units, intercept first."""
    mean_names: tuple[str, ...]
    variance: np.ndarray
    """[n, q] the same for the log variance."""
    variance_names: tuple[str, ...]
    length: float
    permutations: int


@dataclass(frozen=True, eq=False)
class Design:
    """The individuals that a scan uses, sorted by ID so that row order changes nothing."""

    cross: Cross
    settings: Settings
    rows: np.ndarray
    """[n] their rows in the cross."""
    raw: np.ndarray
    y: np.ndarray
    scale: str
    """The transform in words, or "" for none."""
    mean: pd.DataFrame
    """The autosomal null's columns; `Region.mean` adds the X strata where they belong."""
    variance: pd.DataFrame
    interactive: np.ndarray
    weights: np.ndarray | None
    strata: np.ndarray
    chromosomes: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def ids(self) -> pd.Index:
        return self.cross.ids[self.rows]

    @property
    def label(self) -> str:
        """The trait and its scale, for an axis."""
        return f"{self.settings.trait} ({self.scale})" if self.scale else self.settings.trait

    @cached_property
    def genome(self) -> Genome:
        return cov.scan_genome(self.cross, self.settings)

    @cached_property
    def genome_rows(self) -> np.ndarray:
        """The rows of `genome` that `loci` holds."""
        return np.flatnonzero(self.genome.loci["chr"].isin(self.chromosomes))

    @cached_property
    def loci(self) -> pd.DataFrame:
        return self.genome.loci.iloc[self.genome_rows].reset_index(drop=True)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        lengths = region_lengths(self.cross, self.loci)
        return tuple(self._region(name, lengths) for name in lengths)

    def locate(self, chromosome: str, pos: float) -> int:
        """The row of `loci` nearest to a position."""
        return maps.nearest(self.loci, chromosome, pos)

    def at(self, locus: int) -> tuple[Region, np.ndarray]:
        """The region of a row of `loci`, and its genotype columns [n, K]."""
        region = next(region for region in self.regions if locus in region.rows)
        return region, region.genotypes[np.searchsorted(region.rows, locus)].T

    def probabilities(self, locus: int) -> np.ndarray:
        """[n, 3] chances of AA, AB and BB at a row of `loci`."""
        return self.genome.probabilities(self.genome_rows[locus])[self.rows]

    def _region(self, name: str, lengths: dict[str, float]) -> Region:
        on_x = name == X_REGION
        rows = np.flatnonzero(is_x(self.cross, self.loci["chr"]) == on_x)
        mean, variance, count = self.mean, self.variance, self.settings.permutation_count
        if on_x:
            strata = cov.x_strata_columns(self.cross, self.rows)
            mean, variance = (_full_rank(model, strata)[0] for model in (mean, variance))
            extra = lengths.get(AUTOSOME, 0) / lengths[X_REGION]
            count = round(count * float(np.clip(extra, 1, _MOST_EXTRA_X_PERMUTATIONS)))
        return Region(
            name=name,
            rows=rows,
            genotypes=remembered_genotypes(self, self.genome_rows[rows], on_x),
            genotype_names=tuple(cov.genotype_names(self.cross, self.rows, on_x)),
            mean=np.array(mean, float, order="C"),
            mean_names=tuple(mean.columns),
            variance=np.array(variance, float, order="C"),
            variance_names=tuple(variance.columns),
            length=lengths[name],
            permutations=count,
        )


def prepare(cross: Cross, settings: Settings) -> Design:
    """Check the settings against the cross, and apply the one complete-case mask."""
    if settings.trait not in cross.phenotypes.columns:
        raise unknown("trait", settings.trait, cross.phenotypes.columns)
    mean_names, variance_names, interactive_names = cov.covariate_names(cross, settings)
    terms = {name: cov.parts(cross, name) for name in mean_names + variance_names}
    names = dict.fromkeys(part for parts in terms.values() for part in parts)
    if cov.canonical(cross, settings.trait) in names:
        raise InputError(f"'{settings.trait}' is the trait, so it cannot also be a covariate.")
    for name in settings.categorical:
        cov.covariate(cross, name, settings.categorical)
    trait = cov.numbers(cross.column(settings.trait))
    values = {
        name: cov.covariate(cross, name, settings.categorical)
        for name in names
        if not cov.is_marker(cross, name)
    }
    groups = [cov.covariate(cross, name, settings.strata) for name in settings.strata]
    weights = [cov.numbers(cross.column(settings.weights))] if settings.weights else []
    rows, notes = _complete_rows(cross, settings, trait, [*values.values(), *groups, *weights])

    blocks = {
        name: cov.columns_of(values[name].iloc[rows])
        if name in values
        else cov.marker_columns(cross, settings, name, rows)
        for name in names
    }
    columns = {name: cov.factorial([blocks[part] for part in terms[name]]) for name in terms}
    intercept = pd.DataFrame({"intercept": 1.0}, cross.ids[rows])
    mean, lost = _full_rank(intercept, *(columns[name] for name in mean_names))
    variance, also_lost = _full_rank(intercept, *(columns[name] for name in variance_names))
    lost += also_lost + [name for name in names if blocks[name].empty]
    if lost:
        notes.append(
            "Left out of the model, being constant or fixed by the other covariates: "
            f"{listing(dict.fromkeys(lost), 10)}."
        )
    interactive = _full_rank(intercept, *(columns[name] for name in interactive_names))[0]

    _require_room(trait.iloc[rows], max(mean.shape[1], variance.shape[1]) + interactive.shape[1])
    y, scale = transformed(trait.iloc[rows], settings.transform, mean.to_numpy())
    if not basis(np.c_[mean.to_numpy(), y])[1][-1]:
        raise InputError(f"The covariates account for all of '{settings.trait}'. Remove some.")
    chromosomes = _chromosomes(cross, settings, notes)
    with_x = cross.has_x and X in chromosomes
    return Design(
        cross=cross,
        settings=settings,
        rows=rows,
        raw=trait.to_numpy()[rows],
        y=y,
        scale=scale,
        mean=mean,
        variance=variance,
        interactive=np.array(interactive.iloc[:, 1:], float, order="C"),
        weights=_weights(weights[0].iloc[rows]) if weights else None,
        strata=permutation_strata(cross, rows, groups, with_x, notes),
        chromosomes=chromosomes,
        notes=tuple(notes),
    )


def is_x(cross: Cross, chromosomes: pd.Series) -> np.ndarray:
    """Which of these loci belong to the X region."""
    return (chromosomes == X).to_numpy() & cross.has_x


def region_lengths(cross: Cross, loci: pd.DataFrame) -> dict[str, float]:
    """The map length in cM of each region that has loci. It decides their shares of alpha."""
    lengths: dict[str, float] = {}
    positions = loci["pos"].to_numpy()
    for chromosome, rows in maps.chromosome_slices(loci["chr"]).items():
        name = X_REGION if chromosome == X and cross.has_x else AUTOSOME
        length = max(float(np.ptp(positions[rows])), _SHORTEST_CHROMOSOME)
        lengths[name] = lengths.get(name, 0) + length
    return dict(sorted(lengths.items()))


@cached(
    LRUCache(2**28, getsizeof=lambda columns: columns.nbytes),
    key=lambda design, loci, on_x: (
        design.cross.genetic_fingerprint,
        *(design.settings.step, design.settings.error_prob, design.settings.map_function),
        *(design.rows.tobytes(), loci.tobytes()),
    ),
    lock=threading.Lock(),
)
def remembered_genotypes(design: Design, loci: np.ndarray, on_x: bool) -> np.ndarray:
    """Remembered, because most changes of trait or covariate keep the same individuals."""
    return cov.genotype_columns(design.cross, design.genome, loci, design.rows, on_x)


def _complete_rows(
    cross: Cross, settings: Settings, trait: pd.Series, others: list[pd.Series]
) -> tuple[np.ndarray, list[str]]:
    if strangers := [name for name in settings.exclude if name not in cross.ids]:
        raise InputError(
            f"Cannot exclude {listing(strangers)}: the IDs look like {listing(cross.ids, 3)}."
        )
    keep = ~cross.ids.isin(settings.exclude)
    notes = [f"Excluded: {listing(settings.exclude, 20)}."] if settings.exclude else []
    for values in (trait, *others):
        if lacking := int((keep & values.isna().to_numpy()).sum()):
            notes.append(f"Left out for having no value of '{values.name}': {lacking:,}.")
            keep &= values.notna().to_numpy()
    if keep.sum() < MIN_INDIVIDUALS:
        raise InputError(
            f"Only {keep.sum()} individuals can be used for '{trait.name}', and a scan needs "
            f"{MIN_INDIVIDUALS}. {' '.join(notes)}".strip()
        )
    order = np.argsort(cross.ids.to_numpy(str), kind="stable")
    return order[keep[order]], notes


def _full_rank(*parts: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The parts side by side without their dependent columns, and the names of those."""
    values = np.column_stack([part.to_numpy(float) for part in parts])
    names = np.array([name for part in parts for name in part.columns], dtype=object)
    kept = basis(values)[1]
    lost = [name for name in names[~kept] if name not in names[kept]]
    return pd.DataFrame(values[:, kept], parts[0].index, names[kept]), lost


def _require_room(trait: pd.Series, parameters: int) -> None:
    if trait.min() == trait.max():
        raise InputError(f"'{trait.name}' is {trait.min():g} in everyone, so it cannot be mapped.")
    if len(trait) < parameters + 6:
        raise InputError(
            f"{len(trait)} individuals are too few for a model with {parameters} covariate "
            "columns and a QTL. Remove some covariates."
        )


def _weights(values: pd.Series) -> np.ndarray:
    if (values <= 0).any():
        raise InputError(
            f"Weights must be above 0, but '{values.name}' is not for "
            f"{listing(values.index[values <= 0])}. Exclude them, or choose another column."
        )
    return (values / values.mean()).to_numpy(copy=True)


def _chromosomes(cross: Cross, settings: Settings, notes: list[str]) -> tuple[str, ...]:
    chosen = cross.chromosomes if settings.chromosomes is None else settings.chromosomes
    for name in chosen:
        if name not in cross.chromosomes:
            raise unknown("chromosome", name, cross.chromosomes)
    if X in chosen and cross.has_x and cross.is_male is None and cross.cross_type != "risib":
        notes.append("The X is left out, because the individuals' sex is not known.")
        chosen = [name for name in chosen if name != X]
    if not chosen:
        raise InputError(f"There is no chromosome to scan. {' '.join(notes)}".strip())
    return tuple(name for name in cross.chromosomes if name in chosen)
