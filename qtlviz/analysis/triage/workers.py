"""Where batches run: on this machine's threads, or on the workers of a Dask cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import pandas as pd

from qtlviz.analysis.triage.batch import run_batch
from qtlviz.analysis.triage.plan import Plan
from qtlviz.analysis.triage.rows import Rows
from qtlviz.errors import InputError
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

Key = TypeVar("Key")

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Workers:
    submit: Callable[[pd.DataFrame, str | None], Future[Rows]]
    count: Callable[[], int]
    """How many batches can run at once just now."""

    def completed(
        self, batches: Iterable[tuple[Key, pd.DataFrame, str | None]], monitor: Monitor
    ) -> Iterator[tuple[Key, Rows]]:
        """Each batch's key and rows, as they finish. Only a few are under way at a time."""
        waiting, running = iter(batches), dict[Future[Rows], Key]()
        try:
            while True:
                for key, *batch in islice(waiting, max(0, 2 * self.count() - len(running))):
                    running[self.submit(*batch)] = key
                if not running:
                    return
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
                monitor.check()
        finally:
            for future in running:
                future.cancel()


@contextmanager
def workers_for(plan: Plan, executor: Any) -> Iterator[Workers]:
    if executor is None:
        with _threads(plan) as workers:
            yield workers
        return
    if not hasattr(executor, "register_plugin"):
        raise InputError(
            f"executor must be a Dask Client, not a {type(executor).__name__}. "
            "Leave it out to use this machine's cores."
        )
    from qtlviz.analysis.triage.cluster import on_cluster

    with on_cluster(plan, executor) as (submit, count):
        yield Workers(submit, count)


@contextmanager
def _threads(plan: Plan) -> Iterator[Workers]:
    """Not the kernels' pool: a batch waits for that, and other scans must get their turn in it."""
    stop = threading.Event()
    threads = ThreadPoolExecutor(pool.workers(), "qtlviz-triage")
    try:
        yield Workers(
            lambda traits, focus: threads.submit(
                run_batch, plan, traits, focus, Monitor(cancel=stop)
            ),
            pool.workers,
        )
    finally:
        stop.set()
        threads.shutdown(wait=False, cancel_futures=True)
