"""The table of peaks."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from qtlviz.analysis.locus import bare_peaks
from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.wording import p_cell
from qtlviz.figures import theme
from qtlviz.ui.actions import act, action
from qtlviz.ui.cards import card, table_card
from qtlviz.ui.components import empty, swatch
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.results import Scan
from qtlviz.ui.view import View

_SUGGESTIVE = 3


@action
def select_peak(view: View, chromosome: str, pos: float, test: str) -> View:
    """The extra `test` tells the panels which test's peak this is."""
    return view.set(locus=(chromosome, pos), test=test, zoom=view.zoom and chromosome)


def peaks_card(view: View, scan: Scan) -> Component:
    result = scan.result
    if not result.maxima:
        why = "Peaks are listed once the permutations have finished."
        if not view.settings.permutation_count:
            why = "Set a number of permutations under More settings to see which are significant."
        return card("Peaks", empty("No thresholds yet", why))

    peaks = memo(_by_chromosome, result)
    note = "Significant at 5% across the genome. Click a row to select its locus."
    if peaks.empty:
        peaks = bare_peaks(result, 1.0).head(_SUGGESTIVE)
        note = "None is significant at 5% across the genome. These come closest."
    headers = {
        "test": "Test",
        "chr": "Chr",
        "pos": term("cm", "cM"),
        "marker": "Nearest marker",
        "lod": term("lod", "LOD"),
        "p_genome": term("p_genome", "Genome-wide p"),
        "lo": term("interval", "From (cM)"),
        "hi": "To (cM)",
    } | ({"kind": term("kind", "Kind")} if "kind" in peaks else {})
    formats = {
        "test": lambda test: swatch(theme.TEST_NAMES[test], theme.TEST_COLOURS[test]),
        "p_genome": p_cell,
        "lod": ".2f",
        **dict.fromkeys(["pos", "lo", "hi"], ".1f"),
    }

    def is_selected(peak: dict[str, Any]) -> bool:
        return view.set(locus=(peak["chr"], peak["pos"])).locus == view.locus

    return table_card(
        "peaks",
        "Peaks",
        peaks,
        note=note,
        headers=headers,
        formats=formats,
        on_row=lambda peak: act(select_peak, peak["chr"], peak["pos"], peak["test"]),
        selected=is_selected,
        most=40,
    )


def _by_chromosome(result: ScanResult) -> pd.DataFrame:
    """The best chromosome's peaks first, then the next one's."""
    peaks = result.peaks()
    return peaks.iloc[pd.factorize(peaks["chr"])[0].argsort(kind="stable")].reset_index(drop=True)
