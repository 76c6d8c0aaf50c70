"""The factor search over 40,000 expression traits: `python -m benchmarks.factor_speed`."""

import time

import numpy as np
import pandas as pd

import qtlviz as qv
from benchmarks.speed import INSULIN
from benchmarks.triage_speed import peak_mb

GENES = 40_000


def main() -> None:
    cross = qv.datasets.load("b6btbr")
    result = qv.scan_lcqtl(cross, INSULIN, reruns=0)
    values = np.random.default_rng(0).normal(size=(len(cross.ids), GENES))
    genes = pd.DataFrame(values, cross.ids, [f"gene{i}" for i in range(GENES)], copy=False)
    start = time.perf_counter()
    result.factors(genes)
    print(f"{time.perf_counter() - start:.1f} s, {peak_mb():.0f} MB")


if __name__ == "__main__":
    main()
