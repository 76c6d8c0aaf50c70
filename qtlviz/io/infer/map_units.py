"""Whether the positions are in cM, and a genetic map where they are not."""

import numpy as np
import pandas as pd

from qtlviz.cross.calls import X
from qtlviz.cross.cross import Cross
from qtlviz.cross.inheritance import autosomal_chain
from qtlviz.errors import listing
from qtlviz.io.infer.neighbours import Recombination, pairs_at
from qtlviz.io.layouts.map_table import PER_MB, in_megabases
from qtlviz.io.reading import Reading

_LONGEST_CM = 5_000
_PLAUSIBLE_CM = 500  # For the average chromosome.


def evident_units(markers: pd.DataFrame, stated: str, given: str | None) -> str:
    """The units as far as headings, sizes and marker names show them, or else ""."""
    largest = markers["pos"].max()
    if np.isnan(largest):
        return "estimate"
    if given:
        return given
    if _spans(markers).max() == 0 < markers["chr"].duplicated().sum():
        return "estimate"  # Zeros stand in for the positions.
    if _spans(markers).max() > _LONGEST_CM or largest > 100 * _LONGEST_CM:
        return stated if stated in ("kb", "bp") else "bp" if largest > 300_000 else "kb"
    return stated or ("Mb" if _named_after_positions(markers) else "")


def with_genetic_map(cross: Cross, units: str, reading: Reading) -> Cross:
    """The cross with its positions in cM."""
    markers = cross.markers
    units = units or _units_by_linkage(cross, reading)
    reading.map_units = units
    lacking = markers["pos"].isna().to_numpy()
    if units == "M":
        markers["pos"] *= 100
        reading.note("The positions are in Morgans, and were converted to cM.")
    elif units in PER_MB:
        markers["mb"] = in_megabases(markers["pos"].to_numpy(), units)
        reading.note(f"The positions are in {units}, not cM. They are kept as 'mb'.")
    if units not in ("cM", "M"):
        lacking = np.ones(len(markers), bool)
    if lacking.any():
        markers.loc[lacking, "pos"] = _estimated(cross, markers[lacking], reading)
    if markers["pos"].abs().max() > 100 * _LONGEST_CM:
        reading.fail(
            f"Positions of up to {markers['pos'].abs().max():.3g} cM are no genetic map.",
            "map_units",
        )
    return cross.replace(markers=markers)


def _estimated(cross: Cross, markers: pd.DataFrame, reading: Reading) -> pd.Series:
    from qtlviz.cross.linkage import estimate_map

    chromosomes = list(markers["chr"].unique())
    which = "" if len(markers) == cross.calls.shape[1] else f" of chromosome {listing(chromosomes)}"
    positions = estimate_map(cross, chromosomes)
    length = positions.groupby(markers["chr"]).max().sum()
    reading.map_estimated = True
    if length <= _PLAUSIBLE_CM * len(chromosomes):
        reading.note(
            f"The genetic map{which} was estimated from the genotypes, with the markers in the "
            f"order given: {length:,.0f} cM in all."
        )
        return positions
    message = (
        f"The genetic map{which} estimated from the genotypes is {length:,.0f} cM long, so the "
        "markers are out of order or the calls have many errors."
    )
    if markers["pos"].notna().all() and (span := _spans(markers).mean()) > 0:
        positions = markers["pos"] * 100 / span
        message += " In its place the positions are scaled to 100 cM for the average chromosome."
    reading.repair(message)
    return positions


def _spans(markers: pd.DataFrame) -> pd.Series:
    by_chromosome = markers.groupby("chr")["pos"]
    return by_chromosome.max() - by_chromosome.min()


def _named_after_positions(markers: pd.DataFrame) -> bool:
    """Whether names such as S1_5676400 repeat the positions, in bp."""
    some = markers[markers["pos"] > 1].iloc[:: len(markers) // 50 + 1]
    numbers = some.index.str.extract(r"(\d{7,10})(?!\d)", expand=False).astype(float)
    return len(some) > 3 and np.mean(np.abs(numbers / 1e6 - some["pos"].to_numpy()) < 0.06) > 0.9


def _units_by_linkage(cross: Cross, reading: Reading) -> str:
    """Unlabelled positions are cM, unless the crossovers plainly do not fit them."""
    markers = cross.markers
    usable = ((markers["chr"] != X) & markers["pos"].notna()).to_numpy()
    if usable.sum() < 2:
        return "cM"
    calls = cross.calls if usable.all() else cross.calls[:, usable]
    groups, pos = pd.factorize(markers["chr"][usable])[0], markers["pos"].to_numpy()[usable]
    chain = autosomal_chain(cross.cross_type, cross.generations)
    spaced = Recombination.spaced(calls, groups, pos)
    scale = spaced.scale(chain)
    if pos.max() < 6 and 45 < scale < 220:
        return "M"
    if scale > 2.2 and scale * _spans(markers).mean() > _PLAUSIBLE_CM:
        reading.repair(
            "Neighbouring markers are far less linked than the map says. The calls may have many "
            "errors, or some markers' alleles may be swapped."
        )
        return "cM"
    # One chromosome may have been chosen for its recombinants. And a map made from these very
    # calls is stretched by their errors, which adjacent markers then show as well.
    if spaced.changes < 150 or groups.max() < 2:
        fits = not (scale > 20 or scale < 0.05)
    else:
        adjacent = Recombination.at(calls, pairs_at(groups, 1), 1, pos).scale(chain)
        fits = not (scale > 2.2 or (scale < 0.7 and adjacent < 0.72))
    if not fits:
        reading.note(
            f"The crossovers show about {scale:.2g} cM to each unit of the map, so it is not in "
            "cM; it may be in Mb. Pass map_units='cM' to use it as it is."
        )
    return "cM" if fits else "estimate"
