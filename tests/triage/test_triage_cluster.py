"""Against a real scheduler on loopback, with workers in processes of their own."""

import os
import signal

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import qtlviz as qv
from qtlviz.cli import main
from qtlviz.runtime import cache
from tests.triage.crosses import many_traits

CROSS = many_traits(300)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def watch_worker(dask_worker):
    """Count the worker's deliveries, and make it fail if it computes probabilities itself."""
    from qtlviz.stats import hmm

    hmm.forward_backward = None
    dask_worker.deliveries, add = [], dask_worker.handlers["plugin-add"]

    async def counting(plugin, name, **options):
        dask_worker.deliveries.append(name)
        return await add(plugin=plugin, name=name, **options)

    dask_worker.handlers["plugin-add"] = counting


def test_workers_get_the_probabilities_once_and_give_the_same_table(client):
    client.run(watch_worker)
    options = {"traits": [f"gene{i}" for i in range(18, 24)], "step": 0, "checkpoints": False}
    table = qv.triage(CROSS, executor=client, **options).table
    pd.testing.assert_frame_equal(table, qv.triage(CROSS, **options).table, check_exact=True)
    assert (table["reason"] == "").all()
    assert list(client.run(lambda dask_worker: len(dask_worker.deliveries)).values()) == [1, 1]
    assert os.getpid() not in client.run(os.getpid).values()
    left = client.run(lambda dask_worker: [n for n in dask_worker.plugins if "qtlviz" in n])
    assert list(left.values()) == [[], []]


@pytest.mark.parametrize("victims", [1, 2])
def test_killing_workers_midway_changes_nothing(client, victims):
    client.wait_for_workers(2)
    doomed = list(client.run(os.getpid).values())[:victims]
    alive = list(doomed)

    def kill(done, _):
        while done > 0.15 and alive:
            os.kill(alive.pop(), signal.SIGKILL)

    options = {"methods": ["slm"], "checkpoints": False}
    table = qv.triage(CROSS, executor=client, progress=kill, **options).table
    assert not set(doomed) & set(client.run(os.getpid).values())
    pd.testing.assert_frame_equal(table, qv.triage(CROSS, **options).table, check_exact=True)


def test_workers_with_other_code_are_refused(client, monkeypatch):
    monkeypatch.setattr(cache, "CODE_HASH", "another version")
    with pytest.raises(qv.InputError, match="Install the same on both"):
        qv.triage(CROSS, ["gene1"], ["slm"], client)


def test_the_command_runs_on_a_scheduler(client, tmp_path, capsys):
    qv.write_csv(many_traits(30), path := tmp_path / "cross.csv")
    before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
    with pytest.raises(SystemExit, match="0"):
        main(["triage", str(path), "--method", "slm", "--scheduler", client.scheduler.address])
    assert "of 30 traits have a QTL" in capsys.readouterr().out
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
