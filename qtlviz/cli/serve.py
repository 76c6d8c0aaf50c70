"""`qtlviz serve`, which is also what `qtlviz` does when given no command."""

import gc
import webbrowser
from pathlib import Path
from typing import Annotated, Any

import typer

from qtlviz.cli import output
from qtlviz.cli.options import READING, open_cross, source_of, with_flags

_FILES = "A cross's files, in any order, or the name of an example. By default, a teaching cross."
_HOST = "The address to listen on. Any but this computer's own makes a token necessary."


@with_flags(READING)
def serve(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=_FILES)] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="If busy, a free one.")] = 8050,
    host: Annotated[str, typer.Option(help=_HOST)] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    **flags: Any,
) -> None:
    """Open the dashboard, and serve it until Ctrl-C."""
    from qtlviz.ui.server import Dashboard

    # A full collection pauses every request for 0.1 s, and slows the imports at launch.
    gc.set_threshold(50_000, 20, 50)
    cross = open_cross(files, flags) if files else None
    origin = source_of(files, flags) if files else None
    running = Dashboard(cross, host=host, port=port, origin=origin)
    if port and running.port != port:
        output.note(f"Port {port} is in use, so qtlviz took {running.port}.")
    print(running.url, flush=True)
    output.note("The dashboard is running. Press Ctrl-C to stop it.")
    if browser:
        webbrowser.open(running.url)
    running.wait()
