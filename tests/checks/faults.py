"""Simulated crosses, and faults to plant in them without using the remedies' own code."""

from functools import cache

import numpy as np

from qtlviz.cross.calls import AA, AB, BB, MISSING
from qtlviz.cross.simulate import even_map, simulate_genotypes, with_traits

TYPES = {
    "f2": ("f2", (0, 0)),
    "bc": ("bc", (0, 0)),
    "riself": ("riself", (0, 0)),
    "risib": ("risib", (0, 0)),
    "dh": ("dh", (0, 0)),
    "haploid": ("haploid", (0, 0)),
    "f5": ("bcsft", (0, 5)),
    "bc2f3": ("bcsft", (2, 2)),
}


@cache
def clean(kind="f2", n=200, spacing=5, seed=0, reverse_share=0.0):
    cross_type, generations = TYPES[kind]
    cross, _ = simulate_genotypes(
        n,
        cross_type,
        even_map([80] * 10, spacing, 70),
        seed=seed,
        missing=0.03,
        generations=generations,
        reverse_share=reverse_share,
    )
    rng = np.random.default_rng(seed)
    return with_traits(cross, weight=rng.normal(30, 3, n), length=rng.normal(9, 1, n))


def edited(cross, change):
    calls = cross.calls.copy()
    change(calls)
    return cross.replace(calls=calls)


def with_swapped(cross, names):
    other = AB if cross.cross_type == "bc" else BB
    columns = cross.markers.index.get_indexer(names)

    def change(calls):
        old = calls[:, columns]
        calls[:, columns] = np.where(old == AA, other, np.where(old == other, AA, old))

    return edited(cross, change)


def with_misplaced(cross, name, chromosome, pos):
    markers = cross.markers
    markers.loc[name, ["chr", "pos"]] = chromosome, pos
    order = np.lexsort([markers["pos"], markers["chr"].map(cross.chromosomes.index)])
    return cross.replace(calls=cross.calls[:, order], markers=markers.iloc[order])


def with_sex_flipped(cross, rows):
    is_male = cross.is_male.copy()
    is_male[rows] = ~is_male[rows]
    phenotypes = cross.phenotypes.assign(sex=np.where(is_male, "male", "female"))
    return cross.replace(is_male=is_male, phenotypes=phenotypes)


def messy(n=200, spacing=5):
    """An F2 with one fault of every kind, and the names that each finding should give."""
    cross, rng = clean("f2", n, spacing), np.random.default_rng(1)
    column = cross.markers.index.get_loc
    on_x = (cross.markers["chr"] == "X").to_numpy()
    female = 20 + int((cross.calls[20:, on_x] == AB).sum(axis=1).argmax())

    def change(calls):
        calls[11] = np.where(rng.random(calls.shape[1]) < 0.1, MISSING, calls[3])
        calls[5, ~on_x] = rng.permutation(calls[5, ~on_x])
        calls[8, rng.random(calls.shape[1]) < 0.6] = MISSING
        calls[rng.random(n) < 0.6, column("c4m4")] = MISSING
        calls[:, column("c6m9")] = rng.permutation(calls[:, column("c6m9")])
        dropout = (calls[:, column("c8m6")] == AB) & (rng.random(n) < 0.7)
        calls[dropout, column("c8m6")] = AA

    is_male = cross.is_male.copy()
    is_male[11] = is_male[3]
    cross = edited(cross, change).replace(is_male=is_male)
    cross = with_sex_flipped(with_swapped(cross, ["c2m7"]), [female])
    cross = with_misplaced(cross, "c3m8", "7", 42.0)
    weight = cross.column("weight").to_numpy().copy()
    weight[14] *= 10
    cross = with_traits(cross, weight=weight, length=cross.column("length").clip(upper=10))
    return cross.replace(name="Messy cross"), {
        "swapped": ["c2m7"],
        "misplaced": ["c3m8"],
        "unlinked": ["c6m9"],
        "sex": [cross.ids[female]],
        "duplicates": ["12"],
        "crossovers": ["6"],
        "missing-individuals": ["9"],
        "distorted-markers": ["c8m6"],
        "missing-markers": ["c4m4"],
        "outliers": ["weight"],
        "spike": ["length"],
    }
