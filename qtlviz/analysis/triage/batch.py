"""One piece of a run: a few traits in, their rows out. This is what threads and workers do."""

import logging
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from qtlviz.analysis.design import prepare
from qtlviz.analysis.traits import plain_numbers, shapes, trait_values
from qtlviz.analysis.triage import alone
from qtlviz.analysis.triage.plan import Plan
from qtlviz.analysis.triage.rows import TESTS, Rows
from qtlviz.analysis.triage.together import Together
from qtlviz.errors import Cancelled, InputError
from qtlviz.runtime.monitor import Monitor
from qtlviz.runtime.pool import single_threaded_blas

LONGER = 10
"""A second look at one test may draw this many times the permutations."""
# Imported when needed, so that a run of standard scans does not load the other kernels.
_STEPS = {
    "slm": "alone:standard",
    "dglm": "variance:mean_variance",
    "lcqtl": "classes:latent_classes",
}
_log = logging.getLogger(__name__)


def run_batch(plan: Plan, traits: pd.DataFrame, focus: str | None, monitor: Monitor) -> Rows:
    """Every method on these columns, or else a second look at the one test `focus`."""
    cross, names = plan.with_traits(traits), traits.columns.tolist()
    values = trait_values(cross, names).take(plan.design.rows, axis=1)
    rows, factor = plan.blank(len(names)), LONGER if focus else 1
    shape = shapes(values)
    rows.n[:], rows.word("flags")[:] = shape["n"], shape["flags"]
    with single_threaded_blas():
        for method, settings in plan.settings.items():
            tests = tuple(test for test in TESTS[method] if focus in (None, test))
            left = np.full(len(names), bool(tests))
            if method == "slm" and tests:
                able = plain_numbers(traits) & ~traits.columns.isin(plan.cross.phenotypes.columns)
                left = ~_together(plan).run(rows, names, values, able, factor, monitor)
            for trait in np.flatnonzero(left).tolist():
                monitor.check()
                rows.forget(trait, [plan.tests.index(test) for test in tests])
                try:
                    design = prepare(cross, settings.replace(trait=names[trait]))
                    rows.word("scale")[trait] = rows.word("scale")[trait] or design.scale
                    rows.n[trait] = min(rows.n[trait], design.n)
                    task = alone.Task(plan, rows, trait, design, tests, factor, monitor)
                    resolve_name(f"{__package__}.{_STEPS[method]}")(task)
                except (Cancelled, MemoryError):
                    raise
                except Exception as error:
                    rows.add_reason(trait, _reason(error, method))
    rows.done[:] = True
    return rows


def _together(plan: Plan) -> Together:
    with plan.lock:
        if "slm" not in plan.shared:
            plan.shared["slm"] = Together(plan)
        return plan.shared["slm"]


def _reason(error: Exception, method: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    # One odd trait must not end a run of thousands.
    _log.error("Unexpected error in %s", method, exc_info=error)
    return f"qtlviz ran into a fault of its own in {method} ({type(error).__name__}: {error})."
