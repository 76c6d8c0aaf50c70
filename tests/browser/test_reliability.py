"""Many tabs, impatient users, dying servers and awkward names."""

import io
import itertools

import numpy as np
import pandas as pd

import qtlviz as qv
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits
from qtlviz.ui.jobs import BOARD
from qtlviz.ui.server import Dashboard
from tests.browser.driver import assert_draws

ORDINARY = {"cross": "teaching:ordinary_qtl", "trait": "body_weight"}


def test_twenty_tabs_each_get_their_own_result(new_tab):
    crosses = {"ordinary_qtl": "insulin", "variance_qtl": "rearing"}
    scales = [None, "log", "sqrt", "rank", 2]
    tabs = {}
    for seed, (name, method, scale) in enumerate(
        itertools.product(crosses, ["slm", "dglm"], scales)
    ):
        settings = qv.Settings(crosses[name], method, transform=scale, seed=seed, step=0)
        settings = settings.replace(permutations=40)
        tabs[name, settings] = new_tab().go(cross=f"teaching:{name}", **settings.to_dict())
    assert len(tabs) == 20
    for (name, settings), tab in tabs.items():
        expected = qv.scan(qv.datasets.load(name), settings)
        assert_draws(tab.settle(), expected)
        assert tab.headline == expected.finding()


def test_rapid_toggling_ends_on_the_last_settings_with_one_job(new_tab):
    cross = qv.datasets.load("variance_qtl")
    with Dashboard() as running:
        tab = new_tab(running).open(wait=False, method="dglm", permutations=1_000_000)
        for name in ["sex in the mean", "sex in the variance", "sex in the mean"] * 5:
            tab.button(name).dispatch_event("click")
        tab.page.locator('.headline [role="progressbar"]').wait_for()
        tab.settle(jobs=False)
        expected = qv.scan_dglm(cross, "activity", variance_covariates=[], permutations=0)
        assert_draws(tab, expected)
        (job,) = BOARD.running().values()
        tab.press("Cancel")
        assert job.ended.wait(30)
        assert not BOARD.running()


def test_a_page_carries_on_when_a_killed_server_is_back(start_server, new_tab, tmp_path):
    first = start_server(QTLVIZ_HOME=tmp_path)
    tab = new_tab(first).open(**ORDINARY, permutations=100)
    finished = tab.headline
    tab.page.get_by_text("More settings").click()
    tab.type("Permutations", "1000000", wait=False)
    tab.page.locator('.headline [role="progressbar"]').wait_for()
    first.kill()
    tab.page.get_by_text("qtlviz is not answering").wait_for()

    start_server("--port", first.port, QTLVIZ_HOME=tmp_path)
    tab.page.get_by_text("qtlviz is not answering").wait_for(state="hidden")
    with tab.page.expect_response("**/draw") as answer:
        tab.page.go_back()
    assert answer.value.json()["page"]["running"] == {}, "the finished scan was not kept"
    assert tab.settle().headline == finished


def test_two_servers_share_a_cache_and_a_third_does_without(
    start_server, server, new_tab, tmp_path
):
    (tmp_path / "file").touch()
    # Not even root can make a folder inside a file.
    servers = [server, start_server(), start_server(QTLVIZ_HOME=tmp_path / "file" / "home")]
    tabs = [new_tab(each).go(**ORDINARY, seed=77) for each in servers]
    expected = qv.scan_slm(qv.datasets.load("ordinary_qtl"), "body_weight", seed=77)
    for tab in tabs:
        assert_draws(tab.settle(), expected)
        assert tab.headline == expected.finding()


def test_awkward_names_stay_text(new_tab):
    trait = '<img src=x onerror="document.title=1">../体重 %{y} $a$'
    group, marker, first = "<a href='/x'>diet</a>", "<b>=1+1</b>", "=SUM(A1)<br>"
    rng = np.random.default_rng(0)
    cross, x = simulate_genotypes(80, "f2", even_map(spacing=30), [("1", 30.0)], seed=rng)
    columns = {trait: 2 * x[:, 0] + rng.normal(size=80), group: rng.choice(["<i>a", "b&amp;"], 80)}
    cross = with_traits(cross, **columns)
    cross = cross.replace(
        markers=cross.markers.rename(index={cross.markers.index[1]: marker}),
        phenotypes=cross.phenotypes.rename(index={cross.ids[0]: first}),
        name="../<script>x</script>",
    )
    with Dashboard(cross) as running:
        tab = new_tab(running).open()
        tab.choose("Colour by", group).press(f"{group} in the mean")
        assert trait in tab.page.inner_text(".headline")
        assert marker in tab.page.inner_text(".locus > header")
        assert all(
            text in tab.plot("individuals").text_content() for text in (trait, "<i>a", "b&amp;")
        )
        assert tab.page.locator("#root :is(img, script, a[href='/x'], svg a)").count() == 0

        name, content = tab.download(tab.page.locator('[data-file="individuals.csv"]'))
        assert "体重" in name
        assert not set(name) & set('/\\<>"')
        assert f"'{first}" in pd.read_csv(io.BytesIO(content))["id"].tolist()
