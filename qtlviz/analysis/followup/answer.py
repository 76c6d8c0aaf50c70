"""What every follow-up question gives: a plain sentence, a table and a figure."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from qtlviz.errors import unknown
from qtlviz.runtime.monitor import Monitor, Progress, watching
from qtlviz.runtime.pool import single_threaded_blas

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """Subclasses should also pass `eq=False, repr=False`."""

    NAME: ClassVar[str]
    """Names the main table's file, and the module in `qtlviz.figures.followup` that draws it."""
    FIGURES: ClassVar[tuple[str, ...]]
    """Each is drawn by the function NAME_figure of that module."""

    table: pd.DataFrame
    notes: tuple[str, ...]

    def finding(self) -> str:
        """The answer in plain words."""
        raise NotImplementedError

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, `table` first."""
        return {self.NAME: self.table}

    def shown(self) -> pd.DataFrame:
        """As much of `table` as is worth printing."""
        return self.table

    def plot(self, which: str | None = None, **options: Any) -> "Figure":
        """One of `FIGURES`; by default the first."""
        if which is not None and which not in self.FIGURES:
            raise unknown("figure", which, self.FIGURES)
        function = f"{which or self.FIGURES[0]}_figure"
        return resolve_name(f"qtlviz.figures.followup.{self.NAME}:{function}")(self, **options)

    def __repr__(self) -> str:
        rows = self.shown()
        table = rows.to_string(index=False, float_format="{:.4g}".format, na_rep="-")
        return "\n".join([self.finding(), *([table] if len(rows) else []), *self.notes])

    def _repr_html_(self) -> str:
        rows = self.shown()
        table = rows.to_html(index=False, float_format="{:.3g}".format, na_rep="–")
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return (
            f'<div class="tex2jax_ignore"><p><b>{escape(self.finding())}</b></p>'
            f"{table if len(rows) else ''}<ul>{notes}</ul></div>"
        )


@contextmanager
def answering(progress: Progress | None, cancel: threading.Event | None) -> Iterator[Monitor]:
    """The monitor for a question. Its matrices are small, so BLAS threads would only slow it."""
    with watching(progress, cancel) as monitor, single_threaded_blas():
        yield monitor
