"""`check`: every check of a cross, and what they found."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qtlviz.analysis.checks import counts, identity, phenotypes
from qtlviz.analysis.checks.finding import Finding
from qtlviz.analysis.checks.placement import placement
from qtlviz.cross.cross import Cross
from qtlviz.io.reading import counted
from qtlviz.runtime.monitor import Progress, watching

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class CrossCheck:
    cross: Cross
    findings: tuple[Finding, ...]
    """The likely errors first."""
    individuals: pd.DataFrame
    """By ID: calls, missing (a share), crossovers, and the columns of `identity.x_calls`."""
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
        return _names(finding for finding in self.findings if finding.kind in kinds)

    def summary(self) -> str:
        serious = sum(finding.serious for finding in self.findings)
        others = counted(len(self.findings) - serious, "thing")
        if not self.findings:
            return "The checks found nothing wrong with this cross."
        if not serious:
            return f"The checks found no likely errors, and {others} worth a look."
        rest = f", and {others} worth a look" if serious < len(self.findings) else ""
        return f"The checks found {counted(serious, 'kind')} of likely error{rest}."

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


def _names(findings: Iterable[Finding]) -> list[str]:
    return [name for finding in findings for name in finding.names]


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
    noisy = counts.crossovers(individuals)
    findings = [
        *placed,
        *identity.wrong_sex(cross, individuals, _names(noisy)),
        *copies,
        *noisy,
        *counts.missing_individuals(individuals),
        *counts.distortion(markers, _names(placed)),
        *counts.missing_markers(markers),
        *phenotypes.odd_traits(traits),
    ]
    findings.sort(key=lambda finding: not finding.serious)
    limits = counts.crossover_limit(individuals), counts.distortion_limit(markers)
    return CrossCheck(cross, tuple(findings), individuals, markers, traits, shared_calls, *limits)
