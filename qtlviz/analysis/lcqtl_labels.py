"""The final two-class fit, with labels that mean the same in every genotype.

Each class has a free mean for each genotype. So where the classes have similar shares and SDs,
their labels can be swapped within one genotype at almost no cost in likelihood, and chance decides
which version is the maximum. The swapped one has huge QTL effects and meaningless members.
"""

from collections.abc import Iterator

import numpy as np

from qtlviz.analysis.lcqtl_grid import STRATA, Grids
from qtlviz.stats.mixture_fit import TwoClassFit, fit_two_classes

_AS_GOOD = 7.0
"""In natural log-likelihood: a lead that chance can give one labelling somewhere in a genome."""
_DOMINANCE_WEIGHT = 2.0
"""Above 1, so that opposite additive effects count as simpler than opposite overdominance."""


def final_fits(
    grids: Grids, terms: tuple[int, ...], start: np.ndarray
) -> tuple[TwoClassFit, TwoClassFit]:
    """The likeliest fit, and among those as good the one whose classes' QTL differ least."""
    design, matrix = grids.design, grids.matrix(terms)
    loci = [term for term in terms if term != STRATA]
    effects = [name for locus in loci for name in design.at(locus)[0].genotype_names]
    weights = np.where(np.array(effects, str) == "dominance", _DOMINANCE_WEIGHT, 1.0)
    genotypes = [chances for locus in loci for chances in design.probabilities(locus).T]

    def difference(fit: TwoClassFit) -> float:
        first, second = fit.coefficients[:, matrix.shape[1] - len(effects) :]
        return float(np.nansum(weights * (first - second) ** 2) / design.y.var())

    fits = [
        fit_two_classes(design.y, matrix, start, fresh=False),
        fit_two_classes(design.y, matrix),
    ]
    simplest = max(fits, key=lambda fit: fit.loglik)
    for _ in range(len(loci) + 1):
        swaps = _swapped(simplest.solution, genotypes)
        fits += [fit_two_classes(design.y, matrix, swap, fresh=False) for swap in swaps]
        likeliest = max(fits, key=lambda fit: fit.loglik)
        good = [fit for fit in fits if fit.loglik > likeliest.loglik - _AS_GOOD]
        before, simplest = simplest, min(good, key=lambda fit: round(difference(fit), 3))
        if simplest is before:
            break
    return likeliest, simplest


def _swapped(solution: np.ndarray, genotypes: list[np.ndarray]) -> Iterator[np.ndarray]:
    """For each genotype's probabilities [n], the solution with its two means exchanged."""
    for chances in genotypes:
        swap = solution.copy()
        swap[:, :-2] += chances * (solution[::-1, :-2] - solution[:, :-2])
        yield swap
