"""Driving the dashboard as a user does. The browser tests and the browser benchmark share this."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np

from qtlviz.figures.theme import TEST_NAMES

# The first use of a method compiles its kernels.
TIMEOUT_MS = 240_000

_SETTLED = """(states) => states.includes(document.documentElement?.dataset.state)
  && [...document.querySelectorAll('.figure')].every((f) => f.querySelector('.main-svg'))
  && !document.querySelector('.dash-graph--pending')"""
_TRACES = """(plot) => plot._fullData.map(({name, x, y}) => (
  {name, x: Array.from(x ?? []), y: Array.from(y ?? [])}))"""
_PIXEL = """(plot, [x, y]) => {
  const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
  return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
}"""


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


class Server:
    """`qtlviz ARGUMENTS` on a free port, with these extra environment variables."""

    def __init__(self, *arguments, **env):
        command = [sys.executable, Path(__file__).parents[2] / "app.py", "--no-browser"]
        self.process = subprocess.Popen(
            [*command, "--port", "0", *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in env.items()},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, "the server did not start"
        self.port = urlsplit(self.url).port

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self.process.returncode is None:
            self.kill()


class Tab:
    """A Playwright `page`, with the steps that every test takes."""

    def __init__(self, page, url):
        self.page, self.url, self.problems = page, url, []
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", self._check_request)

    def _check_request(self, request):
        if not request.url.startswith(("http://127.0.0.", "data:", "blob:")):
            self.problems.append(f"a request for {request.url}")

    def go(self, **view):
        """Go to a view, such as `cross="published:kumar", page="data"`, without waiting for it."""
        query = f"/?{urlencode(view, doseq=True)}"
        url = f"http://{urlsplit(self.url).netloc}{query}" if view else self.url
        self.page.goto(url, wait_until="commit")
        return self

    def open(self, *, wait=True, **view):
        return self.go(**view).settle(jobs=wait)

    def settle(self, *, jobs=True):
        """Wait until the page is drawn and, if `jobs`, has nothing left to compute."""
        states = ["idle"] if jobs else ["idle", "working"]
        self.page.wait_for_function(_SETTLED, arg=states, polling=50, timeout=TIMEOUT_MS)
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_function(_SETTLED, arg=states, polling=50, timeout=TIMEOUT_MS)
        assert "fault of its own" not in (text := self.page.inner_text("body")), text
        return self

    @property
    def view(self):
        """The URL's parameters, each as a list."""
        return parse_qs(urlsplit(self.page.evaluate("location.href")).query, True)

    @property
    def headline(self):
        return self.page.inner_text("h1")

    @property
    def message(self):
        """Why the last action was refused, or ""."""
        return self.page.text_content("#message span")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name, *, wait=True):
        self.button(name).click()
        return self.settle(jobs=wait)

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()
        return self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        return self.settle()

    def type(self, label, text, *, wait=True):
        box = self.page.get_by_role("textbox", name=label)
        box.fill(text)
        box.press("Enter")
        return self.settle(jobs=wait)

    def search(self, label, name):
        """Pick a name in a search box."""
        group = self.page.get_by_role("group", name=label, exact=True)
        group.get_by_role("button").click()
        group.get_by_role("searchbox").fill(name)
        with self.page.expect_request("**/draw"):
            group.get_by_role("option", name=name, exact=True).click()
        return self.settle()

    def plot(self, name):
        return self.page.get_by_role("figure", name=name, exact=True).locator(".js-plotly-plot")

    def traces(self, name):
        """What a figure draws: {trace name: {"x": [...], "y": [...]}}, the first of each name."""
        return {trace["name"]: trace for trace in reversed(self.plot(name).evaluate(_TRACES))}

    def pixel(self, name, x, y):
        """Where a point of a figure is in the window."""
        self.plot(name).scroll_into_view_if_needed()
        return self.plot(name).evaluate(_PIXEL, [x, y])

    def click_point(self, name, x, y):
        self.page.mouse.move(*self.pixel(name, x, y), steps=2)
        self.plot(name).locator(".hoverlayer > g").first.wait_for()
        # plotly puts off a hover for up to 50 ms, and one that lands mid-click loses the click.
        self.page.evaluate("new Promise((done) => setTimeout(done, 120))")
        with self.page.expect_request("**/draw"):
            self.page.mouse.down()
            self.page.mouse.up()
        return self.settle()

    def download(self, button):
        """The name and bytes of the file that a button (a name or a locator) saves."""
        with self.page.expect_download(timeout=TIMEOUT_MS) as saving:
            (self.button(button) if isinstance(button, str) else button).click()
        return saving.value.suggested_filename, saving.value.path().read_bytes()


def assert_draws(tab, result):
    """The whole-genome scan on screen is this result's."""
    curves = tab.traces("scan")
    for test in result.tests:
        drawn = np.array(curves[TEST_NAMES[test]]["y"], float)
        np.testing.assert_allclose(drawn[~np.isnan(drawn)], result.lod[test].dropna(), atol=1e-8)
