"""The final positions of a chosen model's QTL.

A peak's very top is noisy, so a QTL goes to the peak's centre of likelihood. A trait is seldom just
as the searched model has it, and a likelihood with the trait's real shape finds that centre better.
"""

import numpy as np

from qtlviz.analysis.lcqtl_grid import LN10
from qtlviz.analysis.lcqtl_search import Loci, Search
from qtlviz.analysis.transforms import best_power_scale
from qtlviz.stats.mixture import Mixture, parameter_count


def placed(search: Search, model: Loci, any_shape: bool = True) -> Loci:
    """Each QTL as near its centre as it can be within 1 LOD of the top, with the others held.

    Without `any_shape`, the centre is that of the search's own likelihood.
    """
    everywhere = np.arange(len(search.grids.pos))
    model = search.refined(model, everywhere)
    mixture = _on_best_scale(search, model) if any_shape and model else search.mixture
    for locus in model:
        near, moved, drop = search.moves(model, locus, everywhere)
        if np.ptp(pos := search.grids.pos[near]) > 0:
            support = _averaged(search, mixture, model, near, moved) if any_shape else -drop
            weights = np.exp(support - support.max()) * (np.gradient(pos) + 1e-9)
            drop = np.where(drop <= LN10, np.abs(pos - np.average(pos, weights=weights)), np.inf)
        model = moved[drop.argmin()]
    return model


def _on_best_scale(search: Search, model: Loci) -> Mixture:
    """One class is put on its best power scale. Standardising first makes that the same wherever
    the trait's zero lies."""
    if search.classes == 2:
        return search.mixture
    grids, y = search.grids, search.mixture.y
    power = best_power_scale((y - y.mean()) / y.std(), grids.matrix(grids.terms(model)))
    return Mixture(power.y, grids.covariates, precise=True)


def _averaged(
    search: Search, mixture: Mixture, model: Loci, near: np.ndarray, moved: list[Loci]
) -> np.ndarray:
    """The log-likelihood of each move, averaged by AIC over several accounts of the trait.

    They are the search's own, and a two-normal residual with QTL that move everyone's mean, or
    mean and SD. Each is taken with and without the moving QTL's dominance.
    """
    grids = search.grids
    terms = [*map(grids.terms, moved), *map(grids.additive_terms, moved, near.tolist())]
    columns, separate = grids.columns(terms), len(grids.strata) * grids.needs_strata(model)
    classes = None if search.classes == 1 else search.solution(model)[None]
    nulls = mixture.null.solutions
    starts = nulls if classes is None else np.concatenate([classes, nulls])
    start = mixture.fit(*grids.columns([grids.terms(model)]), starts, separate=separate).solutions
    own = mixture.fit(*columns, classes)
    shared = mixture.fit(*columns, start, separate=separate)
    scaled = mixture.fit(*columns, start, separate=separate, scaled=True)
    effects = own.rank - len(mixture.basis) - separate
    one, two = (np.vectorize(parameter_count)(own.rank, count) for count in (1, 2))
    accounts = [
        own.one_class - one if classes is None else own.two_class - two,
        shared.two_class - (two - effects),
        scaled.two_class - two,
    ]
    return np.logaddexp.reduce(np.nan_to_num(accounts, nan=-np.inf).reshape(-1, len(moved)))
