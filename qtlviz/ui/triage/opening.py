"""From triage to the Scan page, with the run's own settings."""

from html import unescape
from typing import Any

import numpy as np

from qtlviz.analysis.triage.result import TriageResult
from qtlviz.errors import InputError
from qtlviz.figures.genome_axis import GenomeAxis
from qtlviz.ui.actions import action
from qtlviz.ui.triage.runs import current_run
from qtlviz.ui.view import View


@action
def open_row(view: View, trait: str) -> View:
    result = _result(view)
    result.settings_for(trait)
    best = result.table.loc[trait]
    if not isinstance(best["test"], str):
        return _opened(view, result, trait, None, None)
    return _opened(view, result, trait, best["test"], (best["chr"], best["pos"]))


@action
def open_peak(view: View, test: str, point: dict[str, Any]) -> View:
    """A dot of the peak map opens its trait, and a bar narrows the page to its bin."""
    first, *locus = point["customdata"]
    if not locus:
        return view.set(triage_bin=f"{test}:{int(first)}", triage_page=None)
    return _opened(view, _result(view), first, test, tuple(locus))


@action
def open_cell(view: View, test: str, point: dict[str, Any]) -> View:
    """A cell of the heat map opens at its middle, or at the chromosome's peak if that is in it."""
    result, trait = _result(view), unescape(str(point["y"]))
    loci, bins = result.layout.loci, result.layout.bins
    chromosome, pos = GenomeAxis(loci).locate(float(point["x"]))
    summit = result.summit(trait, test, chromosome)
    width = np.max((bins["hi"] - bins["lo"])[bins["chr"] == chromosome])
    return _opened(
        view, result, trait, test, (chromosome, summit if abs(summit - pos) <= width / 2 else pos)
    )


@action
def overlay(view: View, first: str, *others: str) -> View:
    return open_row(view, first).set(overlay=others, zoom=None)


def _result(view: View) -> TriageResult:
    if (result := current_run(view).result) is None:
        raise InputError("The run has no rows yet. Try again in a moment.")
    return result


def _opened(
    view: View, result: TriageResult, trait: str, test: str | None, locus: tuple[Any, ...] | None
) -> View:
    fresh = dict.fromkeys(["zoom", "overlay", "picked", "group"])
    settings = result.settings_for(trait, test)
    return view.set(settings=settings, page="scan", locus=locus, test=test, **fresh)
