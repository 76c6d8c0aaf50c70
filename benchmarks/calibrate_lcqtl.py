"""How often the latent class scan is right, with default settings, on simulated traits.

    python -m benchmarks.calibrate_lcqtl            run what is not yet saved, and print the table
    python -m benchmarks.calibrate_lcqtl --table    print the table of what is saved so far

The constants were tuned on seeds below 1,000. This reports on seeds from 30,000.
"""

import argparse
import time
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

import qtlviz as qv
from benchmarks.resumable import finished, run_cases
from qtlviz.cross.scenarios import ONE_CLASS, SCENARIOS, TWO_CLASS, scenario
from qtlviz.cross.simulate import Simulation, with_traits

NAME = "lcqtl"
FIRST_SEED = 30_000
WINDOW = 7.5
"""A reported QTL this close to a true one, in cM, has found it."""

CHECKS: dict[str, tuple[str, dict[str, Any]]] = {
    "Ib, n = 200": ("Ib", {"n": 200}),
    "skewed, n = 100": ("skewed", {"n": 100}),
    "variance, n = 1,000": ("variance", {"n": 1000}),
    "heavy, n = 1,000": ("heavy", {"n": 1000}),
    "Ib, share 20%": ("Ib", {"share": 0.2}),
    "shifted, share 50%": ("shifted", {"share": 0.5}),
    "Ib, backcross": ("Ib", {"cross_type": "bc"}),
    "skewed, backcross": ("skewed", {"cross_type": "bc"}),
    "II, males' SD doubled": ("II", {}),
    "III, 20 batches": ("III", {}),
}
"""Smaller runs away from the scenarios, to show that the method is not fitted to them."""

TARGETS = [
    ("distinct", ONE_CLASS, "at most", 0.06),
    ("varies", ("II", "III", "skewed", "heavy", "lognormal"), "at most", 0.08),
    ("varies", tuple(TWO_CLASS), "at least", 0.95),
    ("distinct", ("Ia", "Ib", "Ic"), "at least", 0.75),
    ("found", ("Ia", "Ib"), "at least", 0.95),
    ("found", ("Ic",), "at least", 0.85),
    ("found less standard", ("II",), "at least", -0.03),
    ("false", SCENARIOS, "at most", 0.3),
    ("false", ("III",), "at most", 0.08),
    ("class peak", ("III",), "at most", 0.10),
]


def simulate(case: str, seed: int) -> Simulation:
    name, options = CHECKS.get(case, (case, {}))
    simulation = scenario(name, seed, **options)
    cross, rng = simulation.cross, np.random.default_rng(seed)
    if "males" in case:
        extra = np.sqrt(3) * rng.normal(size=len(cross.ids)) * cross.is_male
        cross = with_traits(cross, y=cross.phenotypes["y"] + extra)
    if "batches" in case:
        cross = with_traits(cross, batch=rng.choice(list(ascii_lowercase[:20]), len(cross.ids)))
    return Simulation(cross, simulation.qtl)


def found_and_false(reported: pd.DataFrame, truth: pd.DataFrame) -> tuple[float, int]:
    """The share of the true QTL that were found, and the number of other reported QTL."""
    pairs = truth.reset_index(names="qtl").merge(reported, on="chr")
    found = pairs.loc[(pairs["pos_x"] - pairs["pos_y"]).abs() <= WINDOW, "qtl"].nunique()
    return found / len(truth) if len(truth) else np.nan, len(reported) - found


def measure(case: str, seed: int, **settings: Any) -> dict[str, Any]:
    simulation = simulate(case, seed)
    if "batch" in simulation.cross.phenotypes:
        settings["covariates"] = ["sex", "batch"]
    started = time.process_time()
    result = qv.scan_lcqtl(simulation.cross, "y", seed=seed, **settings)
    seconds = time.process_time() - started
    found, false = found_and_false(result.qtl, simulation.qtl)
    standard = found_and_false(result.peaks().query("test == 'one_class'"), simulation.qtl)[0]
    return {
        "verdict": result.verdict,
        "paper": result.paper_reading == "strong",
        "varies": result.has_classes,
        "distinct": result.verdict == "distinct_classes",
        "found": found,
        "found less standard": found - standard,
        "false": false,
        "two-class peak": (result.peaks()["test"] == "two_class").any(),
        "class peak": len(result.class_peaks()) > 0,
        "cpu seconds": seconds,
    }


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Means by case. `paper` is delta AICc of 6 or more, and `varies` is `classes_or_variance`
    or stronger."""
    groups = rows.drop(columns=["seed", "verdict"]).groupby("case")
    table = groups.mean().assign(traits=groups.size())
    return table.reindex([case for case in (*SCENARIOS, *CHECKS) if case in table.index])


def misses(table: pd.DataFrame) -> list[str]:
    return [
        f"{case}: {column} is {table.at[case, column]:.3f}, and should be {side} {limit}"
        for column, cases, side, limit in TARGETS
        for case in table.index.intersection(list(cases))
        if (table.at[case, column] - limit) * (1 if side == "at most" else -1) > 1e-9
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--traits", type=int, default=150, help="for each scenario")
    parser.add_argument("--checks", type=int, default=40, help="traits for each smaller check")
    parser.add_argument("--table", action="store_true", help="only print what is saved")
    options = parser.parse_args()
    if not options.table:
        run_cases(NAME, measure, SCENARIOS, range(FIRST_SEED, FIRST_SEED + options.traits))
        run_cases(NAME, measure, CHECKS, range(FIRST_SEED, FIRST_SEED + options.checks))
    if (rows := finished(NAME)).empty:
        raise SystemExit("Nothing is saved yet.")
    table = summary(rows)
    print(table.to_string(float_format="{:.3f}".format))
    print("\n".join(["", *misses(table)]) if misses(table) else "\nEvery target is met.")


if __name__ == "__main__":
    main()
