"""A label for each of a table's codes, from the user, the file, or what the codes mean."""

from dataclasses import dataclass

import numpy as np

from qtlviz.cross.calls import AA, AB, BB, MISSING
from qtlviz.errors import listing
from qtlviz.io.infer.conventions import LETTERS, token
from qtlviz.io.infer.meanings import COMMON, Sample
from qtlviz.io.options import LABELS, ReadOptions
from qtlviz.io.raw import RawCalls
from qtlviz.io.reading import Code, Reading, counted, first_few, shown


@dataclass
class Coding:
    """The call that each of a table's codes stands for."""

    codes: list[str]
    counts: np.ndarray
    labels: np.ndarray
    two_numbers: bool = False
    """Codes such as 0 and 1 alone, which may be a backcross's or two homozygotes."""

    def relabel(self, changes: dict[int, int]) -> None:
        self.labels = np.array([changes.get(label, label) for label in self.labels], np.int8)

    def spelled(self, label: int) -> list[str]:
        order = np.argsort(-self.counts, kind="stable")
        return [self.codes[k] for k in order if self.labels[k] == label and self.counts[k]]

    def record(self) -> list[Code]:
        order = np.lexsort((-self.counts, (self.labels - 1) % len(LABELS)))
        return [
            Code(self.codes[k], LABELS[self.labels[k]], int(self.counts[k]))
            for k in order[self.counts[order] > 0][:60]
        ]

    def alleles(self) -> tuple[str, str]:
        """The parents' letters, where the codes show them."""
        one, other, both = (next(iter(self.spelled(label)), "").upper() for label in (AA, BB, AB))
        if not other and len(both) == 2:
            other = both.replace(one[:1], "")
        if all(len(set(code)) == 1 and code.isalpha() for code in (one, other)) and one != other:
            return one[0], other[0]
        return ("B", "A") if set(one) == {"B"} else ("A", "B")


def count_codes(cells: np.ndarray, size: int) -> np.ndarray:
    step = 2**18 // max(cells.shape[1], 1) + 1
    blocks = (cells[start : start + step].ravel() for start in range(0, len(cells), step))
    return sum((np.bincount(block, minlength=size) for block in blocks), np.zeros(size, np.intp))


def infer_coding(
    calls: RawCalls,
    groups: np.ndarray,
    on_x: np.ndarray,
    options: ReadOptions,
    stated: ReadOptions,
    reading: Reading,
) -> Coding:
    """`groups` numbers each marker's chromosome; the markers are in map order."""
    codes, counts = calls.codes, count_codes(calls.cells, len(calls.codes))
    present: list[int] = np.flatnonzero(counts).tolist()
    given: dict[int, int] = {}
    for source in (stated, options):
        given |= _given(codes, dict.fromkeys(source.missing, "missing") | dict(source.genotypes))
    tokens = _tokens(codes, counts)
    for k in given:
        tokens[k] = tokens[k] if given[k] else ""
    coding = Coding(codes, counts, np.zeros(len(codes), np.int8))
    reading.codes = coding.record()
    if not any(tokens[k] or given.get(k) for k in present):
        reading.fail(f"{calls.name} has no genotype calls: its cells are {listing(codes)}.")

    sample = Sample(calls, tokens, counts, groups, on_x, reading)
    unlabelled = {tokens[k] for k in present if k not in given} & set(sample.common)
    declared = len({given[k] for k in given if counts[k]} & {AA, AB, BB}) >= 2
    # R/qtl2 takes a code that the control file leaves out as missing, as BXD's rare H is.
    if declared and sum(sample.share[code] for code in unlabelled) < (
        0.15 if stated.genotypes else 1e-9
    ):
        table = (
            {}
            if stated.genotypes
            else {c: v for c, v in LETTERS.items() if v not in given.values()}
        )
    else:
        table = sample.meanings()
        table = _fitted(table, {tokens[k]: given[k] for k in given if given[k]}, sample, reading)
        genotypes = {code for code in sample.share if table.get(code)}
        coding.two_numbers = not given and genotypes in ({"0", "1"}, {"1", "2"})
    coding.labels[:] = [given.get(k, table.get(tokens[k], MISSING)) for k in range(len(codes))]
    strays = [k for k in present if tokens[k] not in (*table, "") and k not in given]
    _report_strays(calls, sorted(strays, key=lambda k: -counts[k]), counts, reading)
    reading.codes = coding.record()
    return coding


def _tokens(codes: list[str], counts: np.ndarray) -> list[str]:
    folded = [token(code) for code in codes]
    common = {code for code, n in zip(folded, counts, strict=True) if n > COMMON * counts.sum()}
    # In AA, Aa and aa the case is all that there is.
    return folded if len(common - {""}) > 1 else [token(code, keep_case=True) for code in codes]


def _given(codes: list[str], labels: dict[str, str]) -> dict[int, int]:
    """The labels that the user or the file gave, by each code's number. Exact spellings win."""
    loose = {token(code): label for code, label in labels.items() if token(code)}
    found = {k: labels.get(code) or loose.get(token(code)) for k, code in enumerate(codes)}
    return {k: LABELS.index(label) for k, label in found.items() if label}


def _fitted(
    table: dict[str, int], given: dict[str, int], sample: Sample, reading: Reading
) -> dict[str, int]:
    """Make way for the labels that were given for some of the codes."""
    taken = set(given.values()) & {AA, AB, BB}
    clashing = [code for code in sample.common if code not in given and table.get(code) in taken]
    free = {AA, AB, BB} - taken - {table.get(code) for code in sample.common if code not in given}
    if not clashing or all(table.get(code) in (label, None) for code, label in given.items()):
        return table
    if len(clashing) > 1 or len(free) != 1:
        reading.fail(f"Add {listing(clashing)} to genotypes=, with a label for each.", "genotypes")
    return table | {clashing[0]: free.pop()}


def _report_strays(
    calls: RawCalls, strays: list[int], counts: np.ndarray, reading: Reading
) -> None:
    def sentence(k: int) -> str:
        i, j = divmod(int(np.argmax(calls.cells == k)), calls.cells.shape[1])
        return (
            f"{shown(calls.codes[k])} is not a known genotype code, so it is taken as missing "
            f"({counted(counts[k], 'call')}, first at {calls.place(i, j)})."
        )

    sentences = [sentence(k) if place < 10 else "" for place, k in enumerate(strays)]
    for text in first_few(sentences, "unknown genotype codes"):
        reading.repair(text)
