"""The verdict: the whole search, rerun on traits that are rebuilt without hidden classes.

Delta AICc mostly measures how far a trait is from normal. So the trait and each rerun are judged
instead by how much better two classes fit than a rival that has the same QTL and the same
two-normal shape, and that holds if the null does.
"""

from dataclasses import dataclass, replace

import numpy as np

from qtlviz.analysis.lcqtl_grid import LN10, STRATA, Grids, Scores
from qtlviz.analysis.lcqtl_result import LcqtlResult, NullTest
from qtlviz.analysis.lcqtl_search import Loci, Search
from qtlviz.analysis.transforms import best_power_scale
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor
from qtlviz.stats import dglm
from qtlviz.stats.mixture import Mixture
from qtlviz.stats.mixture_fit import posterior_variance_explained
from qtlviz.stats.mixture_screen import all_features
from qtlviz.stats.resampling import besag_clifford_p, permutations

STATISTICS = {
    "A": "LOD gained by giving each class its own QTL effects",
    "B": "LOD gained by two classes over a variance QTL",
}
_STREAMS = {"A": 11, "B": 12}
_FEWEST_EXCEEDING = 5
"""Two would settle 39 reruns. A few more give a usable p-value and picture."""
_PEAKS_TRIED = 7
_PEAKS_CLIMBED = 4
_BATCH = 4


@dataclass(frozen=True)
class Evidence:
    """What one search of one trait found."""

    gain: float
    paper_variance: float


def judged(result: LcqtlResult, grids: Grids, monitor: Monitor) -> LcqtlResult:
    """The result with its verdict. Null A is always run, for the paper's variance explained."""
    reruns = result.settings.reruns
    nulls = {"A": Null(result, grids, "A").test(reruns, monitor.part(0, 0.5, "Testing one model"))}
    if result.paper_reading != "strong":
        verdict = "one_class"
    elif not (result.may_have_classes and nulls["A"].beaten):
        verdict = "mixture_only"
    else:
        part = monitor.part(0.5, 1, "Testing a variance QTL")
        nulls["B"] = Null(result, grids, "B").test(reruns, part)
        verdict = "distinct_classes" if nulls["B"].beaten else "classes_or_variance"
    monitor.report(1.0)
    notes = [
        f"The fit behind null {name} did not converge."
        for name in nulls
        if not nulls[name].converged
    ]
    return replace(result, verdict=verdict, nulls=nulls, notes=(*result.notes, *notes))


class Null:
    """Traits rebuilt as fitted means plus fitted SDs times permuted standardised residuals.

    Under A, one genetic model, the trait is on its best power scale and the SD depends only on
    the covariates. Under B, a variance QTL, it is on the user's scale and the SD depends on the
    QTL too. The QTL are those of both final models.
    """

    def __init__(self, result: LcqtlResult, grids: Grids, name: str) -> None:
        self.name, self._grids, self._thresholds = name, grids, result.grid_thresholds
        design = grids.design
        mean = grids.matrix(grids.terms(result.all_loci))
        y, self.scale = design.y, ""
        self.observed = self._search(y).gain
        if name == "A":
            power = best_power_scale(y, mean)
            y, self.scale = power.y, f"{power.family} {power.power:g}"
            # One model on either scale is one model. A power that evens out skewed residuals
            # makes additive QTL change the spread, and that must not count for classes.
            self.observed = min(self.observed, self._search(y).gain)
        covariates = np.c_[grids.covariates, design.regions[-1].variance]
        self._fit = dglm.fit(y, mean, covariates if name == "A" else np.c_[covariates, mean])
        self._residuals = (y - self._fit.fitted) / self._fit.sd

    def draw(self, start: int, stop: int, monitor: Monitor | None = None) -> list[Evidence]:
        """Reruns `start` to `stop`. Each depends only on the seed and its number."""
        design = self._grids.design
        orders = permutations(design.strata, design.settings.seed, start, stop, _STREAMS[self.name])
        traits = self._fit.fitted + self._fit.sd * self._residuals[orders]
        return pool.run(self._search, traits, monitor)

    def test(self, reruns: int, monitor: Monitor) -> NullTest:
        """Draw up to `reruns`, and stop once so many reach the trait that the null must stand."""
        enough = max(_FEWEST_EXCEEDING, reruns // 20 + 2)
        drawn, exceeded = list[Evidence](), 0
        while len(drawn) < reruns and exceeded < enough:
            stop = min(reruns, len(drawn) + max(enough - exceeded, _BATCH))
            for evidence in self.draw(len(drawn), stop, monitor.silent()):
                if exceeded < enough:
                    drawn.append(evidence)
                    exceeded += evidence.gain >= self.observed
            monitor.report(len(drawn) / reruns)
        return NullTest(
            name=self.name,
            scale=self.scale,
            statistic=STATISTICS[self.name],
            observed=self.observed,
            reruns=np.array([evidence.gain for evidence in drawn]),
            p=besag_clifford_p(exceeded, len(drawn), enough),
            paper_variance=np.array([evidence.paper_variance for evidence in drawn]),
            converged=self._fit.converged,
        )

    def _search(self, y: np.ndarray) -> Evidence:
        grids = self._grids
        mixture = Mixture(y, grids.covariates)
        two, loci = _two_class_model(grids, mixture, self._thresholds)
        solution = two.solution(loci)
        means, posterior = mixture.in_trait_units(solution)[:, :-2], mixture.posterior(solution)
        gain = _gain_over_rival(two, loci, scaled=self.name == "B")
        return Evidence(gain, posterior_variance_explained(y, means, posterior))


def _gain_over_rival(two: Search, loci: Loci, scaled: bool) -> float:
    """The penalised LOD of a two-class model less that of its best rival.

    In the rival each QTL moves everyone's mean alike and, if `scaled`, everyone's SD. It may drop
    QTL, and both sides pay for those they keep. Otherwise a false QTL that only just got into the
    model would count as a large gain.
    """
    if not loci:
        return 0.0
    grids, mixture = two.grids, two.mixture
    strata = (STRATA,) if grids.needs_strata(loci) else ()
    starts = np.concatenate([two.solution(loci)[None], mixture.null.solutions])

    def penalised(models: list[Loci]) -> np.ndarray:
        columns = grids.columns([strata + model for model in models])
        separate = len(strata) * len(grids.strata)
        fits = mixture.fit(*columns, starts, separate=separate, scaled=scaled)
        return fits.two_class / LN10 - [two.price(model, scaled).sum() for model in models]

    rival, best = loci, penalised([loci])[0]
    while rival:
        smaller = [rival[:i] + rival[i + 1 :] for i in range(len(rival))]
        if (scores := penalised(smaller)).max() <= best:
            break
        rival, best = smaller[scores.argmax()], scores.max()
    return float(two.fit(loci).loglik / LN10 - two.price(loci, True).sum() - best)


def _two_class_model(
    grids: Grids, mixture: Mixture, thresholds: dict[str, dict[str, float]]
) -> tuple[Search, Loci]:
    """Steps 1 to 4 on the grid, with two-class fits only where cheap scores point."""
    own = [
        mixture
        if grid.region.mean.shape[1] == len(mixture.basis)
        else Mixture(mixture.y, grid.region.mean)
        for grid in grids.regions
    ]
    lods = [
        Scores(grid.thinned.rows, trait.lod(grid.columns, grid.models(grid.places)))
        for grid, trait in zip(grids.regions, own, strict=True)
    ]
    start = Search(grids, mixture, "one_class", Scores.joined(lods), thresholds).best()
    summits = []
    for grid, trait in zip(grids.regions, own, strict=True):
        features = all_features(trait)
        tops, glod, fits = grid.summits(trait, features, _PEAKS_TRIED, _PEAKS_CLIMBED, start)
        summits.append(Scores(grid.thinned.rows[tops], glod, trait.in_trait_units(fits)))
    two = Search(grids, mixture, "two_class", Scores.joined(summits), thresholds)
    return two, two.refined(two.best(start), grids.anchors)
