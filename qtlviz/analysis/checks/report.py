"""`check`: every check of a cross, and what they found."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qtlviz.analysis.checks import counts, identity, phenotypes
from qtlviz.analysis.checks.association import recombination
from qtlviz.analysis.checks.finding import Finding
from qtlviz.analysis.checks.placement import placement
from qtlviz.cross.calls import MISSING
from qtlviz.cross.cross import Cross
from qtlviz.errors import unknown
from qtlviz.io.reading import counted
from qtlviz.runtime.monitor import Progress, watching

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_BLOCKS = 400
_LINKED_SHOWN = 240


@dataclass(frozen=True, eq=False, repr=False)
class CrossCheck:
    cross: Cross
    findings: tuple[Finding, ...]
    """The likely errors first."""
    individuals: pd.DataFrame
    """By ID: calls, missing (a share), crossovers, and the X's calls as x_AA, x_AB and x_BB."""
    markers: pd.DataFrame
    """By name: the map, calls, missing, AA, AB, BB and distortion (-log10 p)."""
    traits: pd.DataFrame
    """By name; see `traits.shapes`."""
    shared_calls: np.ndarray
    """How many pairs of individuals match at 0-1%, 1-2%, ... of their calls."""
    crossover_limit: float
    distortion_limit: float

    @property
    def remedies(self) -> list[str]:
        """The remedies for the likely errors, for `apply_remedies`."""
        return [finding.remedy for finding in self.findings if finding.serious]

    def flagged(self, *kinds: str) -> list[str]:
        """The individuals, markers or traits in the findings of these kinds."""
        return [name for found in self.findings if found.kind in kinds for name in found.names]

    def summary(self) -> str:
        serious = sum(finding.serious for finding in self.findings)
        others = counted(len(self.findings) - serious, "thing")
        if not self.findings:
            return "The checks found nothing wrong with this cross."
        if not serious:
            return f"The checks found no likely errors, and {others} worth a look."
        rest = f", and {others} worth a look" if serious < len(self.findings) else ""
        return f"The checks found {counted(serious, 'kind')} of likely error{rest}."

    def gaps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The share of calls missing in blocks of individuals x markers, small enough to draw,
        with the first row and the first column of each block."""
        missing = self.cross.calls == MISSING
        n, m = missing.shape
        rows, columns = (np.arange(0, size, -(-size // _BLOCKS)) for size in (n, m))
        counts = np.add.reduceat(np.add.reduceat(missing, columns, 1, np.int32), rows, 0)
        return counts / np.outer(np.diff(rows, append=n), np.diff(columns, append=m)), rows, columns

    def linkage(
        self, chromosomes: Sequence[str] = ()
    ) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """Markers, and the recombination fraction and LOD of each pair of them. A dense map is
        thinned, keeping the markers that findings name."""
        for name in set(chromosomes) - set(self.cross.chromosomes):
            raise unknown("chromosome", name, self.cross.chromosomes)
        rows = np.flatnonzero(self.markers["chr"].isin(chromosomes or self.cross.chromosomes))
        named = self.markers.index[rows].isin(self.flagged("swapped", "misplaced", "unlinked"))
        rows = np.union1d(_thinned(rows, _LINKED_SHOWN), _thinned(rows[named], _LINKED_SHOWN // 4))
        return self.markers.iloc[rows], *recombination(self.cross, rows)

    def plot(self, what: str = "map", **options: Any) -> "Figure":
        """One of the Data page's figures: "map", "missing genotypes", "missing individuals",
        "missing markers", "segregation", "crossovers", "duplicates", "sex", "linkage" (with
        `chromosomes=`), "trait" or "correlations" (each with `trait=`)."""
        from qtlviz.figures.checks import check_figure

        return check_figure(self, what, **options)

    def __repr__(self) -> str:
        return "\n".join([self.summary(), *(f"- {found.sentence}" for found in self.findings)])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(f'{f.sentence} {f.advice}')}</li>" for f in self.findings)
        return f'<div class="tex2jax_ignore"><b>{self.summary()}</b><ul>{items}</ul></div>'


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]


def check(
    cross: Cross, *, progress: Progress | None = None, cancel: threading.Event | None = None
) -> CrossCheck:
    """Look for errors in a cross's genotypes, map and traits. Each finding has a remedy."""
    with watching(progress, cancel) as monitor:
        monitor.part(0, 0.1, "Counting calls").report(0)
        individuals, markers = counts.tally(cross)
        individuals = individuals.join(identity.x_calls(cross))
        placed = placement(cross, individuals, monitor.part(0.1, 0.5, "Linking markers"))
        copies, shared_calls = identity.duplicates(
            cross, individuals["calls"].to_numpy(), monitor.part(0.5, 0.6, "Comparing individuals")
        )
        traits = phenotypes.trait_table(cross, monitor.part(0.6, 1, "Looking at traits"))
    findings = [
        *placed,
        *identity.wrong_sex(cross, individuals),
        *copies,
        *counts.crossovers(individuals),
        *counts.missing_individuals(individuals),
        *counts.distortion(markers, [name for finding in placed for name in finding.names]),
        *counts.missing_markers(markers),
        *phenotypes.odd_traits(traits),
    ]
    findings.sort(key=lambda finding: not finding.serious)
    limits = counts.crossover_limit(individuals), counts.distortion_limit(markers)
    return CrossCheck(cross, tuple(findings), individuals, markers, traits, shared_calls, *limits)
