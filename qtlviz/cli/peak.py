"""`qtlviz peak`."""

from typing import Annotated, Any

import typer

from qtlviz.cli import output
from qtlviz.cli.answers import Chromosome, Position, save, show
from qtlviz.cli.options import (
    READING,
    SETTINGS,
    FigureFormats,
    Files,
    Out,
    given,
    open_cross,
    with_flags,
)
from qtlviz.errors import unknown

QUESTIONS = {
    "scale": "Is it an artefact of scale?",
    "influence": "Is it a few individuals?",
    "interval": "Where is it?",
    "effects": "What does it do?",
    "other": "What else is there?",
}


@with_flags(SETTINGS, READING)
def peak(
    files: Files,
    trait: Annotated[str, typer.Option(help="The column to map.")],
    method: Annotated[str, typer.Option(help="slm or dglm.")] = "slm",
    chr: Chromosome = None,
    pos: Position = None,
    test: Annotated[
        str | None,
        typer.Option(help="For the dglm: mqtl, vqtl or mvqtl; by default, the strongest."),
    ] = None,
    ask: Annotated[
        list[str] | None, typer.Option(help=f"{', '.join(QUESTIONS)}; by default, all.")
    ] = None,
    drop: Annotated[float, typer.Option(help="The LOD drop of the first interval.")] = 1.5,
    coverage: Annotated[float, typer.Option(help="Of the Bayes interval.")] = 0.95,
    resamples: Annotated[int, typer.Option(help="For the bootstrap; 0 for none.")] = 1000,
    bootstrap_coverage: Annotated[float, typer.Option(help="Of the bootstrap interval.")] = 0.9,
    group: Annotated[
        str | None, typer.Option(help="A column that splits the mean-SD plots; by default, sex.")
    ] = None,
    candidate: Annotated[
        list[str] | None,
        typer.Option(help="A column to test on the variance; by default, those of the design."),
    ] = None,
    figure_format: FigureFormats = None,
    out: Out = None,
    **flags: Any,
) -> None:
    """Follow up a peak: is it real, where is it, what does it do, and what else is there?"""
    from functools import partial

    import qtlviz as qv

    for question in ask or []:
        if question not in QUESTIONS:
            raise unknown("question", question, QUESTIONS)
    settings = qv.Settings(trait, method, **given(SETTINGS, flags))
    result = qv.scan(open_cross(files, flags), settings)
    chosen = qv.choose_peak(result, chr, pos, test)
    for sentence in result.notes:
        output.note(sentence)
    if settings.method != chosen.settings.method:
        output.note("The peak is followed up under the standard scan's model.")
    output.say(f"{chosen}, near {chosen.marker}.")

    intervals = {"drop": drop, "coverage": coverage, "bootstrap_coverage": bootstrap_coverage}
    analyses = {
        "scale": [qv.compare_scales],
        "influence": [qv.peak_influence],
        "interval": [partial(qv.position_intervals, resamples=resamples, **intervals)],
        "effects": [partial(qv.peak_effects, group=group)],
        "other": [partial(qv.variance_covariates, candidates=candidate), qv.multiple_qtl],
    }
    answers = []
    for question in dict.fromkeys(ask or QUESTIONS):
        output.say(f"\n{QUESTIONS[question]}")
        for analysis in analyses[question]:
            answers.append(analysis(chosen))
            show(answers[-1])
    if out is not None:
        save(answers, out, figure_format, result)
