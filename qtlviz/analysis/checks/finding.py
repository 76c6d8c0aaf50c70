"""One thing that a check found, in words, with its remedy."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from qtlviz.analysis.remedies import VERBS, remedy
from qtlviz.errors import listing
from qtlviz.io.reading import counted

MAP_FAULTS = ("swapped", "misplaced", "unlinked")
"""The kinds of finding that the heat map of linkage shows."""
_MOST_WITH_FIELDS = 200
"""Such a remedy cannot be packed, and must fit in a URL. The next check offers the rest."""


@dataclass(frozen=True, eq=False)
class Finding:
    kind: str
    serious: bool
    """True for a likely error in the data, False for what may well be real."""
    sentence: str
    advice: str
    verb: str
    """The kind of remedy; see `remedies.VERBS`."""
    cases: pd.DataFrame
    """Worst first: `name`, `evidence` in words, then any fields of the remedy."""

    @property
    def names(self) -> list[str]:
        return self.cases["name"].tolist()

    @property
    def remedy(self) -> str:
        """The remedy for all the cases, for `apply_remedies` or `--remedy`."""
        return self.remedy_for(slice(self.remedied))

    @property
    def remedied(self) -> int:
        """How many of the cases `remedy` covers."""
        count = len(self.cases)
        return min(count, _MOST_WITH_FIELDS) if VERBS[self.verb].fields else count

    def remedy_for(self, rows: slice) -> str:
        cells = self.cases.iloc[rows][["name", *VERBS[self.verb].fields]]
        return remedy(self.verb, cells.to_numpy(object).ravel())

    def __repr__(self) -> str:
        return self.sentence


def found(
    kind: str,
    verb: str,
    names: Sequence[str] | pd.Index,
    evidence: Sequence[str],
    what: str,
    advice: str,
    *,
    serious: bool = True,
    **fields: Sequence[object],
) -> list[Finding]:
    """The finding, if there are any `names`. `what` is said of them, as in "has|have a fault"."""
    if not len(names):
        return []
    forms, _, rest = what.partition(" ")
    singular, plural = forms.split("|")
    noun = VERBS[verb].noun
    if len(names) == 1:
        sentence = f"{noun.capitalize()} '{names[0]}' {singular} {rest}: {evidence[0]}."
    else:
        sentence = f"{counted(len(names), noun)} {plural} {rest}: {listing(names, 4)}."
    cases = pd.DataFrame({"name": list(names), "evidence": list(evidence), **fields})
    return [Finding(kind, serious, sentence, advice, verb, cases)]
