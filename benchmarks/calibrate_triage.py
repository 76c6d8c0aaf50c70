"""Does triage put planted traits first, label them rightly, and hold its false-discovery rate?

    python -m benchmarks.calibrate_triage planted    500 traits, all three methods
    python -m benchmarks.calibrate_triage rate       the standard scan's rate, over many runs

Both carry on where they stopped.
"""

import sys
import time

import numpy as np
import pandas as pd

import qtlviz as qv
from benchmarks.resumable import run_cases
from qtlviz.analysis.triage.discoveries import FDR
from qtlviz.analysis.triage.result import CLASS_VERDICTS
from qtlviz.cross.cross import Cross
from qtlviz.cross.simulate import MOUSE_LENGTHS, even_map, simulate_genotypes

PLANTED = ("mean", "variance", "classes")
NULLS = ("normal", "normal", "normal", "skewed", "heavy", "two groups")
"""The traits with no QTL take these shapes in turn."""


def simulate(
    planted: list[str], count: int, seed: int, n: int = 300, effect: float = 0.55
) -> tuple[Cross, pd.DataFrame]:
    """An F2 with a marker each 10 cM, and each trait's `truth`, with its QTL's chr and pos."""
    rng = np.random.default_rng(seed)
    kinds = planted + [NULLS[i % len(NULLS)] for i in range(count - len(planted))]
    chromosomes = rng.integers(len(MOUSE_LENGTHS), size=len(planted))
    loci = [(str(c + 1), float(rng.uniform(0, MOUSE_LENGTHS[c]))) for c in chromosomes]
    cross, x = simulate_genotypes(n, "f2", even_map(spacing=10, x_length=79), loci, seed=rng)
    y = np.empty((count, n))
    for i, kind in enumerate(kinds):
        noise, hidden = rng.normal(size=n), rng.random(n) < 0.45
        match kind:
            case "mean":
                noise += effect * x[:, i]
            case "variance":
                noise *= np.exp(0.4 * x[:, i])
            case "classes":  # The effects cancel, and the classes differ in level.
                noise += np.where(hidden, 2.5 + 1.4 * x[:, i], -1.15 * x[:, i])
            case "skewed":
                noise = rng.gamma(4, 0.5, n)
            case "heavy":
                noise = rng.standard_t(5, n)
            case "two groups":
                noise += 2.5 * hidden
        y[i] = 20 + noise + 0.5 * cross.is_male
    y[rng.random(y.shape) < 0.02] = np.nan
    names = [f"t{i}" for i in range(count)]
    truth = pd.DataFrame(loci, names[: len(loci)], ["true_chr", "true_pos"]).reindex(names)
    return cross.with_phenotypes(pd.DataFrame(y.T, cross.ids, names)), truth.assign(truth=kinds)


def planted(count: int = 500, each: int = 5, seed: int = 0) -> pd.DataFrame:
    cross, truth = simulate(list(PLANTED) * each, count, seed)
    start = time.process_time()
    result = qv.triage(cross)
    table = result.table.join(truth).assign(rank=range(1, count + 1))
    real, found = table["truth"].isin(PLANTED), table["q"] <= FDR
    shown = ["rank", "truth", "true_chr", "true_pos", "chr", "pos", "test", "q", "kind", "verdict"]
    print(result.finding(), f"({time.process_time() - start:.0f} CPU-s)")
    print(table.loc[real | found, [*shown, "verdict_q", "distinct_q", "slm_misses"]].to_string())
    print(f"Planted traits in the top {real.sum()}: {real.head(real.sum()).sum()}")
    print(f"Discoveries: {found.sum()}, of which false: {(found & ~real).sum()}")
    tests = [f"{test}_p" for test in result.tests]
    nulls = table[~real]
    print("Share of null traits with p <= 0.05:")
    print((nulls[tests] <= 0.05).groupby(nulls["truth"]).mean().round(3).to_string())
    print((nulls[tests] <= 0.05).mean().round(3).to_dict())
    claims = table["verdict"].isin(CLASS_VERDICTS) & (table["truth"] != "classes")
    kept = claims & (table["verdict_q"] <= FDR)
    print("Class verdicts in other traits:", table.loc[claims, "truth"].value_counts().to_dict())
    print("Those with verdict_q <= 0.05:", table.loc[kept, "verdict"].value_counts().to_dict())
    return table


def discoveries(_: str, seed: int, count: int = 250, real: int = 25) -> dict[str, float]:
    """Weak mean QTL in a tenth of the traits, so that many lie near the cut."""
    cross, truth = simulate(["mean"] * real, count, seed, n=200, effect=0.5)
    table = qv.triage(cross, methods=["slm"], step=0, checkpoints=False).table.join(truth)
    found, null = table["q"] <= FDR, table["truth"] != "mean"
    return {
        "false_share": (found & null).sum() / max(found.sum(), 1),
        "power": found[~null].mean(),
        "null_p_below_0.05": (table.loc[null, "p"] <= 0.05).mean(),
    }


def rate(runs: int = 40) -> pd.DataFrame:
    rows = run_cases("triage_rate", discoveries, ["slm"], range(runs))
    print(rows.drop(columns=["case", "seed"]).agg(["mean", "sem"]).round(4).to_string())
    return rows


if __name__ == "__main__":
    for name in sys.argv[1:] or ["planted", "rate"]:
        {"planted": planted, "rate": rate}[name]()
