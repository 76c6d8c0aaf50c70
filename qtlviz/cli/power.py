"""`qtlviz power`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from qtlviz.cli import output
from qtlviz.cli.answers import Chromosome, Position, save, show
from qtlviz.cli.options import READING, SETTINGS, FigureFormats, Out, given, open_cross, with_flags
from qtlviz.errors import InputError

_UNUSED = ("permutations", "strata", "family", "reruns", "max_qtl")
_SETTINGS = {name: flag for name, flag in SETTINGS.items() if name not in _UNUSED}
_USAGE = (
    "Give the QTL either as --mean and --sd, such as `--mean 0 --mean 0.3 --mean 0.6 --sd 1`, "
    "or as a cross's peak, with FILE and --trait."
)


@with_flags(_SETTINGS, READING)
def power(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="A cross whose peak gives the effects."),
    ] = None,
    mean: Annotated[
        list[float] | None, typer.Option(help="A genotype's mean; repeat for AA, AB and BB.")
    ] = None,
    sd: Annotated[
        list[float] | None, typer.Option(help="Likewise its SD, or one for all (default 1).")
    ] = None,
    frequency: Annotated[
        list[float] | None, typer.Option(help="Likewise its frequency, if not the cross type's.")
    ] = None,
    sex_effect: Annotated[float | None, typer.Option(help="Males' mean less females'.")] = None,
    sex_sd_ratio: Annotated[float | None, typer.Option(help="Males' SD over females'.")] = None,
    trait: Annotated[str | None, typer.Option(help="With FILE: the column to map.")] = None,
    chr: Chromosome = None,
    pos: Position = None,
    n: Annotated[
        list[int] | None, typer.Option("--n", help="A sample size; by default, a useful range.")
    ] = None,
    target: Annotated[float, typer.Option(help="The power wanted.")] = 0.8,
    effect_scale: Annotated[float, typer.Option(help="Multiplies the QTL's effects.")] = 1.0,
    alpha: Annotated[float, typer.Option(help="The pointwise significance level.")] = 5e-4,
    simulations: Annotated[int, typer.Option(help="At each sample size.")] = 1000,
    fixed_counts: Annotated[
        bool, typer.Option("--fixed-counts", help="Hold the genotypes to their frequencies.")
    ] = False,
    figure_format: FigureFormats = None,
    out: Out = None,
    **flags: Any,
) -> None:
    """How many individuals does a QTL need? Power of the SLM and the DGLM against sample size."""
    import qtlviz as qv

    options = given(_SETTINGS, flags)
    typed = {"means": mean, "sds": sd, "frequencies": frequency}
    effects = {**typed, "sex_effect": sex_effect, "sex_sd_ratio": sex_sd_ratio}
    effects = {name: value for name, value in effects.items() if value not in (None, [])}
    if files and trait and not effects:
        result = qv.scan_dglm(open_cross(files, flags), trait, permutations=0, **options)
        source = qv.choose_peak(result, chr, pos)
        for sentence in (*result.notes, f"{source} gives the effects."):
            output.note(sentence)
    elif mean and not (files or trait or chr or options.keys() - {"seed"}):
        cross_type = flags.get("cross_type") or ("bc" if len(mean) == 2 else "f2")
        source = qv.QtlModel(**{"sds": 1.0, **effects}, cross_type=cross_type)
    else:
        raise InputError(_USAGE)
    answer = qv.sample_size(
        source,
        n or None,
        target=target,
        effect_scale=effect_scale,
        alpha=alpha,
        simulations=simulations,
        fixed_counts=fixed_counts,
        seed=options.get("seed", 0),
    )
    show(answer)
    if out is not None:
        save([answer], out, figure_format, result if files else None)
