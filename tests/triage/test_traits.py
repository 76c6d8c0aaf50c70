import numpy as np
import pandas as pd
import pytest
from scipy import stats

from qtlviz.analysis.traits import shapes, trait_columns, trait_values
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits

N = 200


def test_ids_dates_and_batches_are_told_from_traits():
    rng = np.random.default_rng(0)
    counts = rng.poisson(30, N)
    traits = {
        "weight": rng.normal(size=N),
        "Id2": counts,
        "lipid": counts,
        "heading date": counts + 60,
        "LITTER.SIZE": rng.poisson(8, N),
        "hot plate": counts,
        "tiller number": counts,
        "mistyped": ["1.2.3", *rng.normal(size=N - 1).astype(str)],
    }
    others = {
        "MouseID": (rng.integers(1, 10**6, N), "an ID"),
        "MOTHER.ID": (counts, "an ID"),
        "code": (rng.permutation(N) + 5000, "an ID"),
        "name": ([f"m{i}" for i in range(N)], "an ID"),
        "islet_batch": (counts % 4, "a batch or group number"),
        "Cage No.": (counts, "a batch or group number"),
        "SAC.DATE": (counts + 38500, "a date"),
        "weaned": (20050701 + counts % 28, "a date"),
        "tested": (pd.date_range("2020-01-01", periods=N), "a date"),
        "colour": (np.where(counts > 30, "black", "agouti"), "text"),
        "passed": (counts > 30, "true or false"),
        "blank": (np.full(N, np.nan), "empty"),
    }
    cross = simulate_genotypes(N, markers=even_map([20]))[0]
    cross = with_traits(cross, **traits, **{name: pair[0] for name, pair in others.items()})
    columns = trait_columns(cross)
    assert columns.traits == tuple(traits)
    assert columns.left_out == {"sex": "sex or cross direction"} | {
        name: pair[1] for name, pair in others.items()
    }
    assert "'SAC.DATE', 'weaned', 'tested' (a date)" in columns.note()
    assert np.isnan(trait_values(cross, ["weight", "mistyped"])).sum(axis=1).tolist() == [0, 1]


def test_each_flag_marks_its_own_shape():
    rng = np.random.default_rng(1)
    normal = rng.normal(size=N)
    traits = {
        "": normal,
        "skew": stats.gamma.ppf((np.arange(N) + 0.5) / N, 2),
        "outliers": np.r_[normal[2:], -9, 9],
        "spike": normal.clip(max=1),
        "few values": rng.integers(0, 4, N),
    }
    values = np.array([*traits.values(), (normal * 3).round(), np.full(N, np.nan)])
    values[:, :7] = np.nan
    table = shapes(values)
    assert table["flags"].tolist() == [*traits, "", ""]
    assert table["n"].tolist() == [N - 7] * 6 + [0]
    assert table["skewness"][:6].to_numpy() == pytest.approx(stats.skew(values[:6, 7:], axis=1))
    assert table.loc[3, ["mode", "mode_count"]].tolist() == [1, (normal[7:] >= 1).sum()]
    assert table.loc[2, "outlier_count"] == 2
