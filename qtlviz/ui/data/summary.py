"""A cross at a glance, in the Data page and in the preview of an upload."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.traits import trait_columns
from qtlviz.cross.cross import Cross
from qtlviz.ui.cards import download
from qtlviz.ui.components import facts
from qtlviz.ui.memo import memo
from qtlviz.ui.sidebar import CROSS_TYPES


def cross_facts(cross: Cross) -> Component:
    return facts(memo(_facts, cross))


def _facts(cross: Cross) -> list[tuple[str, str]]:
    n, m = cross.calls.shape
    length = cross.markers.groupby("chr")["pos"].agg(np.ptp).sum()
    pairs = [("Cross", CROSS_TYPES[cross.cross_type]), ("Individuals", f"{n:,}")]
    if cross.is_male is not None:
        pairs.append(("Females : males", f"{(~cross.is_male).sum():,} : {cross.is_male.sum():,}"))
    return [
        *pairs,
        ("Markers", f"{m:,}"),
        ("Chromosomes", f"{len(cross.chromosomes):,}"),
        ("Map", f"{length:,.0f} cM"),
        ("Genotyped", f"{np.count_nonzero(cross.calls) / cross.calls.size:.1%}"),
        ("Traits", f"{len(trait_columns(cross).traits):,}"),
    ]


def notes_list(notes: Iterable[str]) -> Component:
    return html.Ul([html.Li(note) for note in notes], className="notes")


def cross_files(cross: Cross) -> list[Component]:
    """Buttons that download the cross, with any remedies and added tables."""
    from qtlviz.io import write

    return [
        download("R/qtl csv", "rqtl.csv", partial(write.csv_bytes, cross), "quiet"),
        download("R/qtl2 zip", "rqtl2.zip", partial(write.qtl2_bytes, cross), "quiet"),
    ]
