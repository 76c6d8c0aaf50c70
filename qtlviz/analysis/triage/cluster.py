"""Triage on a Dask cluster. Needs the `cluster` extra, so it is imported only when asked for."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd
from cachetools.func import ttl_cache
from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from qtlviz.analysis.triage.batch import run_batch
from qtlviz.analysis.triage.plan import Plan
from qtlviz.analysis.triage.rows import Rows
from qtlviz.cross.probabilities import remembered_genome
from qtlviz.errors import InputError
from qtlviz.runtime import cache, pool
from qtlviz.runtime.monitor import Monitor

_genomes: Any = remembered_genome


class _Delivery(WorkerPlugin):
    """The plan and the genotype probabilities. The scheduler hands a plugin to each worker once,
    also to those that join later, so a run outlives all the workers that it began with."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.genome, self.code = plan, plan.design.genome, cache.CODE_HASH
        with _genomes.cache_lock:
            self.keys = [k for k, kept in _genomes.cache.items() if kept is self.genome]


@contextmanager
def on_cluster(
    plan: Plan, client: Client
) -> Iterator[tuple[Callable[[pd.DataFrame, str | None], Future[Rows]], Callable[[], int]]]:
    """A function that submits a batch, and one that counts the cluster's threads."""
    name = f"qtlviz-{uuid.uuid4().hex}"
    client.register_plugin(_Delivery(plan), name=name)
    executor = client.get_executor(pure=False)

    @ttl_cache(ttl=2)
    def threads() -> int:
        return max(1, sum(client.nthreads().values()))

    try:
        yield lambda traits, focus: executor.submit(triage_batch, name, traits, focus), threads
    except (CancelledError, KilledWorker, OSError, RuntimeError) as error:
        if client.status == "running" and not isinstance(error, CancelledError | KilledWorker):
            raise
        raise InputError(
            f"The cluster stopped working ({type(error).__name__}: {error}). Check its scheduler "
            "and its workers' memory, then start the run again: it will carry on."
        ) from error
    finally:
        executor.shutdown(wait=False)
        with suppress(Exception):  # A cluster that has gone must not hide the reason why.
            client.unregister_worker_plugin(name)


def triage_batch(name: str, traits: pd.DataFrame, focus: str | None) -> Rows:
    """Runs on a worker."""
    worker = get_worker()
    delivery: Any = worker.plugins[name]
    if delivery.code != cache.CODE_HASH:
        raise InputError(
            f"The worker at {worker.address} has another version of qtlviz or numpy than this "
            "machine. Install the same on both, and restart the workers."
        )
    with _genomes.cache_lock:
        _genomes.cache.update(dict.fromkeys(delivery.keys, delivery.genome))
    pool.work_inline()
    return run_batch(delivery.plan, traits, focus, Monitor())
