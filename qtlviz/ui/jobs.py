"""Background jobs. Tabs that want the same result share one job, and it stops when none does."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from qtlviz.errors import Cancelled, InputError

Value = TypeVar("Value")

# An open tab asks for progress several times a second, so one this quiet has been closed.
SILENCE_SECONDS = 10.0
_FINISHED_KEPT = 12
_log = logging.getLogger(__name__)


def explain(error: Exception) -> str:
    """What to tell the user about an error. Anything unforeseen also goes to the log."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a larger step or fewer chromosomes."
    _log.error("Unexpected error", exc_info=error)
    return f"qtlviz ran into a fault of its own ({type(error).__name__}: {error})."


@dataclass(eq=False)
class Job(Generic[Value]):
    """`state` is "running", "done" (see `value`), "failed" (see `error`) or "stopped"."""

    key: str
    label: str
    keep: bool = False
    state: str = "running"
    value: Value | None = None
    error: str = ""
    fraction: float = 0.0
    step: str = ""
    received: list[Any] = field(default_factory=list)
    cancel: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def done(self) -> bool:
        return self.state == "done"

    def report(self, fraction: float, step: str = "") -> None:
        self.fraction, self.step = fraction, step


@dataclass
class _Interest:
    keys: set[str] = field(default_factory=set)
    heard: float = field(default_factory=time.monotonic)


class Board:
    """Every job, and which tabs are waiting for it: all that the server knows about a tab."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._jobs: dict[str, Job[Any]] = {}
        self._tabs: dict[str, _Interest] = {}

    def find(self, tab: str, key: str) -> Job[Any] | None:
        """The job under `key`, if any, which `tab` now wants."""
        with self._changed:
            self._hear(tab).keys.add(key)
            if key in self._jobs:
                self._jobs[key] = self._jobs.pop(key)  # Most recently used last.
            return self._jobs.get(key)

    def add(self, job: Job[Value], work: Callable[[], Value]) -> Job[Value]:
        """Run `work` for `job`, unless that has ended or another tab got there first."""
        with self._changed:
            first = self._jobs.setdefault(job.key, job)
        if first is job and job.state == "running":
            # Not in the kernels' pool, since a job spends its time waiting for that pool.
            threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        return first

    def want(self, tab: str, keys: Collection[str]) -> None:
        """Record all that `tab` wants now, and stop the jobs that this leaves unwanted."""
        with self._changed:
            self._hear(tab).keys = set(keys)
            self._sweep()

    def drop(self, tab: str, key: str) -> None:
        """The user pressed Cancel or Try again. Other tabs keep the job if they want it."""
        with self._changed:
            self._hear(tab).keys.discard(key)
            if (job := self._jobs.get(key)) is not None:
                job.keep = False
                if job.state == "failed":
                    del self._jobs[key]
            self._sweep()

    def watch(self, tab: str, keys: Collection[str], seconds: float) -> dict[str, Job[Any]]:
        """Those of `keys` still running, after `seconds` or as soon as one has ended."""
        with self._changed:
            self._hear(tab)
            self._changed.wait_for(lambda: not self.running().keys() >= set(keys), seconds)
            return {key: job for key, job in self.running().items() if key in keys}

    def running(self) -> dict[str, Job[Any]]:
        with self._changed:
            return {key: job for key, job in self._jobs.items() if job.state == "running"}

    def report(self, job: Job[Any], fraction: float, step: str = "") -> None:
        """A job's progress, which is also the moment to notice that its tab has gone."""
        job.report(fraction, step)
        with self._changed:
            self._sweep()

    def stop_all(self) -> None:
        for job in self.running().values():
            job.cancel.set()

    def _run(self, job: Job[Value], work: Callable[[], Value]) -> None:
        try:
            job.value = work()
            job.state = "done"
        except Cancelled:
            job.state = "stopped"
        except Exception as error:
            job.error = explain(error)
            job.state = "failed"
        job.ended.set()
        with self._changed:
            if job.state == "stopped" and self._jobs.get(job.key) is job:
                del self._jobs[job.key]
            self._changed.notify_all()

    def _hear(self, tab: str) -> _Interest:
        interest = self._tabs.setdefault(tab, _Interest())
        interest.heard = time.monotonic()
        return interest

    def _sweep(self) -> None:
        since = time.monotonic() - SILENCE_SECONDS
        self._tabs = {tab: wish for tab, wish in self._tabs.items() if wish.heard > since}
        wanted = set().union(*(wish.keys for wish in self._tabs.values()))
        unwanted = [job for key, job in self._jobs.items() if key not in wanted]
        dead = [j for j in unwanted if j.state != "done" and not (j.keep and j.state == "running")]
        for job in dead + [job for job in unwanted if job.done][:-_FINISHED_KEPT]:
            job.cancel.set()
            del self._jobs[job.key]


BOARD = Board()
