"""Markers that their linkage contradicts: swapped alleles, the wrong place, or no place at all."""

import numpy as np
import pandas as pd

from qtlviz.analysis import repairs
from qtlviz.analysis.checks.association import Dosages
from qtlviz.analysis.checks.finding import Finding, found
from qtlviz.analysis.checks.moves import misplaced
from qtlviz.analysis.checks.survey import LINKED, Survey, surveyed
from qtlviz.cross.cross import Cross
from qtlviz.cross.maps import chromosome_slices
from qtlviz.runtime.monitor import Monitor

_PHASE_REACH = 45.0
"""In cM. A negative correlation from further away is more likely chance."""
_ENOUGH_INDIVIDUALS = 500


def placement(cross: Cross, individuals: pd.DataFrame, monitor: Monitor) -> list[Finding]:
    if len(cross.ids) > _ENOUGH_INDIVIDUALS:
        by_calls = individuals["calls"].sort_index().sort_values(ascending=False, kind="stable")
        cross = cross.replace(phenotypes=cross.phenotypes.iloc[:, :0])
        cross = repairs.drop_individuals(cross, by_calls.index[_ENOUGH_INDIVIDUALS:].tolist())
    dosages = Dosages.of(cross)
    survey = surveyed(cross, dosages, monitor.part(0, 0.8))
    markers, names = cross.markers, cross.markers.index
    swapped, partner = _swapped(markers, survey)
    strongest = survey.lod.max(axis=1)
    unlinked = (strongest < LINKED) & (survey.due > 20)
    phased = repairs.swap_alleles(cross, names[swapped].tolist())
    moves = misplaced(phased, dosages, survey, unlinked, monitor.silent())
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


def _swapped(markers: pd.DataFrame, survey: Survey) -> tuple[np.ndarray, np.ndarray]:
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
