"""The card with the genome scan, and what can be done to it: zoom, select, overlay."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.result import ScanResult
from qtlviz.errors import InputError
from qtlviz.figures import theme
from qtlviz.figures.genome_axis import GenomeAxis
from qtlviz.figures.scan import OVERALL_TEST, scan_figure
from qtlviz.ui import crosses
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import csv_button, figure_card
from qtlviz.ui.components import guarded, row, status
from qtlviz.ui.controls import chip, search, segmented, select
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.controls import choose_trait
from qtlviz.ui.scan.results import Scan, current_scan
from qtlviz.ui.view import View

MOST_OVERLAID = len(theme.PALETTE) - 1
# A pixel of the whole genome spans several loci, so a click means the top of the curve nearby.
_SNAP_SHARE = 0.005
_ZOOM_BUTTONS = 26


@action
def click_scan(view: View, point: dict[str, Any]) -> View:
    lod = (result := current_scan(view).result).lod
    axis = GenomeAxis(lod, view.zoom)
    chromosome, pos = axis.locate(float(point["x"]))
    if axis.chromosome is None and not view.overlay:
        reach = _SNAP_SHARE * axis.span(axis.names[-1])[1]
        near = lod[(lod["chr"] == chromosome) & ((lod["pos"] - pos).abs() <= reach)]
        if len(near):
            pos = near["pos"].iat[np.argmax(near[result.tests].fillna(0).max(axis=1))]
    return view.set(locus=(chromosome, pos), test=None)


@action
def zoom(view: View, chromosome: str | None) -> View:
    """Show one chromosome, and select its top unless the selected locus is on it already."""
    if chromosome is None or (view.locus and view.locus.chr == chromosome):
        return view.set(zoom=chromosome)
    lod = (result := current_scan(view).result).lod
    heights = lod.loc[lod["chr"] == chromosome, result.tests].fillna(0).max(axis=1)
    return view.set(zoom=chromosome, locus=(chromosome, lod.at[heights.idxmax(), "pos"]))


@action
def flip_overlay(view: View, trait: str) -> View:
    if trait in view.overlay or trait == view.settings.trait:
        return view.set(overlay=[name for name in view.overlay if name != trait])
    if len(view.overlay) >= MOST_OVERLAID:
        raise InputError(f"One plot can tell {MOST_OVERLAID + 1} traits apart. Remove one first.")
    return view.set(overlay=[*view.overlay, trait])


def genome_card(view: View, scan: Scan) -> Component:
    result = scan.result
    others: list[ScanResult] = []
    waits = [guarded(_overlaid, view, t, others, height=0) for t in view.overlay[:MOST_OVERLAID]]
    tested = all(each.maxima for each in [result, *others])
    test = view.get("test") if view.get("test") in result.tests else None
    test = test or OVERALL_TEST[view.settings.method]
    chromosome = view.zoom if view.zoom in result.design.chromosomes else None
    on_p = view.axis == "p" and tested
    figure = memo(
        scan_figure,
        result,
        chromosome=chromosome,
        axis="p" if on_p else "lod",
        tests=[test] if others else None,
        others=others,
    )

    axis = memo(GenomeAxis, result.lod, chromosome)
    names = {name: theme.TEST_NAMES[name] for name in result.tests}
    choice = segmented("Test", names, test, act(assign, "test"))
    axes = segmented("Axis", {"lod": "LOD", "p": "Genome-wide p"}, view.axis, act(assign, "axis"))
    tools = [choice if others and len(names) > 1 else None, axes, csv_button("lod", result.lod)]
    footer = [_zoom_control(result, chromosome), _overlay_control(view)]
    return figure_card(
        "scan",
        "Genome scan",
        figure,
        height=290,
        note=_key(
            {test: names[test]} if others else names, on_p, waiting=view.axis == "p" and not tested
        ),
        tools=tools,
        footer=html.Div([html.Div(footer, className="spread"), *waits], className="stack"),
        on_click=act(click_scan),
        cursor=float(axis.x(*view.locus)) if view.locus and axis.shows(view.locus.chr) else None,
    )


def _overlaid(view: View, trait: str, results: list[ScanResult]) -> Any:
    """Adds a trait's scan, on the main trait's scale and individuals, to `results`."""
    kept = {name: getattr(view.settings, name) for name in ("transform", "family", "exclude")}
    scan = current_scan(view, choose_trait(view, trait).settings.replace(**kept))
    results.append(scan.result)
    return status(scan.job)


def _key(names: dict[str, str], on_p: bool, waiting: bool) -> list[Any]:
    if waiting:
        return ["Showing the LOD, since p-values need ", term("permutations"), "."]
    classes = "class" in "".join(names)
    height = term("p_genome", "Genome-wide p") if on_p else term("lod", "LOD")
    words: list[Any] = [height, " for " if classes else " of the "]
    for index, (test, name) in enumerate(names.items()):
        words += [", " if index < len(names) - 1 else " and "] if index else []
        words.append(term(test, name.lower()))
    plural = "s" * (len(names) > 1)
    words.append("" if classes else f" test{plural}")
    advice = ". Click a locus to see its individuals, or drag to zoom."
    return [*words, ", with ", term("threshold", "thresholds"), advice]


def _zoom_control(result: ScanResult, chromosome: str | None) -> Component:
    options: dict[Any, str] = {None: "All", **{name: name for name in result.design.chromosomes}}
    if len(options) > _ZOOM_BUTTONS or max(map(len, options.values())) > 4:
        return row(select("Chromosome", options, chromosome, act(zoom)))
    return html.Div(segmented("Chromosome", options, chromosome, act(zoom)), className="zoom")


def _overlay_control(view: View) -> Component:
    chips = [chip(name, act(flip_overlay, name)) for name in view.overlay]
    label = "Overlay a trait"
    names = crosses.traits(view.cross)
    adding = search(label, names, None, act(flip_overlay), placeholder=label, about=view.cross)
    return row(*chips, adding)
