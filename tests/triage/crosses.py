"""Crosses that the triage tests share, also with the processes that they start."""

import numpy as np
import pandas as pd

from qtlviz.cross.simulate import even_map, simulate_genotypes


def many_traits(count=200, n=150, hotspot=20):
    """The first `hotspot` traits have a QTL on chr 2 at 30 cM, and the next one on chr 1 at 50."""
    rng = np.random.default_rng(5)
    markers = even_map([80, 60, 70], 5, x_length=40)
    cross, x = simulate_genotypes(n, "f2", markers, [("2", 30), ("1", 50)], seed=2)
    y = rng.normal(size=(count, n))
    y[:hotspot] += 1.3 * x[:, 0]
    y[hotspot] += 2.5 * x[:, 1]
    y[rng.random(y.shape) < 0.03] = np.nan
    return cross.with_phenotypes(pd.DataFrame(y.T, cross.ids).add_prefix("gene"))
