"""`qtlviz scan`."""

from typing import Annotated, Any

import typer

from qtlviz.cli import output
from qtlviz.cli.options import (
    READING,
    SETTINGS,
    FigureFormats,
    Files,
    Out,
    given,
    open_cross,
    source_of,
    with_flags,
)


@with_flags(SETTINGS, READING)
def scan(
    files: Files,
    trait: Annotated[str, typer.Option(help="The column to map.")],
    method: Annotated[str, typer.Option(help="slm, dglm or lcqtl.")] = "slm",
    alpha: Annotated[float, typer.Option(help="The genome-wide error rate for peaks.")] = 0.05,
    figure_format: FigureFormats = None,
    out: Out = None,
    **flags: Any,
) -> None:
    """Scan one trait and print its peaks. With --out, write tables, figures and a report."""
    import qtlviz as qv

    settings = qv.Settings(trait, method, **given(SETTINGS, flags))
    result = qv.scan(open_cross(files, flags), settings)
    for sentence in result.notes:
        output.note(sentence)
    output.say(result.finding())
    if result.maxima:
        output.table(result.peaks(alpha))
    if out is not None:
        from qtlviz.report.folder import write_results

        written = write_results(
            result, out, alpha=alpha, formats=figure_format, source=source_of(files, flags)
        )
        output.note(f"Wrote {', '.join(path.name for path in written)} in {out}.")
