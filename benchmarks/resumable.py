"""Long seeded runs that carry on where they stopped."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

RESULTS = Path(__file__).parent / "results"


def finished(name: str) -> pd.DataFrame:
    """The rows saved so far under `name`, each with its `case` and `seed`."""
    path = RESULTS / f"{name}.jsonl"
    # The last piece is empty, or a line that was cut short when the run was killed.
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return pd.DataFrame([json.loads(line) for line in lines] or {"case": [], "seed": []})


def run_cases(
    name: str,
    measure: Callable[[str, int], dict[str, Any]],
    cases: Iterable[str],
    seeds: Iterable[int],
) -> pd.DataFrame:
    """`measure(case, seed)` for every pair not yet saved, and then all the rows asked for.

    Cases take turns, so that a partial run is balanced. Delete the file under `results/` after
    changing a method.
    """
    cases, seeds = list(cases), list(seeds)
    saved = finished(name)
    done = set(zip(saved["case"], saved["seed"], strict=True))
    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / f"{name}.jsonl").open("a+b") as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
        for seed in seeds:
            for case in cases:
                if (case, seed) not in done:
                    row = {"case": case, "seed": seed, **measure(case, seed)}
                    file.write(json.dumps(row, default=np.generic.item).encode() + b"\n")
                    file.flush()
    rows = finished(name)
    return rows[rows["case"].isin(cases) & rows["seed"].isin(seeds)]
