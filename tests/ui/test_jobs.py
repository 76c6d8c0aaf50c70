import threading

import pytest

from qtlviz.cross.scenarios import scenario
from qtlviz.errors import Cancelled, InputError
from qtlviz.ui import jobs, work
from qtlviz.ui.jobs import Board

CROSS = scenario("II", n=30, spacing=50).cross


@pytest.fixture(autouse=True)
def board(monkeypatch):
    monkeypatch.setattr(work, "BOARD", fresh := Board())
    yield fresh
    fresh.stop_all()


def endless(cross, number, *, progress, cancel):
    while not cancel.wait(0.005):
        progress(0.5, "Half way")
    raise Cancelled


def draw(board, tab, function, *args, stopped=(), patience=0.0, **options):
    """What the server does for a page that asks for one job."""
    with work.drawing(tab, patience, set(stopped)) as page:
        job = work.ask(function, CROSS, *args, wait=True, **options)
    board.want(tab, page.jobs.keys() - page.stopped)
    return job


def test_tabs_share_a_job_until_the_last_one_leaves(board):
    job = draw(board, "a", endless, 1)
    assert draw(board, "b", endless, 1) is job
    board.want("a", ())
    assert not job.cancel.is_set()
    board.want("b", ())
    assert job.ended.wait(30)
    assert job.state == "stopped"


def test_rapid_changes_leave_only_the_last_job(board):
    *superseded, last = [draw(board, "a", endless, number) for number in range(30)]
    assert all(job.ended.wait(30) for job in superseded)
    assert list(board.running().values()) == [last]


def test_cancel_in_one_tab_leaves_the_other_waiting(board):
    job = draw(board, "a", endless, 1)
    draw(board, "b", endless, 1)
    board.drop("a", job.key)
    assert draw(board, "a", endless, 1, stopped=[job.key]).state == "stopped"
    assert board.watch("b", [job.key], 0) == {job.key: job}


def test_a_closed_tabs_job_stops(board, monkeypatch):
    job = draw(board, "a", endless, 1)
    monkeypatch.setattr(jobs, "SILENCE_SECONDS", 0.0)
    assert job.ended.wait(30)


def test_a_kept_job_outlives_its_page_but_not_cancel(board):
    job = draw(board, "a", endless, 1, keep=True)
    board.want("a", ())
    assert not job.cancel.is_set()
    board.drop("a", job.key)
    assert job.ended.wait(30)


def test_a_result_is_computed_once_even_across_a_restart(board, monkeypatch):
    calls = []

    def double(cross, number, *, progress, cancel):
        calls.append(threading.current_thread())
        return 2 * number

    assert draw(board, "a", double, 21, patience=30).value == 42
    monkeypatch.setattr(work, "BOARD", restarted := Board())
    assert draw(restarted, "a", double, 21).value == 42
    assert len(calls) == 1
    assert calls[0] is not threading.current_thread()


def test_a_failure_is_shown_until_the_user_tries_again(board):
    outcomes = [InputError("No connection."), 7]

    def flaky(cross, *, progress, cancel):
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    job = draw(board, "a", flaky, patience=30)
    assert draw(board, "a", flaky, patience=30).error == "No connection."
    board.drop("a", job.key)
    assert draw(board, "a", flaky, patience=30).value == 7
