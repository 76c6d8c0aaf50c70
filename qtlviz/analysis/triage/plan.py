"""What a triage run does to each trait, apart from the traits themselves."""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.design import X_REGION, Design, prepare
from qtlviz.analysis.settings import METHODS, Settings
from qtlviz.analysis.traits import trait_columns
from qtlviz.analysis.triage.layout import Layout
from qtlviz.analysis.triage.rows import ALPHA, TESTS, Rows
from qtlviz.analysis.triage.sequential import Sequential
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError, unknown
from qtlviz.stats.significance import genome_p, region_alpha

ToLod = Callable[[np.ndarray], np.ndarray]

_ANY_TRAIT = "any trait"
LCQTL_PERMUTATIONS, LCQTL_RERUNS = 100, 19


def method_settings(
    methods: Iterable[str] | str, options: Mapping[str, Any]
) -> dict[str, Settings]:
    """Each chosen method's settings, for a trait that is yet to be named."""
    for name in ("trait", "method"):
        if name in options:
            raise InputError(f"Triage takes {name}s, a list, in place of {name}.")
    chosen = {
        Settings("", name).method for name in ([methods] if isinstance(methods, str) else methods)
    }
    if not chosen:
        raise InputError(f"Choose at least one method: {', '.join(METHODS)}.")
    given = {name: value for name, value in options.items() if value is not None}
    shared = Settings.from_dict({**given, "trait": _ANY_TRAIT})
    if "lcqtl" in chosen and (shared.interactive or shared.weights):
        raise InputError(
            "The latent class scan takes no interactive covariates or weights. "
            "Leave them out, or leave lcqtl out of the methods."
        )
    if shared.family != "gaussian" and "dglm" not in chosen:
        raise InputError(f"Only the mean-variance scan (dglm) has a {shared.family} family.")
    lighter = {"permutations": LCQTL_PERMUTATIONS, "reruns": LCQTL_RERUNS}
    each = {
        "slm": shared.replace(family="gaussian"),
        "dglm": shared.replace(method="dglm"),
        "lcqtl": shared.replace(
            method="lcqtl",
            family="gaussian",
            **{k: v for k, v in lighter.items() if k not in given},
        ),
    }
    return {method: each[method] for method in METHODS if method in chosen}


def model_columns(cross: Cross, settings: Mapping[str, Settings]) -> list[str]:
    """The columns that the models use as covariates, strata or weights."""
    names = {cross.sex_column}
    for each in settings.values():
        for covariate in (name for group in cov.covariate_names(cross, each) for name in group):
            names.update(cov.parts(cross, covariate))
        names.update([*each.categorical, *each.strata, each.weights])
    columns = cross.phenotypes.columns
    for name in filter(None, names):
        if not cov.is_marker(cross, name):
            cov.covariate(cross, name, (name,))  # Suggests the right name for a wrong one.
    return list(columns[columns.isin(names)])


def choose_traits(
    cross: Cross, traits: Iterable[str] | str | None, settings: Mapping[str, Settings]
) -> tuple[tuple[str, ...], list[str]]:
    """The traits to scan, and notes on the columns that were passed over."""
    notes = []
    if traits is None:
        columns, used = trait_columns(cross), set(model_columns(cross, settings))
        names = tuple(name for name in columns.traits if name not in used)
        notes = [f"{columns.note()} Name one to scan it."] if columns.left_out else []
    else:
        names = tuple(dict.fromkeys(map(str, [traits] if isinstance(traits, str) else traits)))
        known = cross.phenotypes.columns
        if len(strangers := pd.Index(names).difference(known, sort=False)):
            raise unknown("trait", strangers[0], known)
    if not names:
        raise InputError(" ".join(["There is no trait to scan.", *notes]))
    return names, notes


class Plan:
    """The cross without its traits, and the settings: all that a worker needs beside a batch."""

    def __init__(self, cross: Cross, settings: Mapping[str, Settings]) -> None:
        self.settings = dict(settings)
        self.tests = tuple(test for method in settings for test in TESTS[method])
        self.cross = cross.replace(phenotypes=cross.phenotypes[model_columns(cross, settings)])
        self.lock = threading.Lock()
        self.shared: dict[str, Any] = {}
        """What batches build once and share, under `lock`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self.cross, self.settings)

    def with_traits(self, traits: pd.DataFrame) -> Cross:
        kept = self.cross.phenotypes.drop(columns=traits.columns, errors="ignore")
        return self.cross.replace(phenotypes=pd.concat([kept, traits], axis=1))

    @cached_property
    def design(self) -> Design:
        """The first method's design for a trait that nobody lacks. Any method's bad settings
        raise `InputError` here, once, and not again in every trait's row."""
        noise = np.random.default_rng(0).normal(size=len(self.cross.ids))
        cross = self.with_traits(pd.DataFrame({_ANY_TRAIT: noise}, self.cross.ids))
        designs = [prepare(cross, s.replace(transform=None)) for s in self.settings.values()]
        return designs[0]

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.cross, self.design.loci)

    def blank(self, traits: int) -> Rows:
        layout = self.layout
        return Rows.blank(traits, len(self.tests), len(layout.on_x), len(layout.bin_starts))

    def record_profiles(
        self,
        rows: Rows,
        traits: np.ndarray,
        test: str,
        curves: np.ndarray,
        to_lod: ToLod = np.asarray,
    ) -> None:
        """Keep curves [traits, loci] in brief. `to_lod` is applied only to what is kept."""
        at, layout = (traits, self.tests.index(test)), self.layout
        summit = np.column_stack(
            [part.start + curves[:, part].argmax(axis=1) for part in layout.chromosomes]
        )
        lod = to_lod(np.take_along_axis(curves, summit, axis=1))
        rows.summit[at], rows.summit_lod[at] = summit, lod
        rows.locus[at] = summit[np.arange(len(summit)), lod.argmax(axis=1)]
        rows.lod[at] = lod.max(axis=1)
        rows.profile[at] = to_lod(np.maximum.reduceat(curves, layout.bin_starts, axis=1))

    def top(self, rows: Rows, trait: int, test: str, region: str) -> tuple[int, float]:
        """The highest locus in a region, and its LOD, once the profile is recorded."""
        at = (trait, self.tests.index(test))
        inside = self.layout.on_x == (region == X_REGION)
        best = np.where(inside, rows.summit_lod[at], -np.inf).argmax()
        return int(rows.summit[at][best]), float(rows.summit_lod[at][best])

    def record_tests(
        self, rows: Rows, trait: int, test: str, runs: Mapping[str, Sequential]
    ) -> None:
        """Keep the more significant of the regions' peaks, given each one's permutations."""
        at, shares = (trait, self.tests.index(test)), self.layout.shares
        p = {region: float(genome_p(run.p(), shares[region])) for region, run in runs.items()}
        best = min(runs, key=lambda region: (p[region], -runs[region].observed))
        rows.locus[at], rows.lod[at] = self.top(rows, trait, test, best)
        rows.p[at], rows.drawn[at] = p[best], len(runs[best].maxima)
        for region, run in runs.items():
            limit = run.threshold(region_alpha(ALPHA, shares[region]))
            # An estimate from few permutations must not contradict the p-value.
            limit = (
                min(limit, run.observed) if p[region] <= ALPHA else max(limit, run.observed + 1e-6)
            )
            rows.threshold[at][int(region == X_REGION)] = limit
