"""False-positive rates of the mean-variance scan, and how often a peak gets the wrong kind.

    python -m benchmarks.calibrate_dglm [--traits 500]

The traits take turns among 25 crosses: F2s of both sexes and directions on the mouse map.
"""

import argparse
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

import qtlviz as qv
from benchmarks.resumable import run_cases
from qtlviz.analysis import slm
from qtlviz.analysis.design import Design, prepare
from qtlviz.analysis.dglm import region_scans
from qtlviz.cross.simulate import (
    MOUSE_LENGTHS,
    MOUSE_X_LENGTH,
    even_map,
    simulate_genotypes,
    with_traits,
)
from qtlviz.stats.significance import Tail, region_alpha

INDIVIDUALS, SPACING, PERMUTATIONS = 300, 20.0, 200
CHROMOSOME = "1"
ALPHA = 0.05
CROSSES = 25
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
    "low-count mean QTL": lambda rng, x, male: rng.poisson(np.exp(x - 0.9)).astype(float),
}
ONE_QTL["Gaussian-scanned low-count mean QTL"] = ONE_QTL["low-count mean QTL"]
CASES = NO_QTL | ONE_QTL


@cache
def genotypes(number: int, lengths: tuple[float, ...], pos: float) -> tuple[qv.Cross, np.ndarray]:
    markers = even_map(lengths, SPACING, MOUSE_X_LENGTH)
    cross, x = simulate_genotypes(
        INDIVIDUALS, "f2", markers, [(CHROMOSOME, pos)], seed=number, reverse_share=0.5
    )
    return cross, x[:, 0]


def simulate(case: str, seed: int, lengths: tuple[float, ...]) -> tuple[qv.Cross, qv.Settings]:
    # Midway between markers, a mean QTL is at its best at passing for a variance QTL.
    cross, x = genotypes(seed % CROSSES, lengths, 50.0 if case.endswith("mean QTL") else 40.0)
    y = CASES[case](np.random.default_rng([seed, list(CASES).index(case)]), x, cross.is_male)
    family = "poisson" if case.startswith("low-count") else "gaussian"
    settings = qv.Settings("y", "dglm", family=family, step=0, permutations=PERMUTATIONS, seed=seed)
    return with_traits(cross, y=y), settings


def significant(design: Design, tests: tuple[str, ...]) -> dict[str, bool]:
    """Whether each test passes its threshold in each region, as a whole scan would say.

    To save time, a test is given up once several of its first permutations have beaten it.
    """
    found = {}
    for scan in region_scans(design):
        region = scan.region
        level = region_alpha(ALPHA, region.length / sum(r.length for r in design.regions))
        for test in tests:
            if test == "slm":
                lod = slm.regression(design, region).lod(region.genotypes).max()
            else:
                lod = np.nanmax(scan.lod[test])
            for count in (10, 50, region.permutations):
                if test == "slm":
                    maxima = slm.permuted_maxima(design, region, 0, count)
                else:
                    maxima = scan.maxima(0, count, [test])[test]
                if hopeless := np.sum(maxima >= lod) > binom_limit(count, level):
                    break
            found[f"{test} {region.name}"] = not hopeless and Tail(maxima).p(lod) <= level
    return found


@cache
def binom_limit(count: int, level: float) -> float:
    return binom.isf(1e-4, count, level)


def measure(case: str, seed: int, lengths: tuple[float, ...] = MOUSE_LENGTHS) -> dict[str, Any]:
    """Which tests are significant where, or what is found on the QTL's chromosome, or both."""
    cross, settings = simulate(case, seed, lengths)
    if case in NO_QTL:
        return significant(prepare(cross, settings), TESTS)
    # The X has a part in the error rates, but none in the kind of an autosomal peak.
    result = qv.scan(cross, settings.replace(chromosomes=cross.chromosomes[:-1], permutations=100))
    peaks = result.peaks(ALPHA)
    here = peaks[peaks["chr"] == CHROMOSOME]
    return {
        **(significant(prepare(cross, settings), ("mqtl",)) if case == "variance QTL" else {}),
        "vqtl found": (here["test"] == "vqtl").any(),
        "kind has variance": here["kind"].str.contains("variance").any(),
    }


def rates(rows: pd.DataFrame) -> pd.DataFrame:
    """The share of each case's traits for each outcome. A test's own column is genome-wide."""
    outcomes = rows.drop(columns=["case", "seed"]).astype(float)
    for test in TESTS:
        if f"{test} x" in outcomes:
            outcomes[test] = outcomes[[f"{test} autosome", f"{test} x"]].max(axis=1)
    return outcomes.groupby(rows["case"], sort=False).mean()


def report(rows: pd.DataFrame) -> str:
    traits, table = rows["case"].value_counts().min(), rates(rows)
    low, high = np.array(binom.interval(0.95, traits, ALPHA)) / traits
    on_x = table.loc[list(NO_QTL), [f"{test} x" for test in TESTS]].mean()
    share = MOUSE_X_LENGTH / (MOUSE_X_LENGTH + sum(MOUSE_LENGTHS))
    percent = {"float_format": "{:.1%}".format, "na_rep": "-"}
    return "\n\n".join(
        [
            f"{traits} traits a case, F2 of {INDIVIDUALS}, a marker every {SPACING:g} cM.",
            f"Genome-wide false positives, with {PERMUTATIONS} permutations "
            f"(a true 5% gives {low:.1%} to {high:.1%}, 19 times in 20):",
            table.loc[[*NO_QTL, "variance QTL"], list(TESTS)].to_string(**percent),
            f"On the X alone, over the cases with no QTL (its share is {ALPHA * share:.2%}):",
            on_x.to_string(float_format="{:.2%}".format),
            "On the chromosome of the QTL, with 100 permutations of the autosomes:",
            table.loc[list(ONE_QTL), ["vqtl found", "kind has variance"]].to_string(**percent),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traits", type=int, default=500)
    print(report(run_cases("dglm", measure, CASES, range(parser.parse_args().traits))))
