"""What triage gives: a row for each trait, the significant peaks, and the finding in words."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qtlviz.analysis.settings import Settings
from qtlviz.analysis.triage.discoveries import FDR, combined_p, q_values
from qtlviz.analysis.triage.layout import Layout
from qtlviz.analysis.triage.rows import ALPHA, TESTS, Rows
from qtlviz.analysis.wording import p_text, place
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError, unknown

if TYPE_CHECKING:
    import plotly.graph_objects as go

CLASS_VERDICTS = ("classes_or_variance", "distinct_classes")
NOTABLE_LOD = 5.0
SUMMARY = (
    *("n", "q", "test", "chr", "pos", "lod", "p"),
    *("kind", "verdict", "verdict_q", "slm_misses", "flags"),
)


@dataclass(frozen=True, eq=False, repr=False)
class TriageResult:
    cross: Cross
    settings: dict[str, Settings]
    """By method; see `settings_for`."""
    traits: tuple[str, ...]
    finished: np.ndarray
    """The traits that have a row: all of them, once the run has ended."""
    rows: Rows
    layout: Layout
    notes: tuple[str, ...]

    @property
    def tests(self) -> list[str]:
        return [test for method in self.settings for test in TESTS[method]]

    @property
    def permuted(self) -> bool:
        return any(each.permutation_count for each in self.settings.values())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each trait, strongest first. docs/triage.md lists the columns."""
        rows, done, tests = self.rows, self.finished, np.array(self.tests)
        p, lod, locus = rows.p[done], rows.lod[done], rows.locus[done]
        strength = -np.nan_to_num(p, nan=2) if self.permuted else np.nan_to_num(lod, nan=-1)
        best = np.arange(len(done)), np.lexsort((np.nan_to_num(lod, nan=-1), strength))[:, -1]
        scanned, overall = locus[best] >= 0, combined_p(p)

        def words(name: str, usual: str | None = None) -> pd.Series:
            column = pd.Series(rows.word(name)[done], dtype="str")
            return column if usual == "" else column.mask(column == "", usual)

        columns: dict[str, Any] = {
            "n": rows.n[done],
            "scale": words("scale", "as is").where(scanned),
            "q": q_values(overall),
            "test": pd.Series(tests[best[1]], dtype="str").where(scanned),
            **self.layout.places(locus[best]),
            "lod": lod[best],
            "p": p[best],
        }
        if "dglm" in self.settings:
            columns["kind"] = words("kind")
        if "lcqtl" in self.settings:
            columns["verdict"], columns["delta_aicc"] = words("verdict"), rows.delta_aicc[done]
            null_a, both = map(q_values, rows.verdict_p[done].T)
            verdict = rows.word("verdict")[done]
            columns["verdict_p"] = rows.verdict_p[done, 0]
            columns["verdict_q"] = np.where(np.isin(verdict, CLASS_VERDICTS), null_a, np.nan)
            columns["distinct_q"] = np.where(verdict == "distinct_classes", both, np.nan)
        if "slm" in self.settings and len(self.settings) > 1:
            missed = np.where(overall <= ALPHA, self._missed(), -1)
            columns["slm_misses"] = missed >= 0
            columns["slm_misses_chr"] = self.layout.places(missed)["chr"]
        columns |= {"flags": words("flags", ""), "reason": words("reason", "")}
        for i, test in enumerate(self.tests):
            peak = {**self.layout.places(locus[:, i]), "lod": lod[:, i], "p": p[:, i]}
            peak |= {"q": self._q[:, i], "permutations": rows.drawn[done, i]}
            columns |= {f"{test}_{name}": values for name, values in peak.items()}
        if described := self.cross.descriptions:
            columns["description"] = [described.get(name, "") for name in self._names[done]]
        table = pd.DataFrame(columns).set_axis(self._names[done])
        return table.iloc[np.lexsort((-lod[best], overall))]

    def peaks(self, fdr: float = FDR) -> pd.DataFrame:
        """The peaks of each test in the traits where its q-value is at most `fdr`: the top one,
        and any on other chromosomes that are significant genome-wide.

        Without permutations, each chromosome's peak where it reaches `NOTABLE_LOD`.
        """
        if not 0 < fdr <= 1:
            raise InputError(f"fdr is {fdr}, but must be above 0 and at most 1, such as 0.05.")
        rows, done = self.rows, self.finished
        summit, lod = rows.summit[done], rows.summit_lod[done]
        shown = lod >= rows.threshold[done][:, :, self.layout.on_x.astype(int)]
        shown |= summit == rows.locus[done][:, :, None]
        shown = shown & (self._q <= fdr)[:, :, None] if self.permuted else lod >= NOTABLE_LOD
        trait, test, _ = np.nonzero(shown)
        table = pd.DataFrame(
            {
                "trait": self._names[done[trait]],
                "test": np.array(self.tests)[test],
                **self.layout.places(summit[shown]),
                "lod": lod[shown],
                "q": self._q[trait, test],
                "bin": self.layout.bin_of(summit[shown]),
            }
        )
        return table.sort_values("lod", ascending=False, kind="stable", ignore_index=True)

    def profiles(self, test: str, traits: pd.Index) -> np.ndarray:
        """[traits, bins] a test's highest LOD in each of `layout.bins`."""
        if test not in self.tests:
            raise unknown("test", test, self.tests)
        rows = self._names.get_indexer(traits)
        return self.rows.profile[rows, self.tests.index(test)].astype(float)

    def thresholds(self, test: str, traits: pd.Index) -> np.ndarray:
        """Each trait's 5% LOD, on the autosomes if they were scanned. It is rough for a trait
        whose permutations stopped early, and infinite without any."""
        region = int(self.layout.on_x.all())
        return self.rows.threshold[self._names.get_indexer(traits), self.tests.index(test), region]

    def summit(self, trait: str, test: str, chromosome: str) -> float:
        """Where on a chromosome a trait's test is highest, in cM."""
        loci = self.layout.loci
        on = loci["chr"].unique().tolist().index(chromosome)
        locus = self.rows.summit[self._names.get_loc(trait), self.tests.index(test), on]
        return float(loci["pos"].iat[locus])

    def settings_for(self, trait: str, test: str | None = None) -> Settings:
        """The settings under which `scan` repeats a trait's test; by default, its best."""
        if trait not in self.table.index:
            raise unknown("trait", trait, self.table.index)
        test = test or self.table.at[trait, "test"]
        method = next((m for m in self.settings if test in TESTS[m]), next(iter(self.settings)))
        return self.settings[method].replace(trait=trait)

    def summary(self) -> pd.DataFrame:
        """The table's main columns."""
        return self.table[[name for name in SUMMARY if name in self.table]]

    def finding(self) -> str:
        """The result in plain words."""
        table = self.table[self.table["test"].notna()]
        if table.empty:
            return "No trait could be scanned." if len(self.table) else "No trait is finished yet."
        top, total = table.iloc[0], f"{len(table):,} trait{'s' * (len(table) > 1)}"
        best = f"{top.name}, on {place(top['chr'], top['pos'])}"
        if not self.permuted:
            return (
                f"The highest LOD among {total} is {top['lod']:.1f}, for {best}. "
                "Permutations are needed to say what is significant."
            )
        rate = f"at a false-discovery rate of {FDR:.0%}"
        found = int((table["q"] <= FDR).sum())
        sentence = f"{found:,} of {total} {'have' if found > 1 else 'has'} a QTL, {rate}."
        if not found:
            sentence = (
                f"No QTL is significant among {total}, {rate}. "
                f"The best is for {best} (genome-wide {p_text(top['p'])})."
            )
        if missed := int(np.sum((table["q"] <= FDR) & table.get("slm_misses", False))):
            sentence += f" The standard scan misses a QTL in {missed:,}."
        if "verdict" in table and (mixed := int((table["verdict_q"] <= FDR).sum())):
            sentence += f" In {mixed:,}, one genetic model does not fit everyone."
        return sentence

    def plot(self, test: str | None = None, **options: Any) -> "go.Figure":
        """The heat map. Takes the options of `qtlviz.figures.triage.heat_map`."""
        from qtlviz.figures.triage import heat_map

        return heat_map(self, test or self.tests[0], **options)

    @cached_property
    def _names(self) -> pd.Index:
        return pd.Index(self.traits, name="trait")

    @cached_property
    def _q(self) -> np.ndarray:
        return np.column_stack([q_values(p) for p in self.rows.p[self.finished].T])

    def _missed(self) -> np.ndarray:
        """The locus of another test's best discovery on a chromosome where the standard scan,
        which is the first test, finds nothing. -1 where there is none."""
        rows, done = self.rows, self.finished
        limits = rows.threshold[done, 0][:, self.layout.on_x.astype(int)]
        chromosomes = self.layout.chromosome_of(rows.locus[done, 1:])
        seen = np.take_along_axis(rows.summit_lod[done, 0] >= limits, chromosomes, axis=1)
        q = np.where(~seen & (self._q[:, 1:] <= FDR), self._q[:, 1:], np.inf)
        return np.where(q.min(axis=1) <= FDR, rows.locus[done, 1 + q.argmin(axis=1)], -1)

    def __repr__(self) -> str:
        return f"Triage of {len(self.traits):,} traits\n{self.finding()}"

    def _repr_html_(self) -> str:
        table = self.summary().head(10).to_html(float_format="{:.3g}".format, na_rep="")
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        finding = f"<p>{escape(self.finding())}</p>"
        return f'<div class="tex2jax_ignore">{finding}{table}<ul>{notes}</ul></div>'
