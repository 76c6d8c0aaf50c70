"""The flags that commands share, and how they become a cross and settings.

A command is decorated with `with_flags(READING, SETTINGS)` and takes `**flags`.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar

import typer

from qtlviz.cli.output import note
from qtlviz.errors import InputError

if TYPE_CHECKING:
    from qtlviz.cross.cross import Cross

Command = TypeVar("Command", bound=Callable[..., None])

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="The cross's files, in any order, or the name of an example."
    ),
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for the output files.")]


class Flag(NamedTuple):
    """The flag for one Python keyword. A list is given by repeating it."""

    name: str
    kind: Any
    help: str
    none: str = ""
    """A flag that sets the list to be empty, where that is not the default."""


READING = {
    "cross_type": Flag("--cross-type", str, "bc, f2, riself, risib, dh, haploid or bcsft."),
    "genotypes": Flag("--genotype", list[str], "CODE=LABEL, such as B=AA or 'D=not BB'."),
    "missing": Flag("--missing", list[str], "A code for a missing value."),
    "sex": Flag("--sex", str, "The column that gives sex.", "--no-sex"),
    "direction": Flag("--direction", str, "The cross direction column.", "--no-direction"),
    "x_chr": Flag("--x-chr", str, "The X chromosome's name in the file.", "--no-x-chr"),
    "add_table": Flag("--add-table", list[Path], "A file of more columns, joined by ID."),
}
SETTINGS = {
    "covariates": Flag(
        "--covariate", list[str], "A column or marker; by default, sex.", "--no-covariates"
    ),
    "variance_covariates": Flag(
        "--variance-covariate",
        list[str],
        "A covariate of the variance; by default, those of the mean.",
        "--no-variance-covariates",
    ),
    "interactive": Flag("--interactive", list[str], "A covariate that interacts with the QTL."),
    "family": Flag("--family", str, "gaussian (default), or poisson for counts in the DGLM."),
    "transform": Flag("--transform", str, "log, sqrt, boxcox, rank, or a power."),
    "exclude": Flag("--exclude", list[str], "The ID of an individual to leave out."),
    "step": Flag("--step", float, "The grid in cM (default 2); 0 for the markers alone."),
    "permutations": Flag("--permutations", int, "Default 1000, or 200 for lcqtl."),
    "seed": Flag("--seed", int, "Default 0."),
    "categorical": Flag("--categorical", list[str], "A numeric column that marks groups."),
    "strata": Flag("--strata", list[str], "A column to permute within."),
    "weights": Flag("--weights", str, "A column proportional to each value's precision."),
    "error_prob": Flag("--error-prob", float, "The genotyping error rate (default 0.0001)."),
    "map_function": Flag("--map-function", str, "haldane (default) or kosambi."),
    "chromosomes": Flag("--chromosome", list[str], "A chromosome to scan; by default, all."),
    "reruns": Flag("--reruns", int, "lcqtl: the most reruns under each null (default 39)."),
    "max_qtl": Flag("--max-qtl", int, "lcqtl: the most QTL in a model (default 6)."),
}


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


def open_cross(files: list[Path], flags: dict[str, Any], *, quiet: bool = False) -> "Cross":
    """The cross that the files and the `READING` flags describe. Its notes go to standard error."""
    import qtlviz as qv

    keywords = given(READING, flags)
    tables = keywords.pop("add_table", [])
    if "genotypes" in keywords:
        keywords["genotypes"] = dict(map(_code_and_label, keywords["genotypes"]))
    if len(files) == 1 and not files[0].exists() and str(files[0]) in qv.datasets.CATALOGUE:
        if keywords:
            raise InputError(f"The example '{files[0]}' takes no flags on how to read it.")
        cross = qv.datasets.load(str(files[0]))
    else:
        cross = qv.read_cross(*files, **keywords)
    for table in tables:
        cross = cross.with_phenotypes(qv.read_table(table, cross.ids))
    for sentence in [] if quiet else cross.notes:
        note(sentence)
    return cross


def _code_and_label(text: str) -> tuple[str, str]:
    code, equals, label = text.rpartition("=")
    if not equals:
        raise InputError(f"--genotype {text} must be CODE=LABEL, such as B=AA.")
    return code, label
