"""A real server in a process of its own, and a real browser pointed at it.

Most tests need only `tab`. It fails a test in which the page throws an error, shows a fault, or
asks anything of an address other than loopback.
"""

from contextlib import ExitStack

import pytest

from tests.browser.driver import Server, Tab, find_chromium
from tests.conftest import unavailable


@pytest.fixture(scope="session")
def server(private_home):
    with Server() as running:
        yield running


@pytest.fixture
def start_server():
    """Starts a further server: `start_server(*arguments, QTLVIZ_HOME=...)`."""
    with ExitStack() as stack:
        yield lambda *arguments, **env: stack.enter_context(Server(*arguments, **env))


# Not for the whole session: Playwright's event loop would get in the way of other tests' own.
@pytest.fixture(scope="module")
def browser():
    if not (path := find_chromium()):
        unavailable("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def window(browser):
    """Tabs share it, and so the browser's cache of the page's scripts."""
    return browser.new_context(viewport={"width": 1440, "height": 900})


@pytest.fixture
def new_tab(window, server):
    """Opens a tab on the shared server, or on the one given."""
    tabs = []

    def opened(on=server):
        tabs.append(Tab(window.new_page(), on.url))
        return tabs[-1]

    yield opened
    for each in tabs:
        each.page.close()
    assert [problem for each in tabs for problem in each.problems] == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def page(tab):
    """The Playwright page of `tab`."""
    return tab.page
