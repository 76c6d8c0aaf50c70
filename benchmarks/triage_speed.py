"""How long triage takes. Each function gives one case's wall and CPU seconds and peak memory.

    python -m benchmarks.triage_speed complete missing many bxd clinical

Reading the files and compiling are not timed; the genotype probabilities are. Peak memory is the
process's, so give `many` a process of its own.
"""

import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import qtlviz as qv
from qtlviz.analysis.traits import trait_columns
from qtlviz.cross.cross import Cross
from qtlviz.cross.probabilities import remembered_genome

Timing = dict[str, float]
BARE: dict[str, Any] = {"methods": ["slm"], "step": 0, "permutations": 0}


def noise_traits(count: int, missing: float = 0.0, seed: int = 0) -> Cross:
    """B6 x BTBR with normal traits, each lacking its own share of the mice."""
    cross, rng = qv.datasets.load("b6btbr"), np.random.default_rng(seed)
    values = rng.normal(size=(count, len(cross.ids)))
    for trait in values if missing else ():
        trait[rng.permutation(len(trait))[: round(missing * len(trait))]] = np.nan
    traits = pd.DataFrame(values.T, cross.ids, [f"t{i}" for i in range(count)], copy=False)
    return cross.replace(
        phenotypes=pd.concat([cross.phenotypes[[cross.sex_column]], traits], axis=1)
    )


def clinical_traits(cross: Cross) -> list[str]:
    """The attie cross's measurements, which follow its columns on genotyping quality."""
    traits = list(trait_columns(cross).traits)
    return traits[traits.index("Apo.A1..Apolipoprotein.A1.") :]


def peak_mb() -> float:
    """The most memory that this process has held."""
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def timed(
    cross: Cross, traits: list[str] | None = None, draw: bool = False, **options: Any
) -> Timing:
    small = qv.scenario("flip", n=120, spacing=20).cross
    qv.triage(small, ["y"], **options, checkpoints=False)
    remembered_genome.cache_clear()
    wall, cpu = time.perf_counter(), time.process_time()
    result = qv.triage(cross, traits, **options, checkpoints=False)
    scanned = int(result.table["lod"].notna().sum())
    if draw:
        result.plot().to_json()
    return {
        "traits": scanned,
        "seconds": time.perf_counter() - wall,
        "cpu_seconds": time.process_time() - cpu,
        "peak_mb": peak_mb(),
    }


def complete(count: int = 5000) -> Timing:
    """Standard scans at the markers, with sex."""
    return timed(noise_traits(count), **BARE)


def missing(count: int = 5000) -> Timing:
    """The same, with each trait missing its own 5%."""
    return timed(noise_traits(count, 0.05), **BARE)


def with_p_values(count: int = 5000) -> Timing:
    """As `missing`, with permutations."""
    return timed(noise_traits(count, 0.05), methods=["slm"], step=0)


def many(count: int = 40_000) -> Timing:
    """As `missing`, with the heat map, for memory and for growth with the number of traits."""
    return timed(noise_traits(count, 0.05), draw=True, **BARE)


def bxd(every: int = 1) -> Timing:
    """Standard scans of the real BXD traits, at the markers."""
    cross = qv.datasets.load("bxd")
    return timed(cross, list(trait_columns(cross).traits[::every]), **BARE)


def bxd_with_p_values(every: int = 1) -> Timing:
    cross = qv.datasets.load("bxd")
    return timed(cross, list(trait_columns(cross).traits[::every]), methods=["slm"], step=0)


def clinical(every: int = 1, **options: Any) -> Timing:
    """All three methods at the markers, with p-values and verdicts, on attie's clinical traits."""
    cross = qv.datasets.load("attie")
    return timed(cross, clinical_traits(cross)[::every], step=0, **options)


def clinical_slm() -> Timing:
    """With the next two, what each method costs on every fourth of those traits."""
    return clinical(4, methods=["slm"])


def clinical_dglm() -> Timing:
    return clinical(4, methods=["dglm"])


def clinical_lcqtl() -> Timing:
    return clinical(4, methods=["lcqtl"])


CASES: dict[str, Callable[[], Timing]] = {
    case.__name__: case
    for case in (
        *(complete, missing, with_p_values, many, bxd, bxd_with_p_values),
        *(clinical, clinical_slm, clinical_dglm, clinical_lcqtl),
    )
}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        print(name, {key: round(value, 2) for key, value in CASES[name]().items()}, flush=True)
