"""Opening one's own files, as a user does."""

import io
import zipfile

import pytest
from werkzeug.test import EnvironBuilder, run_wsgi_app

import qtlviz as qv
from qtlviz.io import limits
from qtlviz.io.sources import Upload
from qtlviz.ui.application import application
from tests.checks import faults

_DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  const bytes = typeof content === "number" ? new Uint8Array(content) : content;
  dataTransfer.items.add(new File([bytes], name));
  document.querySelector("main").dispatchEvent(
    new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def lab_files(n=60):
    """Three loose tables of a simulated F2, with the parents' initials as genotype codes."""
    cross = faults.clean(n=n, spacing=10)
    codes = cross.genotypes.replace({"AA": "B", "AB": "H", "BB": "D"})
    tables = {"geno <b>.csv": codes, "map.csv": cross.markers, "phéno.csv": cross.phenotypes}
    return {name: table.to_csv() for name, table in tables.items()}


def send(tab, files, zone="dialog [data-upload]"):
    with tab.page.expect_file_chooser() as asking:
        tab.page.locator(zone).click()
    parts = [{"name": n, "mimeType": "text/csv", "buffer": t.encode()} for n, t in files.items()]
    with tab.page.expect_request("**/draw"):
        asking.value.set_files(parts)
    return tab.settle()


def read(files, **options):
    return qv.read_cross(*(Upload(name, text.encode()) for name, text in files.items()), **options)


def test_files_are_previewed_changed_kept_over_a_restart_and_removed(
    start_server, new_tab, tmp_path
):
    tab = new_tab(server := start_server(QTLVIZ_HOME=tmp_path)).open(page="data", data="traits")
    before, files = tab.view["cross"], lab_files()
    dialog = send(tab.press("Open files…"), files).page.locator("dialog")
    heterozygous = (faults.clean(n=60, spacing=10).genotypes == "AB").sum().sum()
    assert f"{heterozygous:,} calls" in dialog.inner_text()
    assert "geno <b>.csv" in dialog.inner_text()

    tab.choose("X chromosome", "None").choose("Map positions", "Estimate from the genotypes")
    assert tab.view["cross"] == before
    view = tab.press("Open and check").view
    expected = read(files, x_chr=False, map_units="estimate")
    assert expected.fingerprint != read(files).fingerprint

    server.kill()
    tab = new_tab(start_server(QTLVIZ_HOME=tmp_path)).open(**view)
    name, content = tab.download("R/qtl csv")
    qv.write_csv(expected, tmp_path / "expected.csv")
    assert (name[-4:], content) == (".csv", (tmp_path / "expected.csv").read_bytes())
    again = qv.read_cross(Upload(*tab.download("R/qtl2 zip")))
    assert again.genotypes.equals(expected.genotypes)

    with zipfile.ZipFile(io.BytesIO(tab.press("Open files…").download("Files")[1])) as originals:
        assert {name: originals.read(name).decode() for name in originals.namelist()} == files
    tab.press(f"Remove {expected.name}").press("Yes, remove")
    assert tab.view["cross"] == before
    assert not list(tmp_path.glob("store/uploads/*"))
    assert "no longer stored" in tab.open(**view, wait=False).message


def test_bad_files_list_every_problem_and_leave_the_open_cross_alone(tab):
    before, headline = tab.open(page="data", data="traits").view, tab.headline
    files = lab_files()
    files["map.csv"] = files["map.csv"].replace(",1,10.0", ",1,ten").replace(",2,20.0", ",2,2o")
    files["broken.zip"] = "PK\x03\x04 and no more"
    with pytest.raises(qv.InputError) as error:
        read(files)
    text = send(tab.press("Open files…"), files).page.inner_text("dialog")
    assert all(problem.message in text for problem in error.value.reading.problems)
    assert tab.button("Open").is_disabled()

    text = tab.press("Remove broken.zip").page.inner_text("dialog")
    assert "'ten'" in text
    assert "'2o'" in text
    assert send(tab, {"map.csv": lab_files()["map.csv"]}).button("Open").is_enabled()
    assert (tab.press("Close").view, tab.headline) == (before, headline)


def test_an_ambiguity_is_asked_and_the_answer_reaches_the_copied_command(tab):
    files = lab_files()
    rows = [f"{i}\t{1 + i % 3},{100 + 7 * i}" for i in range(1, 61)]
    files["phéno.csv"] = "\n".join(["id\tmass", *rows])
    send(tab.open(page="data", data="traits").press("Open files…"), files)
    assert "a decimal mark or a thousands mark" in tab.page.inner_text(".question")
    assert tab.button("Open").is_disabled()
    view = tab.choose("Decimal mark", "Comma").press("Open and check").view
    tab.open(**view | {"page": "scan", "method": "slm", "permutations": 0, "dialog": "command"})
    assert "--decimal ," in tab.page.inner_text("#code")


def test_a_drop_anywhere_opens_the_dialog_and_a_large_one_is_never_sent(tab):
    sent = []
    tab.open(page="data", data="traits").page.on(
        "request", lambda request: sent.append(request.url)
    )
    tab.page.evaluate(_DROP, ["huge.csv", limits.MAX_UPLOAD_BYTES + 1])
    tab.page.get_by_text("past the upload limit of 200 MB").wait_for()
    assert not any(url.endswith("/upload") for url in sent)
    tab.page.evaluate(_DROP, ["map.csv", lab_files()["map.csv"]])
    tab.button("Remove map.csv").wait_for()


def test_the_server_refuses_a_large_upload_without_reading_it():
    request = EnvironBuilder("/_qtlviz/upload", method="POST", data={"file": (io.BytesIO(), "a")})
    environ = request.get_environ() | {"CONTENT_LENGTH": str(2 * limits.MAX_UPLOAD_BYTES)}
    body, status, _ = run_wsgi_app(application().server, environ)
    assert status.startswith("413")
    assert b"200 MB" in b"".join(body)
    assert environ["wsgi.input"].tell() == 0


def test_a_home_that_cannot_be_written_still_opens_files_and_says_so(
    start_server, new_tab, tmp_path
):
    (tmp_path / "store").write_text("A file in the folder's place.")
    tab = (
        new_tab(start_server(QTLVIZ_HOME=tmp_path))
        .open(page="data", data="traits")
        .press("Open files…")
    )
    send(tab, lab_files()).press("Open and check")
    assert tab.view["cross"][0].startswith("upload:")
    assert "kept only until qtlviz stops" in tab.page.inner_text("aside")
