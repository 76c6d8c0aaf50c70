"""Long seeded runs that carry on where they stopped."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.runtime import pool

RESULTS = Path(__file__).parent / "results"
Measure = Callable[[str, int], dict[str, Any]]


def finished(name: str) -> pd.DataFrame:
    """The rows saved so far under `name`, each with its `case` and `seed`."""
    path = RESULTS / f"{name}.jsonl"
    # The last piece is empty, or a line that was cut short when the run was killed.
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return pd.DataFrame([json.loads(line) for line in lines] or {"case": [], "seed": []})


def run_cases(
    name: str,
    measure: Measure,
    cases: Iterable[str],
    seeds: Iterable[int],
) -> pd.DataFrame:
    """`measure(case, seed)` for every pair not yet saved, and then all the rows asked for.

    Each core runs one at a time. Cases take turns, so that a partial run is balanced. Delete the
    file under `results/` after changing a method.
    """
    cases, seeds = list(cases), list(seeds)
    saved = finished(name)
    done = set(zip(saved["case"], saved["seed"], strict=True))
    RESULTS.mkdir(exist_ok=True)
    wanted = [(case, seed) for seed in seeds for case in cases if (case, seed) not in done]
    workers = get_context("spawn").Pool(pool.workers(), pool.work_inline)
    with workers, (RESULTS / f"{name}.jsonl").open("a+b") as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
        for row in workers.imap(partial(_row, measure), wanted):
            file.write(json.dumps(row, default=np.generic.item).encode() + b"\n")
            file.flush()
    rows = finished(name)
    return rows[rows["case"].isin(cases) & rows["seed"].isin(seeds)]


def _row(measure: Measure, pair: tuple[str, int]) -> dict[str, Any]:
    with pool.single_threaded_blas():
        return {"case": pair[0], "seed": pair[1], **measure(*pair)}
