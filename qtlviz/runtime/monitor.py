"""Progress and cancelling, passed down through an analysis as one object."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from qtlviz.errors import Cancelled

Progress = Callable[[float, str], None]
"""Called with the fraction done, from 0 to 1, and a few words on the current step."""


@dataclass(frozen=True)
class Monitor:
    """Reports on the stretch from `start` to `stop` of a whole job."""

    progress: Progress | None = None
    cancel: threading.Event | None = None
    label: str = ""
    start: float = 0.0
    stop: float = 1.0

    def check(self) -> None:
        """Raise `Cancelled` if the caller has asked to stop."""
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled

    def report(self, fraction: float) -> None:
        """Say how much of this stretch is done, and stop if asked to."""
        self.check()
        if self.progress is not None:
            self.progress(self._overall(fraction), self.label)

    def part(self, lo: float, hi: float, label: str = "") -> "Monitor":
        """A monitor for the step that takes this one from `lo` to `hi`."""
        return replace(
            self, start=self._overall(lo), stop=self._overall(hi), label=label or self.label
        )

    def silent(self) -> "Monitor":
        """A monitor that can be cancelled but reports nothing."""
        return Monitor(cancel=self.cancel)

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.stop - self.start)


@contextmanager
def watching(progress: Progress | None, cancel: threading.Event | None) -> Iterator[Monitor]:
    """The monitor for a public call. Without `progress`, a person at a terminal or in a
    notebook gets a progress bar once the call has lasted half a second."""
    notebook = "ipykernel" in sys.modules
    if progress is not None or not (notebook or sys.stderr.isatty()):
        yield Monitor(progress, cancel)
        return

    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    stream = sys.stdout if notebook else sys.stderr  # A notebook paints standard error red.
    with tqdm(total=1.0, delay=0.5, leave=False, bar_format=shape, file=stream) as bar:

        def draw(fraction: float, label: str) -> None:
            bar.set_description_str(label, refresh=False)
            bar.update(min(fraction, 1.0) - bar.n)

        yield Monitor(draw, cancel)
