"""The search, the classes and the verdict, against a simulation's truth."""

import threading

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.analysis.design import prepare
from qtlviz.analysis.followup.multiple_qtl import one_class_qtl
from qtlviz.analysis.lcqtl import add_verdict
from qtlviz.analysis.settings import Settings
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.errors import Cancelled
from qtlviz.runtime import codec

QUICK = {"permutations": 40, "reruns": 19}
N = 400


def genotypes(loci=(("1", 30.0), ("2", 20.0)), n=N, x_length=0.0, seed=0):
    rng = np.random.default_rng(seed)
    markers = even_map((60, 60, 60), x_length=x_length)
    return *simulate_genotypes(n, "f2", markers, loci, seed=rng), rng


@pytest.fixture(scope="module")
def truth():
    """On chr 1 the classes' effects cancel. Chr 2 acts in both."""
    cross, x, rng = genotypes()
    first = rng.permutation(N) < 0.3 * N
    y = np.where(first, 7 + 1.4 * x[:, 0], -0.6 * x[:, 0]) + 1.5 * x[:, 1] + rng.normal(size=N)
    return with_traits(cross, y=y), first


@pytest.fixture(scope="module")
def result(truth):
    return qv.scan_lcqtl(truth[0], "y", **QUICK)


def test_finds_the_classes_and_their_qtl(truth, result):
    cross, first = truth
    assert result.verdict == "distinct_classes"
    assert result.finding().startswith("Two classes with different QTL effects. QTL on chr 1")
    assert f"Delta AICc is {result.delta_aicc:.1f}" in result.finding()
    assert result.qtl["chr"].tolist() == ["1", "2"]
    np.testing.assert_allclose(result.qtl["pos"], [30, 20], atol=7.5)
    assert ((result.assigned[cross.ids] == 1) == first).mean() > 0.97
    np.testing.assert_allclose(result.posterior.sum(axis=1), 1)
    effects = result.classes.coefficients.query("term.str.endswith('additive')")
    by_class = effects[effects["group"] != "everyone"]
    assert (abs(by_class["estimate"] - [1.4, 1.5, -0.6, 1.5]) < 3 * by_class["se"]).all()


def test_class_scans_are_standard_scans_and_mark_class_only_qtl(truth, result):
    others = result.assigned.index[result.assigned != 1]
    alone = qv.scan_slm(truth[0], "y", exclude=others, permutations=0)
    np.testing.assert_allclose(result.class_scan.lod["class_1"], alone.lod["slm"], atol=1e-8)
    marked = result.class_peaks().groupby("chr")["class_only"].agg(list).to_dict()
    assert marked == {"1": [True, True], "2": [False, False]}


def test_variance_explained_is_near_the_truth(truth, result):
    explained = result.variance_explained()
    genetic = 0.5 * (np.array([1.4, 0.6]) ** 2 + 1.5**2)
    np.testing.assert_allclose(explained[["class_1", "class_2"]], genetic / (genetic + 1), atol=0.1)
    overall = genetic @ [0.3, 0.7] / truth[0].phenotypes["y"].var()
    assert explained["qtl"] == pytest.approx(overall, abs=0.03)


def test_noise_explains_nothing_though_the_papers_figure_is_high():
    cross, _, rng = genotypes()
    result = qv.scan_lcqtl(with_traits(cross, y=rng.uniform(size=N)), "y", **QUICK)
    explained = result.variance_explained()
    assert result.verdict == "mixture_only"
    assert result.qtl.empty
    assert result.class_peaks().empty
    assert explained["qtl"] == 0
    assert explained["paper"] > 0.5
    assert explained["paper_null"] == pytest.approx(explained["paper"], abs=0.1)


def test_the_verdict_can_be_added_later_and_stored(truth, result):
    partial = qv.scan_lcqtl(truth[0], "y", permutations=40, reruns=0)
    assert partial.verdict is None
    assert partial.delta_aicc == result.delta_aicc
    stored = codec.decode(codec.encode(partial, truth[0]), truth[0])
    later = add_verdict(stored, 19)
    assert (later.verdict, later.settings) == (result.verdict, result.settings)
    for name, test in result.nulls.items():
        np.testing.assert_array_equal(later.nulls[name].reruns, test.reruns)
    pd.testing.assert_frame_equal(later.class_peaks(), result.class_peaks())


def test_a_strong_variance_qtl_is_not_called_distinct_classes():
    cross, x, rng = genotypes()
    y = x[:, 0] + np.exp(0.6 * x[:, 0]) * rng.normal(size=N)
    result = qv.scan_lcqtl(with_traits(cross, y=y), "y", **QUICK)
    assert result.paper_reading == "strong"
    assert result.verdict == "classes_or_variance"


@pytest.mark.parametrize("seed", range(3))
def test_even_classes_keep_their_labels_in_every_genotype(seed):
    cross, x, rng = genotypes(seed=seed)
    cross = with_traits(cross, y=4 * cross.is_male + 0.8 * x[:, 0] + rng.normal(size=N))
    result = qv.scan_lcqtl(cross, "y", covariates=[], permutations=20, reruns=0)
    assert ((result.assigned[cross.ids] == 1) == cross.is_male).mean() > 0.95


def test_the_x_is_scored_against_its_strata():
    cross, x, rng = genotypes([("X", 30.0)], x_length=60)
    sexed = 3 * cross.is_male + rng.normal(size=N)
    options = {"covariates": [], "permutations": 20, "reruns": 0}
    plain = qv.scan_lcqtl(with_traits(cross, y=sexed), "y", **options)
    assert plain.lod.loc[plain.lod["chr"] == "X", "two_class"].max() < 5
    assert not plain.all_loci
    linked = qv.scan_lcqtl(with_traits(cross, y=sexed + 1.5 * x[:, 0]), "y", **options)
    assert linked.qtl["chr"].tolist() == ["X"]
    for model in linked.models.values():
        assert model.matrix.shape[1] == 2 + 2 * len(model.loci)


def test_the_one_class_search_separates_linked_qtl_and_honours_weights():
    cross, x, rng = genotypes([("1", 10.0), ("1", 50.0)])
    sd = np.where(rng.random(N) < 0.5, 1.0, 30.0)
    cross = with_traits(cross, y=x.sum(axis=1) + sd * rng.normal(size=N), w=sd**-2)
    design = prepare(cross, Settings("y", weights="w"))
    found = design.loci.iloc[list(one_class_qtl(design, {"autosome": 3.0}))]
    assert found["chr"].tolist() == ["1", "1"]
    np.testing.assert_allclose(found["pos"], [10, 50], atol=7.5)
    assert one_class_qtl(prepare(cross, Settings("y")), {"autosome": 3.0}) == ()


def test_a_spike_gets_an_explanation_and_no_classes(truth):
    cross = with_traits(truth[0], y=truth[0].phenotypes["y"].clip(upper=5))
    result = qv.scan_lcqtl(cross, "y", **QUICK)
    assert result.verdict == "mixture_only"
    assert "tied at 5, as at the limit of an assay. That is a spike" in result.finding()
    assert result.p_classes == 1
    assert result.class_scan.lod["class_1"].isna().all()


def test_what_cannot_have_two_classes_is_explained(truth):
    cross, first = truth
    batches = with_traits(cross, binary=1.0 * first, batch=[f"b{i % 80}" for i in range(N)], w=1.0)
    for trait, options, message in [
        ("binary", {}, "'binary' is binary"),
        ("y", {"exclude": cross.ids[30:]}, "30 individuals are too few for two classes"),
        ("y", {"covariates": ["batch"]}, "Remove some covariates"),
        ("y", {"weights": "w"}, "takes no weights"),
        ("y", {"reruns": 5}, "needs at least 19"),
    ]:
        with pytest.raises(qv.InputError, match=message):
            qv.scan_lcqtl(batches, trait, **options)


def test_progress_rises_to_the_end_and_cancel_stops_the_reruns(truth):
    fractions = []
    qv.scan_lcqtl(truth[0], "y", progress=lambda done, _: fractions.append(done), **QUICK)
    assert (np.diff(fractions) > -1e-9).all()
    assert fractions[-1] == pytest.approx(1)
    cancel = threading.Event()

    def stop_at_verdict(_, label):
        if label.startswith("Testing"):
            cancel.set()

    with pytest.raises(Cancelled):
        qv.scan_lcqtl(truth[0], "y", progress=stop_at_verdict, cancel=cancel, **QUICK)


def test_nzo(published):
    options = {"chromosomes": published("nzo").chromosomes[:-1], "reruns": 19}
    assert qv.scan_lcqtl(published("nzo"), "log_GLU_24", **options).delta_aicc > 12
    assert qv.scan_lcqtl(published("nzo"), "total_fat", **options).verdict == "one_class"
    capped = qv.scan_lcqtl(published("nzo"), "INS_24", **options)
    assert capped.verdict == "mixture_only"
    assert "tied at 30" in capped.finding()
