"""Simulated crosses, with the truth that made them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qtlviz.cross import maps
from qtlviz.cross.calls import AA, MISSING, X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import chains
from qtlviz.errors import InputError, unknown

MOUSE_LENGTHS = (98, 104, 83, 89, 90, 79, 89, 76, 75, 78, 88, 64, 67, 66, 59, 58, 61, 59, 57)
"""The mouse autosomes, in cM."""
MOUSE_X_LENGTH = 79
MAX_CALLS = 200_000_000


@dataclass(frozen=True)
class Qtl:
    """A locus and its effects. The genotype is coded -1, 0, 1 for AA, AB, BB."""

    chr: str
    pos: float
    additive: float = 0.0
    dominance: float = 0.0
    log_sd: float = 0.0
    """The residual SD is multiplied by exp(log_sd x genotype)."""


@dataclass(frozen=True, eq=False)
class Simulation:
    cross: Cross
    qtl: pd.DataFrame
    """The true QTL: chr, pos and their effects."""
    classes: np.ndarray | None = None
    """Each individual's hidden class, 1 or 2, where there are classes."""


def even_map(
    lengths: Sequence[float] = MOUSE_LENGTHS, spacing: float = 4.0, x_length: float = 0.0
) -> pd.DataFrame:
    """A marker every `spacing` cM on autosomes of these lengths, and on an X if it has one."""
    if not spacing >= 0.001:
        raise InputError(f"The marker spacing is {spacing} cM, but must be at least 0.001.")
    named = {str(i): length for i, length in enumerate(lengths, 1)}
    named |= {X: x_length} if x_length else {}
    rows = {
        f"c{name}m{i + 1}": (name, round(i * float(spacing), 6))
        for name, length in named.items()
        for i in range(int(np.ceil(length / spacing - 1e-9)) + 1)
    }
    markers = pd.DataFrame(list(rows.values()), list(rows), ["chr", "pos"])
    return markers.rename_axis("marker")


def simulate_genotypes(
    n: int,
    cross_type: str = "f2",
    markers: pd.DataFrame | None = None,
    loci: Sequence[tuple[str, float]] = (),
    *,
    seed: int | np.random.Generator = 0,
    male_share: float = 0.5,
    reverse_share: float = 0.0,
    missing: float = 0.0,
    generations: tuple[int, int] = (0, 0),
) -> tuple[Cross, np.ndarray]:
    """A cross without traits, and the true genotypes [n, loci] (-1, 0, 1) at unobserved `loci`.

    Crossovers do not interfere. An F2 or a backcross has a `sex` column, and any cross with both
    directions a `pgm` column.
    """
    markers = even_map() if markers is None else markers
    if not 2 <= n <= MAX_CALLS // len(markers):
        raise InputError(f"n is {n:,}, but must be from 2 to {MAX_CALLS // len(markers):,}.")
    rng = np.random.default_rng(seed)
    slices = maps.chromosome_slices(markers["chr"])
    for name, _ in loci:
        if name not in slices:
            raise unknown("chromosome", name, slices)
    is_male = rng.permutation(n) < male_share * n if cross_type in ("f2", "bc") else None
    is_reverse = rng.permutation(n) < reverse_share * n
    phenotypes = pd.DataFrame(index=pd.Index([str(i + 1) for i in range(n)], name="id"))
    if is_male is not None:
        phenotypes["sex"] = np.where(is_male, "male", "female")
    if is_reverse.any():
        phenotypes["pgm"] = is_reverse.astype(int)
    calls = np.zeros((n, len(markers)), np.int8)
    blank = Cross(
        cross_type,
        calls,
        markers,
        phenotypes,
        is_male=is_male,
        is_reverse=is_reverse,
        sex_column=None if is_male is None else "sex",
        generations=generations,
        name="Simulated cross",
    )
    truth = np.zeros((n, len(loci)))
    for name, rows in slices.items():
        hidden = [i for i, locus in enumerate(loci) if locus[0] == name]
        positions = np.append(markers["pos"].to_numpy()[rows], [loci[i][1] for i in hidden])
        states = _meioses(blank, name, positions, rng)
        observed = rows.stop - rows.start
        calls[:, rows] = states[:, :observed] + AA
        truth[:, hidden] = states[:, observed:] - 1
    if missing:
        calls[rng.random(calls.shape) < missing] = MISSING
    return blank.replace(calls=calls), truth


def simulate_cross(
    n: int = 250,
    cross_type: str = "f2",
    qtl: Sequence[Qtl] = (),
    *,
    markers: pd.DataFrame | None = None,
    sex_effect: float = 0.0,
    missing: float = 0.0,
    seed: int = 0,
) -> Simulation:
    """A cross with one trait, `y`: the QTL's effects plus normal noise with an SD of 1."""
    rng = np.random.default_rng(seed)
    loci = [(str(q.chr), q.pos) for q in qtl]
    cross, x = simulate_genotypes(n, cross_type, markers, loci, seed=rng, missing=missing)
    truth = pd.DataFrame([vars(q) for q in qtl], columns=list(Qtl.__annotations__))
    additive, dominance, log_sd = truth[["additive", "dominance", "log_sd"]].to_numpy(float).T
    y = x @ additive + (x == 0) @ dominance + np.exp(x @ log_sd) * rng.normal(size=n)
    if cross.is_male is not None:
        y += sex_effect * cross.is_male
    return Simulation(with_traits(cross, y=y), truth)


def with_traits(cross: Cross, **traits: np.ndarray) -> Cross:
    """The cross with these columns, given in its row order, added or replaced."""
    return cross.replace(phenotypes=cross.phenotypes.assign(**traits))


def _meioses(
    cross: Cross, chromosome: str, positions: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Genotypes [n, positions], as 0, 1, 2, drawn from the cross type's Markov chain."""
    order = np.argsort(positions, kind="stable")
    fractions = maps.recombination_fraction(np.diff(positions[order]))
    states = np.empty((len(positions), len(cross.ids)), np.int8)
    for members, chain in chains(cross, chromosome):
        state = rng.choice(3, len(members), p=chain.start)
        states[order[0], members] = state
        for locus, edges in zip(order[1:], chain.transition(fractions).cumsum(axis=2), strict=True):
            draw = rng.random(len(members))
            state = (draw >= edges[state, 0]).astype(int) + (draw >= edges[state, 1])
            states[locus, members] = state
    return states.T
