"""The two-class gLOD at every locus, and its maxima under permutation (Ye et al., step 1)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.analysis import slm
from qtlviz.analysis.design import Design
from qtlviz.analysis.lcqtl_grid import LN10, Grid, Grids, Scores, each_permutation, tasks_of
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats.mixture import Mixture
from qtlviz.stats.mixture_screen import all_features
from qtlviz.stats.mixture_starts import scattered_starts

_STARTS_A_COVARIATE = 12
_NULL_ROUNDS = 3
_NULL_RESTARTS = 20
_PEAKS_TRIED = 6
_PEAKS_CLIMBED = 3
_ROOMY = 125
"""Individuals for each column of a model, above which the fewest peaks are enough."""
_CLOSE_SECOND = 1.0
"""A summit this many LOD below the highest may still overtake it between the anchors."""


@dataclass(frozen=True, eq=False)
class Profile:
    """The two-class scan of one region."""

    grid: Grid
    mixture: Mixture
    loglik: np.ndarray
    """At each of the region's loci, and NaN where the fit did not converge."""
    scores: Scores
    """At the anchors."""

    @property
    def glod(self) -> np.ndarray:
        return np.maximum(self.loglik - self.mixture.null.two_class[0], 0) / LN10


def mixture_of(y: np.ndarray, covariates: np.ndarray) -> Mixture:
    """A precise mixture with a hard look for its no-QTL maximum, which every gLOD is set against.
    Each covariate multiplies the number of local maxima."""
    mixture = Mixture(y, covariates, precise=True)
    if count := _STARTS_A_COVARIATE * (len(mixture.basis) - 1):
        rough = mixture.paired(mixture.order)
        mixture.improve_null(rough.maxima(scattered_starts(mixture.basis, count)).solutions)
    return mixture


def profiles(grids: Grids, monitor: Monitor) -> list[Profile]:
    parts = slm.region_monitors(grids.design, monitor)
    return [_profile(grids.design.y, *pair) for pair in zip(grids.regions, parts, strict=True)]


def _profile(y: np.ndarray, grid: Grid, monitor: Monitor) -> Profile:
    """Each locus starts from the nearest anchor's solution, its neighbours', and the null's."""
    mixture = mixture_of(y, grid.region.mean)
    solutions = _anchor_solutions(grid, mixture, monitor.part(0, 0.4))
    places = np.union1d(_distinct(grid), grid.places)
    after = np.searchsorted(grid.places, places).clip(max=len(grid.places) - 1)
    before = (after - 1).clip(min=0)
    gaps = np.abs(grid.pos[places] - grid.pos[grid.places[[before, after]]])
    nearest = np.where(gaps[0] < gaps[1], before, after)
    sources = np.c_[nearest, grid.neighbours[:, nearest].T]

    def fit(part: slice) -> tuple[np.ndarray, np.ndarray]:
        nulls = np.repeat(mixture.null.solutions[None], len(places[part]), axis=0)
        starts = np.concatenate([solutions[sources[part]], nulls], axis=1)
        fits = mixture.fit(grid.columns, grid.models(places[part]), starts)
        at_anchors = fits.solutions[np.isin(places[part], grid.places)]
        return np.where(fits.converged, fits.two_class, np.nan), at_anchors

    parts = pool.run(fit, tasks_of(mixture, len(places), 12), monitor.part(0.4, 1))
    loglik, solutions = (np.concatenate(values) for values in zip(*parts, strict=True))
    loglik = loglik[np.searchsorted(places, np.arange(len(grid.pos)), "right") - 1]
    glod = np.nan_to_num(loglik[grid.places] - mixture.null.two_class[0]) / LN10
    scores = Scores(grid.region.rows[grid.places], glod, mixture.in_trait_units(solutions))
    return Profile(grid, mixture, loglik, scores)


def _anchor_solutions(grid: Grid, mixture: Mixture, monitor: Monitor) -> np.ndarray:
    """Each anchor's fit from every start. One of them may come upon better classes that owe
    nothing to its genotypes: the null then takes those, and the anchors start again."""
    anchors = np.arange(len(grid.places))
    tasks = [anchors[part] for part in tasks_of(mixture, len(anchors), 30)]
    for attempt in range(_NULL_ROUNDS):
        watcher = monitor.silent() if attempt else monitor
        fits = pool.run(lambda part: grid.two_class(mixture, part), tasks, watcher)
        solutions = np.concatenate([fit.solutions for fit in fits])
        best = np.argsort(-np.concatenate([fit.two_class for fit in fits]), kind="stable")
        if not mixture.improve_null(solutions[best[:_NULL_RESTARTS]]):
            break
    return solutions


def _distinct(grid: Grid) -> np.ndarray:
    """The places whose genotypes are not just those of the place before, at the same position."""
    genotypes = grid.region.genotypes
    together = 1 + np.flatnonzero(np.abs(np.diff(grid.pos)) < 1e-3)
    same = [i for i in together if np.abs(genotypes[i] - genotypes[i - 1]).max() < 1e-6]
    return np.setdiff1d(np.arange(len(grid.pos)), same)


def permuted_maxima(
    design: Design, profile: Profile, start: int, stop: int, monitor: Monitor
) -> pd.DataFrame:
    """The highest scores of a region, with a row for each permutation from `start` to `stop`.

    `one_class` and `two_class` are over all loci, and with `_grid` over the anchors.
    """
    grid, features = profile.grid, all_features(profile.mixture)
    tried, climbed = _effort(grid, profile.mixture)

    def maxima(order: np.ndarray) -> list[float]:
        mixture = profile.mixture.paired(order)
        tops, glod, solutions = grid.summits(mixture, features, tried, climbed)
        close = np.flatnonzero(glod > glod[0] - _CLOSE_SECOND)[:_PEAKS_CLIMBED]
        around = [grid.around(anchor) for anchor in tops[close]]
        starts = np.repeat(solutions[close], list(map(len, around)), axis=0)[:, None]
        between = mixture.fit(grid.columns, grid.models(np.concatenate(around)), starts)
        highest = (between.two_class.max() - mixture.null.two_class[0]) / LN10
        return [glod[0], max(glod[0], highest)]

    two_class = each_permutation(design, maxima, start, stop, 25 * tried, profile.mixture, monitor)
    table = pd.DataFrame(two_class, columns=["two_class_grid", "two_class"])
    for name, region in (("one_class_grid", grid.thinned), ("one_class", grid.region)):
        table[name] = slm.permuted_maxima(design, region, start, stop, monitor.silent())
    return table


def _effort(grid: Grid, mixture: Mixture) -> tuple[int, int]:
    """How many peaks of each cheap score a permutation tries, and from how many it climbs.

    The scores say less when a small class has few members for each column, so it tries more.
    The X is short and has many more permutations, so it tries fewer.
    """
    columns = len(mixture.basis) + grid.region.genotypes.shape[1]
    more = np.clip(_ROOMY * columns / mixture.n, 1, 3)
    tried = int(more * np.clip(len(grid.places) // 10, 2, _PEAKS_TRIED))
    return tried, min(tried, int(more * _PEAKS_CLIMBED))
