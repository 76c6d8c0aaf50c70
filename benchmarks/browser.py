"""The dashboard's budgets, measured in Chromium: `python -m benchmarks.browser`.

A launch is timed from starting the process to the painted scan, with the browser already open
but nothing in its cache or in qtlviz's. The rest are timed inside the page, on Kumar or a
lesson, from the release of the mouse button to the frame after the change.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import typer
from playwright.sync_api import sync_playwright

from qtlviz.cross.lessons import DIALS
from tests.browser.driver import TIMEOUT_MS, Server, Tab, find_chromium

BUDGETS_MS = {
    "first launch after installing": 15_000,
    "launch to first plot": 3000,
    "covariate toggle to curve": 300,
    "click on a locus to its plots": 200,
    "Cancel": 300,
    "a lesson's slider to its curve": 300,
}

# Resolves once `probe` gives something new for every selector, and that has been painted.
_STOPWATCH = """([selectors, probe]) => {
  const read = () => selectors.map((s) => eval(probe)(document.querySelector(s)));
  const before = read();
  window.elapsed = new Promise((done) => addEventListener("pointerup", ({timeStamp}) => {
    const look = () => read().every((now, i) => now !== before[i])
      ? setTimeout(() => done(performance.now() - timeStamp))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, {once: true, capture: true}));
}"""
_DRAWN = """(figure) => [...figure.querySelectorAll('.scatterlayer path')]
  .map((path) => path.getAttribute('d') + path.getAttribute('transform')).join()"""


def new_tab(browser: Any, server: Server) -> Tab:
    return Tab(browser.new_page(viewport={"width": 1440, "height": 900}), server.url)


def launch(browser: Any, *, compiled: bool) -> float:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    with tempfile.TemporaryDirectory() as home:
        kernels = {} if compiled else {"NUMBA_CACHE_DIR": f"{home}/kernels"}
        start = time.perf_counter()
        with Server(QTLVIZ_HOME=home, **kernels) as server:
            page.goto(server.url, wait_until="commit")
            curve = "document.querySelector('#figure-scan .scatterlayer path')"
            page.wait_for_function(curve, polling=25, timeout=TIMEOUT_MS)
            elapsed = time.perf_counter() - start
    page.close()
    return 1000 * elapsed


def timed(tab: Tab, selectors: list[str], probe: str, do: Callable[[], Any]) -> float:
    tab.page.evaluate(_STOPWATCH, [selectors, probe])
    do()
    return tab.page.evaluate("window.elapsed")


def toggle(tab: Tab, repeat: int) -> float:
    # A new seed makes each scan one that has not been cached.
    tab.open(cross="published:kumar", seed=repeat)
    return timed(tab, ["#figure-scan"], _DRAWN, tab.button("sex in the variance").click)


def click(tab: Tab, repeat: int) -> float:
    tab.settle().page.mouse.move(*tab.pixel("scan", 60 + 97 * repeat % 1000, 1), steps=2)
    tab.page.wait_for_timeout(200)
    tab.page.mouse.down()
    return timed(tab, ["#figure-individuals", "#figure-mean-sd"], _DRAWN, tab.page.mouse.up)


def cancel(tab: Tab, repeat: int) -> float:
    tab.open(wait=False, cross="published:kumar", seed=repeat, permutations=100_000)
    tab.page.wait_for_timeout(1000)
    return timed(tab, ["[data-resume]"], "Boolean", tab.button("Cancel").click)


def slide(tab: Tab, repeat: int) -> float:
    tab.open(page="learn", lesson=list(DIALS)[repeat % len(DIALS)], draw=repeat)
    box = tab.page.get_by_role("slider", name="Mice").bounding_box()
    assert box
    place = (box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2)
    return timed(tab, ["#figure-scan"], _DRAWN, lambda: tab.page.mouse.click(*place))


def main(repeats: int = 7, first_launch: bool = True) -> None:
    times: dict[str, list[float]] = {}
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        with Server(QTLVIZ_HOME=home) as server:
            tab = new_tab(browser, server).open(cross="published:kumar", method="lcqtl", reruns=1)
            for name, step in zip(
                list(BUDGETS_MS)[2:], (toggle, click, cancel, slide), strict=True
            ):
                times[name] = [step(tab, repeat) for repeat in range(1, repeats + 1)]
            tab.page.close()
        times["launch to first plot"] = [launch(browser, compiled=True) for _ in range(repeats)]
        if first_launch:
            times["first launch after installing"] = [launch(browser, compiled=False)]

    print("| step | budget (ms) | median (ms) | slowest (ms) |\n|---|---|---|---|")
    for name in (name for name in BUDGETS_MS if name in times):
        median, slowest = statistics.median(times[name]), max(times[name])
        print(f"| {name} | {BUDGETS_MS[name]:,} | {median:,.0f} | {slowest:,.0f} |")


if __name__ == "__main__":
    typer.run(main)
