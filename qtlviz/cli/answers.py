"""Printing and saving the answer to a follow-up question."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qtlviz.cli import output

if TYPE_CHECKING:
    from qtlviz.analysis.followup.answer import Answer
    from qtlviz.analysis.result import ScanResult

Chromosome = Annotated[
    str | None, typer.Option(help="The peak's chromosome; by default, the strongest peak's.")
]
Position = Annotated[float | None, typer.Option(help="With --chr: the position in cM.")]


def show(answer: "Answer") -> None:
    output.say(answer.finding())
    output.table(answer.shown())
    for sentence in answer.notes:
        output.note(sentence)


def save(
    answers: Sequence["Answer"],
    out: Path,
    formats: list[str] | None,
    scan: "ScanResult | None",
) -> None:
    """Write every table and figure, and the settings of the scan that they follow from."""
    from qtlviz.report.files import csv_text, write_files
    from qtlviz.report.folder import settings_json
    from qtlviz.report.images import figure_files

    texts = {"settings.json": settings_json(scan)} if scan else {}
    excluded = scan.settings.exclude if scan else ()
    for answer in answers:
        texts |= {f"{name}.csv": csv_text(table) for name, table in answer.tables().items()}
    written = write_files(out, texts)
    figures = {f"{a.NAME}_{name}": a.plot(name) for a in answers for name in a.FIGURES}
    written += write_files(out, figure_files(figures, formats, excluded=excluded))
    output.note(f"Wrote {', '.join(path.name for path in written)} in {out}.")
