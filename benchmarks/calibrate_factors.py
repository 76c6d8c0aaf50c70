"""How often the factor search puts a noisy copy of the true class first among 1,000 decoys.

Run `python -m benchmarks.calibrate_factors [TRAITS_A_SCENARIO]`. It resumes where it stopped.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

import qtlviz as qv
from benchmarks.resumable import run_cases
from qtlviz.analysis.factors import search_factors
from qtlviz.cross.scenarios import TWO_CLASS

DECOYS = 1000
NOISE = 1.0
"""The SD of the noise added to a class indicator: the copy's correlation with the truth is 0.44."""
FIRST_SEED = 1000
"""The search was developed on lower seeds."""


def measure(case: str, seed: int) -> dict[str, Any]:
    simulation = qv.scenario(case, seed)
    cross, rng = simulation.cross, np.random.default_rng([seed, DECOYS])
    decoys = pd.DataFrame(rng.normal(size=(len(cross.ids), DECOYS)), cross.ids).add_prefix("decoy")
    copy = (simulation.classes == 1) + rng.normal(0, NOISE, len(cross.ids))
    # The classes do not depend on the reruns, which only judge them.
    result = qv.scan_lcqtl(cross, "y", reruns=0)
    search = search_factors(result, decoys.assign(copy=copy))
    others = search.ranked[search.ranked["factor"] != "copy"]
    return {
        "copy_first": search.ranked["factor"].iloc[0] == "copy",
        "false_association": others["p_adjusted"].min() <= 0.05,
        "false_choice": others["chosen"].any(),
    }


def main(count: int = 25) -> None:
    rows = run_cases("factors", measure, TWO_CLASS, range(FIRST_SEED, FIRST_SEED + count))
    rates = rows.drop(columns="seed").set_index("case").astype(float)
    table = pd.concat([rates.groupby("case").mean(), rates.mean().to_frame("all").T])
    print(f"{len(rows)} traits\n{table.to_string(float_format='{:.1%}'.format)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
