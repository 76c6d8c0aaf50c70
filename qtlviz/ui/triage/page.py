"""The Triage page: its settings until a run starts, and then the rows as they arrive."""

from typing import Any

from dash import html

from qtlviz.errors import InputError
from qtlviz.ui.components import empty, footnotes, guarded, headline, notice, status
from qtlviz.ui.triage import runs, setup
from qtlviz.ui.triage.grid import grid_card
from qtlviz.ui.triage.maps import maps
from qtlviz.ui.view import View


def page(view: View) -> list[Any]:
    if not view.get(runs.RUN):
        return setup.form(view)
    try:
        about = setup.in_words(view, view.get(runs.RUN))
    except InputError as error:
        return [notice(str(error), "error"), *setup.form(view)]
    result, job = runs.current_run(view)
    details = [html.Span(about), setup.change_button(), status(job)]
    if result is None or result.table.empty:
        waiting = empty("The first rows are on their way") if job.state == "running" else None
        return [headline("No trait is finished yet.", *details), waiting]
    sentence = result.finding()
    if not job.done:
        sentence = f"So far: {sentence}"
    return [
        headline(sentence, *details),
        guarded(grid_card, view, result),
        html.Div(guarded(maps, view, result), className="stack"),
        footnotes(*result.notes),
    ]
