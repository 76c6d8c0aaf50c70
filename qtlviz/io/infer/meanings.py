"""What the codes mean. Conventions hold unless linkage plainly says otherwise."""

from typing import NoReturn

import numpy as np

from qtlviz.cross.calls import AA, AB, BB, MISSING
from qtlviz.errors import listing
from qtlviz.io.infer import conventions, neighbours
from qtlviz.io.infer.conventions import HETEROZYGOTE, LETTERS, MAYBE_NO_CALL, NUMBERS
from qtlviz.io.options import MANY_PARENTS
from qtlviz.io.raw import RawCalls
from qtlviz.io.reading import Reading

COMMON = 0.01  # The share of the calls from which a code must be given a meaning.
_SAMPLED_MARKERS = 4_000
_RANKED = 40  # Rarer codes than these are not looked at.


class Sample:
    """The calls at some of the markers, with one number for each token; 0 is no call."""

    def __init__(
        self,
        calls: RawCalls,
        tokens: list[str],
        counts: np.ndarray,
        groups: np.ndarray,
        on_x: np.ndarray,
        reading: Reading,
    ) -> None:
        self.name, self.reading = calls.name, reading
        totals: dict[str, int] = {}
        for code, count in zip(tokens, counts.tolist(), strict=True):
            if code and count:
                totals[code] = totals.get(code, 0) + count
        ranked = sorted(totals, key=lambda code: (-totals[code], code))
        called = sum(totals.values())
        self.share = {code: totals[code] / called for code in ranked}
        self.number = {code: place for place, code in enumerate(ranked[:_RANKED], 1)}
        numbers = np.array([self.number.get(code, 0) for code in tokens], np.int8)
        # Runs of markers, so that neighbours stay together.
        every = len(groups) // _SAMPLED_MARKERS + 1
        kept = np.flatnonzero(np.arange(len(groups)) // 200 % every == 0)
        self.all = numbers[calls.cells if every == 1 else calls.cells[:, kept]]
        self.on_x = on_x[kept]
        self.cells = self.all if on_x.all() else self.all[:, ~self.on_x]
        self.groups = groups[kept] if on_x.all() else groups[kept][~self.on_x]
        # One odd row, such as a row of totals, makes no code common.
        self.common = [
            code
            for code in self.number
            if self.share[code] >= COMMON
            and totals[code] >= min(3, called / 10)
            and (self.all == self.number[code]).any(axis=1).sum() >= min(3, len(self.all) / 10)
        ]
        if sum(self.share[code] for code in self.common) < 0.7:
            reading.fail(
                f"{self.name} has {len(totals):,} different values where genotype calls were "
                f"expected ({listing(ranked)}). Give calls such as A, H and B, not dosages."
            )

    def meanings(self) -> dict[str, int]:
        if conventions.is_four_way(self.common):
            self._refuse()
        common = [code for code in self.common if not self._is_failed_call(code)]
        if len(common) > 3 and self._convention(common) is None:
            common = [code for code in common if not self._is_unlinked(code)]
        elif len(common) == 3 and all(code.isdecimal() for code in common):
            # 0, 1 and 2 may be an F2's genotypes, or a backcross's and a failed call.
            ends = {min(common, key=int), max(common, key=int)}
            failed_end = next((code for code in sorted(ends) if self._is_unlinked(code)), None)
            end = failed_end or min(sorted(ends), key=self.share.__getitem__)
            if self._is_in_doubt(end, common, unlinked=failed_end is not None):
                self._ask(f"'{end}' may be an F2's homozygote or a backcross's failed call.")
            common = [code for code in common if code != failed_end]
        failed = dict.fromkeys({*self.common, *MAYBE_NO_CALL} - set(common), MISSING)
        table = self._convention(common)
        table = self._unfamiliar(common) if table is None else self._checked(table, common)
        return table | {
            code: MISSING for code in failed if code in self.common or code not in table
        }

    def _convention(self, common: list[str]) -> dict[str, int] | None:
        if set(common) <= LETTERS.keys():
            labels = {LETTERS[code] for code in common}
            letters = {"C": "B", "D": "A"}
            # B, H and C name two strains; A, B and C at one marker are three genotypes.
            if not letters.keys() & common or labels >= {AA, AB, BB}:
                return LETTERS
            dominant = [(code, letters[code]) for code in common if code in letters]
            if len(common) == 4 and not any(self._together(*pair) for pair in dominant):
                return LETTERS
        numeric = [table for table in NUMBERS if set(common) <= table.keys()]
        if "4" in common and self._together("4", "1") and self._together("4", "2"):
            return None
        if numeric:
            rare = {code: share for code, share in self.share.items() if code not in self.common}
            return max(numeric, key=lambda table: sum(rare.get(code, 0) for code in table))
        return conventions.allele_pairs(common)

    def _checked(self, table: dict[str, int], common: list[str]) -> dict[str, int]:
        """A convention's table, unless linkage plainly shows another heterozygote."""
        trio = [code for code in common if table[code] in (AA, AB, BB)]
        if sorted(table[code] for code in trio) != [AA, AB, BB]:
            return table
        middle = self._middle(trio)
        usual = next(code for code in trio if table[code] == AB)
        if middle in (None, usual) or (not usual.isdecimal() and self.share[middle] < 0.35):
            return table
        self.reading.note(
            f"Linkage between neighbouring markers shows that '{middle}' is the heterozygote, "
            f"although by convention it would be '{usual}'."
        )
        return self._labelled(trio, middle)

    def _unfamiliar(self, common: list[str]) -> dict[str, int]:
        if len(common) > 3:
            if min(self.share[code] for code in common[:4]) > 0.08 and len(common) <= 16:
                self._refuse()
            self._ask(f"The genotype codes are {listing(common, 8)}, which fit no convention.")
        named = next((code for code in common if code in HETEROZYGOTE), None)
        if males := self._males_homozygote(common):
            # A backcross's males have it on the X, where they never have the heterozygote.
            common = [code for code in common if code != males]
            on_x = self.all[:, self.on_x]
            theirs = on_x[(on_x == self.number[males]).any(axis=1)]
            lacking = min(common, key=lambda code: (theirs == self.number[code]).sum())
            return self._labelled(common, named or lacking) | {males: BB}
        if len(common) < 3:
            return dict.fromkeys(HETEROZYGOTE, AB) | self._labelled(common, named)
        first, second, third = (self.share[code] for code in common)
        middle = named or self._middle(common)
        if middle is None and third < 0.15 and first < 2 * second:
            middle = common[2]  # Inbred lines with some heterozygotes left.
        elif middle is None and 1.5 * second < first < 0.6:
            middle = common[0]  # An F2's 1:2:1.
        if middle is None:
            self._ask(f"Linkage does not show which of {listing(common)} is the heterozygote.")
        if not named:
            self.reading.note(f"The codes are unfamiliar; '{middle}' behaves as the heterozygote.")
        return self._labelled(common, middle)

    def _males_homozygote(self, common: list[str]) -> str | None:
        """A third code that is found on the X alone."""
        for code in list(self.number)[:6] if self.on_x.any() and not self.on_x.all() else ():
            found = self.all == self.number[code]
            if len({*common, code}) == 3 and found[:, self.on_x].sum() > max(4, 0.9 * found.sum()):
                return code
        return None

    def _labelled(self, codes: list[str], middle: str | None) -> dict[str, int]:
        homozygotes = sorted(code for code in codes if code != middle)
        return dict(zip(homozygotes, (AA, BB), strict=False)) | ({middle: AB} if middle else {})

    def _middle(self, trio: list[str]) -> str | None:
        """The code that lies between the others: they meet least, as that takes two crossovers."""
        at = [self.number[code] for code in trio]
        counts = neighbours.linked_counts(self.cells, self.groups, _RANKED + 1)[np.ix_(at, at)]
        totals = counts.sum(axis=1)
        observed = np.array([counts[1, 2], counts[0, 2], counts[0, 1]])
        expected = totals[[1, 0, 0]] * totals[[2, 2, 1]] / max(totals.sum(), 1) + 1e-9
        least, runner_up, _ = np.argsort(observed / expected)
        error = 2 * np.sqrt(observed + 1)
        plain = 1.5 * (observed + error)[least] / expected[least]
        return trio[least] if plain < (observed - error)[runner_up] / expected[runner_up] else None

    def _is_failed_call(self, code: str) -> bool:
        others = [other for other in self.common if other != code]
        among_letters = code == "0" and not any(other.strip("-.").isdecimal() for other in others)
        if not others or (code not in MAYBE_NO_CALL and not among_letters):
            return False
        if len(others) > 2 or (code in ("9", "99", "999") and "0" in others):
            return True
        return self._is_unlinked(code) or (self.share[code] < 0.15 and len(others) == 2)

    def _is_unlinked(self, code: str) -> bool:
        own, typical, chance = self._persistence(code)
        return typical > 0.15 and own < typical / 3 and own < typical - chance

    def _is_in_doubt(self, code: str, trio: list[str], unlinked: bool) -> bool:
        """Whether a code's share says one thing, and too little linkage the other."""
        own, _, chance = self._persistence(code)
        if unlinked:
            return self.share[code] >= 0.15 and chance > 0.15
        return self.share[code] < 0.15 and self.share[trio[1]] > 0.33 and own < chance

    def _persistence(self, code: str) -> tuple[float, float, float]:
        """How far a code runs along the map, how far the others do, and the margin of chance."""
        runs = neighbours.persistence(self.cells, self.groups, _RANKED + 1)
        typical = np.median([runs[self.number[other]] for other in self.common if other != code])
        chance = 2 / np.sqrt((self.cells == self.number[code]).sum() + 1)
        return float(runs[self.number[code]]), float(typical), float(chance)

    def _together(self, code: str, other: str) -> bool:
        """Whether most markers at which one code is frequent have the other too."""
        typed = (self.cells > 0).sum(axis=0).clip(min=1)
        one, two = ((self.cells == self.number.get(c, -1)).sum(0) / typed for c in (code, other))
        return bool((two[one > 0.1] > 0.1).sum() > (one > 0.1).sum() / 2)

    def _refuse(self) -> NoReturn:
        self.reading.fail(
            f"{self.name} has the codes {listing(sorted(self.common), 10)}, which mark a four-way "
            f"or multi-parent cross. {MANY_PARENTS} If it has two parents after all, pass "
            "genotypes= with each code's label.",
            "genotypes",
        )

    def _ask(self, why: str) -> NoReturn:
        example = dict(zip(self.common, ("AB", "AA", "BB", *["missing"] * 3), strict=False))
        self.reading.fail(
            f"{self.name}: {why} Say what each means, as in genotypes={example}.", "genotypes"
        )
