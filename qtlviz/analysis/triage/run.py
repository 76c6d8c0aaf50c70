"""Scan many traits, and rank them."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from qtlviz.analysis.settings import METHODS
from qtlviz.analysis.triage.checkpoints import Checkpoints
from qtlviz.analysis.triage.discoveries import doubtful
from qtlviz.analysis.triage.plan import Plan, choose_traits, method_settings
from qtlviz.analysis.triage.result import TriageResult
from qtlviz.analysis.triage.rows import Rows
from qtlviz.analysis.triage.workers import Workers, workers_for
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.runtime import cache, pool
from qtlviz.runtime.monitor import Monitor, Progress, watching

Peek = Callable[[], TriageResult]
Batch = tuple[slice, str | None]
"""Some traits, and the one test to look at again, or None for the first look at all."""

_CELLS_A_BATCH = 1_000_000
"""Traits times loci, for scans without permutations."""
_ROWS_A_SECOND = 10_000
"""A long table is shown less often, so that drawing it does not slow the run."""


def triage(
    cross: Cross,
    traits: Iterable[str] | None = None,
    methods: Iterable[str] = METHODS,
    executor: Any = None,
    *,
    checkpoints: bool = True,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    on_rows: Callable[[Peek], None] | None = None,
    **options: Any,
) -> TriageResult:
    """Scan every trait, or those named, and rank them in the result's `table`.

    Takes the scans' settings (see `Settings`). `executor` is a Dask Client. A run that was stopped
    carries on when it is called again, unless `checkpoints` is False. As rows finish, `on_rows`
    is given a function that returns the result so far.
    """
    run = Run(cross, traits, methods, options, checkpoints)
    with (
        watching(progress, cancel) as monitor,
        pool.single_threaded_blas(),
        workers_for(run.plan, executor) as workers,
    ):
        run.advance(run.batches, workers, monitor.part(0, 0.98), on_rows)
        run.advance(run.second_looks(), workers, monitor.part(0.98, 1), on_rows)
        monitor.report(1.0)
    return run.result()


def saved_rows(
    cross: Cross,
    traits: Iterable[str] | None = None,
    methods: Iterable[str] = METHODS,
    **options: Any,
) -> TriageResult:
    """What a stopped run with these arguments had finished. Nothing is scanned."""
    run = Run(cross, traits, methods, options)
    run.restore(run.batches, Monitor())
    return run.result()


class Run:
    """The rows of one run, as they fill up.

    Batches depend only on the arguments, and a row only on its batch, so the table is the same
    whoever computes it and however often the run is stopped.
    """

    def __init__(
        self,
        cross: Cross,
        traits: Iterable[str] | None,
        methods: Iterable[str],
        options: Mapping[str, Any],
        checkpoints: bool = True,
    ) -> None:
        if not isinstance(cross, Cross):
            raise InputError(
                f"Triage needs a Cross, not a {type(cross).__name__}. Make one with read_cross()."
            )
        self.cross, settings = cross, method_settings(methods, options)
        self.traits, self.notes = choose_traits(cross, traits, settings)
        self.plan = Plan(cross, settings)
        self.rows = self.plan.blank(len(self.traits))
        self._goes_on = options.get("permutations") is None
        self._columns = cross.phenotypes.columns.get_indexer(self.traits)
        # Bare standard scans are quicker to repeat than to store.
        bare = list(settings) == ["slm"] and not settings["slm"].permutation_count
        size = 1 if "lcqtl" in settings else 4 if "dglm" in settings else 32
        if bare:
            size = int(np.clip(_CELLS_A_BATCH // len(self.plan.layout.loci), 32, 512))
        self.batches: list[Batch] = [(part, None) for part in pool.chunks(len(self.traits), size)]
        kept = checkpoints and not bare
        self._store = Checkpoints(
            cache.key_of(triage, cross, self.traits, settings) if kept else None
        )

    def second_looks(self) -> list[Batch]:
        """More permutations for the best traits, unless the user chose their number."""
        found = doubtful(self.rows) if self._goes_on else []
        return [(slice(trait, trait + 1), self.plan.tests[test]) for trait, test in found]

    def restore(self, batches: Sequence[Batch], monitor: Monitor) -> list[Batch]:
        """Take in the batches that were finished earlier, and return the others."""
        left = []
        for batch in batches:
            monitor.check()
            if (rows := self._store.load(_name(batch))) is None:
                left.append(batch)
            else:
                self._take(batch, rows)
        return left

    def advance(
        self,
        batches: Sequence[Batch],
        workers: Workers,
        monitor: Monitor,
        on_rows: Callable[[Peek], None] | None,
    ) -> None:
        left, table, shown = self.restore(batches, monitor), self.cross.phenotypes, -np.inf

        def report(finished: int) -> None:
            nonlocal shown
            count = np.count_nonzero(self.rows.done)
            if on_rows and count and time.monotonic() > shown + max(1, count / _ROWS_A_SECOND):
                on_rows(self.result)
                shown = time.monotonic()
            label = f"{count:,} of {len(self.traits):,} traits"
            step = monitor.part(0, 1, "More permutations for the best" if left[0][1] else label)
            step.report(1 - (len(left) - finished) / len(batches))

        if left:
            report(0)
        tasks = ((batch, table.iloc[:, self._columns[batch[0]]], batch[1]) for batch in left)
        for finished, (batch, rows) in enumerate(workers.completed(tasks, monitor), 1):
            self._store.save(_name(batch), rows)
            self._take(batch, rows)
            report(finished)

    def result(self) -> TriageResult:
        notes = (*self.notes, *self.plan.design.notes, self._store.trouble)
        return TriageResult(
            cross=self.cross,
            settings=self.plan.settings,
            traits=self.traits,
            finished=np.flatnonzero(self.rows.done),
            rows=self.rows,
            layout=self.plan.layout,
            notes=tuple(filter(None, notes)),
        )

    def _take(self, batch: Batch, rows: Rows) -> None:
        traits, focus = batch
        if focus is None:
            self.rows.put(traits, rows)
        else:
            self.rows.put_test(traits.start, self.plan.tests.index(focus), rows)


def _name(batch: Batch) -> str:
    return f"{batch[0].start}-{batch[1] or 'all'}"
