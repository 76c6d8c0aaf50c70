"""Checks that count calls: missing genotypes, segregation and crossovers."""

import numpy as np
import pandas as pd

from qtlviz.analysis.checks.finding import Finding, found
from qtlviz.analysis.strata import densely_typed
from qtlviz.cross.calls import AA, AB, BB, GENOTYPES, NOT_AA, NOT_BB, X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import Chain, chains
from qtlviz.cross.maps import chromosome_slices
from qtlviz.runtime import pool

DISTORTION_ALPHA = 0.01
"""For the whole genome, by Bonferroni's bound."""
_NEIGHBOURS = 2
_NEAR = 20.0
_MAD_TO_SD = 1.4826


def tally(cross: Cross) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By individual: `calls`, `missing` and `crossovers`. By marker: the map, `calls`, `missing`,
    the count of each genotype, and `distortion` (-log10 p against Mendel's ratios)."""
    from qtlviz.stats.tallies import count_calls

    n, m = cross.calls.shape
    counts, p = np.zeros((m, 6), int), np.ones(m)
    groups = {name: chains(cross, name) for name in ("", X)}

    def one_chromosome(item: tuple[str, slice]) -> np.ndarray:
        name, columns = item
        crossovers, statistic, df = np.zeros(n, int), 0.0, 0
        for members, chain in groups[X if name == X else ""]:
            calls = np.ascontiguousarray(cross.calls[members, columns])
            counts[columns] += (seen := count_calls(calls))
            g, free = _g_test(seen, chain.start)
            statistic, df = statistic + g, df + free
            crossovers[members] = fewest_crossovers(calls, chain)
        p[columns] = _chi_square_tail(statistic, df)
        return crossovers

    crossovers = sum(pool.run(one_chromosome, chromosome_slices(cross.markers["chr"]).items()))
    typed = np.count_nonzero(cross.calls, axis=1)
    individuals = {"calls": typed, "missing": 1 - typed / m, "crossovers": crossovers}
    markers = cross.markers.assign(
        calls=n - counts[:, 0],
        missing=counts[:, 0] / n,
        **dict(zip(GENOTYPES, counts[:, AA : BB + 1].T, strict=True)),
        distortion=np.abs(np.log10(p.clip(min=1e-300))),
    )
    return pd.DataFrame(individuals, cross.ids), markers


def fewest_crossovers(calls: np.ndarray, chain: Chain) -> np.ndarray:
    """For each row of calls on one chromosome. An impossible call counts as missing."""
    from qtlviz.stats.tallies import count_crossovers

    fits = (chain.emission(1e-3) > 0.5) & (chain.start > 0)
    return count_crossovers(np.ascontiguousarray(calls), fits, 1 + int(chain.start.all()))


def _g_test(counts: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likelihood-ratio statistic and its df for each marker's counts [markers, call].

    A marker with dominant calls is tested as its recessive class against all the rest.
    """
    possible = shares > 0
    observed = counts[:, AA : BB + 1] * possible
    expected = np.tile(shares, (len(counts), 1))
    if possible.all():
        for call, other, pooled in ((NOT_BB, NOT_AA, AA), (NOT_AA, NOT_BB, BB)):
            rows = counts[:, call] > counts[:, other]
            observed[rows, AB - 1] += observed[rows, pooled - 1] + counts[rows, call]
            expected[rows, AB - 1] += expected[rows, pooled - 1]
            observed[rows, pooled - 1] = expected[rows, pooled - 1] = 0
    total = observed.sum(axis=1)
    ratio = observed.clip(min=1) / (expected * total[:, None]).clip(min=1e-300)
    statistic = 2 * (observed * np.log(ratio)).sum(axis=1)
    return statistic.clip(min=0), ((expected > 0).sum(axis=1) - 1) * (total > 0)


def _chi_square_tail(statistic: np.ndarray | float, df: np.ndarray | int) -> np.ndarray:
    from scipy.special import chdtrc

    return chdtrc(np.maximum(df, 1), statistic)


def missing_individuals(individuals: pd.DataFrame) -> list[Finding]:
    calls = individuals["calls"]
    # Selective genotyping is a design, so each side of it is compared with its own kind.
    dense = densely_typed(calls.to_numpy())
    sides = [calls[dense], calls[~dense]] if (~dense).mean() > 0.25 else [calls]
    few = pd.concat([_too_few(side) for side in sides if len(side)]).sort_values(kind="stable")
    return found(
        "missing-individuals",
        "drop-individuals",
        few.index,
        [f"{share:.0%} missing" for share in individuals["missing"][few.index]],
        "has|have far fewer genotypes than the rest",
        "Poor DNA fails at many markers and errs at the others. Individuals left untyped on "
        "purpose can stay.",
    )


def missing_markers(markers: pd.DataFrame) -> list[Finding]:
    few = _too_few(markers["calls"]).sort_values(kind="stable")
    return found(
        "missing-markers",
        "drop-markers",
        few.index,
        [f"{share:.0%} missing" for share in markers["missing"][few.index]],
        "has|have far fewer genotypes than the rest",
        "An assay that often fails is often wrong. Markers typed in only some individuals on "
        "purpose can stay.",
        serious=False,
    )


def _too_few(calls: pd.Series) -> pd.Series:
    typical = calls.median()
    by_chance = np.sqrt(max(typical, 1) * (1 - typical / max(calls.max(), 1)) + 1)
    spread = max(_MAD_TO_SD * (calls - typical).abs().median(), by_chance)
    limit = max(min(0.75 * typical, typical - 5 * spread), 0.25 * typical, 1)
    return calls[calls < limit]


def crossover_limit(individuals: pd.DataFrame) -> float:
    """4.5 robust SDs above the median on the square-root scale. A Poisson's SD there is 0.5, and
    the few intervals of a sparse map give a little less."""
    typed = individuals[individuals["calls"] > 0]
    if typed.empty:
        return np.inf
    roots = np.sqrt(typed["crossovers"].to_numpy() + 0.375)
    # More calls show more crossovers, so the best typed set the standard.
    roots = roots[typed["calls"] >= typed["calls"].quantile(0.75) * 0.75]
    centre = np.median(roots)
    spread = max(_MAD_TO_SD * np.median(np.abs(roots - centre)), 0.42)
    return float(max((centre + 4.5 * spread) ** 2, 1.5 * centre**2))


def crossovers(individuals: pd.DataFrame) -> list[Finding]:
    counts = individuals["crossovers"]
    many = counts[counts > crossover_limit(individuals)].sort_values(ascending=False, kind="stable")
    return found(
        "crossovers",
        "drop-individuals",
        many.index,
        [f"{count:,} against a median of {counts.median():,.0f}" for count in many],
        "has|have too many crossovers",
        "Meiosis does not make this many. Contaminated DNA, or a row pasted out of step, does.",
    )


def distortion_limit(markers: pd.DataFrame) -> float:
    return float(-np.log10(DISTORTION_ALPHA / len(markers)))


def distortion(markers: pd.DataFrame, explained: list[str]) -> list[Finding]:
    """Selection distorts a stretch of markers, but a bad assay distorts one alone."""
    score = markers["distortion"].to_numpy()
    per_call = score / markers["calls"].to_numpy().clip(min=1)
    near = np.zeros(len(markers))
    judged = np.zeros(len(markers), bool)
    codes, pos = pd.factorize(markers["chr"])[0], markers["pos"].to_numpy()
    for step in range(1, _NEIGHBOURS + 1):
        left, right = slice(None, -step), slice(step, None)
        gaps = np.where(codes[left] == codes[right], pos[right] - pos[left], np.inf)
        for own, other in ((left, right), (right, left)):
            near[own] = np.maximum(near[own], per_call[other] * (gaps <= 2 * _NEAR))
            judged[own] |= gaps <= _NEAR
    distorted = (score > distortion_limit(markers)) & ~markers.index.isin(explained)
    # With no neighbour close enough to ask, only an all but constant marker counts as faulty.
    alone = np.where(judged, near < per_call / 4, per_call > 0.1)

    def cases(chosen: np.ndarray) -> tuple[pd.Index, list[str]]:
        rows = markers[chosen].sort_values("distortion", ascending=False, kind="stable")
        seen = [name for name in GENOTYPES if markers[name].any()]
        counts = (", ".join(map("{:,} {}".format, row, seen)) for row in rows[seen].to_numpy())
        return rows.index, [
            f"{text}, on chromosome {c}" for text, c in zip(counts, rows["chr"], strict=True)
        ]

    return found(
        "distorted-markers",
        "drop-markers",
        *cases(distorted & alone),
        "departs|depart from Mendel's ratios, unlike the markers nearby",
        "Distortion that the neighbours do not share is a fault of the assay.",
    ) + found(
        "distorted-regions",
        "drop-markers",
        *cases(distorted & ~alone),
        "lies|lie in regions with distorted segregation",
        "Distortion along a stretch is usually real selection, and scans allow for it. If it "
        "covers the genome, check the cross type and the genotype codes.",
        serious=False,
    )
