"""A trait's distribution."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qtlviz.figures import theme


def histogram_figure(
    values: pd.Series, label: str, groups: pd.Series | None = None, *, compact: bool = False
) -> go.Figure:
    """A histogram, stacked by `groups` (categorical, with the same index) if given.

    Each bar's `customdata` is [low, high): the values that it holds. `compact` drops the labels.
    """
    values = values.dropna()
    edges = _edges(values.to_numpy(float))
    if groups is None:
        groups = pd.Series("", values.index, dtype="category")
    levels = list(groups.cat.categories)
    traces: list[dict[str, Any]] = []
    for level, colour in theme.group_colours(levels).items():
        counts = np.histogram(values[groups.reindex(values.index) == level], edges)[0]
        held = counts > 0
        traces.append(
            {
                "type": "bar",
                "x": ((edges[:-1] + edges[1:]) / 2)[held],
                "y": counts[held],
                "width": 0.9 * (edges[1] - edges[0]),
                "customdata": np.c_[edges[:-1], edges[1:]][held].tolist(),
                "name": theme.text(level),
                "marker": {"color": colour, "opacity": 0.85, "line": {"width": 0}},
                "hovertemplate": f"%{{y}} {theme.text(level)} from %{{customdata[0]:.3g}} "
                "to %{customdata[1]:.3g}<extra></extra>",
            }
        )
    figure = theme.figure(
        traces,
        barmode="stack",
        dragmode="select",
        selectdirection="h",
        hovermode="x" if compact and len(levels) == 1 else "closest",
        showlegend=len(levels) > 1 and not compact,
        xaxis={"title": {"text": None if compact else theme.text(label)}},
        yaxis={"title": {"text": "Individuals"}, "visible": not compact},
    )
    if compact:
        figure.update_layout(margin={"l": 2, "r": 2, "t": 2, "b": 22}, font={"size": 11})
    return figure


def _edges(values: np.ndarray) -> np.ndarray:
    """Equal bins, the last of which ends above the largest value."""
    low, high = values.min(), values.max()
    count = int(np.clip(1.7 * np.sqrt(len(values)), 8, 40))
    if (values % 1 == 0).all():
        # Bins that held now two whole numbers and now three would look like a comb.
        width = np.ceil((high - low + 1) / count)
        return low - 0.5 + width * np.arange((high - low) // width + 2)
    margin = (high - low) * 1e-6 or 0.5
    return np.linspace(low - margin, high + margin, count + 1)
