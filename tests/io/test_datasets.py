"""The examples, with downloads from a server on loopback."""

import hashlib
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import qtlviz as qv
from qtlviz.cli import main
from qtlviz.io.datasets import CATALOGUE
from tests.io.samples import as_csv, assert_same, rqtl_rows, simulated

CROSS = simulated()
DATA = as_csv(rqtl_rows(CROSS)).encode()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves a small cross, which the catalogue then lists as `kumar`."""
    (tmp_path / "served.csv").write_bytes(DATA)
    served = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{served.server_port}/served.csv"
    entry = replace(CATALOGUE["kumar"], url=url, sha256=hashlib.sha256(DATA).hexdigest())
    monkeypatch.setitem(CATALOGUE, "kumar", entry)
    monkeypatch.setenv("QTLVIZ_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("QTLVIZ_DATA", str(tmp_path / "mine"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield served
    stop(served)


def stop(server):
    server.shutdown()
    server.server_close()


def test_an_example_is_downloaded_once_and_credited(server):
    assert_same(qv.datasets.load("kumar"), CROSS)
    stop(server)
    assert "Kumar et al." in qv.datasets.load("Kumar").credit


def test_offline_it_says_so_and_the_users_folder_comes_first(server, tmp_path):
    stop(server)
    with pytest.raises(qv.InputError, match=r"offline.*served\.csv as kumar\.csv.*QTLVIZ_DATA"):
        qv.datasets.load("kumar")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "kumar.csv").write_bytes(DATA)
    assert_same(qv.datasets.load("kumar"), CROSS)


def test_a_changed_or_absent_download_is_refused(server, tmp_path):
    (tmp_path / "served.csv").write_bytes(DATA + b"\n")
    with pytest.raises(qv.InputError, match="not the published file"):
        qv.datasets.load("kumar")
    (tmp_path / "served.csv").unlink()
    with pytest.raises(qv.InputError, match="answered 404"):
        qv.datasets.load("kumar")


def test_the_catalogue_has_the_published_files_hashes(shared):
    for entry in CATALOGUE.values():
        if entry.url:
            data = (shared / "crosses" / entry.file).read_bytes()
            assert hashlib.sha256(data).hexdigest() == entry.sha256


def test_teaching_crosses_ship_with_the_package():
    for name, entry in CATALOGUE.items():
        if not entry.url:
            assert qv.datasets.load(name).column(entry.trait).notna().all()
    with pytest.raises(qv.InputError, match="Did you mean 'kumar'"):
        qv.datasets.load("kumr")


def test_the_info_command(tmp_path, capsys):
    path = tmp_path / "cross.csv"
    path.write_bytes(DATA)

    def run(*flags):
        with pytest.raises(SystemExit) as stopped:
            main(["info", str(path), *flags])
        return stopped.value.code, *capsys.readouterr()

    code, out, _ = run()
    assert code == 0 and "an F2 intercross" in out and "Sex is read from 'sex'" in out
    facts = json.loads(run("--json", "--no-sex", "--genotype", "A=BB", "--generations", "0,3")[1])
    assert (facts["individuals"], facts["markers"], facts["sex"]) == (80, 36, None)
    assert (facts["cross_type"], facts["generations"]) == ("bcsft", [0, 3])
    assert {code["code"]: code["label"] for code in facts["codes"]}["B"] == "AA"
    code, out, err = run("--json", "--x-chr", "9")
    assert code == 2 and "no chromosome '9'" in err
    assert json.loads(out)["problems"][0]["keyword"] == "x_chr"
