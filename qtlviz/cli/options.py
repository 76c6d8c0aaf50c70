"""The flags that commands share, and how they become a cross and settings.

A command is decorated with `with_flags(READING, SETTINGS)` and takes `**flags`.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from qtlviz.cli.output import note
from qtlviz.errors import InputError
from qtlviz.report.code import Source
from qtlviz.report.flags import READING, SETTINGS, Flag

if TYPE_CHECKING:
    from qtlviz.cross.cross import Cross

__all__ = [
    "READING",
    "SETTINGS",
    "FigureFormats",
    "Files",
    "Out",
    "given",
    "open_cross",
    "source_of",
    "with_flags",
]

Command = TypeVar("Command", bound=Callable[..., None])

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="The cross's files, in any order, or the name of an example."
    ),
]
FigureFormats = Annotated[
    list[str] | None,
    typer.Option(help="With --out: svg (default; html without Chrome), pdf, png or html."),
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for the output files.")]


def with_flags(*groups: dict[str, Flag]) -> Callable[[Command], Command]:
    """Show typer these flags in place of a command's `**flags`."""

    def parameter(key: str, kind: Any, default: Any, name: str, text: str) -> inspect.Parameter:
        annotation = Annotated[kind, typer.Option(name, help=text)]
        return inspect.Parameter(
            key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
        )

    def decorate(command: Any) -> Any:
        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        for key, flag in (item for group in groups for item in group.items()):
            parameters.append(parameter(key, flag.kind | None, None, flag.name, flag.help))
            if flag.none:
                parameters.append(parameter(f"no_{key}", bool, False, flag.none, "There is none."))
        command.__signature__ = signature.replace(parameters=parameters)
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        return command

    return decorate


def given(group: dict[str, Flag], flags: dict[str, Any]) -> dict[str, Any]:
    """The Python keywords of the flags in `group` that the user gave."""
    keywords = {key: flags[key] for key in group if flags.get(key) not in (None, [])}
    for key, flag in group.items():
        if flags.get(f"no_{key}"):
            if key in keywords:
                raise InputError(f"Give {flag.name} or {flag.none}, not both.")
            keywords[key] = False if flag.kind is str else []
    return keywords


def source_of(files: list[Path], flags: dict[str, Any]) -> Source:
    """The cross that the files and the `READING` flags describe, not yet read."""
    import qtlviz as qv

    keywords = given(READING, flags)
    tables = tuple(str(path.absolute()) for path in keywords.pop("add_table", []))
    remedies = tuple(keywords.pop("remedies", []))
    for key in keywords.keys() & {"genotypes", "roles"}:
        keywords[key] = dict(_pair(READING[key], text) for text in keywords[key])
    if len(files) == 1 and not files[0].exists() and str(files[0]) in qv.datasets.CATALOGUE:
        if keywords:
            raise InputError(f"The example '{files[0]}' takes no flags on how to read it.")
        return Source(example=str(files[0]), tables=tables, remedies=remedies)
    paths = tuple(str(path.absolute()) for path in files)
    return Source(files=paths, options=keywords, tables=tables, remedies=remedies)


def open_cross(files: list[Path], flags: dict[str, Any], *, quiet: bool = False) -> "Cross":
    """Read `source_of(files, flags)`. The cross's notes go to standard error."""
    import qtlviz as qv

    source = source_of(files, flags)
    if source.example:
        cross = qv.datasets.load(source.example)
    else:
        cross = qv.read_cross(*source.files, **source.options)
    cross = amended(cross, source)
    for sentence in [] if quiet else cross.notes:
        note(sentence)
    return cross


def amended(cross: "Cross", source: Source) -> "Cross":
    """The cross with the source's added tables and remedies."""
    import qtlviz as qv

    for table in source.tables:
        cross = cross.with_phenotypes(qv.read_table(table, cross.ids))
    return qv.apply_remedies(cross, source.remedies) if source.remedies else cross


def _pair(flag: Flag, text: str) -> tuple[str, str]:
    code, equals, label = text.rpartition("=")
    if not equals:
        raise InputError(f"{flag.name} {text} must be {flag.help}")
    return code, label
