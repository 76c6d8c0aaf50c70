"""`qtlviz triage`."""

import json
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated, Any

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
    with_flags,
)
from qtlviz.errors import InputError
from qtlviz.version import __version__

if TYPE_CHECKING:
    from qtlviz.analysis.triage.result import TriageResult

_CONNECT_SECONDS = 10


@with_flags(SETTINGS, READING)
def triage(
    files: Files,
    trait: Annotated[
        list[str] | None, typer.Option(help="A column to scan; by default, every trait.")
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(help="slm, dglm or lcqtl; by default, all three.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many rows to print; 0 for all.")] = 30,
    checkpoints: Annotated[
        bool, typer.Option(help="Save progress, and carry on from what was saved.")
    ] = True,
    figure_format: FigureFormats = None,
    out: Out = None,
    **flags: Any,
) -> None:
    """Scan every trait and rank them. With --out, write the whole table, peaks and figures.

    A run that was stopped carries on when the same command is given again.
    """
    import qtlviz as qv
    from qtlviz.analysis.settings import METHODS
    from qtlviz.report.files import write_files

    cross, options = open_cross(files, flags), given(SETTINGS, flags)
    if out is not None:
        write_files(out, {})  # A folder that cannot be made should not cost a whole run.
    with _cluster(scheduler) as client:
        result = qv.triage(
            cross, trait or None, method or METHODS, client, checkpoints=checkpoints, **options
        )
    failed = result.table.loc[result.table["reason"] != "", "reason"]
    for sentence in [*result.notes, *(f"{name}: {why}" for name, why in failed.head(5).items())]:
        output.note(sentence)
    if len(failed) > 5:
        output.note(
            f"{len(failed) - 5:,} more traits have a reason in the table that --out writes."
        )
    output.say(result.finding())
    output.table(result.summary().head(top or None).dropna(axis=1, how="all"), index=True)
    if out is not None:
        written = write_files(out, _files(result, figure_format))
        output.note(f"Wrote {', '.join(path.name for path in written)} in {out}.")


def _files(result: "TriageResult", formats: list[str] | None) -> dict[str, str | bytes]:
    from qtlviz.figures.triage import heat_map, peak_map
    from qtlviz.report.files import csv_text
    from qtlviz.report.images import figure_files

    figures = {
        f"{draw.__name__}_{test}": (draw(result, test), 420)
        for test in result.tests
        for draw in (heat_map, peak_map)
    }
    settings = {method: vars(each) | {"trait": None} for method, each in result.settings.items()}
    record = {"format": 1, "qtlviz": __version__, "data_sha256": result.cross.fingerprint}
    return {
        "triage.csv": csv_text(result.table),
        "peaks.csv": csv_text(result.peaks().drop(columns="bin")),
        "settings.json": json.dumps(record | {"settings": settings}, indent=2, ensure_ascii=False),
        **figure_files(figures, formats, next(iter(result.settings.values())).exclude),
    }


def _cluster(address: str | None) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]"') from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}' ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
