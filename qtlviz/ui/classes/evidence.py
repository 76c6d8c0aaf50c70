"""The cards that show the evidence for a verdict."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.lcqtl import LcqtlResult
from qtlviz.analysis.locus import LATENT_CLASS
from qtlviz.analysis.wording import p_cell
from qtlviz.figures import theme
from qtlviz.figures.class_evidence import reruns_figure, variance_figure
from qtlviz.figures.class_profiles import profiles_figure
from qtlviz.figures.class_set import CAPTIONS, coefficients_height
from qtlviz.figures.classes import coefficients_figure, posterior_figure
from qtlviz.figures.genome_axis import GenomeAxis
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import card, csv_button, figure_card, table_card
from qtlviz.ui.components import badge, empty, notice, swatch
from qtlviz.ui.controls import select
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.results import current_scan
from qtlviz.ui.view import View


@action
def show_individuals(view: View, chromosome: str, pos: float) -> View:
    """The Scan page at a locus, with the individuals coloured by class."""
    return view.set(page="scan", locus=(chromosome, pos), group=LATENT_CLASS, panel=None)


@action
def click_profile(view: View, point: dict[str, Any]) -> View:
    axis = GenomeAxis(current_scan(view).profiles.lod, view.zoom)
    return show_individuals(view, *axis.locate(float(point["x"])))


def profiles_card(view: View, result: LcqtlResult) -> Component:
    chromosomes = result.design.chromosomes
    chromosome = view.zoom if view.zoom in chromosomes else None
    options = {name: name or "All" for name in (None, *chromosomes)}
    title, caption = CAPTIONS["class-profiles"]
    curves = result.lod
    if result.classes is not None:
        curves = memo(_all_curves, result)
    doubt = None
    if result.verdict is not None and not result.has_classes:
        doubt = notice(
            "Any trait can be split in two. The verdict finds no difference between these "
            "classes' QTL, so read their curves and effects as a description, not as evidence."
        )
    return figure_card(
        "class-profiles",
        title,
        memo(profiles_figure, result, chromosome),
        height=440,
        note=[term("class_threshold", caption), " Click a locus to see its individuals."],
        tools=[
            select("Chromosome", options, chromosome, act(assign, "zoom")),
            csv_button("class-profiles", curves),
        ],
        footer=doubt,
        on_click=act(click_profile),
    )


def _all_curves(result: LcqtlResult) -> pd.DataFrame:
    return result.lod.join(result.class_scan.lod[result.class_scan.tests])


def reruns_card(result: LcqtlResult, running: bool) -> Component:
    title, caption = CAPTIONS["reruns"]
    if not result.nulls:
        why = "The verdict will appear here." if running else "Set them under More settings."
        return card(title, empty("Rerunning the search" if running else "No reruns", why))
    figure = memo(reruns_figure, result)
    tools = [csv_button("reruns", memo(_reruns_table, result))]
    return figure_card(
        "reruns", term("reruns", title), figure, height=270, note=caption, tools=tools
    )


def _reruns_table(result: LcqtlResult) -> pd.DataFrame:
    rows = [
        (null.name, rerun, gain, null.observed, null.p)
        for null in result.nulls.values()
        for rerun, gain in enumerate(null.reruns, 1)
    ]
    return pd.DataFrame(rows, columns=["null", "rerun", "gain", "observed", "p"])


def variance_card(result: LcqtlResult) -> Component:
    title, caption = CAPTIONS["variance-explained"]
    shares = result.variance_explained().rename_axis("measure").to_frame("share")
    return figure_card(
        "variance-explained",
        term("qtl_variance", title),
        memo(variance_figure, result),
        height=270,
        note=caption,
        tools=[csv_button("variance-explained", shares)],
    )


def coefficients_card(result: LcqtlResult) -> Component:
    assert result.classes is not None
    title, caption = CAPTIONS["coefficients"]
    return figure_card(
        "coefficients",
        term("effects", title),
        memo(coefficients_figure, result),
        height=coefficients_height(result),
        note=caption,
        tools=[csv_button("coefficients", result.classes.coefficients)],
    )


def posterior_card(result: LcqtlResult) -> Component:
    title, caption = CAPTIONS["posteriors"]
    return figure_card(
        "posteriors",
        term("posterior", title),
        memo(posterior_figure, result),
        height=coefficients_height(result),
        note=caption,
        tools=[csv_button("class-membership", memo(_membership, result), "Membership CSV")],
    )


def _membership(result: LcqtlResult) -> pd.DataFrame:
    chances = result.posterior.add_prefix("posterior_")
    return pd.concat([result.assigned, chances], axis=1).rename_axis("id")


def class_peaks_card(view: View, result: LcqtlResult) -> Component:
    title, peaks = "QTL within each class", memo(result.class_peaks)
    if peaks.empty:
        return card(title, html.P("No peak within either class is significant at 5%."))
    headers = {
        **{"test": "Class", "chr": "Chr", "pos": term("cm", "cM"), "marker": "Nearest marker"},
        **{"lod": term("lod", "LOD"), "p_genome": term("p_genome", "Genome-wide p")},
        "class_only": term("class_only", "Seen in everyone?"),
    }
    formats = {
        "test": lambda test: swatch(theme.TEST_NAMES[test], theme.TEST_COLOURS[test]),
        "p_genome": p_cell,
        "class_only": lambda only: badge("Only within a class", "info") if only else "yes",
        **{"pos": ".1f", "lod": ".2f"},
    }
    return table_card(
        "class-peaks",
        title,
        peaks,
        note="Click a row to see the individuals at its locus, coloured by class.",
        headers=headers,
        formats=formats,
        on_row=lambda peak: act(show_individuals, peak["chr"], peak["pos"]),
    )
