"""The scan that a view describes, as far as it has got."""

from typing import Any, NamedTuple

import pandas as pd

from qtlviz.analysis.design import prepare
from qtlviz.analysis.locus import LATENT_CLASS, grouping, latent_classes
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.scan import scan
from qtlviz.analysis.settings import Settings
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.runtime.cache import cached_call
from qtlviz.ui.jobs import Job
from qtlviz.ui.memo import memo
from qtlviz.ui.view import View
from qtlviz.ui.work import NotReady, ask, need


class Scan(NamedTuple):
    result: ScanResult
    """Whole once `job` is done. Until then the profiles, or lcQTL without its verdict."""
    job: Job[ScanResult]
    profiles: ScanResult
    """Always without permutations, so what is drawn from it is not drawn again when they end."""


def current_scan(view: View, settings: Settings | None = None) -> Scan:
    """`need` the profiles, and `ask` for the permutations. `settings` overrides the view's."""
    settings = settings or view.settings
    profiles = _profiles(view.cross, settings)
    staged = settings.method == "lcqtl" and settings.permutation_count and settings.reruns
    first = settings.replace(reruns=0) if staged else settings
    job = ask(scan, view.cross, first, label="Finding thresholds")
    result = job.value or profiles
    if staged and job.done:
        job = ask(_with_verdict, view.cross, settings, label="Testing the classes")
    return Scan(job.value or result, job, profiles)


def objection(view: View) -> str:
    """Why the view's scan cannot be run, as far as that shows at once, or ""."""
    try:
        prepare(view.cross, view.settings)
        _profiles(view.cross, view.settings)
    except InputError as error:
        return str(error)
    except NotReady as waiting:
        return waiting.job.error
    return ""


def _profiles(cross: Cross, settings: Settings) -> ScanResult:
    return need(scan, cross, settings.replace(permutations=0), label="Scanning")


def _with_verdict(cross: Cross, settings: Settings, **watch: Any) -> ScanResult:
    from qtlviz.analysis.lcqtl import add_verdict

    unjudged: Any = cached_call(scan, cross, settings.replace(reruns=0), **watch)
    return add_verdict(unjudged, settings.reruns, **watch)


def with_method(settings: Settings, method: str) -> Settings:
    """The same scan by another method, without the settings which that method does not have."""
    if method == settings.method:
        return settings
    settings = settings.replace(method=method, family="gaussian", variance_covariates=None)
    return settings.replace(interactive=(), weights=None) if method == "lcqtl" else settings


def groups(view: View, result: ScanResult) -> pd.Series:
    """Each individual's group, as the view colours them. Classes may `need` a scan of their own."""
    if view.group != LATENT_CLASS:
        return memo(grouping, result, view.group)
    settings = with_method(view.settings, "lcqtl")
    settings = settings.replace(reruns=0, permutations=settings.permutations or None)
    classed = need(scan, view.cross, settings, label="Finding the classes")
    return memo(grouping, result, memo(latent_classes, classed))
