"""What every scan gives: LOD curves, thresholds, genome-wide p-values and peaks."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qtlviz.analysis.design import AUTOSOME, X_REGION, Design, is_x, prepare, region_lengths
from qtlviz.analysis.intervals import lod_drop
from qtlviz.analysis.settings import Settings
from qtlviz.analysis.wording import joined, p_text, place
from qtlviz.cross import maps
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.stats.significance import Tail, genome_p, region_alpha

if TYPE_CHECKING:
    import plotly.graph_objects as go

LOCUS_COLUMNS = ["chr", "pos", "marker"]
PEAK_COLUMNS = ["test", *LOCUS_COLUMNS, "lod", "p_genome", "lo", "hi"]
METHOD_NAMES = {"slm": "Standard scan", "dglm": "Mean-variance scan", "lcqtl": "Latent class scan"}


@dataclass(frozen=True, eq=False, repr=False)
class ScanResult:
    """A finished scan. Subclasses should also pass `eq=False, repr=False`."""

    cross: Cross
    settings: Settings
    lod: pd.DataFrame
    """chr, pos, marker, and a column for each test."""
    maxima: dict[str, dict[str, np.ndarray]]
    """Each permutation's highest LOD, by test and region. Empty without permutations."""
    notes: tuple[str, ...]

    @cached_property
    def design(self) -> Design:
        return prepare(self.cross, self.settings)

    @property
    def n(self) -> int:
        """The number of individuals used."""
        return self.design.n

    @property
    def tests(self) -> list[str]:
        return [name for name in self.lod.columns if name not in LOCUS_COLUMNS]

    def thresholds(self, alpha: float = 0.05) -> pd.DataFrame:
        """The LOD that is significant genome-wide, by test, for the autosomes and the X."""
        _check_alpha(alpha)
        rows = {
            test: {
                region: tail.lod(region_alpha(alpha, self._shares[region]))
                for region, tail in tails.items()
            }
            for test, tails in self._tails.items()
        }
        table = pd.DataFrame.from_dict(rows, "index").reindex(columns=[AUTOSOME, X_REGION])
        return table.rename_axis("test")

    def p_genome(self) -> pd.DataFrame:
        """Like `lod`, with each LOD's genome-wide p-value in its place."""
        on_x = is_x(self.cross, self.lod["chr"])
        table = self.lod[LOCUS_COLUMNS]
        for test, tails in self._tails.items():
            p = np.empty(len(table))
            for region, tail in tails.items():
                rows = on_x == (region == X_REGION)
                p[rows] = genome_p(tail.p(self.lod[test].to_numpy()[rows]), self._shares[region])
            table[test] = p
        return table

    def peaks(self, alpha: float = 0.05) -> pd.DataFrame:
        """Each test's highest locus on each chromosome where it is significant, best first.

        `marker` is the nearest one, and `lo` to `hi` is the 1.5-LOD interval in cM.
        """
        _check_alpha(alpha)
        return self._summits[self._summits["p_genome"] <= alpha].reset_index(drop=True)

    def finding(self) -> str:
        """The result in plain words."""
        if not self.maxima:
            test = self.lod[self.tests].max().idxmax()
            top = self.lod.loc[self.lod[test].idxmax()]
            return (
                f"The highest LOD is {top[test]:.1f}, on {place(top['chr'], top['pos'])}. "
                "Permutations are needed to say whether it is significant."
            )
        top = self._summits.iloc[0]
        where = place(top["chr"], top["pos"])
        evidence = f"LOD {top['lod']:.1f}, genome-wide {p_text(top['p_genome'])}"
        found = list(self.peaks()["chr"].unique())
        if not found:
            return f"No QTL is significant. The best locus is on {where} ({evidence})."
        others = f" Also significant: chr {joined(found[1:])}." if found[1:] else ""
        return f"A QTL on {where} changes the mean ({evidence}).{others}"

    def plot(self, **options: Any) -> "go.Figure":
        """The genome scan. Takes the options of `qtlviz.figures.scan.scan_figure`."""
        from qtlviz.figures.scan import scan_figure

        return scan_figure(self, **options)

    @cached_property
    def _shares(self) -> dict[str, float]:
        lengths = region_lengths(self.cross, self.lod)
        return {region: length / sum(lengths.values()) for region, length in lengths.items()}

    @cached_property
    def _tails(self) -> dict[str, dict[str, Tail]]:
        if not self.maxima:
            raise InputError(
                "Thresholds, p-values and peaks come from permutations, and this scan was run "
                "with permutations=0. Run it again with some, or with the default."
            )
        return {
            test: {region: Tail(values) for region, values in regions.items()}
            for test, regions in self.maxima.items()
        }

    @cached_property
    def _summits(self) -> pd.DataFrame:
        p_values = self.p_genome()
        pos, names = self.lod["pos"].to_numpy(), self.lod["marker"].to_numpy()
        is_marker = self.lod["marker"].notna().to_numpy()
        curves = {t: (self.lod[t].to_numpy(), p_values[t].to_numpy()) for t in self._tails}
        rows = []
        for chromosome, span in maps.chromosome_slices(self.lod["chr"]).items():
            markers = span.start + np.flatnonzero(is_marker[span])
            for test, (lod, p) in curves.items():
                if np.isnan(lod[span]).all():
                    continue
                top = span.start + int(np.nanargmax(lod[span]))
                near = top if is_marker[top] else markers[np.abs(pos[markers] - pos[top]).argmin()]
                interval = lod_drop(pos[span], lod[span])
                rows.append((test, chromosome, pos[top], names[near], lod[top], p[top], *interval))
        table = pd.DataFrame(rows, columns=PEAK_COLUMNS)
        return table.sort_values(["p_genome", "lod"], ascending=[True, False], ignore_index=True)

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.finding()}"

    def _repr_html_(self) -> str:
        peaks = self.peaks() if self.maxima else pd.DataFrame()
        table = "" if peaks.empty else peaks.to_html(index=False, float_format="{:.3g}".format)
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return (
            f'<div class="tex2jax_ignore"><b>{escape(self._title())}</b>'
            f"<p>{escape(self.finding())}</p>{table}<ul>{notes}</ul></div>"
        )

    def _title(self) -> str:
        return f"{METHOD_NAMES[self.settings.method]} of {self.design.label}, n = {self.n:,}"


def _check_alpha(alpha: float) -> None:
    if not 0 < alpha <= 1:
        raise InputError(f"alpha is {alpha}, but must be above 0 and at most 1, such as 0.05.")
