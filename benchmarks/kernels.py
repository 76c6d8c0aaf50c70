"""How near each kernel comes to this machine's limit, on one core: `python -m benchmarks.kernels`.

The limit is BLAS's rate on large matrices or, for the HMM, the rate of filling new memory. Only
the arithmetic that a formula needs is counted, on B6 x BTBR with sex.
"""

import time
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

import qtlviz as qv
from benchmarks.speed import INSULIN
from qtlviz.analysis import slm
from qtlviz.analysis.design import prepare
from qtlviz.cross.probabilities import genome, remembered_genome
from qtlviz.runtime import pool
from qtlviz.stats import dglm_newton, mixture_likelihood
from qtlviz.stats.dglm_scan import MeanVarianceScan
from qtlviz.stats.mixture import _table

PASSES = 20_000


def rate(amount: float, work: Callable[[], Any]) -> float:
    """Billions of `amount`'s units a second, at best."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return amount / min(times) / 1e9


def blas_rate(dtype: type) -> float:
    matrix = np.ones((1500, 1500), dtype)
    return rate(2 * 1500**3, lambda: matrix @ matrix.copy())


@numba.njit
def repeat(function: Any, *arguments: Any) -> None:
    for _ in range(PASSES):
        function(*arguments)


def main() -> None:
    pool.work_inline()
    cross = qv.datasets.load("b6btbr")
    design = prepare(cross, qv.Settings(INSULIN, "dglm", step=0))
    region, n = design.regions[0], design.n

    def hmm() -> None:
        remembered_genome.cache_clear()
        genome(cross, 0)

    scan = MeanVarianceScan(design.y, region.mean, region.variance, region.genotypes[:1])
    work, columns = scan._work(), 4
    table = _table(mixture_likelihood.DESIGN + columns, n, np.float32)
    table[:, :n] = np.random.default_rng(0).random((len(table), n))
    state = _table(mixture_likelihood.INVERSE + 2 * columns + 3, 2 * columns + 3, np.float64)
    mixture = (mixture_likelihood.evaluate, table, n, columns, columns, state)
    cells = 2 * cross.calls.size
    rows = {
        "HMM (GB/s)": (rate(8 * cells, hmm), rate(8 * cells, lambda: np.ones(cells))),
        "SLM permutations (GFLOP/s)": (
            rate(2e3 * region.genotypes.size, lambda: slm.permuted_maxima(design, region, 0, 1000)),
            blas_rate(np.float64),
        ),
        # For each individual: the linear predictors, an exponential's series, and the rest.
        "DGLM likelihood (GFLOP/s)": (
            rate(
                PASSES * n * (2 * scan.size + 28 + 15), lambda: repeat(dglm_newton.evaluate, work)
            ),
            blas_rate(np.float64),
        ),
        "two-class likelihood and gradient (float32 GFLOP/s)": (
            rate(PASSES * n * (8 * columns + 18 + 26), lambda: repeat(*mixture)),
            blas_rate(np.float32),
        ),
    }
    print("| kernel | rate | limit | share |\n|---|---|---|---|")
    for name, (reached, limit) in rows.items():
        print(f"| {name} | {reached:.1f} | {limit:.1f} | {reached / limit:.0%} |")


if __name__ == "__main__":
    with pool.single_threaded_blas():
        main()
