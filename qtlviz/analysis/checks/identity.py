"""Whether individuals are who the files say: near-duplicates, and sex against the X."""

import numpy as np
import pandas as pd

from qtlviz.analysis.checks.finding import Finding, found
from qtlviz.cross.calls import AA, AB, BB, X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import autosomal_chain, x_strata
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

ALIKE = 0.9
"""The share of their calls that near-duplicates have in common, at least."""
CONTRADICTED = 0.15
"""The share of impossible X calls that is too many to put down to errors."""
SHARE_BINS = 100
_MOST_MARKERS = 600
_FEWEST_IN_COMMON = 20
_CHANCE_PAIRS = 0.05
_MARGIN = 25
"""A fitted beta is only a rough guide so far into its tail."""
_IMPOSSIBLE = np.array([AB, BB, AA])
"""On the X, by stratum: males, forward females, reverse females."""
_STRATA = ("male", "female forward", "female reverse")


def duplicates(
    cross: Cross, typed: np.ndarray, monitor: Monitor
) -> tuple[list[Finding], np.ndarray]:
    """The finding, and a histogram of the share of calls that each pair has in common."""
    pairs, histogram = _alike_pairs(cross, monitor)
    chance = _MARGIN * _alike_by_chance(pairs, histogram) + _uncrossed_by_chance(cross, pairs)
    pairs = pairs[histogram.sum() * chance < _CHANCE_PAIRS]
    first, second = pairs["first"].to_numpy(), pairs["second"].to_numpy()
    # The worse typed of a pair goes, or else the later one, so each set of copies keeps one.
    goes = np.where(typed[first] < typed[second], first, second)
    pairs = pairs.assign(goes=goes, stays=first + second - goes)
    pairs = pairs.sort_values("share", ascending=False, kind="stable").drop_duplicates("goes")
    twins = zip(pairs["share"], cross.ids[pairs["stays"]], strict=True)
    findings = found(
        "duplicates",
        "drop-individuals",
        cross.ids[pairs["goes"]],
        [f"{share:.1%} of calls match those of '{other}'" for share, other in twins],
        "has|have nearly the same genotypes as another",
        "One sample was probably typed twice, or one line entered twice. The remedy keeps the "
        "better typed of each pair; your records may say which traits belong to it.",
    )
    return findings, histogram


def _alike_pairs(cross: Cross, monitor: Monitor) -> tuple[pd.DataFrame, np.ndarray]:
    n, m = cross.calls.shape
    calls = cross.calls[:, np.linspace(0, m - 1, min(m, _MOST_MARKERS)).astype(int)]
    is_call = [calls == call for call in (AA, AB, BB)]
    full = np.any(is_call, axis=0).astype(np.float32)
    coded = np.hstack([part for part in is_call if part.any()] or is_call).astype(np.float32)
    makeup = np.sum(is_call, axis=2).T / full.sum(axis=1, keepdims=True).clip(min=1)

    def against_later(rows: slice) -> tuple[pd.DataFrame, np.ndarray]:
        later = slice(rows.start, n)
        common = np.triu(full[rows] @ full[later].T, 1)
        share = coded[rows] @ coded[later].T / common.clip(min=1)
        compared = common >= _FEWEST_IN_COMMON
        # Two lines that are both nearly all one parent match without being copies.
        unrelated = makeup[rows] @ makeup[later].T
        i, j = np.nonzero(compared & (share >= ALIKE) & (1 - share < (1 - unrelated) / 4))
        pairs = {"first": i + rows.start, "second": j + rows.start}
        bins = (share[compared] * SHARE_BINS).astype(int).clip(max=SHARE_BINS - 1)
        return (
            pd.DataFrame(pairs | {"share": share[i, j], "common": common[i, j]}),
            np.bincount(bins, minlength=SHARE_BINS),
        )

    parts = pool.run(against_later, pool.chunks(n, 400_000 // n), monitor)
    pairs = pd.concat([pairs for pairs, _ in parts], ignore_index=True)
    pairs.attrs["typical"] = max(np.median(full.sum(axis=1)), 1)
    return pairs, np.sum([histogram for _, histogram in parts], axis=0)


def _alike_by_chance(pairs: pd.DataFrame, histogram: np.ndarray) -> np.ndarray:
    """The chance that two siblings are as alike as each pair, from a beta fitted to all the pairs.

    On a short genome, siblings often match closely by chance.
    """
    from scipy.special import betainc

    if pairs.empty:
        return np.empty(0)
    differing = 1 - (np.arange(SHARE_BINS) + 0.5) / SHARE_BINS
    # Copies must not widen the distribution that they are judged against.
    weights = histogram * (differing > 0.03) + 1e-9
    mean = np.average(differing, weights=weights)
    variance = np.average((differing - mean) ** 2, weights=weights)
    common = pairs["common"].to_numpy(float)
    variance *= np.maximum(1, pairs.attrs["typical"] / common)
    size = (mean * (1 - mean) / (variance + 1e-9) - 1).clip(min=0.1)
    seen = 1 - pairs["share"].to_numpy(float) + 1 / common
    return betainc(mean * size, (1 - mean) * size, seen)


def _uncrossed_by_chance(cross: Cross, pairs: pd.DataFrame) -> np.ndarray:
    """The chance that two siblings got the same chromosomes all but whole, which no beta allows
    for. Differing over a share f raises it to the power 1 - 2 sqrt(f (1 - f)), the large-deviation
    rate of a two-state chain."""
    chain, pos = autosomal_chain(cross.cross_type, cross.generations), cross.markers["pos"]
    # Over a short step, staying has the chance exp(-rate x cM).
    rate = -np.log(chain.transition(np.array([0.01]))[0].diagonal().clip(min=1e-9))
    lengths = pos.groupby(cross.markers["chr"]).agg(np.ptp).to_numpy()
    identical = (np.exp(-2 * lengths[:, None] * rate) @ chain.start**2).prod()
    share = pairs["share"].to_numpy(float)
    return identical ** (1 - 2 * np.sqrt(share * (1 - share)))


def x_calls(cross: Cross) -> pd.DataFrame:
    """By individual: `x_AA`, `x_AB` and `x_BB`, the counts of each call on the X, and
    `x_impossible`, the share of those that its sex and cross direction rule out."""
    calls = cross.calls[:, (cross.markers["chr"] == X).to_numpy()]
    names = {"x_AA": AA, "x_AB": AB, "x_BB": BB}
    table = pd.DataFrame({k: (calls == call).sum(axis=1) for k, call in names.items()}, cross.ids)
    impossible = (calls == _IMPOSSIBLE[x_strata(cross), None]).sum(axis=1) * has_sexes(cross)
    return table.assign(x_impossible=impossible / table.sum(axis=1).clip(lower=1))


def has_sexes(cross: Cross) -> bool:
    return cross.has_x and cross.is_male is not None and cross.cross_type != "risib"


def wrong_sex(cross: Cross, counts: pd.DataFrame, unreliable: list[str]) -> list[Finding]:
    """Individuals with X calls that their sex and direction rule out, but another's would not."""
    if not has_sexes(cross):
        return []
    recorded, each = x_strata(cross), np.arange(len(counts))
    tallies = counts[["x_AA", "x_AB", "x_BB"]].to_numpy()
    against = tallies[:, _IMPOSSIBLE - AA].astype(float)
    wrong = against[each, recorded]
    # Between explanations that fit equally, prefer a kind of individual that the cross has.
    unseen = [False, not (~cross.is_reverse).any(), not cross.is_reverse.any()]
    cost = against + 1.5 * np.array(unseen)
    cost[each, 2 - cross.is_reverse] += 0.25
    if cross.cross_type == "bc":
        cost[:, 2] = np.inf
    best = cost.argmin(axis=1)
    flagged = (
        (wrong >= 2) & (counts["x_impossible"].to_numpy() >= CONTRADICTED) & (best != recorded)
    )
    flagged &= (against[each, best] <= wrong / 4) & ~cross.ids.isin(unreliable)
    rows = np.flatnonzero(flagged)[np.argsort(-wrong[flagged], kind="stable")]

    def words(stratum: int, other: int) -> str:
        both_female = stratum and other
        return _STRATA[stratum].replace(" ", ", ") if both_female else _STRATA[stratum].split()[0]

    evidence = [
        f"recorded as {words(recorded[i], best[i])}, but {wrong[i]:.0f} of {tallies[i].sum()} "
        f"X calls are {('AB', 'BB', 'AA')[recorded[i]]}, which fits {words(best[i], recorded[i])}"
        for i in rows
    ]
    return found(
        "sex",
        "set-sex",
        cross.ids[rows],
        evidence,
        "has|have an X chromosome that contradicts the recorded sex or cross direction",
        "The remedy believes the X. If it was the DNA that was mixed up, leave the individual "
        "out instead.",
        sex=[_STRATA[best[i]] for i in rows],
    )
