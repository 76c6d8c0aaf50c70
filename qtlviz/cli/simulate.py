"""`qtlviz simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qtlviz.cli import output
from qtlviz.errors import InputError

if TYPE_CHECKING:
    from qtlviz.cross.simulate import Qtl


def simulate(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The R/qtl csv file to write.")],
    n: Annotated[int, typer.Option("--n", help="The number of individuals.")] = 250,
    cross_type: Annotated[str, typer.Option(help="bc, f2, riself, risib, dh or haploid.")] = "f2",
    qtl: Annotated[
        list[str] | None,
        typer.Option(help="CHR:POS:ADDITIVE[:DOMINANCE[:LOG_SD]], with effects in residual SDs."),
    ] = None,
    scenario: Annotated[
        str | None,
        typer.Option(help="A named trait in place of --qtl, such as Ia, flip or skewed."),
    ] = None,
    spacing: Annotated[float, typer.Option(help="The distance between markers, in cM.")] = 4.0,
    sex_effect: Annotated[float, typer.Option(help="What males add to the trait.")] = 0.0,
    missing: Annotated[float, typer.Option(min=0, max=0.9, help="The share of lost calls.")] = 0.0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Simulate a cross on the mouse autosomes with one trait, y, and print its true QTL."""
    import qtlviz as qv
    from qtlviz.cross.simulate import even_map

    if scenario is None:
        simulation = qv.simulate_cross(
            n,
            cross_type,
            [_qtl(text) for text in qtl or []],
            markers=even_map(spacing=spacing),
            sex_effect=sex_effect,
            missing=missing,
            seed=seed,
        )
    elif qtl or sex_effect or missing:
        raise InputError("A --scenario has its own trait: drop --qtl, --sex-effect and --missing.")
    else:
        simulation = qv.scenario(scenario, seed, n=n, cross_type=cross_type, spacing=spacing)
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or choose another name.")
    qv.write_csv(simulation.cross, out)
    output.table(simulation.qtl)
    output.note(f"Wrote {out}.")


def _qtl(text: str) -> "Qtl":
    from qtlviz.cross.simulate import Qtl

    chromosome, *numbers = text.split(":")
    try:
        return Qtl(chromosome, *map(float, numbers))
    except (TypeError, ValueError):
        raise InputError(f"--qtl {text} must be CHR:POS:ADDITIVE, such as 2:30:0.5.") from None
