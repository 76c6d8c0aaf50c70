import numpy as np
import pytest

from qtlviz.ui.learn.texts import LESSONS

LEARN = {"cross": "teaching:ordinary_qtl", "page": "learn"}


def curve(tab, name):
    heights = np.array(tab.traces("scan")[name]["y"], float)
    return heights[np.isfinite(heights)]


def test_a_student_slides_draws_reveals_and_opens_the_cross(tab):
    tab.open(**LEARN)
    first = curve(tab, "Standard")
    with tab.page.expect_request("**/draw"):
        tab.page.get_by_role("slider", name="Mice").press("End")
    larger = curve(tab.settle(), "Standard")
    assert tab.view["n"] == ["600"] and larger.max() > 2 * first.max()

    redrawn = curve(tab.press("Draw again"), "Standard")
    assert not np.allclose(redrawn, larger)
    assert "True mean QTL" not in tab.plot("scan").inner_text()
    tab.page.get_by_role("switch", name="Reveal the truth").click()
    assert "True mean QTL" in tab.settle().plot("scan").inner_text()

    finding = tab.page.inner_text(".reading p")
    tab.follow("Open this cross in the dashboard →")
    assert tab.headline == finding
    np.testing.assert_allclose(curve(tab, "Standard"), redrawn)


@pytest.mark.parametrize("name", list(LESSONS)[1:])
def test_a_lesson_draws_its_three_figures_at_its_last_step(tab, name):
    lesson = LESSONS[name]
    tab.open(**LEARN, lesson=name, reveal=True).press(lesson.steps[-1].title)
    assert tab.headline == lesson.question
    assert tab.page.get_by_role("figure").count() == 3
    assert "The truth" in tab.page.inner_text(".reading")


def test_a_damaged_address_still_gives_a_lesson(tab):
    tab.open(**LEARN, lesson="nothing", n="1e9", effect="many", draw="-3", stage="99")
    assert "Simulated cross, draw 1" in tab.page.inner_text("main")
    assert len(curve(tab, "Standard")) == 105


def test_a_walk_ends_one_click_from_its_finished_view(tab, shared):
    tab.open(**LEARN, lesson="kumar")
    assert "No QTL is significant" in tab.page.inner_text(".reading")
    tab.follow("Open the finished view")
    assert "chr 6" in tab.headline
    assert curve(tab, "Mean").max() == pytest.approx(4.63, abs=0.1)
