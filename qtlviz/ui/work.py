"""What a page can ask of the server while it is being drawn: results, large data and files."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from plotly.io.json import to_json_plotly

from qtlviz.errors import Cancelled
from qtlviz.runtime import cache
from qtlviz.ui.jobs import BOARD, Job
from qtlviz.ui.memo import memo

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Value = TypeVar("Value")

# Work that the page does not wait for holds back this long, so the browser has a core to draw on.
_HEAD_START = 0.2


class NotReady(Exception):
    """Raised by `need`. The nearest `components.guarded` shows the job in place of its content."""

    def __init__(self, job: Job[Any]) -> None:
        self.job = job


@dataclass
class Drawing:
    """One drawing of one tab's page, and everything that it asked for."""

    tab: str
    deadline: float
    stopped: set[str] = field(default_factory=set)
    excluded: tuple[str, ...] = ()
    """The individuals left out of what the page shows, which its exports must name."""
    jobs: dict[str, Job[Any]] = field(default_factory=dict)
    blobs: dict[str, str] = field(default_factory=dict)
    figures: dict[str, Callable[[], "Figure"]] = field(default_factory=dict)
    files: dict[str, Callable[[], Any]] = field(default_factory=dict)


_drawing: ContextVar[Drawing] = ContextVar("drawing")
current = _drawing.get


@contextmanager
def drawing(tab: str, patience: float, stopped: set[str] | None = None) -> Iterator[Drawing]:
    """Draw for `tab`, waiting up to `patience` seconds in all for the results that it needs."""
    token = _drawing.set(Drawing(tab, time.monotonic() + patience, stopped or set()))
    try:
        yield current()
    finally:
        _drawing.reset(token)


def need(function: Callable[..., Value], cross: Any, *args: Any, **options: Any) -> Value:
    """The result of an analysis: as `ask`, but what calls it is drawn only once that is there."""
    job = ask(function, cross, *args, **{"wait": True, **options})
    if not job.done:
        raise NotReady(job)
    return cast(Value, job.value)


def ask(
    function: Callable[..., Value],
    cross: Any,
    *args: Any,
    label: str = "Working",
    wait: bool = False,
    cached: bool = True,
    keep: bool = False,
    stream: str | None = None,
    **kwargs: Any,
) -> Job[Value]:
    """The job for `function(cross, *args, **kwargs, progress=, cancel=)`, started if need be.

    The page is drawn again when the job ends; until then show `components.status(job)`. The job
    is cancelled as soon as no open page asks for it.

    wait: give a quick job the chance to finish within this request.
    cached: keep the result on disk.
    keep: carry on when the user goes elsewhere, until it ends or they press Cancel.
    stream: a keyword of `function` that takes a callback. What that is called with is appended
        to `job.received`, and the page is drawn again about once a second as it grows.
    """
    page = current()
    key = cache.key_of(function, cross, *args, **kwargs)
    job = None if key in page.stopped else BOARD.find(page.tab, key)
    if job is None:
        new: Job[Value] = Job(key, label, keep)

        def work() -> Value:
            if new.cancel.wait(0 if wait else _HEAD_START):
                raise Cancelled
            call = partial(function, **{stream: new.received.append}) if stream else function
            progress = partial(BOARD.report, new)
            value = call(cross, *args, **kwargs, progress=progress, cancel=new.cancel)
            if cached:
                cache.keep(key, value, cross)
            return value

        if cached and (stored := cache.lookup(key, cross)) is not None:
            new.value, new.state = stored, "done"
        elif key in page.stopped:
            new.state = "stopped"
        job = new if new.state == "stopped" else BOARD.add(new, work)
    if wait and job.state == "running":
        job.ended.wait(page.deadline - time.monotonic())
    # Noted once, so a job that ends while the page is being drawn still prompts another drawing.
    page.jobs.setdefault(key, Job(key, label, state=job.state, received=list(job.received)))
    return job


def blob(function: Callable[..., Any], *args: Any) -> dict[str, str]:
    """Stands in for `function(*args)` as a large property, such as a figure or a grid's rows.

    It is made and encoded once while the arguments stay the same (see `memo`), and a tab is sent
    it only once.
    """
    digest, text = memo(_encode, function, *args)
    current().blobs[digest] = text
    return {"$blob": digest}


def _encode(function: Callable[..., Any], *args: Any) -> tuple[str, str]:
    text = to_json_plotly(function(*args))
    return hashlib.sha256(text.encode()).hexdigest()[:20], text
