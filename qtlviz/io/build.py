"""The one way from a `RawCross`, whatever its layout, to a Cross."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qtlviz.cross.cross import Cross
from qtlviz.cross.maps import chromosome_slices
from qtlviz.errors import listing
from qtlviz.io.individuals import individuals
from qtlviz.io.infer import chromosomes, cross_type, nucleotides
from qtlviz.io.infer.codes import Coding, infer_coding
from qtlviz.io.infer.map_units import evident_units, with_genetic_map
from qtlviz.io.infer.sex import Groups, finish_sex, read_direction, read_sex
from qtlviz.io.infer.x_chromosome import XReading, find_x, lines_direction, read_x
from qtlviz.io.options import LABELS, ReadOptions
from qtlviz.io.raw import RawCross
from qtlviz.io.reading import Reading

_SAMPLE = 4_000_000  # Calls enough to tell the cross type.


def build(raw: RawCross, given: ReadOptions, reading: Reading, name: str = "") -> Cross:
    """Infer whatever neither the user (`given`) nor the files (`raw.stated`) have said."""
    table, phenotypes = individuals(raw, reading)
    reading.columns = list(dict.fromkeys([*reading.columns[:200], *phenotypes.columns[:200]]))
    markers = chromosomes.ordered_markers(raw.map, reading)
    table = table.columns(markers.pop("column").to_numpy())
    options = _merged(given, raw.stated, reading.chromosomes, phenotypes)
    groups = pd.factorize(markers["chr"])[0]
    sex = read_sex(phenotypes, options.sex, options.male, reading)
    x = chromosomes.named_x(reading.chromosomes, options.x_chr, reading)

    if not (given.genotypes.keys() - set("AHB-") or raw.stated.genotypes):
        table = nucleotides.phased(table, groups, reading)
    coding = infer_coding(table, groups, _on(markers, x), given, raw.stated, reading)
    calls = coding.labels[table.cells]
    if x is None and options.x_chr is None and options.cross_type not in cross_type.INBRED:
        x, evidence = find_x(calls, chromosome_slices(markers["chr"]), sex) or (None, "")
        if x:
            reading.note(f"Chromosome '{x}' is taken for the X: {evidence}.")
    on_x = _on(markers, x)

    units = evident_units(markers, raw.map.units, options.map_units)
    labels = coding.labels
    scheme, swapped = _scheme(calls, markers, on_x, units, coding, options, reading)
    reading.cross_type, reading.generations = scheme
    if not np.array_equal(labels, coding.labels):
        calls = coding.labels[table.cells]
    reading.codes = coding.record()
    _note_codes(coding, reading)

    found = _x_reading(calls, on_x, scheme, sex, phenotypes, options, raw.x_by_direction, reading)
    reading.x_chr = x = x if found.verdict != "autosome" else None
    if found.verdict == "leave out" and on_x.all():
        reading.fail("Only the X has markers, and it cannot be used without sex.", "sex")
    cross_type.drop_impossible(calls, ~_on(markers, x), coding, scheme, reading)
    sex = finish_sex(sex, phenotypes, given.sex is not None, reading)
    reading.check()

    if found.is_male is None and sex is not None:
        found.is_male = sex.values == 1
    markers = chromosomes.renamed(markers, x).assign(column=np.arange(len(markers)))
    if x is not None:
        markers = pd.concat([markers[~on_x], markers[on_x & (found.verdict == "x")]])
    order = markers.pop("column").to_numpy()
    cross = Cross(
        scheme[0],
        calls if np.array_equal(order, np.arange(calls.shape[1])) else calls[:, order],
        markers,
        phenotypes,
        is_male=found.is_male,
        is_reverse=found.is_reverse,
        sex_column=sex.column if sex else None,
        generations=scheme[1],
        alleles=raw.alleles[:: -1 if swapped else 1] if raw.alleles else coding.alleles(),  # type: ignore[arg-type]
        name=name,
        descriptions=raw.descriptions,
    )
    if not phenotypes.shape[1]:
        reading.note("There are no phenotypes. Give their table too.")
    return with_genetic_map(cross, units, reading).replace(notes=reading.notes)


def _merged(
    given: ReadOptions, stated: ReadOptions, names: list[str], phenotypes: pd.DataFrame
) -> ReadOptions:
    """The user's keywords, and the files' own statements where the user made none."""
    options = replace(given)
    if given.cross_type is None:
        options.cross_type, options.generations = stated.cross_type, stated.generations
    if given.x_chr is None and stated.x_chr in names:
        options.x_chr = stated.x_chr
    if given.sex is None and stated.sex in phenotypes.columns:
        options.sex, options.male = stated.sex, given.male or stated.male
    if given.direction is None and stated.direction in phenotypes.columns:
        options.direction, options.reverse = stated.direction, given.reverse or stated.reverse
    return options


def _on(markers: pd.DataFrame, chromosome: str | None) -> np.ndarray:
    return (markers["chr"] == chromosome).to_numpy(bool)


def _scheme(
    calls: np.ndarray,
    markers: pd.DataFrame,
    on_x: np.ndarray,
    units: str,
    coding: Coding,
    options: ReadOptions,
    reading: Reading,
) -> tuple[cross_type.Scheme, bool]:
    """The cross type, and whether the parents changed places to fit it."""
    columns = np.flatnonzero(~on_x | on_x.all())
    columns = columns[:: len(calls) * len(columns) // _SAMPLE + 1]
    sample, some = calls[:, columns], markers.iloc[columns]
    if options.cross_type in (None, "bcsft") and options.generations is None:
        is_genetic = units in ("", "cM") and some["pos"].notna().all()
        scheme = cross_type.infer_type(
            sample,
            pd.factorize(some["chr"])[0],
            some["pos"].to_numpy() if is_genetic else None,
            coding,
            bool(on_x.any()),
            reading,
            options.cross_type == "bcsft",
        )
    else:
        scheme = (options.cross_type or "bcsft", options.generations or (0, 0))
    return scheme, not on_x.all() and cross_type.fit_labels(coding, sample, scheme, reading)


def _x_reading(
    calls: np.ndarray,
    on_x: np.ndarray,
    scheme: cross_type.Scheme,
    sex: Groups | None,
    phenotypes: pd.DataFrame,
    options: ReadOptions,
    by_direction: bool,
    reading: Reading,
) -> XReading:
    kind, (backcrosses, selfings) = scheme
    intercross = kind == "f2" or (kind == "bcsft" and not backcrosses)
    if not on_x.any() or kind in ("riself", "dh", "haploid"):
        return XReading()
    direction = None
    if intercross or kind == "risib":
        direction = read_direction(phenotypes, options.direction, options.reverse, reading)
    block = calls[:, on_x]
    if kind == "risib":
        return lines_direction(block, direction, reading)
    if kind == "bcsft" and selfings and sex is None:
        reading.note("Selfed lines have no sexes, so the X is treated as an autosome.")
        return XReading(verdict="autosome")
    found = read_x(block, intercross, sex, direction, by_direction, reading)
    if found.verdict == "x":
        calls[:, on_x] = block
    return found


def _note_codes(coding: Coding, reading: Reading) -> None:
    parts = [
        f"{listing(code or '(empty)' for code in coding.spelled(label))} as {LABELS[label]} "
        f"({coding.counts[coding.labels == label].sum():,})"
        for label in (*range(1, len(LABELS)), 0)
        if coding.spelled(label)
    ]
    reading.note(f"The genotype codes are read: {', '.join(parts)}.")
