"""Which QTL a search keeps and where it puts them, against a simulation's truth."""

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.analysis import slm
from qtlviz.analysis.design import prepare
from qtlviz.analysis.lcqtl_grid import Grids, Scores
from qtlviz.analysis.lcqtl_positions import placed
from qtlviz.analysis.lcqtl_search import Search
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.stats.mixture import Mixture

N, WHERE = 400, 41.0
SHAPES = {
    "heavy": lambda rng, x: 0.6 * x + rng.standard_t(2.5, N),
    "lognormal": lambda rng, x: np.exp(0.45 * x + rng.normal(size=N)),
    "variance": lambda rng, x: 0.4 * x + np.exp(0.4 * x) * rng.normal(size=N),
}


def errors(shape, seed):
    """How far from the truth the QTL is put, with and without regard to the trait's shape."""
    rng = np.random.default_rng(seed)
    cross, x = simulate_genotypes(N, "f2", even_map((80,)), [("1", WHERE)], seed=rng)
    design = prepare(with_traits(cross, y=SHAPES[shape](rng, x[:, 0])), qv.Settings("y"))
    grids, lod = Grids(design), slm.profile(design)
    scores, thresholds = Scores(np.arange(len(lod)), lod), {"one_class": {"autosome": 3.0}}
    search = Search(grids, Mixture(design.y, grids.covariates), "one_class", scores, thresholds)
    model = search.best()
    if len(model) != 1:
        return [np.nan, np.nan]
    return [abs(grids.pos[placed(search, model, shaped)[0]] - WHERE) for shaped in (True, False)]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_traits_shape_helps_to_place_its_qtl(shape):
    shaped, plain = np.nanmean([errors(shape, seed) for seed in range(40)], axis=0)
    assert shaped < plain


@pytest.fixture(scope="module")
def overdominant():
    """Clear classes, with a QTL on chr 2 that has no additive effect and acts in one of them."""
    rng = np.random.default_rng(0)
    loci = [("1", 30.0), ("2", 20.0)]
    cross, x = simulate_genotypes(N, "f2", even_map((60, 60, 60)), loci, seed=rng)
    first = rng.random(N) < 0.35
    y = np.where(first, 6 + 1.4 * (x[:, 1] == 0), 1.5 * x[:, 0]) + rng.normal(size=N)
    return cross, y


def qtl_of(cross, y):
    result = qv.scan_lcqtl(with_traits(cross, y=y), "y", permutations=40, reruns=0)
    return pd.concat({test: model.qtl for test, model in result.models.items()})


def test_a_further_qtl_with_only_dominance_is_kept(overdominant):
    qtl = qtl_of(*overdominant).loc["two_class"]
    assert qtl["chr"].tolist() == ["1", "2"]
    np.testing.assert_allclose(qtl["pos"], [30, 20], atol=7.5)


def test_positions_do_not_depend_on_the_traits_zero_or_units(overdominant):
    cross, y = overdominant
    pd.testing.assert_frame_equal(qtl_of(cross, y), qtl_of(cross, 1e4 * (y + 5)), atol=1e-4)
