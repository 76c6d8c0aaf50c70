"""Genotype probabilities along the whole genome."""

import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from qtlviz.cross import maps
from qtlviz.cross.calls import GENOTYPES, MISSING, X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import Chain, chains
from qtlviz.errors import InputError
from qtlviz.runtime import pool

MAX_CELLS = 500_000_000
"""Loci x individuals; 8 GB of probabilities."""
_CLOSEST = 1e-12
"""In cM. Markers at one position may still disagree, so recombination is never impossible."""


@dataclass(frozen=True, eq=False)
class Genome:
    """Expected genotypes, as [loci, individuals] in the cross's row order."""

    loci: pd.DataFrame
    """chr, pos and marker, which is missing between markers."""
    additive: np.ndarray
    """P(BB) - P(AA)."""
    heterozygous: np.ndarray
    """P(AB)."""

    def probabilities(self, locus: int | slice) -> np.ndarray:
        """[..., individuals, 3] chances of AA, AB and BB."""
        add, het = self.additive[locus], self.heterozygous[locus]
        return np.stack([(1 - het - add) / 2, het, (1 - het + add) / 2], axis=-1).clip(0, 1)


def genome(
    cross: Cross, step: float = 2.0, error_prob: float = 1e-4, map_function: str = "haldane"
) -> Genome:
    """The probabilities at every marker and each `step` cM. Recent ones are remembered."""
    if not 0 <= error_prob < 0.5:
        raise InputError(f"error_prob is {error_prob}, but must be at least 0 and below 0.5.")
    return remembered_genome(cross, float(step), max(error_prob, 1e-50), map_function.lower())


@cached(
    LRUCache(2**31, getsizeof=lambda value: 2 * value.additive.nbytes + 2**24),
    key=lambda cross, *options: (cross.genetic_fingerprint, *options),
    condition=threading.Condition(),
)
def remembered_genome(cross: Cross, step: float, error_prob: float, map_function: str) -> Genome:
    from qtlviz.stats.hmm import forward_backward

    loci, source = maps.grid(cross.markers, step)
    shape = (len(loci), len(cross.ids))
    if shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            f"{shape[0]:,} loci x {shape[1]:,} individuals is past the limit of {MAX_CELLS:,} "
            "genotype probabilities. Choose a larger step, or step 0 for the markers alone."
        )
    gaps = np.diff(loci["pos"].to_numpy()).clip(min=_CLOSEST)
    fractions = maps.recombination_fraction(gaps, map_function)
    result = Genome(loci, np.empty(shape), np.empty(shape))

    def fill(rows: slice, members: np.ndarray, chain: Chain) -> None:
        everyone = len(members) == shape[1]
        calls = np.ascontiguousarray(cross.calls[:, source[rows]][members].T)
        calls[source[rows] < 0] = MISSING
        outputs = [result.additive[rows], result.heterozygous[rows]]
        parts = outputs if everyone else [np.empty(calls.shape) for _ in outputs]
        transition = np.ascontiguousarray(chain.transition(fractions[rows.start : rows.stop - 1]))
        forward_backward(calls, chain.start, transition, chain.emission(error_prob), *parts)
        if not everyone:
            for output, part in zip(outputs, parts, strict=True):
                output[:, members] = part

    on_autosomes, on_x = chains(cross, ""), chains(cross, X)
    tasks = [
        (rows, *group)
        for name, rows in maps.chromosome_slices(loci["chr"]).items()
        for group in (on_x if name == X else on_autosomes)
    ]
    pool.run(lambda task: fill(*task), tasks)
    result.additive.flags.writeable = result.heterozygous.flags.writeable = False
    return result


def probability_table(
    cross: Cross, step: float, error_prob: float, map_function: str
) -> pd.DataFrame:
    """The long table behind `Cross.genotype_probabilities`. A genotype is listed on the
    chromosomes where any individual can have it."""
    whole = genome(cross, step, error_prob, map_function)
    n = len(cross.ids)
    possible = np.empty((len(whole.loci), 3), bool)
    possible[:] = chains(cross, "")[0][1].start > 0
    possible[whole.loci["chr"] == X] = sum(chain.start for _, chain in chains(cross, X)) > 0
    locus, genotype = np.nonzero(possible)
    prob = np.empty((len(locus), n))

    def fill(rows: slice) -> None:
        # P(AA), P(AB) and P(BB) are each linear in the two expected values.
        weights = np.array([[0.5, -0.5, -0.5], [0, 0, 1], [0.5, 0.5, -0.5]])[genotype[rows]].T
        constant, on_additive, on_heterozygous = weights[:, :, None]
        values = on_additive * whole.additive[locus[rows]]
        values += on_heterozygous * whole.heterozygous[locus[rows]] + constant
        np.clip(values, 0, 1, out=prob[rows])

    pool.run(fill, pool.chunks(len(locus), 50_000 // n))

    def repeated(labels: pd.Series | np.ndarray, rows: np.ndarray) -> pd.Categorical:
        return pd.Categorical(labels, pd.Series(labels).dropna().unique())[rows].repeat(n)

    ids = pd.Categorical(cross.ids, cross.ids)
    columns = {
        "chr": repeated(whole.loci["chr"], locus),
        "id": pd.Categorical.from_codes(np.tile(ids.codes, len(locus)), dtype=ids.dtype),
        "genotype": repeated(np.array(GENOTYPES), genotype),
        "marker": repeated(whole.loci["marker"], locus),
        "prob": prob.ravel(),
        "pos": whole.loci["pos"].to_numpy()[locus].repeat(n),
    }
    return pd.DataFrame(columns, copy=False)
