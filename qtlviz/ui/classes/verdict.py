"""The verdict in a sentence, its place among the four, and the figures to quote."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.lcqtl_result import VERDICTS, LcqtlResult
from qtlviz.analysis.wording import joined, place
from qtlviz.ui.components import facts, notice
from qtlviz.ui.controls import attributes
from qtlviz.ui.glossary import term

LEVELS = {
    "one_class": "One class",
    "mixture_only": "Mixture only",
    "classes_or_variance": "Classes or variance",
    "distinct_classes": "Distinct classes",
}


def sentence(result: LcqtlResult, running: bool) -> str:
    if result.verdict is None:
        if running:
            return "Does one model fit everyone? The profiles are in, and the verdict is coming."
        needed = "reruns" if result.classes else "permutations"
        return f"There is no verdict yet, because it needs the {needed}."
    if result.caution and result.verdict == "mixture_only":
        return result.caution
    return VERDICTS[result.verdict]


def summary_card(result: LcqtlResult, running: bool) -> Component:
    waiting = "…" if running else "–"
    values: list[Any] = [waiting] * 3
    if result.delta_aicc is not None:
        reading = html.Small(f" {result.paper_reading} evidence by Ye et al.'s rule")
        values[0] = [f"{result.delta_aicc:.1f}", reading]
    if result.verdict is not None:
        places = [place(*where) for where in result.qtl[["chr", "pos"]].itertuples(index=False)]
        values[1] = f"{result.variance_explained()['qtl']:.0%}"
        values[2] = [str(len(places)), html.Small(f" on {joined(places)}")] if places else "None"
    labels = [term("delta_aicc", "Delta AICc"), term("qtl_variance", "Variance due to QTL")]
    numbers = facts(zip([*labels, term("qtl", "QTL")], values, strict=True))
    spiked = result.caution and result.caution != sentence(result, running)
    caution = notice(result.caution, "warning") if spiked else None
    return html.Section([ladder(result.verdict), numbers, caution], className="card verdict")


def ladder(verdict: str | None) -> Component:
    """The four verdicts from the weakest to the strongest, with this one marked."""
    steps = [
        html.Li(
            term(f"verdict_{level}", label), **attributes(aria_current=level == verdict or None)
        )
        for level, label in LEVELS.items()
    ]
    return html.Ol(steps, className="ladder", **attributes(aria_label="Verdict"))
