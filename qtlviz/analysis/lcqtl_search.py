"""The stepwise search for a multiple-QTL model with one class or two (Ye et al., steps 2 to 4)."""

from dataclasses import dataclass

import numpy as np

from qtlviz.analysis import slm
from qtlviz.analysis.design import AUTOSOME, X_REGION, Design
from qtlviz.analysis.lcqtl_grid import LN10, STRATA, Grids, Scores
from qtlviz.stats.mixture import Mixture, aicc, parameter_count
from qtlviz.stats.mixture_starts import by_level

LAMBDA = {1: 1.0, 2: 1.0}
"""The strength of p-gLOD's penalty, by the number of classes."""
FLOOR = 0.7
"""No QTL's penalty is less than this share of T."""

_LOWEST_CANDIDATE = 0.5
"""As a share of T."""
_MOST_CANDIDATES = 12
_MOST_A_CHROMOSOME = 3
_SEPARATE = 20.0
"""In cM: how far apart candidates lie, and how far refining may move a QTL."""
_CLOSEST = 5.0

Loci = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Fit:
    loglik: float
    parameters: int
    solution: np.ndarray | None


class Search:
    """Models of one trait with a given number of classes. A model is a sorted tuple of loci.

    `scores` is the gLOD profile on the grid, or its summits, and `thresholds` is T by region.
    """

    def __init__(
        self,
        grids: Grids,
        mixture: Mixture,
        classes: int,
        scores: Scores,
        thresholds: dict[str, float],
    ) -> None:
        self.grids, self.mixture, self.classes, self.scores = grids, mixture, classes, scores
        by_region = [thresholds.get(region, np.inf) for region in (AUTOSOME, X_REGION)]
        self._thresholds = np.where(grids.on_x[scores.loci], by_region[1], by_region[0])
        self._row = {locus: row for row, locus in enumerate(scores.loci.tolist())}
        self._fits: dict[Loci, Fit] = {}
        self._fit_terms([()], None if classes == 1 else mixture.null.solutions[None, :1])

    def best(self, start: Loci = ()) -> Loci:
        """The model with the highest p-gLOD among those that stepwise selection visits, from no
        QTL and from the peaks nearest to `start`."""
        candidates = self.candidates()
        visited = self.stepwise((), candidates)
        if seed := self._nearest_peaks(start, candidates):
            self._fit([seed], [[self._null(), *map(self._own, seed), self._level()]])
            visited += self.stepwise(seed, sorted({*candidates, *seed}))
        return max(visited, key=self.p_glod)

    def candidates(self) -> list[int]:
        """The profile's separate high peaks."""
        loci, height = self.scores.loci, self.scores.glod / self._thresholds
        free, found = height >= _LOWEST_CANDIDATE, list[int]()
        while free.any() and len(found) < _MOST_CANDIDATES:
            found.append(int(loci[np.argmax(np.where(free, height, -np.inf))]))
            distance = self.grids.distance(loci, found[-1])
            linked = np.isfinite(self.grids.distance(np.array(found), found[-1])).sum()
            free &= distance >= (_SEPARATE if linked < _MOST_A_CHROMOSOME else np.inf)
        return found

    def stepwise(self, model: Loci, candidates: list[int]) -> list[Loci]:
        """Forward selection by BIC, then backward elimination. Returns every model on the way,
        which covers each smaller maximum number of QTL."""
        visited = [model]
        while len(model) < self.grids.design.settings.max_qtl and self._has_room(model):
            if not (new := [locus for locus in candidates if locus not in model]):
                break
            larger = [tuple(sorted((*model, locus))) for locus in new]
            held = [self.fit(model).solution, self._level()] if model else []
            self._fit(larger, [[*held, self._own(locus)] for locus in new])
            best = min(larger, key=self.bic)
            if self.bic(best) >= self.bic(model) and self.p_glod(best) <= self.p_glod(model):
                break
            visited.append(model := best)
        while model:
            smaller = [model[:i] + model[i + 1 :] for i in range(len(model))]
            self._fit(smaller, [[self.fit(model).solution, self._null()]] * len(smaller))
            visited += smaller
            model = min(smaller, key=self.bic)
        return visited

    def refined(self, model: Loci, among: np.ndarray, rounds: int) -> Loci:
        """Move each QTL in turn to its best position among these loci, with the others held."""
        for _ in range(rounds):
            before = model
            for locus in before:
                others = tuple(other for other in model if other != locus)
                near = among[self.grids.distance(among, locus) <= _SEPARATE]
                for other in others:
                    near = near[self.grids.distance(near, other) >= _CLOSEST]
                moved = [model] + [tuple(sorted((*others, place))) for place in near.tolist()]
                self._fit(moved, [[self.fit(model).solution]] * len(moved))
                # Rounded, so that loci with the same genotypes tie however the trait is scaled.
                model = max(moved, key=lambda loci: round(self.fit(loci).loglik, 6))
            if model == before:
                break
        return model

    def fit(self, model: Loci) -> Fit:
        return self._fits[self.grids.terms(model)]

    def solution(self, model: Loci) -> np.ndarray:
        """The classes that a two-class search fitted."""
        solution = self.fit(model).solution
        assert solution is not None
        return solution

    def glod(self, model: Loci) -> float:
        return self._net(model)[0] / LN10

    def p_glod(self, model: Loci) -> float:
        """gLOD - lambda x the sum over QTL of T - (gLOD_j - T), each term held above a floor."""
        penalty = 0.0
        for row in map(self._row.__getitem__, model):
            threshold, own = self._thresholds[row], self.scores.glod[row]
            penalty += max(LAMBDA[self.classes] * (2 * threshold - own), FLOOR * threshold)
        return self.glod(model) - penalty

    def bic(self, model: Loci) -> float:
        loglik, parameters = self._net(model)
        return -2 * loglik + parameters * np.log(self.mixture.n)

    def aicc(self, model: Loci) -> float:
        return aicc(self.fit(model).loglik, self.fit(model).parameters, self.mixture.n)

    def _net(self, model: Loci) -> tuple[float, int]:
        """The log-likelihood and parameters that a model's QTL add. The X strata, which come
        with an X QTL, earn it no credit."""
        pairs = [(self.fit(model), self._fits[()])]
        if self.grids.needs_strata(model):
            rest = self._autosomal(model)
            pairs.append((self._fits[rest], self._fits[(STRATA, *rest)]))
        gain = sum(larger.loglik - smaller.loglik for larger, smaller in pairs)
        return gain, sum(larger.parameters - smaller.parameters for larger, smaller in pairs)

    def _fit(self, models: list[Loci], starts: list[list[np.ndarray | None]]) -> None:
        """Fit the models not yet seen, each from its list of starts."""
        wanted = {}
        for model, own in zip(models, starts, strict=True):
            wanted[self.grids.terms(model)] = own
            if self.grids.needs_strata(model):
                rest = self._autosomal(model)
                wanted |= {rest: own, (STRATA, *rest): own}
        if new := [terms for terms in wanted if terms not in self._fits]:
            self._fit_terms(new, None if self.classes == 1 else np.array([wanted[t] for t in new]))

    def _fit_terms(self, models: list[Loci], starts: np.ndarray | None) -> None:
        columns, rows = self.grids.columns(models)
        if self.grids.design.weights is not None:
            columns *= np.sqrt(self.grids.design.weights)
        fits = self.mixture.fit(columns, rows, starts)
        logliks = (fits.one_class if self.classes == 1 else fits.two_class).tolist()
        for i, (terms, rank) in enumerate(zip(models, fits.rank.tolist(), strict=True)):
            solution = None if self.classes == 1 else fits.solutions[i]
            self._fits[terms] = Fit(logliks[i], parameter_count(rank, self.classes), solution)

    def _nearest_peaks(self, loci: Loci, candidates: list[int]) -> Loci:
        """For each locus the candidate near it, or failing that the nearest scored locus."""
        found = set()
        for locus in loci:
            for options in (np.array(candidates, int), self.scores.loci):
                distance = self.grids.distance(options, locus)
                if (distance < _SEPARATE).any():
                    found.add(int(options[distance.argmin()]))
                    break
        seed = tuple(sorted(found))
        while seed and not self._has_room(seed[:-1]):
            seed = seed[:-1]
        return seed

    def _has_room(self, model: Loci) -> bool:
        """Whether one more QTL would still leave three individuals for each parameter."""
        columns = max(grid.region.genotypes.shape[1] for grid in self.grids.regions)
        rank = len(self.mixture.basis) + columns * (len(model) + 1)
        return not model or 3 * parameter_count(rank, self.classes) <= self.mixture.n

    def _autosomal(self, model: Loci) -> Loci:
        return tuple(locus for locus in model if not self.grids.on_x[locus])

    def _null(self) -> np.ndarray | None:
        return self._fits[()].solution

    def _level(self) -> np.ndarray | None:
        return None if self.classes == 1 else by_level(self.mixture.n)[0]

    def _own(self, locus: int) -> np.ndarray | None:
        if self.scores.solutions is None:
            return None
        return self.mixture.in_own_units(self.scores.solutions[self._row[locus]])


def one_class_qtl(design: Design, thresholds: dict[str, float]) -> Loci:
    """The rows of `design.loci` in the best ordinary multiple-QTL model.

    `thresholds` holds the standard scan's 5% LOD by region. Weights are honoured.
    """
    grids = Grids(design)
    root = np.ones(design.n) if design.weights is None else np.sqrt(design.weights)
    mixture = Mixture(design.y * root, grids.covariates * root[:, None], precise=True)
    everywhere = np.arange(len(design.loci))
    search = Search(grids, mixture, 1, Scores(everywhere, slm.profile(design)), thresholds)
    return search.refined(search.best(), everywhere, rounds=3)
