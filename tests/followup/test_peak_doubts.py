"""Whether a peak is an artefact of scale or of a few individuals, and where it lies."""

from dataclasses import replace

import numpy as np
import pytest

import qtlviz as qv
from qtlviz.cross.simulate import even_map, with_traits

MAP = even_map([60, 60], spacing=10, x_length=40)
QUICK = {"step": 0, "permutations": 100}


def simulated(n=250, seed=0, **effects):
    return qv.simulate_cross(n, "f2", [qv.Qtl("1", 30, **effects)], markers=MAP, seed=seed).cross


@pytest.fixture(scope="module")
def lognormal():
    cross = simulated(400, additive=1.5)
    return with_traits(cross, y=np.exp(0.3 * cross.phenotypes["y"]))


@pytest.mark.parametrize(
    ("method", "test", "chromosome"),
    [("slm", "slm", "1"), ("dglm", "vqtl", "1"), ("dglm", "mqtl", "X")],
)
def test_each_scale_gives_what_a_whole_scan_on_it_gives(lognormal, method, test, chromosome):
    settings = qv.Settings("y", method, step=0, permutations=300)
    peak = qv.choose_peak(qv.scan(lognormal, settings), chromosome, 30, test)
    answer = qv.compare_scales(peak)
    assert len(answer.scales) == 5
    for name in ("log", "rank-normal"):
        scan = qv.scan(lognormal, settings.replace(transform=answer.scales[name][0]))
        row = answer.table.set_index(["scale", "test"]).loc[name, test]
        assert row["lod"] == pytest.approx(scan.lod.at[peak.row, test])
        assert row["p_genome"] == pytest.approx(scan.p_genome().at[peak.row, test], rel=1e-4)


def test_a_mean_qtl_on_a_lognormal_scale_is_a_false_variance_qtl(lognormal):
    scan = qv.scan_dglm(lognormal, "y", **QUICK)
    assert (
        "may be an artefact" in qv.compare_scales(qv.choose_peak(scan, "1", 30, "vqtl")).finding()
    )
    joint = qv.compare_scales(qv.choose_peak(scan, "1", 30, "mvqtl")).finding()
    assert "no artefact of scale" in joint and "Its effect on the variance is" in joint


def test_a_scale_that_the_values_forbid_says_why():
    cross = simulated(additive=0.8)
    counts = np.random.default_rng(0).poisson(np.exp(0.5 * cross.phenotypes["y"]))
    answer = qv.compare_scales(qv.scan_slm(with_traits(cross, y=counts), "y", **QUICK))
    table = answer.table.set_index("scale")
    assert table.index[table["lod"].isna()].tolist() == ["log", "Box-Cox"]
    assert "goes down to 0" in table.at["log", "refused"]
    assert table.at["Poisson", "p_genome"] < 0.05
    assert [note.text for note in answer.plot().layout.annotations] == ["not<br>allowed"] * 2


def test_bailey_s_variance_peak_holds_on_every_scale(published, reference):
    cross = published("bailey")
    low = cross.ids[cross.phenotypes["TOTREAR"] < 10]
    scan = qv.scan_dglm(cross, "TOTREAR", transform=0.25, exclude=low, step=0, permutations=0)
    peak = qv.choose_peak(scan)
    assert (peak.marker, peak.test) == ("2.65.484", "vqtl")
    answer = qv.compare_scales(replace(peak, settings=peak.settings.replace(permutations=200)))
    assert "no artefact of scale" in answer.finding()
    lods = answer.table[answer.table["test"] == "vqtl"].set_index("scale")["lod"]
    assert len(lods.dropna()) == 7
    for scale, file in (("power 0.25", "bailey_dglm.csv"), ("Poisson", "bailey_poisson.csv")):
        expected = reference(file).set_index("marker").at["2.65.484", "vqtl"]
        assert lods[scale] == pytest.approx(expected, abs=1e-3)


def test_two_mice_drive_bailey_s_variance_peak(published):
    cross = published("bailey")
    scan = qv.scan_dglm(cross, "TOTREAR", transform=0.25, **QUICK)
    answer = qv.peak_influence(qv.choose_peak(scan, "2", 38.6, "vqtl"))
    assert set(answer.drivers) == set(cross.ids[cross.phenotypes["TOTREAR"] < 10])
    # With the two in, the threshold is near 10. The verdict must not use that one.
    assert "from 7.55 to 4.26, which is significant" in answer.finding()


@pytest.mark.parametrize(("method", "test"), [("slm", "slm"), ("dglm", "mqtl"), ("dglm", "mvqtl")])
def test_leaving_one_out_is_a_scan_that_excludes_it(method, test):
    cross = with_traits(simulated(120, additive=0.6, log_sd=0.2), w=np.linspace(1, 3, 120))
    settings = qv.Settings("y", method, weights="w", step=0, permutations=0)
    peak = qv.choose_peak(qv.scan(cross, settings), "1", 30, test)
    for row in qv.peak_influence(peak).table.iloc[[0, 60, -1]].itertuples():
        scan = qv.scan(cross, settings.replace(exclude=[row.id]))
        assert row.lod_without == pytest.approx(scan.lod.at[peak.row, test], abs=1e-3)


def test_planted_outliers_are_named_and_a_real_qtl_has_no_drivers():
    real = qv.peak_influence(qv.scan_dglm(simulated(log_sd=0.4), "y", permutations=0))
    assert real.drivers == () and real.finding().startswith("No outlier drives")

    cross = simulated()
    planted = cross.ids[cross.genotypes["c1m4"] == "BB"][:2]
    cross = with_traits(cross, y=cross.phenotypes["y"].mask(cross.ids.isin(planted), 8.0))
    answer = qv.peak_influence(qv.choose_peak(qv.scan_dglm(cross, "y", **QUICK), "1", 30, "vqtl"))
    assert set(answer.drivers) == set(planted)
    assert "which is not significant" in answer.finding()


def test_intervals_hold_the_qtl_and_have_flanking_markers_and_mb():
    cross = simulated(additive=0.6)
    cross = cross.replace(markers=cross.markers.assign(mb=2 * cross.markers["pos"] + 3))
    answer = qv.position_intervals(qv.scan_slm(cross, "y", permutations=0), resamples=200)
    table, pos = answer.table, cross.markers["pos"]
    assert table["interval"].tolist() == ["1.5-LOD drop", "95% Bayes", "90% bootstrap"]
    assert (table["lo"] <= 30).all() and (table["hi"] >= 30).all()
    assert pos[table["lo_marker"]].tolist() == (10 * np.floor(table["lo"] / 10)).tolist()
    assert pos[table["hi_marker"]].tolist() == (10 * np.ceil(table["hi"] / 10)).tolist()
    assert table[["lo_mb", "hi_mb"]].to_numpy() == pytest.approx(2 * table[["lo", "hi"]] + 3)
    assert "Mb" in answer.finding()


def test_kumar_s_bootstrap_interval_is_near_the_published_one(published):
    scan = qv.scan_dglm(published("kumar"), "Avg_Counts", permutations=0)
    table = qv.position_intervals(qv.choose_peak(scan, test="mqtl")).table
    # The ends fall on the grid, so they may be a step of 2 cM away.
    assert table[["lo", "hi"]].iloc[-1].tolist() == pytest.approx([13.5, 23.5], abs=2.2)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"chr": "7"}, "no chromosome '7'"),
        ({"pos": 20}, "needs a chromosome"),
        ({"chr": "1", "pos": 150}, "run from 0 to 60 cM"),
        ({"test": "vqtl"}, "Choose from 'slm'"),
    ],
)
def test_a_peak_that_is_not_there_is_refused(lognormal, where, message):
    with pytest.raises(qv.InputError, match=message):
        qv.choose_peak(qv.scan_slm(lognormal, "y", permutations=0), **where)
