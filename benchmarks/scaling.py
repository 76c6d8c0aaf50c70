"""Default scans on crosses of other shapes and sizes: `python -m benchmarks.scaling [WORD...]`.

Each case changes one thing about an F2 of 200 with 2,000 markers and a QTL, and runs in a process
of its own so that its peak memory is its own. The last column is a whole `qtlviz scan` command.
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import qtlviz as qv
from benchmarks.triage_speed import peak_mb
from qtlviz.analysis.settings import METHODS
from qtlviz.cross.simulate import MOUSE_LENGTHS, even_map, with_traits
from qtlviz.report.code import Source, as_command

CASES: dict[str, dict[str, Any]] = {
    "the base case": {},
    "50 individuals": {"n": 50},
    "2,000 individuals": {"n": 2000},
    "100 markers": {"markers": 100},
    "20,000 markers": {"markers": 20_000},
    "ten times the permutations": {"times": 10},
    "backcross": {"cross_type": "bc"},
    "inbred lines": {"cross_type": "risib"},
    "half the values missing": {"missing": 0.5},
    "eight covariates, one with 20 levels, 500 individuals": {"n": 500, "covariates": True},
}


def measure(
    n: int = 200,
    markers: int = 2000,
    cross_type: str = "f2",
    times: int = 1,
    missing: float = 0.0,
    covariates: bool = False,
) -> list[str]:
    rng = np.random.default_rng(1)
    genome = even_map(spacing=sum(MOUSE_LENGTHS) / (markers - 1.5 * len(MOUSE_LENGTHS)))
    cross = qv.simulate_cross(n, cross_type, [qv.Qtl("5", 41, 0.5)], markers=genome).cross
    columns = {f"c{i}": rng.normal(size=n).round(3) for i in range(6)}
    columns["batch"] = np.char.add("b", rng.integers(20, size=n).astype(str))
    y = cross.phenotypes["y"].where(rng.random(n) >= missing)
    cross = with_traits(cross, y=y, **columns)
    names = ("sex", *columns) if covariates else None

    cells = []
    for method in METHODS:
        qv.scan(qv.scenario("flip", n=100, spacing=30).cross, qv.Settings("y", method))
        settings = qv.Settings("y", method, covariates=names)
        settings = settings.replace(permutations=times * settings.permutation_count)
        start = time.perf_counter()
        qv.scan(cross, settings).peaks()
        cells.append(f"{time.perf_counter() - start:.2f}")
    cells.append(f"{peak_mb():.0f}")

    with tempfile.TemporaryDirectory() as folder:
        qv.write_csv(cross, path := Path(folder, "cross.csv"))
        settings = qv.Settings("y", covariates=names, permutations=1000 * times)
        start = time.perf_counter()
        command = f"{sys.executable} -m {as_command(Source(files=(str(path),)), settings)}"
        subprocess.run(command, shell=True, check=True, capture_output=True)
    return [*cells, f"{time.perf_counter() - start:.1f}"]


def main(words: list[str]) -> None:
    print("| case | SLM (s) | DGLM (s) | lcQTL (s) | memory (MB) | SLM command (s) |")
    print("|---" * 6 + "|")
    for name, changes in CASES.items():
        if not words or any(word in name for word in words):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                cells = process.submit(measure, **changes).result()
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
