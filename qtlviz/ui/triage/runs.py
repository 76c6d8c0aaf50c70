"""The run that a view shows, as far as it has got.

A run's arguments are fixed when it starts, and held in the URL apart from the scan's settings. So
following up one trait, on whatever scale, never disturbs it.
"""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from cachetools import LRUCache

from qtlviz.analysis.settings import Settings
from qtlviz.analysis.traits import trait_columns
from qtlviz.analysis.triage.result import TriageResult
from qtlviz.analysis.triage.run import Peek, saved_rows, triage
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.runtime import cache
from qtlviz.ui import work
from qtlviz.ui.jobs import BOARD, Job
from qtlviz.ui.view import View

RUN = "triage"
"""The extra that holds a run's arguments, as JSON."""
_stopped: LRUCache[str, TriageResult] = LRUCache(2)


class Shown(NamedTuple):
    result: TriageResult | None
    job: Job[TriageResult]


def current_run(view: View) -> Shown:
    cross, text = view.cross, view.get(RUN)
    job = work.ask(_run, cross, text, label="Triage", cached=False, keep=True, stream="on_rows")
    if job.state == "stopped":
        if (saved := _stopped.get(job.key)) is None:
            saved = _stopped[job.key] = saved_rows(cross, **arguments(cross, text))
        return Shown(saved, job)
    _stopped.pop(job.key, None)
    partial = (
        _so_far(job.received[-1], len(job.received)) if job.received and not job.done else None
    )
    return Shown(job.value or partial, job)


def stop(view: View) -> None:
    """Cancel the view's run, which would otherwise go on without the page."""
    BOARD.drop(work.current().tab, cache.key_of(_run, view.cross, view.get(RUN)))


def matching(cross: Cross, words: str) -> list[str] | None:
    """The traits whose names or descriptions hold any of these comma-separated words, or None
    for all. Any other column needs its whole name."""
    wanted = [word.strip().casefold() for word in words.split(",") if word.strip()]
    if not wanted:
        return None
    columns = trait_columns(cross)
    named = [name for name in columns.left_out if name.casefold() in wanted]
    texts = (
        (name, f"{name} {cross.descriptions.get(name, '')}".casefold()) for name in columns.traits
    )
    return [name for name, text in texts if any(word in text for word in wanted)] + named


def arguments(cross: Cross, text: str) -> dict[str, Any]:
    """The keywords of `triage`. A URL can say anything, so only settings are let through."""
    try:
        run = json.loads(text)
        options = Settings.from_dict({**run["settings"], "trait": ""})
        chosen = {name: getattr(options, name) for name in run["settings"]}
        return {"traits": matching(cross, run["match"]), "methods": list(run["methods"]), **chosen}
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError):
        raise InputError("This link's triage settings are damaged. Choose them again.") from None


def _run(cross: Cross, text: str, **watch: Any) -> TriageResult:
    return triage(cross, **arguments(cross, text), **watch)


@lru_cache(maxsize=2)
def _so_far(peek: Peek, count: int) -> TriageResult:
    """Only the latest few are kept, because each may have tens of thousands of rows."""
    return peek()
