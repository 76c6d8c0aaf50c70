"""Guided walks through three published findings, drawn live from the published data."""

from dataclasses import dataclass
from typing import Any

from dash import html

from qtlviz.analysis.settings import Settings
from qtlviz.figures.class_profiles import profiles_figure
from qtlviz.figures.scan import scan_figure
from qtlviz.ui.actions import act, assign
from qtlviz.ui.cards import card, figure_card
from qtlviz.ui.components import grid, guarded, row, status
from qtlviz.ui.controls import link
from qtlviz.ui.learn import pieces
from qtlviz.ui.learn.state import opened, stage_of
from qtlviz.ui.learn.texts import Step
from qtlviz.ui.memo import memo
from qtlviz.ui.scan.results import current_scan
from qtlviz.ui.view import View

OVERVIEW = "crosses"


@dataclass(frozen=True)
class Walk:
    """Each step's `changes` are made to the finished view."""

    title: str
    summary: str
    finished: dict[str, Any]
    steps: tuple[Step, ...]


WALKS = {
    "kumar": Walk(
        "A mean QTL that the standard scan misses",
        "Kumar et al. (2013) crossed two nearly identical substrains of C57BL/6 and found no QTL "
        "for wheel running. Corty et al. (2018) found one in the same mice, on chr 6, by letting "
        "the variance differ between genotypes.",
        {"trait": "Avg_Counts", "method": "dglm", "locus": ("6", 18.83)},
        (
            Step(
                "The original analysis",
                "The [slm|standard scan], with sex as a [covariate|covariate]. There is a bump on "
                "chr 6, but nothing reaches the [threshold|threshold].",
                {"method": "slm"},
            ),
            Step(
                "Let the variance differ",
                "The same mice under the [dglm|mean-variance model]. Now the "
                "[mqtl|mean test] is significant on chr 6, and so is the [vqtl|variance test].",
            ),
            Step(
                "See why",
                "BB mice run more, the males especially, and much more consistently. The "
                "standard scan gives them everyone's variance, and so undervalues their mean.",
                {"zoom": "6"},
            ),
        ),
    ),
    "bailey": Walk(
        "A QTL for the spread alone",
        "Bailey et al. (2008) counted how often mice reared in an open field, and found no QTL "
        "for it. Corty et al. (2018) found a locus on chr 2 that changes how variable the count "
        "is. As they did, we leave out two mice that hardly reared at all.",
        {
            **{"trait": "TOTREAR", "method": "dglm", "transform": 0.25, "locus": ("2", 38.6)},
            "exclude": ("144937", "146812"),
        },
        (
            Step(
                "The original analysis",
                "The [slm|standard scan] compares means, and at the marked locus the means are "
                "alike. Look at how far their values spread.",
                {"method": "slm"},
            ),
            Step(
                "Test the variance",
                "The [vqtl|variance test] has a significant peak on chr 2, and the mean test "
                "has none. The count is on the fourth-root [scale|scale].",
            ),
            Step(
                "Try another scale",
                "A scale can fake a variance QTL, so try the raw counts. The peak stays, as it "
                "should when the means do not differ.",
                {"transform": None},
            ),
            Step(
                "Put the two mice back",
                "The LOD rises, but the [threshold|threshold] rises further, because a shuffle "
                "can put the two extreme mice in any genotype. Outliers can hide a variance QTL.",
                {"exclude": ()},
            ),
        ),
    ),
    "nzo": Walk(
        "Two classes, or only a long tail?",
        "Reifsnyder et al. (2000) backcrossed the obese NZO strain to NON, and followed the "
        "males' blood glucose. Ye et al. (2017) reported two latent classes in it. "
        "See how much of that survives a calibrated test.",
        {"trait": "log_GLU_24", "method": "lcqtl", "page": "classes"},
        (
            Step(
                "One model for everyone",
                "The [slm|standard scan] of glucose at 24 weeks. Even as a log, the trait has "
                "many mice near the bottom and a long tail above them.",
                {"method": "slm", "page": "scan"},
            ),
            Step(
                "Fit two classes",
                "[delta_aicc|Delta AICc] is far above 6, as in the paper. But the classes are "
                "much the same as low and high glucose, so read the verdict and the reruns.",
            ),
            Step(
                "Remove the shape",
                "Ranks make the trait normal. What remains of delta AICc cannot be due to the "
                "long tail. Open the finished view to see what goes with the classes.",
                {"transform": "rank"},
            ),
        ),
    ),
}


def page(view: View) -> list[Any]:
    name = view.get("lesson")
    if name not in WALKS:
        return _overview(view)
    walk = WALKS[name]
    stage = stage_of(view, len(walk.steps))
    target = _view_of(name, **walk.steps[stage].changes)
    guide = card(
        "The story",
        pieces.steps(walk.steps, stage, lambda step: act(assign, "stage", step + 1)),
        row(link("Open the finished view", _view_of(name), "primary")),
        link("Open this step in the dashboard →", target),
    )
    right = html.Div(guarded(_evidence, target, height=620), className="stack")
    return [pieces.opening(walk.title, walk.summary), html.Div([guide, right], className="lesson")]


def _overview(view: View) -> list[Any]:
    cards = [
        card(
            f"{name.upper() if name == 'nzo' else name.title()}: {walk.title}",
            html.P(walk.summary),
            row(
                link("Walk through it", opened(view, name), "primary"),
                link("Open the finished view", _view_of(name), "plain"),
            ),
        )
        for name, walk in WALKS.items()
    ]
    words = "Each cross is downloaded from its published source the first time that you open it."
    overview = html.Div(grid(*cards, columns="1fr 1fr 1fr"), className="walks")
    return [pieces.opening("The same ideas in three real crosses", words), overview]


def _view_of(name: str, **changes: Any) -> View:
    """Made without loading the cross, which may need a download."""
    finished = WALKS[name].finished
    return View(f"published:{name}", Settings(finished["trait"])).set(**finished | changes)


def _evidence(view: View) -> list[Any]:
    scan = current_scan(view)
    result: Any = scan.result
    footer = pieces.reading(
        result, scan.job, status(scan.job) if scan.job.state == "running" else None
    )
    if view.settings.method == "lcqtl":
        figure, height = memo(profiles_figure, result), 360
        closer = [pieces.histogram_card(result), pieces.reruns_card(result)]
    else:
        figure = memo(scan_figure, result, chromosome=view.zoom, locus=view.locus)
        height, where = pieces.HEIGHT, view.locus or pieces.summit(result, "slm")
        mice = pieces.individuals_card(scan.profiles, where, title="Every mouse")
        spread = view.locus and pieces.mean_sd_card(scan.profiles, where)
        closer = [mice, spread or pieces.histogram_card(scan.profiles)]
    title = f"Genome scan of {result.design.label}"
    genome = figure_card("scan", title, figure, height=height, footer=footer)
    return [genome, grid(*closer), html.Small(result.cross.credit)]
