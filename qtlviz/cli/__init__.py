"""The `qtlviz` command. Command modules import the library only when they run."""

import sys
from importlib import import_module

import typer

from qtlviz.errors import InputError
from qtlviz.version import __version__

COMMANDS = [
    "serve",
    "info",
    "check",
    "scan",
    "peak",
    "triage",
    "simulate",
    "power",
]
"""Each is a function of that name in the module of that name."""

_HELP = """Map QTL in experimental crosses: standard, mean-variance and latent class scans.

With no command, or with files alone, qtlviz opens the dashboard (see `qtlviz serve --help`).
"""


def application() -> typer.Typer:
    app = typer.Typer(
        help=_HELP,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in COMMANDS:
        app.command(name)(getattr(import_module(f"qtlviz.cli.{name}"), name))
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments == ["--version"]:
        print(f"qtlviz {__version__}")
        return
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        arguments = ["serve", *arguments]
    try:
        application()(arguments, prog_name="qtlviz")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
