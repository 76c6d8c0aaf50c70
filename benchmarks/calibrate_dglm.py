"""False-positive rates of the mean-variance scan, and how often a peak gets the wrong kind.

    python -m benchmarks.calibrate_dglm [--traits 500]

Each trait has a cross of its own: an F2 of both sexes and directions on the mouse map with its X.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

import qtlviz as qv
from benchmarks.resumable import run_cases
from qtlviz.cross.simulate import (
    MOUSE_LENGTHS,
    MOUSE_X_LENGTH,
    even_map,
    simulate_genotypes,
    with_traits,
)

INDIVIDUALS, SPACING, PERMUTATIONS = 300, 20.0, 200
QTL = ("1", 40.0)
ALPHA = 0.05
TESTS = ("slm", "mqtl", "vqtl", "mvqtl")

Trait = Callable[[np.random.Generator, np.ndarray, np.ndarray], np.ndarray]
"""From a generator, the QTL's genotypes (-1, 0, 1) and who is male, to values."""

NO_QTL: dict[str, Trait] = {
    "normal": lambda rng, x, male: rng.normal(size=len(x)),
    "skewed": lambda rng, x, male: rng.gamma(8, size=len(x)),
    "heavy-tailed": lambda rng, x, male: rng.standard_t(5, size=len(x)),
    "variance by sex": lambda rng, x, male: rng.normal(size=len(x)) * (1 + male),
    "mean by sex": lambda rng, x, male: rng.normal(size=len(x)) + male,
}
ONE_QTL: dict[str, Trait] = {
    "variance QTL": lambda rng, x, male: rng.normal(size=len(x)) * np.exp(0.35 * x),
    # It explains 40% of the variance.
    "recessive mean QTL": lambda rng, x, male: rng.normal(size=len(x)) + 1.886 * (x == 1),
    "lognormal mean QTL": lambda rng, x, male: np.exp(0.6 * (rng.normal(size=len(x)) + 0.7 * x)),
    "low-count mean QTL": lambda rng, x, male: rng.poisson(np.exp(0.7 * x)).astype(float),
}
CASES = NO_QTL | ONE_QTL


def measure(
    case: str,
    seed: int,
    lengths: tuple[float, ...] = MOUSE_LENGTHS,
    permutations: int = PERMUTATIONS,
) -> dict[str, Any]:
    """Each test's smallest genome-wide p, and what was found on the QTL's chromosome."""
    rng = np.random.default_rng([seed, list(CASES).index(case)])
    # The X has a part in the error rates, but none in the kind of an autosomal peak.
    markers = even_map(lengths, SPACING, 0 if case.endswith("mean QTL") else MOUSE_X_LENGTH)
    cross, x = simulate_genotypes(INDIVIDUALS, "f2", markers, [QTL], seed=rng, reverse_share=0.5)
    result = qv.scan_dglm(
        with_traits(cross, y=CASES[case](rng, x[:, 0], cross.is_male)),
        "y",
        family="poisson" if case.startswith("low-count") else "gaussian",
        step=0,
        permutations=permutations,
        seed=seed,
    )
    p, peaks = result.p_genome(), result.peaks(ALPHA)
    here = peaks[peaks["chr"] == QTL[0]]
    return {
        **{test: p[test].min() for test in TESTS},
        **{f"{test} on X": (p.loc[p["chr"] == "X", test] <= ALPHA).any() for test in TESTS},
        "mqtl at QTL": (here["test"] == "mqtl").any(),
        "vqtl at QTL": (here["test"] == "vqtl").any(),
        "kind has variance": here["kind"].str.contains("variance").any(),
        "unconverged": result.unconverged,
    }


def report(rows: pd.DataFrame) -> str:
    traits = rows["seed"].nunique()
    low, high = np.array(binom.interval(0.95, traits, ALPHA)) / traits
    rates = (rows[list(TESTS)] <= ALPHA).groupby(rows["case"], sort=False).mean()
    by_case = rows.drop(columns="seed").groupby("case", sort=False).mean()
    kinds = by_case.loc[list(ONE_QTL), ["mqtl at QTL", "vqtl at QTL", "kind has variance"]]
    on_x = rows.loc[rows["case"].isin(NO_QTL), [f"{test} on X" for test in TESTS]].mean()
    share = MOUSE_X_LENGTH / (MOUSE_X_LENGTH + sum(MOUSE_LENGTHS))
    percent = {"float_format": "{:.1%}".format}
    return "\n\n".join(
        [
            f"{traits} traits a case, F2 of {INDIVIDUALS}, a marker every {SPACING:g} cM, "
            f"{PERMUTATIONS} permutations. Loci that did not converge: {rows['unconverged'].sum()}.",
            f"Genome-wide false positives (95% of true 5% rates fall in {low:.1%} to {high:.1%}):",
            rates.loc[list(NO_QTL)].to_string(**percent),
            f"mqtl, with a pure variance QTL: {rates.at['variance QTL', 'mqtl']:.1%}",
            f"On the X alone, over all those cases (its share is {ALPHA * share:.2%}):",
            on_x.to_string(float_format="{:.2%}".format),
            "On the chromosome of the QTL:",
            kinds.to_string(**percent),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traits", type=int, default=500)
    print(report(run_cases("dglm", measure, CASES, range(parser.parse_args().traits))))
