"""Who the server answers, and what a request can reach. Every address here is loopback."""

import json
import socket
import sys
from http.client import HTTPConnection
from urllib.parse import quote, urlencode, urlsplit

import pytest

import qtlviz as qv
from qtlviz.ui import server
from qtlviz.ui.registry import SOURCES
from qtlviz.ui.server import Dashboard


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr(server, "_warm_up", lambda opening: None)


@pytest.fixture
def running():
    with Dashboard() as dashboard:
        yield dashboard


def fetch(dashboard, path="/", body=None, **headers):
    connection = HTTPConnection(urlsplit(dashboard.url).netloc, timeout=120)
    if body is not None:
        body = json.dumps({"tab": "test", "stopped": [], **body})
        headers = {"Content-Type": "application/json", **headers}
    connection.request("POST" if body else "GET", path, body, headers)
    response = connection.getresponse()
    response.text = response.read().decode(errors="replace")
    connection.close()
    return response


def draw(dashboard, query="", actions=(), **headers):
    body = {"query": query, "shown": "", "actions": actions, "dropped": [], "held": [], "dark": 0}
    return fetch(dashboard, "/_qtlviz/draw", body, **headers)


def test_it_listens_on_loopback_and_names_no_other_origin(running):
    assert running.address == "127.0.0.1"
    page = fetch(running)
    assert "default-src 'self'" in page.getheader("Content-Security-Policy")
    assert 'src="http' not in page.text
    assert 'href="http' not in page.text


@pytest.mark.parametrize("host", ["lab.invalid", "127.0.0.1.lab.invalid", "", "[", "127.0.0.2"])
def test_other_host_headers_are_refused(running, host):
    assert fetch(running, Host=host).status == 400
    assert fetch(running, Host=f"localhost:{running.port}").status == 200


@pytest.mark.parametrize("origin", ["http://lab.invalid", "http://127.0.0.1:1", "null"])
def test_another_sites_page_cannot_act(running, origin):
    assert draw(running, Origin=origin).status == 403


def test_a_busy_port_gives_way_to_a_free_one():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with Dashboard(port=port) as dashboard:
            assert dashboard.port != port
            assert fetch(dashboard).status == 200


def test_another_address_needs_the_token():
    try:
        dashboard = Dashboard(host="127.0.0.2")
    except qv.InputError:
        pytest.skip("127.0.0.2 is not a loopback address on this system")
    with dashboard:
        for path in ["/", "/?token=", "/?token=wrong", "/assets/bridge.js", "/_dash-layout"]:
            assert fetch(dashboard, path).status == 403
        assert draw(dashboard).status == 403
        entered = fetch(dashboard, f"/?{urlsplit(dashboard.url).query}&page=data")
        assert entered.getheader("Location") == "/?page=data"
        assert "HttpOnly" in (cookie := entered.getheader("Set-Cookie"))
        assert fetch(dashboard, Cookie=cookie.split(";")[0]).status == 200


def test_nothing_a_browser_sends_is_taken_as_a_path(running, tmp_path):
    private = tmp_path / "private.csv"
    cross = qv.datasets.load("ordinary_qtl")
    qv.write_csv(cross.with_phenotypes(cross.column("insulin").rename("secret")), private)
    climbing = "../" * 20 + str(private)
    quick = "permutations=0&method=slm"

    for name in [private, private.with_suffix(""), climbing, climbing.removesuffix(".csv")]:
        queries = [{"cross": f"{kind}{name}"} for kind in ["", *(f"{k}:" for k in SOURCES)]]
        for query in [*queries, {"tables": name}]:
            answer = draw(running, f"{urlencode(query)}&{quick}")
            assert json.loads(answer.text)["page"]["message"]
            assert "secret" not in answer.text
        assert fetch(running, "/_qtlviz/file", {"query": quick, "name": str(name)}).status == 400
    for folder in ["/assets/", "/_dash-component-suites/dash/", "/static/"]:
        for path in [climbing, quote(climbing, safe="")]:
            assert "secret" not in fetch(running, folder + path).text
    assert list(tmp_path.iterdir()) == [private]


def test_in_a_notebook_each_call_shows_its_own_cross_inline(monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "ipykernel", sys.modules.get("ipykernel", sys))
    monkeypatch.setattr("IPython.display.display", lambda html: shown.append(html.data))
    first, second = map(qv.datasets.load, ["ordinary_qtl", "hidden_classes"])
    with qv.dashboard(first) as one, qv.dashboard(second) as two:
        assert one.port != two.port
        for dashboard, frame, trait in zip(
            [one, two], shown, ["body_weight", "glucose"], strict=True
        ):
            assert f'<iframe src="{dashboard.url}"' in frame
            answer = draw(dashboard, "permutations=0")
            assert json.loads(answer.text)["page"]["title"].startswith(trait)
