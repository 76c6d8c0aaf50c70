"""The thinned grid that permutations, model selection and the verdict's reruns share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from qtlviz.analysis.design import Design, Region, is_x
from qtlviz.cross import maps
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.mixture import Fits, Mixture
from qtlviz.stats.mixture_screen import Features, Screen
from qtlviz.stats.resampling import permutations

SPACING = 5.0
STRATA = -1
"""Among a model's terms, the means of the X strata. The others are loci or, counting down from
here, loci without their dominance."""
LN10 = float(np.log(10))
_WORK_A_TASK = 5_000_000


@dataclass(frozen=True, eq=False)
class Scores:
    """The gLOD of single loci, which are rows of `Design.loci`."""

    loci: np.ndarray
    glod: np.ndarray
    solutions: np.ndarray | None = None
    """For two classes, the fit at each locus in the trait's units, as a start for others."""

    @classmethod
    def joined(cls, parts: list["Scores"]) -> "Scores":
        solutions = [part.solutions for part in parts if part.solutions is not None]
        return cls(
            np.concatenate([part.loci for part in parts]),
            np.concatenate([part.glod for part in parts]),
            np.concatenate(solutions) if solutions else None,
        )


class Grid:
    """A region's loci, and among them an anchor about every `SPACING` cM.

    A place is an index into the region's loci, and an anchor an index into `places`.
    """

    def __init__(self, design: Design, region: Region) -> None:
        self.region = region
        loci = design.loci.iloc[region.rows]
        self.chromosome, self.pos = pd.factorize(loci["chr"])[0], loci["pos"].to_numpy()
        self.columns = region.genotypes.reshape(-1, design.n)
        places = []
        for rows in maps.chromosome_slices(loci["chr"]).values():
            pos = self.pos[rows]
            targets = np.linspace(pos[0], pos[-1], round(np.ptp(pos) / SPACING) + 1)
            places.append(rows.start + np.abs(pos - targets[:, None]).argmin(axis=1))
        self.places = np.unique(np.concatenate(places))
        # An anchor at the end of a chromosome stands in for the neighbour that it lacks.
        anchors = np.arange(len(self.places))
        linked = np.diff(self.chromosome[self.places]) == 0
        self.neighbours = np.array([anchors - np.r_[False, linked], anchors + np.r_[linked, False]])

    @cached_property
    def thinned(self) -> Region:
        """The region with only its anchors."""
        rows, genotypes = self.region.rows, self.region.genotypes
        return replace(self.region, rows=rows[self.places], genotypes=genotypes[self.places])

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.thinned.genotypes, self.region.mean)

    def models(self, places: np.ndarray) -> np.ndarray:
        """[places, K] their rows of `columns`."""
        count = self.region.genotypes.shape[1]
        return places[:, None] * count + np.arange(count)

    def around(self, anchor: int) -> np.ndarray:
        """The places between an anchor's neighbours."""
        left, right = self.places[self.neighbours[:, anchor]]
        return np.arange(left, right + 1)

    def two_class(self, mixture: Mixture, anchors: np.ndarray) -> Fits:
        """The fits at these anchors, each from every start."""
        return mixture.fit_loci(self.columns, self.models(self.places[anchors]))

    def summits(
        self,
        mixture: Mixture,
        features: Features,
        tried: int,
        climbed: int,
        also: tuple[int, ...] = (),
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The anchors with the highest two-class gLOD, best first, their gLODs and solutions.

        Fits the `tried` highest peaks of each cheap score and the loci `also`, then walks uphill
        from the best `climbed` of those until their neighbours have been fitted too.
        """
        scores = self.screen.scores(features, mixture.order)
        peaks = scores * (scores[:, None] >= scores[:, self.neighbours]).all(axis=1)
        wanted = np.zeros(len(self.places), bool)
        highest = np.argsort(-peaks, axis=1, kind="stable")[:, :tried]
        wanted[highest[np.take_along_axis(peaks, highest, axis=1) > 0]] = True
        wanted[highest[:, 0]] = True
        if also:
            wanted |= np.isin(self.thinned.rows, also)
        loglik = np.full(len(self.places), -np.inf)
        solutions: dict[int, np.ndarray] = {}
        while len(anchors := np.flatnonzero(wanted & (loglik == -np.inf))):
            fits = self.two_class(mixture, anchors)
            loglik[anchors] = np.fmax(fits.two_class, mixture.null.two_class[0])
            solutions.update(zip(anchors.tolist(), fits.solutions, strict=True))
            tops = np.flatnonzero((loglik >= loglik[self.neighbours]).all(axis=0) & wanted)
            tops = tops[np.argsort(-loglik[tops], kind="stable")]
            wanted[self.neighbours[:, tops[:climbed]]] = True
        glod = (loglik[tops] - mixture.null.two_class[0]) / LN10
        return tops, glod, np.array([solutions[anchor] for anchor in tops.tolist()])


class Grids:
    """A design's grids, and the columns of models that may mix loci from several."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.regions = [Grid(design, region) for region in design.regions]
        self.chromosome = pd.factorize(design.loci["chr"])[0]
        self.pos = design.loci["pos"].to_numpy()
        self.on_x = is_x(design.cross, design.loci["chr"])
        self.anchors = np.sort(np.concatenate([g.region.rows[g.places] for g in self.regions]))
        self.covariates = np.array(design.mean, float)
        # A region's null starts with the covariates; only the X's can go on, with its strata.
        self.strata = design.regions[-1].mean.T[self.covariates.shape[1] :]
        self._blocks = {STRATA: self.strata}
        for region in design.regions:
            self._blocks.update(zip(region.rows.tolist(), region.genotypes, strict=True))
            if "dominance" in region.genotype_names:
                additive = region.genotypes[:, : region.genotype_names.index("dominance")]
                self._blocks.update(zip((STRATA - 1 - region.rows).tolist(), additive, strict=True))

    def needs_strata(self, loci: tuple[int, ...]) -> bool:
        return bool(len(self.strata)) and any(self.on_x[locus] for locus in loci)

    def terms(self, loci: tuple[int, ...]) -> tuple[int, ...]:
        """The loci, after `STRATA` if one is on the X."""
        return (STRATA, *loci) if self.needs_strata(loci) else loci

    def additive_terms(self, loci: tuple[int, ...], locus: int) -> tuple[int, ...]:
        """`terms`, less the dominance of one locus if it has any."""
        additive = STRATA - 1 - locus
        replaced = additive if additive in self._blocks else locus
        return tuple(replaced if term == locus else term for term in self.terms(loci))

    def columns(self, models: list[tuple[int, ...]]) -> tuple[np.ndarray, np.ndarray]:
        """The columns [C, n] that models of these terms use, and each one's rows [M, J]."""
        blocks, rows, count = [self.strata[:0]], {}, 0
        for term in dict.fromkeys(term for model in models for term in model):
            blocks.append(self._blocks[term])
            rows[term] = range(count, count := count + len(blocks[-1]))
        lists = [[row for term in model for row in rows[term]] for model in models]
        longest = max(map(len, lists))
        padded = [listed + [-1] * (longest - len(listed)) for listed in lists]
        return np.concatenate(blocks), np.array(padded, np.int64)

    def matrix(self, terms: tuple[int, ...]) -> np.ndarray:
        """[n, p] the covariates and these terms."""
        return np.c_[self.covariates, self.columns([terms])[0].T]

    def distance(self, loci: np.ndarray, locus: int | list[int]) -> np.ndarray:
        """In cM, and infinite between chromosomes."""
        linked = self.chromosome[loci] == self.chromosome[locus]
        return np.where(linked, np.abs(self.pos[loci] - self.pos[locus]), np.inf)


def tasks_of(mixture: Mixture, count: int, fits_each: int) -> list[slice]:
    """`count` items of so many fits each, in tasks of a few hundredths of a second."""
    work = fits_each * mixture.n * (len(mixture.basis) + 8)
    return pool.chunks(count, min(_WORK_A_TASK // work, 256))


def each_permutation(
    design: Design,
    measure: Callable[[np.ndarray], list[float]],
    start: int,
    stop: int,
    fits_each: int,
    mixture: Mixture,
    monitor: Monitor,
) -> np.ndarray:
    """[stop - start, values] `measure` of the order that each permutation gives the genomes."""

    def batch(part: slice) -> list[list[float]]:
        first, last = start + part.start, start + part.stop
        return list(map(measure, permutations(design.strata, design.settings.seed, first, last)))

    return np.concatenate(pool.run(batch, tasks_of(mixture, stop - start, fits_each), monitor))
