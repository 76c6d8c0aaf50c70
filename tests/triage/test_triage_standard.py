"""A row of the table against the single-trait scan, which is tested against R."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import qtlviz as qv
from qtlviz.analysis.triage import alone
from qtlviz.analysis.triage.sequential import Sequential, finish
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.stats.significance import Tail

MAP = even_map([60, 70, 40], 5, x_length=50)


def awkward(cross_type="f2", n=120):
    """Traits that lack from none to nine tenths of their values, a sex, or a genotype."""
    rng = np.random.default_rng(3)
    reverse = 0.3 * (cross_type == "f2")
    cross, x = simulate_genotypes(
        n, cross_type, MAP, [("1", 30), ("X", 20)], seed=1, missing=0.03, reverse_share=reverse
    )
    traits = {}
    for i, share in enumerate([0, 0, 0.05, 0.05, 0.4, 0.7, 0.87]):
        y = np.exp(0.2 * (rng.normal(size=n) + x[:, i % 2] * (i % 3) / 2))
        traits[f"t{i}"] = np.where(rng.random(n) < share, np.nan, y)
    traits["one sex"] = np.where(cross.is_male, traits["t1"], np.nan) if reverse else traits["t1"]
    traits["two genotypes"] = np.where(cross.calls[:, 6] == 1, np.nan, traits["t0"])
    traits["huge"], traits["tiny"] = traits["t2"] * 1e8 + 1e12, traits["t2"] * 1e-8
    age = np.where(rng.random(n) < 0.05, np.nan, rng.normal(60, 5, n))
    others = {"age": age, "w": rng.uniform(0.5, 2, n), "cage": rng.integers(0, 3, n)}
    return with_traits(cross, **traits, **others), list(traits)


@pytest.mark.parametrize(
    ("cross_type", "options"),
    [
        ("f2", {}),
        ("bc", {"transform": "rank"}),
        ("risib", {"transform": "boxcox", "step": 0}),
        ("f2", {"covariates": ["sex", "age", "cage"], "categorical": ["cage"], "exclude": ["7"]}),
        ("f2", {"interactive": ["sex"], "weights": "w"}),
        ("f2", {"covariates": ["c1m7"], "transform": "log", "chromosomes": ["1", "X"]}),
    ],
)
def test_lods_equal_the_single_trait_scans(cross_type, options):
    cross, traits = awkward(cross_type)
    result = qv.triage(cross, traits, ["slm"], permutations=0, **options)
    for trait, row in result.table.iterrows():
        single = qv.scan_slm(cross, trait, permutations=0, **options)
        summits = single.lod.groupby("chr", sort=False)["slm"].max()
        assert result.rows.summit_lod[traits.index(trait), 0] == pytest.approx(summits, abs=1e-5)
        assert (row["n"], row["scale"]) == (single.n, single.design.scale or "as is")
        peak = single.lod["slm"][single.design.locate(row["chr"], row["pos"])]
        assert row["lod"] == pytest.approx(peak, abs=1e-5)
    assert result.table["lod"].is_monotonic_decreasing


def test_missing_values_do_not_force_a_scan_for_each_trait(monkeypatch):
    cross, traits = awkward()
    monkeypatch.setattr(alone, "standard", lambda task: pytest.fail("scanned alone"))
    assert qv.triage(cross, traits[:6], ["slm"], permutations=50).table["p"].notna().all()


@pytest.mark.parametrize("options", [{}, {"covariates": ["age"]}, {"strata": ["cage"]}])
def test_p_values_come_from_the_single_trait_scans_permutations(options):
    cross, traits = awkward()
    table = qv.triage(cross, traits, ["slm"], permutations=300, **options).table
    ended = set()
    for trait, row in table.iterrows():
        single = qv.scan_slm(cross, trait, permutations=300, **options)
        region = "x" if row["chr"] == "X" else "autosome"
        maxima, drawn = single.maxima["slm"][region], row["slm_permutations"]
        ended.add(drawn == len(maxima))
        if drawn == len(maxima):
            assert row["p"] == pytest.approx(single.peaks(1)["p_genome"][0], rel=0.01)
        else:
            assert np.flatnonzero(maxima >= row["lod"] - 1e-4)[19] + 1 == drawn
            share = 50 / 220 if region == "x" else 170 / 220
            assert row["p"] == pytest.approx(1 - (1 - 20 / drawn) ** (1 / share))
    assert ended == {True, False}
    assert table["slm_q"].to_numpy() == pytest.approx(multipletests(table["p"], method="fdr_bh")[1])


def test_stopping_early_keeps_p_values_valid_and_is_cheap():
    rng = np.random.default_rng(0)
    tests = {i: Sequential(value, 1000) for i, value in enumerate(rng.gumbel(3, 0.45, 2000))}
    finish(tests, lambda wanted: {i: rng.gumbel(3, 0.45, len(r)) for i, r in wanted.items()})
    p = np.array([test.p() for test in tests.values()])
    for alpha in (0.01, 0.05, 0.2):
        assert abs((p <= alpha).mean() - alpha) < 3 * np.sqrt(alpha * (1 - alpha) / len(p))
    assert np.mean([len(test.maxima) for test in tests.values()]) < 120
    best = min(tests.values(), key=Sequential.p)
    assert (len(best.maxima), best.p()) == (1000, Tail(best.maxima).p(best.observed))


def test_a_trait_that_cannot_be_scanned_gets_its_reason():
    cross, _ = awkward()
    y, n = cross.column("t0").to_numpy(), 120
    bad = {
        "flat": (np.full(n, 2.5), "2.5 in everyone"),
        "rare": (np.where(np.arange(n) < 4, y, np.nan), "Only 4 individuals"),
        "typo": (["1..5", *y[1:].astype(str)], "has '1..5'"),
        "infinite": (np.r_[y[1:], np.inf], "has 'inf'"),
        "negative": (y - 1, "A log needs values above 0"),
        "by sex": (cross.is_male + 1.5, "account for all"),
    }
    cross = with_traits(cross, **{name: values for name, (values, _) in bad.items()})
    result = qv.triage(
        cross, methods="slm", transform="log", permutations=40, covariates=["sex", "age"]
    )
    for name, (_, reason) in bad.items():
        assert reason in result.table.at[name, "reason"]
    assert set(result.table.index[-len(bad) :]) == set(bad)
    assert result.table[["q", "lod", "chr"]].tail(len(bad)).isna().all(axis=None)
    assert result.table["q"].iloc[: -len(bad)].notna().all()
    assert not {"cage", "sex", "pgm", "age"} & set(result.table.index)
    assert "'cage' (a batch or group number)" in result.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"traits": ["t00"]}, "Did you mean 't0'"),
        ({"traits": []}, "no trait to scan"),
        ({"methods": ["dlgm"]}, "Did you mean 'dglm'"),
        ({"methods": []}, "at least one method"),
        ({"covariates": ["agee"]}, "Did you mean 'age'"),
        ({"weights": "w"}, "leave lcqtl out"),
        ({"permutation": 5}, "Did you mean 'permutations'"),
        ({"executor": "a cluster"}, "must be a Dask Client"),
    ],
)
def test_bad_settings_stop_the_run_at_once(arguments, message):
    with pytest.raises(qv.InputError, match=message):
        qv.triage(awkward()[0], **arguments)


def test_real_traits_with_few_strains_match(published):
    cross = published("bxd")
    names = cross.phenotypes.columns[::400]
    table = qv.triage(cross, names, ["slm"], step=0, permutations=0).table.dropna(subset="lod")
    single = [qv.scan_slm(cross, t, step=0, permutations=0).lod["slm"].max() for t in table.index]
    assert len(table) > 8
    pd.testing.assert_series_equal(table["lod"], pd.Series(single, table.index, name="lod"))
