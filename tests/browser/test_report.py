"""The report, opened from disk with the network off."""

import qtlviz as qv
from qtlviz.cross.simulate import even_map, with_traits

TRAIT = "</script><img src=x onerror=alert(1)> <a href='x'>体重</a>"


def test_the_report_opens_offline_and_names_stay_text(browser, tmp_path):
    cross = qv.simulate_cross(120, qtl=[qv.Qtl("2", 30, 0.9)], markers=even_map([60, 60])).cross
    cross = with_traits(cross, **{TRAIT: cross.phenotypes["y"]})
    result = qv.scan_dglm(cross, TRAIT, exclude=["17"], permutations=100, seed=12)
    path = qv.save_report(result, tmp_path / "report.html")

    page, requests, errors = browser.new_context(offline=True).new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(path.as_uri())
    page.wait_for_selector("#mean-sd .scatterlayer .point")

    assert (requests, errors) == ([path.as_uri()], [])
    assert page.inner_text("h1") == page.text_content("#genotypes .ytitle") == TRAIT
    assert page.locator("img, a").count() == 0
    assert page.inner_text(".finding") == result.finding()
    methods = page.inner_text("#methods")
    for fact in ("individuals: 17", "seed 12", qv.__version__, cross.fingerprint):
        assert fact in methods


def test_a_figure_shown_anywhere_offers_no_upload(browser):
    figure = qv.scan_slm(qv.simulate_cross(40).cross, "y", permutations=0).plot()
    page = browser.new_page()
    page.set_content(figure.to_html())
    page.wait_for_selector(".modebar-btn", state="attached")
    titles = page.eval_on_selector_all(".modebar-btn", "all => all.map((b) => b.dataset.title)")
    assert "Zoom" in titles
    assert not [title for title in titles if "Share" in str(title)]
