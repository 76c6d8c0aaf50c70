"""The cross type, from the genotypes' shares and from how often they change along the map."""

import numpy as np

from qtlviz.cross.calls import AA, AB, BB, MISSING, NOT_AA, NOT_BB
from qtlviz.cross.inheritance import autosomal_chain
from qtlviz.errors import listing
from qtlviz.io.infer.codes import Coding, count_codes
from qtlviz.io.infer.neighbours import Recombination
from qtlviz.io.options import LABELS
from qtlviz.io.reading import Reading, counted

INBRED = ("riself", "risib", "dh", "haploid")
NAMES = {
    "bc": "a backcross",
    "f2": "an F2 intercross",
    "riself": "recombinant inbred lines, by selfing",
    "risib": "recombinant inbred lines, by sib mating",
    "dh": "doubled haploids",
    "haploid": "haploids",
    "bcsft": "backcrossed or selfed lines",
}
SWAP = {AA: BB, BB: AA, NOT_AA: NOT_BB, NOT_BB: NOT_AA}
_RARE = 0.02  # Below this share of the calls, a genotype is put down to error.
_INBRED_HETEROZYGOSITY = 0.044  # Between an F5 and an F6.

Scheme = tuple[str, tuple[int, int]]


def infer_type(
    calls: np.ndarray,
    groups: np.ndarray,
    centimorgans: np.ndarray | None,
    coding: Coding,
    has_x: bool,
    reading: Reading,
    bcsft: bool = False,
) -> Scheme:
    """From the autosomes' calls. `centimorgans` is None where the map is not a genetic one."""
    counts = count_codes(calls, len(LABELS))
    aa, ab, bb = counts[[AA, AB, BB]] / max(counts[[AA, AB, BB]].sum(), 1)
    why = f"{aa:.0%} of the calls are AA, {ab:.0%} AB and {bb:.0%} BB"
    scheme: Scheme
    if counts[[NOT_AA, NOT_BB]].sum() > counts[[AA, AB, BB]].sum():
        scheme, why = ("f2", (0, 0)), "most calls are dominant"
    elif ab < _INBRED_HETEROZYGOSITY and not bcsft:
        homozygous = np.where(calls == AB, MISSING, calls)
        kind, evidence = _kind_of_lines(homozygous, groups, centimorgans, has_x)
        scheme, why = (kind, (0, 0)), f"{why}, and {evidence}"
    elif min(aa, bb) < _RARE and ab > 0.001:
        scheme = _backcross(calls, ab, groups)
        if coding.two_numbers:
            as_lines = np.where(calls == AB, BB, calls).astype(np.int8)
            kind, evidence = _kind_of_lines(as_lines, groups, centimorgans, has_x, or_else="dh")
            if kind != "dh":
                scheme, why = (kind, (0, 0)), f"there are two codes, and {evidence}"
            elif scheme[0] == "bc":
                why = "there are two codes (dh or haploid would give the same scans)"
    elif ab >= 0.375 or not _plainly_below(calls, 0.42, groups):
        scheme = ("f2", (0, 0))
    else:
        # Each backcross halves the donor's share of the genome; each selfing, the heterozygotes.
        donor = max(min(aa, bb) + ab / 2, 0.001)
        s = max(1, round(-np.log2(donor)) - 1) if donor < 0.33 else 0
        halvings = round(-np.log2(max(ab, 0.001)))
        scheme = ("bcsft", (s, max(1, halvings - s)) if s else (0, max(3, halvings + 1)))
    reading.note(f"The cross is taken for {described(*scheme)}: {why}.")
    return scheme


def described(cross_type: str, generations: tuple[int, int]) -> str:
    s, t = generations
    if cross_type != "bcsft":
        return f"{NAMES[cross_type]} ({cross_type})"
    if not s:
        return f"F{t} lines (bcsft)"
    selfed = f" and {counted(t, 'selfing')}" if t else ""
    return f"backcross {s}{selfed} (bcsft)"


def fit_labels(coding: Coding, calls: np.ndarray, scheme: Scheme, reading: Reading) -> bool:
    """Relabel the codes as the cross type needs. Says whether the parents changed places."""
    cross_type, (backcrosses, selfings) = scheme
    counts = count_codes(calls, len(LABELS))[[AA, AB, BB]]
    aa, ab, bb = counts / max(counts.sum(), 1)
    if cross_type in INBRED:
        if min(aa, bb) < _RARE < ab:
            coding.relabel({AB: BB if aa > bb else AA})
        return False
    unselfed = cross_type == "bc" or bool(backcrosses and not selfings)
    if unselfed and ab < _RARE < min(aa, bb):
        coding.relabel({BB: AB})
    elif (unselfed or backcrosses) and bb > aa:
        reading.note(f"The recurrent parent is {listing(coding.spelled(BB), 1)}, so that is AA.")
        coding.relabel(SWAP)
        return True
    return False


def drop_impossible(
    calls: np.ndarray, autosomal: np.ndarray, coding: Coding, scheme: Scheme, reading: Reading
) -> None:
    """Set to missing the calls that the cross type cannot produce. The X has rules of its own."""
    possible = autosomal_chain(*scheme).start > 0
    for label in np.array([AA, AB, BB])[~possible]:
        found = (calls == label) & (autosomal | (scheme[0] in INBRED))
        if count := int(found.sum()):
            share = count / np.count_nonzero(calls)
            message = (
                f"{counted(count, f'{LABELS[label]} call')} ({listing(coding.spelled(label), 2)}, "
                f"{share:.1%}) cannot occur in {described(*scheme)}"
            )
            if share > 0.2:
                reading.problem(f"{message}. Check the cross type and the codes.", "cross_type")
            else:
                reading.note(f"{message} and are taken as missing.")
            calls[found] = MISSING


def _backcross(calls: np.ndarray, ab: float, groups: np.ndarray) -> Scheme:
    if ab >= 0.33 or not _plainly_below(calls, 0.38, groups):
        return "bc", (0, 0)
    return "bcsft", (round(-np.log2(ab)), 0)


def _plainly_below(calls: np.ndarray, limit: float, groups: np.ndarray) -> bool:
    """Whether heterozygotes are fewer than chance or a distorted chromosome would explain."""
    typed = ((calls >= AA) & (calls <= BB)).sum(axis=1)
    shares = (calls == AB).sum(axis=1)[typed > 0] / typed[typed > 0]
    margin = 0.08 if groups[-1] - groups[0] < 2 else 0.0
    return bool(shares.mean() + 2 * shares.std() / np.sqrt(len(shares)) < limit - margin)


def _kind_of_lines(
    calls: np.ndarray,
    groups: np.ndarray,
    centimorgans: np.ndarray | None,
    has_x: bool,
    or_else: str = "riself",
) -> tuple[str, str]:
    """Selfing doubles the crossovers in a stretch of the map, and sib mating doubles them again."""
    if centimorgans is not None:
        seen = Recombination.spaced(calls, groups, centimorgans)
        scale = {kind: seen.scale(autosomal_chain(kind)) for kind in ("dh", "riself", "risib")}
        if seen.changes >= 100:
            if 0.7 < scale["dh"] < 1.45:
                return "dh", "they recombine as in one meiosis"
            if 0.85 < scale["risib"] < 1.6 and has_x:
                return "risib", "they recombine four times as often as in one meiosis"
            if 0.75 < scale["riself"] < 1.7:
                return "riself", "they recombine twice as often as in one meiosis"
    return or_else, "the data cannot tell this from doubled haploids (cross_type='dh')"
