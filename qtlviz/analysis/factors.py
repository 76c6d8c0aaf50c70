"""What separates the classes: covariates, other traits, markers and their interactions."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import TypeAlias

import numpy as np
import pandas as pd

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.design import Design
from qtlviz.analysis.factors_columns import (
    COVARIATE,
    TRAIT,
    column_values,
    screen_columns,
)
from qtlviz.analysis.factors_markers import combinations, filled_columns, screen_markers
from qtlviz.analysis.factors_stepwise import Entry, Stepwise
from qtlviz.analysis.lcqtl_result import ALPHA, STRONG, LcqtlResult
from qtlviz.analysis.wording import joined, place
from qtlviz.cross import maps
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError, listing, unknown
from qtlviz.runtime.monitor import Monitor, Progress, watching
from qtlviz.runtime.pool import single_threaded_blas

SEARCHED = 50
COLUMNS = [
    *("factor", "kind", "n", "test", "statistic", "p", "p_adjusted", "explained"),
    *("trait_correlation", "delta_aicc", "chosen"),
]
_LITTLE_LEFT = 0.25
_SAME_ORDER = 0.98
"""A column with this rank correlation with the trait is the trait again, on another scale."""
_COLUMN_KINDS = (COVARIATE, TRAIT)

Candidates: TypeAlias = pd.DataFrame | pd.Series | Iterable[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class FactorSearch:
    """The factors that go with a result's classes, and whether they account for them."""

    ranked: pd.DataFrame
    """`COLUMNS`, best first. `statistic` and `p` are the paper's test against the assigned class.
    `explained` is the share of the posterior's variance that a factor accounts for, `p_adjusted`
    tests that and allows for every factor tried, and `delta_aicc` is with it alone added."""
    values: pd.DataFrame
    """The best factors by individual, as numbers or as groups."""
    assigned: pd.Series
    """Each individual's class, 1 or 2."""
    chosen: dict[str, tuple[str, ...]]
    """The chosen factors, each with the QTL whose effects it changes."""
    covariates: tuple[str, ...]
    """The chosen factors and those interactions, as covariates for another scan."""
    delta_before: float
    delta_after: float
    tried: int
    notes: tuple[str, ...]

    @property
    def explains(self) -> bool:
        """Whether one class wins by 6 once the chosen factors are in both models."""
        return bool(self.chosen) and self.delta_after <= -STRONG

    def finding(self) -> str:
        """The result in plain words."""
        if self.delta_before < STRONG:
            return f"Delta AICc is only {self.delta_before:.1f}: there are no classes to explain."
        if not self.chosen:
            if (self.ranked["p_adjusted"] <= ALPHA).any():
                return "Some factors go with the classes, but none of them explains the classes."
            return f"None of the {self.tried:,} factors tried goes with the classes beyond chance."
        names = joined(f"'{name}'" for name in self.chosen)
        s, them = ("s", "it") if len(self.chosen) == 1 else ("", "them")
        change = f"delta AICc falls from {self.delta_before:.1f} to {self.delta_after:.1f}"
        if self.explains:
            return f"{names} explain{s} the classes: with {them}, {change} and one class wins."
        if self.delta_after < STRONG:
            return (
                f"{names} remove{s} the strong evidence for classes: {change}. One class does "
                "not win by 6, so the explanation may be incomplete."
            )
        if self.delta_after < _LITTLE_LEFT * self.delta_before:
            return f"{names} remove{s} most of the evidence for classes: {change}."
        return f"{names} explain{s} the classes only in part: {change}."

    def __repr__(self) -> str:
        return self.finding()

    def _repr_html_(self) -> str:
        table = self.ranked.head(10).to_html(index=False, float_format="{:.3g}".format)
        return f'<div class="tex2jax_ignore"><p>{escape(self.finding())}</p>{table}</div>'


def search_factors(
    result: LcqtlResult,
    candidates: Candidates = None,
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> FactorSearch:
    """Test factors against the classes, and search the best for a set that explains them.

    Every column of the cross is tried, with markers and their interactions. `candidates` is a
    table of more columns, indexed by individual ID, or else the names of the only ones to try.
    """
    if not isinstance(result, LcqtlResult):
        raise InputError("The factor search needs the result of a latent class scan (scan_lcqtl).")
    with watching(progress, cancel) as monitor, single_threaded_blas():
        return _search(result, candidates, monitor)


def _search(result: LcqtlResult, candidates: Candidates, monitor: Monitor) -> FactorSearch:
    design, assigned, notes = result.design, result.assigned, list[str]()
    chance = result.posterior.iloc[:, 0].to_numpy()
    table, names, with_markers = _candidates(design, candidates)
    tests = screen_columns(design, table, names, chance, monitor.part(0, 0.3, "Testing columns"))
    if with_markers:
        model, part = result.models["two_class"].matrix, monitor.part(0.3, 0.5, "Testing markers")
        genetic = screen_markers(design, chance, model, _partners(design, tests), part)
        tests = pd.concat([tests, genetic], ignore_index=True)
    ranked = _ranked(tests)

    shown = {
        name: column_values(design, table, name)
        if kind in _COLUMN_KINDS
        else combinations(design, name)
        for name, kind in ranked[["factor", "kind"]].head(SEARCHED).itertuples(index=False)
    }
    if copies := [name for name, values in shown.items() if _restates(values, design.y)]:
        notes.append(f"Left out, being the trait over again: {listing(copies)}.")
        ranked = ranked[~ranked["factor"].isin(copies)].reset_index(drop=True)

    # Among thousands of factors some go with the classes by chance, and would "explain" them.
    best = ranked[ranked["factor"].isin(list(shown))]
    eligible = best["factor"][(best["p_adjusted"] <= ALPHA) & (result.paper_reading == "strong")]
    stepwise = Stepwise(result, {name: _model_columns(design, table, name) for name in eligible})
    entries, delta = stepwise.run(monitor.part(0.5, 1, "Choosing factors"))
    places = result.lod[["chr", "pos"]].to_numpy()
    chosen = {e.name: tuple(place(*places[locus]) for locus in e.loci) for e in entries}
    ranked["delta_aicc"] = ranked["factor"].map(stepwise.alone).replace(np.inf, np.nan)
    ranked["chosen"] = ranked["factor"].isin(list(chosen))
    return FactorSearch(
        ranked=ranked.reindex(columns=COLUMNS),
        values=pd.DataFrame({name: shown[name] for name in best["factor"]}),
        assigned=assigned,
        chosen=chosen,
        covariates=tuple(name for e in entries for name in _as_covariates(result, table, e)),
        delta_before=result.delta_aicc or 0.0,
        delta_after=delta,
        tried=int(ranked.groupby("kind")["tried"].first().sum()),
        notes=tuple(notes),
    )


def _candidates(design: Design, candidates: Candidates) -> tuple[Cross, pd.Index, bool]:
    """A cross that has every candidate column, their names, and whether to try markers too."""
    cross = design.cross
    if isinstance(candidates, pd.DataFrame | pd.Series):
        added = pd.DataFrame(candidates)
        others = cross.phenotypes.drop(columns=added.columns.map(str), errors="ignore")
        cross, candidates = cross.replace(phenotypes=others).with_phenotypes(added), None
    names = cross.phenotypes.columns
    if candidates is not None:
        listed = [candidates] if isinstance(candidates, str) else list(map(str, candidates))
        listed = [cross.sex_column or name if name == cov.SEX else name for name in listed]
        for name in listed:
            if name not in names:
                raise unknown("column", name, names)
        names = names[names.isin(listed)]
    return cross, names.drop(design.settings.trait, errors="ignore"), candidates is None


def _partners(design: Design, tests: pd.DataFrame) -> list[str]:
    """The cross's own covariates that were tested, those in the model first."""
    if tests.empty:
        return []
    in_model = cov.covariate_names(design.cross, design.settings)[0]
    names = tests.loc[tests["kind"] == COVARIATE].sort_values("p")["factor"]
    own = [n for n in names if n == cov.SEX or n in design.cross.phenotypes.columns]
    return sorted(own, key=lambda name: name not in in_model)


def _ranked(tests: pd.DataFrame) -> pd.DataFrame:
    """By Bonferroni's p. Covariates, traits and the genome have equal shares of the error rate,
    so that sex need not be heard above 40,000 expression traits."""
    from scipy.special import chdtrc

    if tests.empty:
        raise InputError("No candidate varies among enough individuals to be tested.")
    family = tests["kind"].where(tests["kind"].isin(_COLUMN_KINDS), "genome")
    shares = family.nunique() * tests.groupby(family)["kind"].transform("nunique")
    tests = tests.assign(
        p_adjusted=shares * tests["tried"] * chdtrc(tests["df"], tests["score"]),
        explained=(tests["score"] / tests["n"]).clip(upper=1),
    ).sort_values(["p_adjusted", "score", "factor"], ascending=[True, False, True])
    return tests.assign(p_adjusted=tests["p_adjusted"].clip(upper=1)).reset_index(drop=True)


def _restates(values: pd.Series, y: np.ndarray) -> bool:
    if values.dtype == "category":
        return False
    known = np.isfinite(values.to_numpy())
    if np.ptp(y[known]) == 0:
        return False
    ranks = pd.DataFrame({"factor": values[known], "trait": y[known]}).rank().to_numpy()
    return bool(abs(np.corrcoef(ranks.T)[0, 1]) >= _SAME_ORDER)


def _model_columns(design: Design, table: Cross, name: str) -> np.ndarray:
    blocks = [
        cov.marker_columns(table, design.settings, part, design.rows)
        if cov.is_marker(table, part)
        else filled_columns(column_values(design, table, part))
        for part in cov.parts(table, name)
    ]
    return cov.factorial(blocks).to_numpy(float)


def _as_covariates(result: LcqtlResult, table: Cross, entry: Entry) -> list[str]:
    own = cov.parts(table, entry.name)
    places = result.lod[["chr", "pos"]].to_numpy()[list(entry.loci)]
    markers = [maps.nearest_marker(table.markers, *where) for where in places]
    fitting = [marker for marker in markers if marker not in own and len(own) < cov.MOST_PARTS]
    return [entry.name, *(marker + cov.TIMES + entry.name for marker in fitting)]
