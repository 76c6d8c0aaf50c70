"""The Scan page: the finding, the genome scan, the selected locus and the table of peaks."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.locus import top_locus
from qtlviz.analysis.result import METHOD_NAMES, ScanResult
from qtlviz.analysis.wording import place
from qtlviz.cross import maps
from qtlviz.ui.actions import act, action
from qtlviz.ui.components import footnotes, guarded, headline, status
from qtlviz.ui.controls import attributes, button, link
from qtlviz.ui.memo import memo
from qtlviz.ui.registry import PAGES, PANELS
from qtlviz.ui.scan.covariates import add_covariate
from qtlviz.ui.scan.genome import genome_card
from qtlviz.ui.scan.peaks import peaks_card
from qtlviz.ui.scan.results import Scan, current_scan
from qtlviz.ui.view import View


def page(view: View) -> list[Any]:
    scan = current_scan(view)
    result = scan.result
    view = view.set(locus=_selected(view, result))
    return [
        headline(*_finding(view, scan)),
        guarded(genome_card, view, scan, height=380),
        _locus_section(view, result),
        guarded(peaks_card, view, scan),
        footnotes(*result.notes, result.cross.credit),
    ]


def _selected(view: View, result: ScanResult) -> tuple[str, float]:
    """The scanned locus nearest to the one in the view, or else the top peak."""
    if view.locus is None or view.locus.chr not in result.design.chromosomes:
        return memo(top_locus, result)
    return view.locus.chr, result.lod["pos"].iat[maps.nearest(result.lod, *view.locus)]


def _finding(view: View, scan: Scan) -> list[Any]:
    result, settings = scan.result, view.settings
    sentence = memo(result.finding)
    if scan.job.state == "running" and not result.maxima:
        top = place(*memo(top_locus, result))
        sentence = f"The highest peak is on {top}. Permutations will say if it is significant."
    about = [f"{METHOD_NAMES[settings.method]} of {result.design.label}", f"n = {result.n:,}"]
    if settings.exclude:
        about.append(f"{len(settings.exclude):,} excluded")
    if result.maxima:
        about.append(f"{settings.permutation_count:,} permutations")
    details = [html.Span(" · ".join(about)), status(scan.job)]
    if settings.method == "lcqtl" and "classes" in PAGES and scan.job.done:
        details.append(link("See the classes →", view.set(page="classes")))
    return [sentence, *details]


@action
def adjust_for(view: View, marker: str) -> View:
    """Rescan with a marker as a covariate, and move on to the top peak that is left."""
    return add_covariate(view, marker).set(locus=None, zoom=None, test=None)


def _locus_section(view: View, result: ScanResult) -> Component:
    assert view.locus is not None
    marker = maps.nearest_marker(view.cross.markers, *view.locus)
    adjust = button(
        "Use as covariate",
        act(adjust_for, marker),
        name=f"Use {marker} as a covariate and rescan",
        disabled=marker in (view.settings.covariates or ()),
    )
    where = place(*view.locus)
    title = html.H2([where[0].upper() + where[1:], html.Small(f"nearest marker {marker}")])
    chosen = view.get("panel") if view.get("panel") in PANELS else next(iter(PANELS))
    tabs = [
        link(part.label, view.set(panel=name), "tab", current=name == chosen)
        for name, part in PANELS.items()
    ]
    bar = [title, html.Nav(tabs, **attributes(aria_label="About this locus")), adjust]
    panel = guarded(lambda: PANELS[chosen].code(view, result), height=340)
    body = html.Div(panel, id=f"panel-{chosen}", className="stack", disable_n_clicks=True)
    return html.Section([html.Header(bar), body], className="locus")
