"""qtlviz beside its R peers, in one run: `python -m benchmarks.speed [WORD...]`.

Needs Rscript (on PATH, or named by RSCRIPT) with qtl, qtl2 and flexmix. Words choose the rows whose
names contain them. qtlviz's times include the genotype probabilities; the peers' scans do not.
Neither side's include start-up, compiling or, unless that is the work, reading files.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import qtlviz as qv
from benchmarks import triage_speed
from qtlviz.analysis.design import remembered_genotypes
from qtlviz.cross.probabilities import genome, remembered_genome

INSULIN = "log10_insulin_10wk"
load = cache(qv.datasets.load)


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """The median time of `work`, after one run that compiles it, with nothing remembered."""
    times = []
    for _ in range(repeats + 1):
        remembered_genome.cache_clear()
        remembered_genotypes.cache_clear()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


@cache
def peer_seconds(work: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("kumar", "b6btbr"):
            shutil.copy(qv.datasets.path(name), folder)
        script = Path(__file__).with_name("peers.R")
        command = [os.environ.get("RSCRIPT", "Rscript"), str(script), work, folder]
        # R forks one process a core, so its BLAS must not start threads as well.
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return float(subprocess.check_output(command, env=one_thread).split()[-1])


def scan(name: str, trait: str, method: str, **options: Any) -> Callable[[], float]:
    return lambda: seconds(lambda: qv.scan(load(name), qv.Settings(trait, method, **options)))


# Each row: qtlviz's seconds, the work in peers.R, and the least ratio that is aimed for.
ROWS: dict[str, tuple[Callable[[], float], str, float]] = {
    "read": (lambda: seconds(lambda: qv.read_cross(qv.datasets.path("b6btbr"))), "read", 2),
    "probabilities": (lambda: seconds(lambda: genome(load("b6btbr"), 0)), "probabilities", 10),
    "probabilities as a table": (
        lambda: seconds(load("b6btbr").genotype_probabilities),
        "probabilities",
        10,
    ),
    "SLM permutations": (scan("b6btbr", INSULIN, "slm", step=0), "b6_permutations", 100),
    "DGLM permutations": (scan("kumar", "Avg_Counts", "dglm"), "kumar_permutations", 4),
    "two-class scan": (scan("b6btbr", INSULIN, "lcqtl", step=0, permutations=0), "flexmix", 500),
    "whole lcQTL analysis": (scan("b6btbr", INSULIN, "lcqtl"), "flexmix", 10),
    "triage, complete": (lambda: triage_speed.complete()["seconds"], "complete_traits", 25),
    "triage, missing": (lambda: triage_speed.missing()["seconds"], "gappy_traits", 40),
    "triage, clinical": (lambda: triage_speed.clinical()["seconds"], "flexmix", 0.25),
}


def main(words: list[str]) -> None:
    print("| work | qtlviz (s) | peer (s) | ratio | target |\n|---|---|---|---|---|")
    for name, (ours, work, target) in ROWS.items():
        if not words or any(word in name for word in words):
            mine, theirs = ours(), peer_seconds(work)
            print(f"| {name} | {mine:.3g} | {theirs:.3g} | {theirs / mine:.3g} | {target:g} |")
            sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
