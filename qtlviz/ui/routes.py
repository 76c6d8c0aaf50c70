"""What the page asks the server for: a drawing of its view, progress, and files.

`assets/bridge.js` is the other end.
"""

import json
import re
from typing import Any

import flask
from plotly.io.json import to_json_plotly
from werkzeug.exceptions import HTTPException

from qtlviz.errors import InputError
from qtlviz.figures import theme
from qtlviz.report import images
from qtlviz.ui import actions, export, shell, work
from qtlviz.ui.jobs import BOARD, explain
from qtlviz.ui.registry import PAGES
from qtlviz.ui.scan.results import objection
from qtlviz.ui.view import View

routes = flask.Blueprint("qtlviz", __name__, url_prefix="/_qtlviz")

# A result that takes longer than this gets a progress bar; a quicker one is simply waited for.
_PATIENCE = 0.35
_FILE_PATIENCE = 60.0
_POLL_SECONDS = 0.2
_LARGEST_IMAGE = 2**27
_COLOURS = re.compile("|".join(f'(?<="){light}(?=")' for light in theme.DARK))


@routes.post("/draw")
def draw() -> flask.Response:
    """Apply a tab's actions to its view, and send the page for the view that results."""
    request = flask.request.get_json()
    tab = str(request["tab"])
    for key in request["dropped"]:
        BOARD.drop(tab, key)
    opening = flask.request.environ.get("qtlviz.opening", "")
    queries = (f"{opening}&{request[name]}" for name in ("query", "shown"))
    before, complaint = _first_usable(*queries, opening)
    with work.drawing(tab, _PATIENCE, set(request["stopped"])) as page:
        view, message = _after_actions(before, request["actions"])
        if view.cross is not before.cross or view.settings != before.settings:
            # The last settings' jobs would otherwise compete with the ones about to start.
            BOARD.want(tab, ())
            if view.key == before.key and (reason := _refusal(view, before)):
                view, message = before, reason
        page.jobs.clear()
        tree = shell.frame(view)
    BOARD.want(tab, page.jobs.keys() - page.stopped)

    blobs = {key: text for key, text in page.blobs.items() if key not in request["held"]}
    if request["dark"]:
        blobs = {key: _COLOURS.sub(lambda m: theme.DARK[m[0]], text) for key, text in blobs.items()}
    answer = {
        "query": view.query(),
        "replace": view.without_dialog() == before.without_dialog(),
        "title": shell.title(view),
        "message": message or complaint,
        "tree": tree,
        "running": {k: len(job.received) for k, job in page.jobs.items() if job.state == "running"},
        "stopped": sorted(page.stopped & page.jobs.keys()),
    }
    encoded = ",".join(f'"{key}":{text}' for key, text in blobs.items())
    body = f'{{"blobs":{{{encoded}}},"page":{to_json_plotly(answer)}}}'
    return flask.Response(body, mimetype="application/json")


@routes.post("/progress")
def progress() -> dict[str, Any]:
    """How far the tab's jobs are. Answers at once when one has ended, which it leaves out."""
    request = flask.request.get_json()
    running = BOARD.watch(str(request["tab"]), request["jobs"], _POLL_SECONDS)
    return {key: [job.fraction, job.step, len(job.received)] for key, job in running.items()}


@routes.post("/file")
def file() -> flask.Response:
    """A file that the view's page offers. Its name is only looked up among those."""
    request = flask.request.get_json()
    view = View.parse(request["query"])
    with work.drawing(str(request["tab"]), _FILE_PATIENCE, set(request["stopped"])) as page:
        shell.frame(view)
        if request["name"] not in page.files:
            raise InputError("That file is not ready yet. Try again when the page has finished.")
        content = page.files[request["name"]]()
    headers = {"X-File-Name": json.dumps(export.file_name(view, request["name"]))}
    if isinstance(content, dict):
        return flask.Response(to_json_plotly(content), 200, headers, "application/json")
    return flask.Response(content, 200, headers, "application/octet-stream")


@routes.post("/finish/<any(png, svg):form>")
def finish(form: str) -> flask.Response:
    """An image that the page drew, marked with its size on paper."""
    flask.request.max_content_length = _LARGEST_IMAGE
    size = flask.request.args.getlist("mm", float)
    image = images.finished(flask.request.get_data(), form, *size)
    return flask.Response(image, mimetype="application/octet-stream")


@routes.errorhandler(Exception)
def failed(error: Exception) -> Any:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, work.NotReady):
        error = InputError(error.job.error or f"{error.job.label}: not finished yet.")
    return {"message": explain(error)}, 400 if isinstance(error, InputError) else 500


def _first_usable(*queries: str) -> tuple[View, str]:
    """The first view that can be shown, and why the one asked for could not."""
    reasons: list[str] = []
    for query in queries:
        try:
            view = View.parse(query)
            shell.require(view)
            return view, next(iter(reasons), "")
        except InputError as error:
            reasons.append(str(error))
    raise InputError(reasons[0])


def _after_actions(view: View, wanted: list[list[Any]]) -> tuple[View, str]:
    """The view after those actions that succeed, and why the last of the others failed."""
    message = ""
    for name, *args in wanted:
        try:
            # By way of the URL, so that what is shown is what a bookmark would show.
            changed = View.parse(actions.perform(view, name, *args).query())
            shell.require(changed)
            view = changed
        except work.NotReady:
            continue
        except Exception as error:
            message = explain(error)
    return view, message


def _refusal(view: View, before: View) -> str:
    """Why not to make a change that would replace a scan with an error, or ""."""
    if any(PAGES[each.page].sidebar != "scan" for each in (view, before)):
        return ""
    reason = objection(view)
    return reason if reason and not objection(before) else ""
