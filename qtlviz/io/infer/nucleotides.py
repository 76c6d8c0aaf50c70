"""Calls written as bases, whose parents differ from marker to marker."""

from dataclasses import replace

import numpy as np

from qtlviz.io.infer.codes import count_codes
from qtlviz.io.infer.conventions import token
from qtlviz.io.raw import RawCalls
from qtlviz.io.reading import Reading

_BASES = "ACGT"
_IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}


def phased(calls: RawCalls, groups: np.ndarray, reading: Reading) -> RawCalls:
    """The calls as A, H and B if they are bases, and otherwise as they are.

    Each marker's two bases are assigned to the parents so that it agrees with the markers before
    it. Nothing tells which parent is which from one chromosome to the next.
    """
    pairs = [
        _IUPAC.get(text, text * 2 if len(text) == 1 else text) for text in map(token, calls.codes)
    ]
    copies = np.array([[pair.count(base) for base in _BASES] for pair in pairs], np.int8)
    copies[(copies.sum(axis=1) != 2) | (np.array([len(pair) for pair in pairs]) != 2)] = 0
    if (copies.sum(axis=0) > 0).sum() < 3:
        return calls
    counts = count_codes(calls.cells, len(pairs))
    is_het = np.array([pair == "HH" for pair in pairs])
    called = counts[[pair not in ("", "NN") for pair in pairs]].sum()
    bases = counts @ copies
    if bases.sum() / 2 + counts[is_het].sum() < 0.98 * called or np.sort(bases)[1] < 0.02 * called:
        return calls

    cells = np.zeros(calls.cells.shape, np.int16)
    profile = np.zeros(len(cells))
    crowded = one_sided = 0
    for j, column in enumerate(np.ascontiguousarray(calls.cells.T)):
        seen = np.bincount(column, minlength=len(pairs)) @ copies
        first, second, third = np.argsort(-seen, kind="stable")[:3]
        crowded += seen[third] > 0.1 * seen.sum()
        typed = (copies[:, first] + copies[:, second] == 2) | is_het
        dosage = np.where(is_het, 0, copies[:, second] - 1)[column] * typed[column]
        one_sided += (dosage == 1).sum() < 0.02 * len(column) < (dosage == 0).sum() / 10
        centred = (dosage - dosage.sum() / max(typed[column].sum(), 1)) * typed[column]
        profile = 0.7 * profile * (j > 0 and groups[j] == groups[j - 1])
        sign = -1 if centred @ profile < 0 else 1
        profile += sign * centred
        cells[:, j] = (2 + sign * dosage) * typed[column]
    if crowded > len(groups) / 4:
        return calls  # More than two alleles at a marker: not a cross of two inbred parents.
    if one_sided > 0.8 * len(groups):  # A backcross: the homozygote is the recurrent parent's.
        flipped = (cells == 3).sum(axis=0) > (cells == 1).sum(axis=0)
        cells[:, flipped] = np.array([0, 3, 2, 1], np.int16)[cells[:, flipped]]
    reading.note(
        "The calls are bases. Each marker's two were assigned to the parents by linkage, so which "
        "parent is A, and the sign of an effect, may differ between chromosomes."
    )
    return replace(calls, cells=cells, codes=["-", "A", "H", "B"])
