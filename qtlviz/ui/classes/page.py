"""The Classes page: the verdict, then its evidence, then what separates the classes."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.design import prepare
from qtlviz.analysis.lcqtl import LcqtlResult
from qtlviz.analysis.lcqtl_checks import require_fittable
from qtlviz.errors import InputError
from qtlviz.ui.classes import comparison, evidence, factors
from qtlviz.ui.classes.verdict import sentence, summary_card
from qtlviz.ui.components import empty, footnotes, grid, guarded, headline, row, status
from qtlviz.ui.controls import link
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.results import current_scan, with_method
from qtlviz.ui.view import View


def page(view: View) -> list[Any]:
    if view.settings.method != "lcqtl":
        return _invitation(view)
    design = memo(prepare, view.cross, view.settings)
    try:
        memo(require_fittable, design)
    except InputError as reason:
        return _refusal(view, str(reason))
    scan = current_scan(view)
    result = scan.result
    assert isinstance(result, LcqtlResult)
    running = scan.job.state == "running"
    about = html.Span(f"Latent class scan of {design.label} · n = {result.n:,}")
    parts = [
        headline(sentence(result, running), about, status(scan.job)),
        summary_card(result, running),
        guarded(evidence.profiles_card, view, result),
    ]
    if result.classes is not None:
        parts += [
            grid(evidence.reruns_card(result, running), evidence.variance_card(result)),
            grid(evidence.coefficients_card(result), evidence.posterior_card(result)),
            guarded(evidence.class_peaks_card, view, result),
        ]
    if result.classes is not None and not running:
        parts += [
            _section("What separates the classes?", guarded(factors.section, view, result)),
            _section("Three explanations", guarded(comparison.section, view, result)),
        ]
    notes = (note for note in result.notes if note != result.caution)
    return [*parts, footnotes(*notes, result.cross.credit)]


def _section(title: str, content: Any) -> Component:
    parts = content if isinstance(content, list) else [content]
    return html.Section([html.H2(title), *parts], className="stack chapter")


def _invitation(view: View) -> list[Any]:
    target = view.set(settings=with_method(view.settings, "lcqtl"))
    why = [
        "A QTL can act in only some individuals, or in opposite directions. The ",
        term("lcqtl", "latent class scan"),
        " looks for two such classes, and tests whether skew or a variance QTL would do as well.",
    ]
    start = link(f"Look for classes in {view.settings.trait}", target, "primary")
    return [html.Div(empty("Does one model fit everyone?", why, start), className="card")]


def _refusal(view: View, reason: str) -> list[Any]:
    standard = view.set(settings=with_method(view.settings, "slm"), page="scan")
    onward = row(link("Run the standard scan", standard, "plain"))
    return [html.Div(empty("Two classes cannot be fitted", reason, onward), className="card")]
