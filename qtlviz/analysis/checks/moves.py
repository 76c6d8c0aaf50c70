"""Where the markers that seem misplaced belong."""

from typing import Any

import numpy as np
import pandas as pd

from qtlviz.analysis.checks.association import Association, Dosages, expected_correlation
from qtlviz.analysis.checks.counts import fewest_crossovers
from qtlviz.analysis.checks.survey import BETTER, HOME, LINKED, Survey, map_length
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import chains
from qtlviz.cross.maps import chromosome_slices
from qtlviz.cross.probabilities import genome
from qtlviz.runtime import pool
from qtlviz.runtime.monitor import Monitor

_ERROR_PROB = 0.01


def misplaced(
    cross: Cross, dosages: Dosages, survey: Survey, unlinked: np.ndarray, monitor: Monitor
) -> pd.DataFrame:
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
        moves = _best_places(cross, trusted, dosages, rows, monitor)
        moves = moves[(moves["lod"] - moves["home"] > doubt) | (moves["home"] < LINKED)]
        rows = moves.index.to_numpy()
    moves = moves[(moves["lod"] - moves["home"] > BETTER) & (moves["lod"] > BETTER + 1)]
    moves = moves[_confirmed(cross, trusted, moves, monitor)]
    return moves.iloc[np.argsort(moves["home"] - moves["lod"], kind="stable")]


def _confirmed(
    cross: Cross, trusted: np.ndarray, moves: pd.DataFrame, monitor: Monitor
) -> np.ndarray:
    """A move along a chromosome must save crossovers. Where markers differ in quality, the
    strongest linkage is often just to the best of them."""
    chromosomes, pos = cross.markers["chr"].to_numpy(object), cross.markers["pos"].to_numpy()
    groups = {name: chains(cross, name) for name in moves["chr"].unique()}

    def saves(move: Any) -> bool:
        if chromosomes[move.Index] != move.chr:
            return True
        others = trusted[chromosomes[trusted] == move.chr]
        before, after = (
            cross.calls.take(np.insert(others, pos[others].searchsorted(at), move.Index), axis=1)
            for at in (pos[move.Index], move.pos)
        )
        saved = np.concatenate(
            [
                fewest_crossovers(before[members], chain) - fewest_crossovers(after[members], chain)
                for members, chain in groups[move.chr]
            ]
        )
        standard_errors = 0 if move.lod > 3 * move.home else 2
        return bool(saved.sum() > standard_errors * np.linalg.norm(saved))

    return np.array(pool.run(saves, moves.itertuples(), monitor), bool)


def _best_places(
    cross: Cross, trusted: np.ndarray, dosages: Dosages, rows: np.ndarray, monitor: Monitor
) -> pd.DataFrame:
    frame = cross.replace(calls=cross.calls[:, trusted], markers=cross.markers.iloc[trusted])
    whole = genome(frame, max(1.0, map_length(frame.markers) / 2000), _ERROR_PROB)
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
        return [place(chromosome, pos, r, lod) for (chromosome, pos), r, lod in cases]

    places = [
        each for part in pool.run(some, pool.chunks(len(rows), 200), monitor) for each in part
    ]
    return pd.DataFrame(places, rows, ["chr", "pos", "lod", "home"])
