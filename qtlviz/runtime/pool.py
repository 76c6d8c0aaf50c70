"""The one thread pool. Kernels release the GIL, so its threads fill every core."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from qtlviz.runtime.monitor import Monitor

Item = TypeVar("Item")
Value = TypeVar("Value")

_POLL_SECONDS = 0.05
_thread = threading.local()


@cache
def workers() -> int:
    """The number of threads: `QTLVIZ_THREADS`, or else the cores this process may use."""
    chosen = os.environ.get("QTLVIZ_THREADS", "")
    if chosen.isdigit() and int(chosen) > 0:
        return int(chosen)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def work_inline() -> None:
    """From now on the calling thread, itself some pool's worker, does its own work."""
    _thread.pooled = True


@cache
def _executor() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers(), "qtlviz", initializer=work_inline)


@cache
def _blas_keeper() -> ThreadPoolExecutor:
    """threadpoolctl heeds only the thread that set a limit, and jobs start and end on any."""
    return ThreadPoolExecutor(1, "qtlviz-blas")


if hasattr(os, "register_at_fork"):
    # A forked child inherits the executors but none of their threads.
    os.register_at_fork(after_in_child=_executor.cache_clear)
    os.register_at_fork(after_in_child=_blas_keeper.cache_clear)


class _BlasLimit:
    """Holds BLAS to one thread while any caller needs that, then restores the user's setting."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._controller: ThreadpoolController | None = None
        self._limit = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                _blas_keeper().submit(self._impose).result()
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    _blas_keeper().submit(self._limit.close).result()

    def _impose(self) -> None:
        self._controller = self._controller or ThreadpoolController()
        self._limit.enter_context(self._controller.limit(limits=1, user_api="blas"))


single_threaded_blas = _BlasLimit()


def chunks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(count)`."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def run(
    function: Callable[[Item], Value], items: Iterable[Item], monitor: Monitor | None = None
) -> list[Value]:
    """`function` of every item, in order, on all cores."""
    items = list(items)
    values = dict(completed(function, items, monitor))
    return [values[index] for index in range(len(items))]


def completed(
    function: Callable[[Item], Value], items: Iterable[Item], monitor: Monitor | None = None
) -> Iterator[tuple[int, Value]]:
    """Each item's index and value, as they finish.

    Only a few items are queued at a time, so that a short job started later does not wait behind
    a long one. A pool thread works through the items itself, since waiting there could deadlock.
    """
    items = list(items)
    monitor = monitor or Monitor()
    monitor.report(0.0)
    inline = len(items) == 1 or getattr(_thread, "pooled", False)
    with single_threaded_blas():
        finished = enumerate(map(function, items)) if inline else _pooled(function, items, monitor)
        for count, pair in enumerate(finished, 1):
            yield pair
            monitor.report(count / len(items))


def _pooled(
    function: Callable[[Item], Value], items: list[Item], monitor: Monitor
) -> Iterator[tuple[int, Value]]:
    waiting = enumerate(items)
    running: dict[Future[Value], int] = {}
    try:
        while True:
            for index, item in islice(waiting, 2 * workers() - len(running)):
                running[_executor().submit(function, item)] = index
            if not running:
                return
            done, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            monitor.check()
            for future in done:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()
