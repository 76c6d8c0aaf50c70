"""`qtlviz info`: how the files were read."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qtlviz.cli import output
from qtlviz.cli.options import READING, Files, amended, source_of, with_flags

if TYPE_CHECKING:
    from qtlviz.cross.cross import Cross
    from qtlviz.io.reading import Reading


@with_flags(READING)
def info(
    files: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
    **flags: Any,
) -> None:
    """Show how the files are read: their roles, the codes, the cross type and every repair."""
    import qtlviz as qv
    from qtlviz.io.read import preview
    from qtlviz.io.reading import ReadError

    source = source_of(files, flags)
    paths = [qv.datasets.path(source.example)] if source.example else source.files
    found = preview(*paths, **source.options)
    cross = found.cross and amended(found.cross, source)
    if cross and source.example:
        cross = cross.replace(credit=qv.datasets.CATALOGUE[source.example].credit)
    if as_json:
        print(json.dumps(_facts(cross, found.reading), indent=2))
    elif cross:
        _describe(cross, found.reading)
    if cross is None:
        raise ReadError(found.reading)


def _facts(cross: "Cross | None", reading: "Reading") -> dict[str, Any]:
    facts = asdict(reading) | {"format": 1}
    if cross is not None:
        facts |= {
            "individuals": len(cross.ids),
            "markers": len(cross.markers),
            "chromosomes": cross.chromosomes,
            "columns": cross.phenotypes.columns.tolist(),
            "notes": cross.notes,
            "credit": cross.credit,
        }
    return facts


def _describe(cross: "Cross", reading: "Reading") -> None:
    from qtlviz.errors import listing
    from qtlviz.io.infer.cross_type import described

    def section(title: str, rows: list[tuple[str, ...]]) -> None:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        output.say(f"\n{title}")
        for row in rows:
            output.say("  " + "  ".join(map(str.ljust, row, widths)).rstrip())

    positions = cross.markers.groupby("chr")["pos"]
    length = f"{(positions.max() - positions.min()).sum():,.0f} cM"
    output.say(repr(cross))
    if cross.credit:
        output.say(cross.credit)
    section("Files", [(file.name, file.role, file.detail) for file in reading.files])
    section("Codes", [(c.code or "(empty)", c.label, f"{c.count:,}") for c in reading.codes])
    choices = {
        "cross_type": described(cross.cross_type, cross.generations),
        "id_column": reading.id_column or "none named",
        "sex": reading.sex or "none",
        "direction": reading.direction or "none",
        "x_chr": reading.x_chr or "none",
        "map_units": f"{reading.map_units}; {length}{', estimated' * reading.map_estimated}",
    }
    section("Reading", [(READING[keyword].name, value) for keyword, value in choices.items()])
    section("Columns", [(listing(cross.phenotypes.columns, 30) or "none",)])
    section("Notes", [(f"- {note}",) for note in cross.notes])
