"""The stepwise search for a multiple-QTL model with one class or two (Ye et al., steps 2 to 4)."""

from dataclasses import dataclass

import numpy as np

from qtlviz.analysis.design import AUTOSOME, X_REGION
from qtlviz.analysis.lcqtl_grid import LN10, STRATA, Grids, Scores
from qtlviz.stats.mixture import Mixture, aicc, parameter_count
from qtlviz.stats.mixture_screen import Features, slopes
from qtlviz.stats.mixture_starts import by_level

LAMBDA = 1.1
"""The strength of p-gLOD's penalty."""
FLOOR = {"one_class": 1.0, "two_class": 0.85}
"""No QTL's penalty is less than this share of T."""
CLEAR = 30.0
"""Classes are clear once they beat one class with the same QTL by this much AICc."""
FURTHER = 1.32
"""What each further QTL of clear classes pays, as a multiple of the one-class T."""
ADDITIVE, WITH_DOMINANCE = 1.1, 1.6
"""The same for a QTL that can have dominance: for its additive effects alone, and for all."""

_LOWEST_CANDIDATE = 0.5
"""As a share of T."""
_MOST_CANDIDATES = 12
_MOST_A_CHROMOSOME = 3
_SEPARATE = 20.0
"""In cM: how far apart candidates lie, and how far refining may move a QTL."""
_CLOSEST = 5.0
_SUGGESTIONS = 2
_MEMBERS_A_COLUMN = 8
"""With fewer, a class can shrink onto whoever its QTL happen to fit, and is never clear."""

Loci = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Fit:
    loglik: float
    parameters: int
    solution: np.ndarray | None
    clear: bool


class Search:
    """Models of one trait for the test `one_class` or `two_class`, each a sorted tuple of loci.

    `scores` is the gLOD profile on the grid, or its summits, and `thresholds` is T by test and
    region.
    """

    def __init__(
        self,
        grids: Grids,
        mixture: Mixture,
        test: str,
        scores: Scores,
        thresholds: dict[str, dict[str, float]],
    ) -> None:
        self.grids, self.mixture, self.test, self.scores = grids, mixture, test, scores
        self.classes = 1 if test == "one_class" else 2
        self._thresholds = {
            name: np.where(grids.on_x, by_region.get(X_REGION, 0), by_region.get(AUTOSOME, 0))
            for name, by_region in thresholds.items()
        }
        self._own_glod = np.zeros(len(grids.pos))
        self._own_glod[scores.loci] = scores.glod
        self._row = {locus: row for row, locus in enumerate(scores.loci.tolist())}
        self._fits: dict[Loci, Fit] = {}
        self._fit_terms([()], None if self.classes == 1 else mixture.null.solutions[None, :1])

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
        loci = self.scores.loci
        height = self.scores.glod / self._thresholds[self.test][loci].clip(min=1e-3)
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
        visited, stalled = [model], False
        while len(model) < self.grids.design.settings.max_qtl and self._has_room(model):
            options = np.array(sorted({*candidates, *self._suggestions(model)}), int)
            if not (new := self._apart(options, model).tolist()):
                break
            larger = [tuple(sorted((*model, locus))) for locus in new]
            # Clear classes are kept. A candidate's own fit could swap their labels within one of
            # its genotypes, and that freedom is not in the price of a further QTL.
            held = [self.fit(model).solution, self._level()] if model else []
            keep = bool(model) and self.fit(model).clear
            self._fit(larger, [held if keep else [*held, self._own(locus)] for locus in new])
            best = min(larger, key=self.bic)
            worse = self.bic(best) >= self.bic(model) and self.p_glod(best) <= self.p_glod(model)
            # Two QTL of one class each sharpen the classes for the other, so look one step further.
            if worse and (stalled or not (model and self.fit(best).clear)):
                break
            stalled = worse
            visited.append(model := best)
        while model:
            smaller = [model[:i] + model[i + 1 :] for i in range(len(model))]
            self._fit(smaller, [[self.fit(model).solution, self._null()]] * len(smaller))
            visited += smaller
            model = min(smaller, key=self.bic)
        return visited

    def refined(self, model: Loci, among: np.ndarray) -> Loci:
        """Move each QTL in turn to its best position among these loci, with the others held."""
        for locus in model:
            _, moved, drop = self.moves(model, locus, among)
            model = moved[drop.argmin()]
        return model

    def moves(
        self, model: Loci, locus: int, among: np.ndarray
    ) -> tuple[np.ndarray, list[Loci], np.ndarray]:
        """Where among these loci a QTL could go, the models that this gives, and how far each
        one's log-likelihood is below the best."""
        others = tuple(other for other in model if other != locus)
        near = self._apart(among[self.grids.distance(among, locus) <= _SEPARATE], others)
        near = np.union1d(near, [locus])
        moved = [tuple(sorted((*others, place))) for place in near.tolist()]
        self._fit(moved, [[self.fit(model).solution]] * len(moved))
        loglik = np.array([self.fit(loci).loglik for loci in moved])
        # Rounded, so that loci with the same genotypes tie however the trait is scaled.
        return near, moved, np.round(loglik.max() - loglik, 5)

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
        """gLOD - lambda x the sum over QTL of T - (gLOD_j - T), each term held above a floor.

        T and gLOD_j come from fits that must find the classes with one locus alone, which sets T
        high and hides a QTL that acts in one class. Once the classes are clear neither holds, so
        only the strongest QTL must then pay in full.
        """
        loci = list(model)
        threshold = self._thresholds[self.test][loci]
        penalty = LAMBDA * (2 * threshold - self._own_glod[loci])
        penalty = np.maximum(penalty, FLOOR[self.test] * threshold)
        if len(model) > 1 and self.fit(model).clear:
            further = np.arange(len(model)) != self._own_glod[loci].argmax()
            penalty[further] = self._further_price(model)[further]
        return self.glod(model) - float(penalty.sum())

    def price(self, model: Loci, doubled: bool) -> np.ndarray:
        """The genome-wide threshold for each QTL in a model whose classes are settled: the
        one-class T, or somewhat more for a QTL with twice the effects."""
        return self._thresholds["one_class"][list(model)] * (FURTHER if doubled else 1.0)

    def bic(self, model: Loci) -> float:
        loglik, parameters = self._net(model)
        return -2 * loglik + parameters * np.log(self.mixture.n)

    def aicc(self, model: Loci) -> float:
        return aicc(self.fit(model).loglik, self.fit(model).parameters, self.mixture.n)

    def _further_price(self, model: Loci) -> np.ndarray:
        """What each QTL of clear classes would pay. One that can have dominance may forgo what
        that adds, and pay less: most QTL are nearly additive, and four effects cost much."""
        simpler = [self.grids.additive_terms(model, locus) for locus in model]
        if new := [terms for terms in simpler if terms not in self._fits]:
            self._fit_terms(new, self.solution(model)[None])
        forgone = self.fit(model).loglik - np.array([self._fits[terms].loglik for terms in simpler])
        unit = self.price(model, doubled=False)
        cheaper = np.minimum(WITH_DOMINANCE * unit, ADDITIVE * unit + forgone.clip(min=0) / LN10)
        plain = [terms == self.grids.terms(model) for terms in simpler]
        return np.where(plain, FURTHER * unit, cheaper)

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
        for i, (terms, rank) in enumerate(zip(models, fits.rank.tolist(), strict=True)):
            one = float(fits.one_class[i]), parameter_count(rank, 1)
            if self.classes == 1:
                self._fits[terms] = Fit(*one, None, False)
                continue
            two = float(fits.two_class[i]), parameter_count(rank, 2)
            n, smaller = self.mixture.n, fits.solutions[i, :, -2].min()
            clear = (
                n * smaller >= _MEMBERS_A_COLUMN * rank and aicc(*one, n) - aicc(*two, n) >= CLEAR
            )
            self._fits[terms] = Fit(*two, fits.solutions[i], clear)

    def _suggestions(self, model: Loci) -> list[int]:
        """The anchors with the best score tests in the model's own classes."""
        if not (model and self.classes == 2):
            return []
        features = Features(self.mixture, [slopes(self.mixture, self.solution(model))])
        found: list[int] = []
        for grid in self.grids.regions:
            scores, rows = grid.screen.scores(features, self.mixture.order)[0], grid.thinned.rows
            for _ in range(_SUGGESTIONS if grid is self.grids.regions[0] else 1):
                free = np.isin(rows, self._apart(rows, (*model, *found), _SEPARATE))
                found += [int(rows[np.argmax(scores * free)])] if free.any() else []
        return found

    def _apart(self, loci: np.ndarray, model: Loci, least: float = _CLOSEST) -> np.ndarray:
        """Those of the loci that keep their distance from the model's QTL."""
        return loci[(self.grids.distance(loci[:, None], list(model)) >= least).all(axis=1)]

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
        if self.scores.solutions is None or locus not in self._row:
            return self._null()
        return self.mixture.in_own_units(self.scores.solutions[self._row[locus]])
