"""Compiling the kernels in the background, before anyone is waiting for them."""

import time
from functools import cache

from qtlviz.analysis.scan import scan
from qtlviz.analysis.settings import Settings
from qtlviz.cross.scenarios import scenario
from qtlviz.ui import registry, shell, work
from qtlviz.ui.jobs import BOARD
from qtlviz.ui.view import View

# The first page needs both cores more than the kernels that it does not use.
_QUIET_SECONDS = 3.0


def warm_up(opening: str) -> None:
    """Draw the opening page while the browser starts, then a tiny scan by each method if idle."""
    with work.drawing("warm-up", _QUIET_SECONDS):
        shell.frame(View.parse(f"{opening}&permutations=0"))
    _compile()


@cache
def _compile() -> None:
    _wait_for_quiet()
    registry.import_all()
    cross = scenario("Ia", n=80, spacing=50).cross
    for method in ("slm", "dglm", "lcqtl"):
        _wait_for_quiet()
        settings = Settings("y", method, step=0, permutations=20, reruns=1)
        scan(cross, settings, progress=_ignore)


def _wait_for_quiet() -> None:
    time.sleep(_QUIET_SECONDS)
    while BOARD.running():
        time.sleep(0.5)


def _ignore(fraction: float, step: str) -> None:
    """In place of the progress bar that a terminal would get."""
