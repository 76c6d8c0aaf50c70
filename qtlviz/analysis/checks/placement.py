"""Markers that their linkage contradicts: swapped alleles, the wrong place, or no place at all.

Every marker is compared with a framework of a few hundred well-typed markers, so the work grows
with the number of markers and not with its square.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.analysis import repairs
from qtlviz.analysis.checks.association import Association, Dosages, expected_correlation
from qtlviz.analysis.checks.counts import fewest_crossovers
from qtlviz.analysis.checks.finding import Finding, found
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import chains
from qtlviz.cross.maps import chromosome_slices
from qtlviz.cross.probabilities import genome
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

LINKED = 3.5
"""The LOD at which two markers count as linked."""
BETTER = 5.0
"""By how much another place's LOD must beat that of a marker's own."""
HOME = 5.0
"""In cM. A marker's own place reaches this far, and to the next marker on each side."""
_PHASE_REACH = 45.0
"""In cM. A negative correlation from further away is more likely chance."""
_FRAMEWORK = 500
_ENOUGH_INDIVIDUALS = 500
_ERROR_PROB = 0.01


@dataclass(frozen=True)
class _Survey:
    """Every marker (rows) against the framework (columns)."""

    framework: np.ndarray
    r: np.ndarray
    lod: np.ndarray
    suspect: np.ndarray
    """Whether a marker's pattern of linkage better suits somewhere else."""
    due: np.ndarray
    """The LOD that the map leads one to expect with the second nearest framework marker."""


def placement(cross: Cross, individuals: pd.DataFrame, monitor: Monitor) -> list[Finding]:
    if len(cross.ids) > _ENOUGH_INDIVIDUALS:
        by_calls = individuals["calls"].sort_index().sort_values(ascending=False, kind="stable")
        cross = cross.replace(phenotypes=cross.phenotypes.iloc[:, :0])
        cross = repairs.drop_individuals(cross, by_calls.index[_ENOUGH_INDIVIDUALS:].tolist())
    dosages = Dosages.of(cross)
    survey = _survey(cross, dosages, monitor)
    markers, names = cross.markers, cross.markers.index
    swapped, partner = _swapped(markers, survey)
    strongest = survey.lod.max(axis=1)
    unlinked = (strongest < LINKED) & (survey.due > 20)
    moves = _moves(repairs.swap_alleles(cross, names[swapped].tolist()), dosages, survey, unlinked)
    swapped[moves.index] = False
    swaps = np.flatnonzero(swapped)
    listed = markers.iloc[moves.index]
    return [
        *found(
            "swapped",
            "swap-alleles",
            names[swaps],
            [
                f"on chromosome {markers['chr'].iloc[i]}, with a correlation of "
                f"{survey.r[i, partner[i]]:.2f} with '{names[survey.framework[partner[i]]]}'"
                for i in swaps
            ],
            "seems|seem to have the alleles swapped",
            "Such a marker disagrees with its neighbours far more often than chance would, so "
            "it adds false crossovers and spoils the genotype probabilities nearby.",
        ),
        *found(
            "misplaced",
            "move-markers",
            names[moves.index],
            [
                f"listed on chromosome {old.chr} at {old.pos:.0f} cM (LOD {new.home:.1f}), but "
                f"linked to chromosome {new.chr} at {new.pos:.0f} cM (LOD {new.lod:.1f})"
                for old, new in zip(listed.itertuples(), moves.itertuples(), strict=True)
            ],
            "seems|seem to be in the wrong place",
            "A misplaced marker can show a QTL where there is none. The remedy moves it to where "
            "its linkage is strongest.",
            chromosome=moves["chr"].tolist(),
            cM=moves["pos"].round(1).tolist(),
        ),
        *found(
            "unlinked",
            "drop-markers",
            names[unlinked],
            [
                f"LOD {lod:.1f} at most, where the map implies {due:.0f} or more"
                for lod, due in zip(strongest[unlinked], survey.due[unlinked], strict=True)
            ],
            "is|are not linked to the markers nearby, or to any others",
            "The calls are noise, are in another order of individuals, or come from a region "
            "that has no other marker.",
        ),
    ]


def _framework(markers: pd.DataFrame, information: np.ndarray) -> np.ndarray:
    """The rows of the most informative marker in each stretch of the map."""
    if len(markers) <= _FRAMEWORK:
        return np.arange(len(markers))
    width = max(2.0, _length(markers) / _FRAMEWORK)
    bins = [pd.factorize(markers["chr"])[0], markers["pos"].to_numpy() // width]
    best = pd.Series(information).groupby(bins).idxmax().to_numpy()
    # A map of thousands of scaffolds has a stretch for each.
    return np.sort(best[np.argsort(-information[best], kind="stable")[: 3 * _FRAMEWORK]])


def _length(markers: pd.DataFrame) -> float:
    return float(markers.groupby("chr")["pos"].agg(np.ptp).sum())


def _survey(cross: Cross, dosages: Dosages, monitor: Monitor) -> _Survey:
    markers = cross.markers
    frame = _framework(markers, dosages.entropy * dosages.typed.sum(axis=1))
    codes, pos = pd.factorize(markers["chr"])[0], markers["pos"].to_numpy(np.float32)
    anchors = dosages[frame]
    distances, correlations = expected_correlation(cross)

    def apart(rows: np.ndarray) -> np.ndarray:
        gaps = np.abs(pos[rows, None] - pos[frame])
        return np.where(codes[rows, None] == codes[frame], gaps, np.float32(1e6))

    def implied(gaps: np.ndarray) -> np.ndarray:
        return np.interp(gaps, distances, correlations**2, right=0).astype(np.float32)

    pattern = implied(apart(frame))

    def compare(part: slice) -> tuple[np.ndarray, ...]:
        rows = np.arange(part.start, part.stop)
        each, gaps = np.arange(len(rows)), apart(rows)
        pairs = Association.of(dosages[part], anchors)
        usable = (rows[:, None] != frame) & (pairs.n >= 10) & (anchors.entropy > 0.02)
        lod = pairs.lod * usable
        # The cosine between a marker's squared correlations and those that a place implies.
        fit = (pairs.r**2 * usable) @ pattern / np.sqrt(usable @ pattern**2 + np.float32(0.01))
        home = gaps <= gaps.min(axis=1, keepdims=True).clip(max=1e5) + HOME
        suspect = (fit * ~home).max(axis=1) > (fit * home).max(axis=1)
        gaps[~usable] = 1e6
        second = np.argsort(gaps, axis=1)[:, min(1, len(frame) - 1)]
        due = pairs.n[each, second] * pairs.entropy[each, second] * implied(gaps[each, second])
        return pairs.r, lod, suspect & (lod.max(axis=1) >= BETTER), due

    parts = pool.run(compare, pool.chunks(len(markers), 500), monitor)
    return _Survey(frame, *map(np.concatenate, zip(*parts, strict=True)))


def _swapped(markers: pd.DataFrame, survey: _Survey) -> tuple[np.ndarray, np.ndarray]:
    """Whether each marker is in the rarer phase of its linkage group, and the column of its
    closest framework marker in the commoner one."""
    swapped, partner = np.zeros(len(markers), bool), np.zeros(len(markers), int)
    for rows in chromosome_slices(markers["chr"]).values():
        columns = slice(*np.searchsorted(survey.framework, [rows.start, rows.stop]))
        own = survey.framework[columns] - rows.start
        if not len(own):
            continue
        pos = markers["pos"].to_numpy()[rows]
        gaps = np.abs(pos[:, None] - pos[own])
        lod = survey.lod[rows, columns] * (gaps <= _PHASE_REACH)
        sign = np.sign(survey.r[rows, columns])
        phase, group = _phases(lod[own], sign[own])
        best, each = lod.argmax(axis=1), np.arange(len(lod))
        phases = phase[best] * sign[each, best] * (lod[each, best] >= LINKED)
        phases[own], groups = phase, group[best]
        groups[own] = group
        flipped = phases * np.where(np.bincount(groups, phases) < 0, -1, 1)[groups] < 0
        # A marker typed only in recombinants can disagree with all but its nearest neighbours.
        nearest = np.where(flipped[own], np.inf, gaps[flipped]).argsort(axis=1)[:, :2]
        agreement = np.take_along_axis(survey.r[rows, columns][flipped] * ~flipped[own], nearest, 1)
        swapped[rows][flipped] = agreement.sum(axis=1) < -0.4
        partner[rows] = columns.start + (lod * ~flipped[own]).argmax(axis=1)
    return swapped, partner


def _phases(lod: np.ndarray, sign: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each marker's phase (1 or -1) and linkage group, along the tree of strongest linkages."""
    phase, group = np.zeros(len(lod)), np.arange(len(lod))
    link, source = np.zeros(len(lod)), np.zeros(len(lod), int)
    for _ in range(len(lod)):
        new = np.where(phase == 0, link, -1).argmax()
        old = source[new]
        linked = link[new] >= LINKED
        phase[new], group[new] = (phase[old] * sign[old, new], group[old]) if linked else (1, new)
        source[lod[new] > link] = new
        link = np.maximum(link, lod[new])
    return phase, group


def _moves(cross: Cross, dosages: Dosages, survey: _Survey, unlinked: np.ndarray) -> pd.DataFrame:
    """The misplaced markers by row, with their best `chr`, `pos` and `lod`, and `home` LOD.

    Each suspect is mapped like a trait, against the framework without any suspect. Those that
    are cleared rejoin the framework, which then places the others more exactly.
    """
    rows = np.flatnonzero(survey.suspect)
    moves = pd.DataFrame(columns=["chr", "pos", "lod", "home"], index=rows[:0], dtype=float)
    for doubt in (0.0, BETTER):
        trusted = np.setdiff1d(survey.framework[~unlinked[survey.framework]], rows)
        if not len(rows) or not len(trusted):
            return moves.iloc[:0]
        moves = _best_places(cross, trusted, dosages, rows)
        moves = moves[(moves["lod"] - moves["home"] > doubt) | (moves["home"] < LINKED)]
        rows = moves.index.to_numpy()
    moves = moves[(moves["lod"] - moves["home"] > BETTER) & (moves["lod"] > BETTER + 1)]
    moves = moves[np.array([_confirmed(cross, trusted, move) for move in moves.itertuples()], bool)]
    return moves.iloc[np.argsort(moves["home"] - moves["lod"], kind="stable")]


def _confirmed(cross: Cross, trusted: np.ndarray, move: Any) -> bool:
    """A move along a chromosome must save crossovers. Where markers differ in quality, the
    strongest linkage is often just to the best of them."""
    markers = cross.markers
    if markers["chr"].iloc[move.Index] != move.chr:
        return True
    others = trusted[(markers["chr"].iloc[trusted] == move.chr).to_numpy()]
    pos = markers["pos"].to_numpy()
    before, after = (
        cross.calls[:, np.insert(others, pos[others].searchsorted(at), move.Index)]
        for at in (pos[move.Index], move.pos)
    )
    saved = np.concatenate(
        [
            fewest_crossovers(before[members], chain) - fewest_crossovers(after[members], chain)
            for members, chain in chains(cross, move.chr)
        ]
    )
    standard_errors = 0 if move.lod > 3 * move.home else 2
    return bool(saved.sum() > standard_errors * np.linalg.norm(saved))


def _best_places(
    cross: Cross, trusted: np.ndarray, dosages: Dosages, rows: np.ndarray
) -> pd.DataFrame:
    frame = cross.replace(calls=cross.calls[:, trusted], markers=cross.markers.iloc[trusted])
    whole = genome(frame, max(1.0, _length(frame.markers) / 2000), _ERROR_PROB)
    expected = Dosages.expected(cross, whole)
    chromosomes, at = whole.loci["chr"].to_numpy(object), whole.loci["pos"].to_numpy()
    spans, is_marker = chromosome_slices(chromosomes), whole.loci["marker"].notna().to_numpy()
    distances, correlations = expected_correlation(cross)
    listed = cross.markers[["chr", "pos"]].to_numpy(object)

    def place(chromosome: str, pos: float, r: np.ndarray, lod: np.ndarray) -> tuple:
        home = 0.0
        if span := spans.get(chromosome):
            flanks = at[span][is_marker[span]]
            low = flanks[flanks <= pos - HOME].max(initial=-np.inf)
            high = flanks[flanks >= pos + HOME].min(initial=np.inf)
            home = lod[span][(at[span] >= low) & (at[span] <= high)].max()
        best = lod.argmax()
        # Past the last marker, only the strength of the linkage tells how far out it lies.
        ends = at[spans[chromosomes[best]]][[0, -1]]
        outward = 1 if at[best] == ends[1] else -1 if at[best] == ends[0] else 0
        beyond = outward * np.interp(-abs(r[best]), -correlations, distances)
        return chromosomes[best], at[best] + beyond, float(lod[best]), float(home)

    def some(part: slice) -> list[tuple]:
        pairs = Association.of(dosages[rows[part]], expected)
        cases = zip(listed[rows[part]], pairs.r, pairs.lod, strict=True)
        return [place(*where, r, lod) for where, r, lod in cases]

    places = [each for part in pool.run(some, pool.chunks(len(rows), 200)) for each in part]
    return pd.DataFrame(places, rows, ["chr", "pos", "lod", "home"])
