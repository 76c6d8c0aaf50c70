"""What the check figures share: points with the flagged ones standing out, and cut-off lines."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qtlviz.figures import theme

PLAIN = theme.PALETTE[0]
FLAGGED = theme.PALETTE[5]
DIVERGING = [[0, FLAGGED], [0.5, theme.PAPER], [1, PLAIN]]
COLOUR_BAR = {"thickness": 10, "outlinewidth": 0, "tickfont": {"color": theme.MUTED}}
_MOST_LABELS = 5
_LABEL_SHARE = 0.042
"""Of the axis. Chromosome names any closer than this would run together."""


def points(
    x: ArrayLike,
    y: ArrayLike,
    names: pd.Index,
    flagged: Collection[str],
    hover: str,
    most: int = 2500,
) -> list[dict[str, Any]]:
    """Two traces. Of very many points, only the highest of each few neighbours is drawn."""
    x, y, marked = np.asarray(x), np.asarray(y, float), names.isin(flagged)

    def trace(chosen: np.ndarray, **style: Any) -> dict[str, Any]:
        rows = np.flatnonzero(chosen)
        if len(rows) > most:
            runs = np.arange(len(rows)) * most // len(rows)
            rows = pd.Series(y[rows], rows).groupby(runs).idxmax().to_numpy()
        text = [theme.text(name) for name in names[rows]]
        common = {"type": "scatter", "x": x[rows], "y": y[rows], "text": text, "cliponaxis": False}
        return common | {"hovertemplate": f"%{{text}}<br>{hover}<extra></extra>", **style}

    size = 5 if len(names) < 600 else 3
    few = len(flagged) <= _MOST_LABELS
    return [
        trace(~marked, mode="markers", marker={"color": PLAIN, "size": size, "opacity": 0.6}),
        trace(
            marked,
            mode="markers+text" if few else "markers",
            marker={"color": FLAGGED, "size": 8 if few else size + 2, "symbol": "diamond"},
            textposition="top center",
            textfont={"color": FLAGGED, "size": 11},
        ),
    ]


def cut_off(value: float, axis: str = "y") -> dict[str, Any]:
    """A dashed line across the figure."""
    across = "x" if axis == "y" else "y"
    ends = {f"{axis}0": value, f"{axis}1": value, f"{across}0": 0, f"{across}1": 1}
    line = {"color": theme.MUTED, "width": 1, "dash": "dash"}
    return {"type": "line", f"{across}ref": "paper", "line": line, **ends}


def titled(text: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": text}, **axis}


def share_axis(title: str, shares: pd.Series) -> dict[str, Any]:
    top = max(0.1, 1.08 * shares.max())
    return titled(title, tickformat=".0%", range=[-0.03 * top, top])


def chromosome_axis(chromosomes: pd.Series) -> dict[str, Any]:
    """For a heat map with a cell for each marker: names in the middles, and lines between."""
    codes, names = pd.factorize(chromosomes)
    edges = np.searchsorted(codes, np.arange(len(names) + 1)) - 0.5
    ticks: dict[float, str] = {}
    for middle, name in zip((edges[:-1] + edges[1:]) / 2, names, strict=True):
        if middle - max(ticks, default=-np.inf) >= _LABEL_SHARE * len(codes):
            ticks[middle] = theme.text(name)
    return titled(
        "Chromosome",
        tickvals=list(ticks),
        ticktext=list(ticks.values()),
        ticks="",
        tickangle=0 if max(map(len, names)) <= 3 else None,
        showgrid=False,
        showline=True,
        mirror=True,
    )


def chromosome_rules(chromosomes: pd.Series, both: bool = False) -> list[dict[str, Any]]:
    edges = np.flatnonzero(np.diff(pd.factorize(chromosomes)[0])) + 0.5
    style = {"type": "path", "line": {"color": theme.RULE, "width": 0.6}}
    upright = {"path": "".join(f"M{at},0V1" for at in edges), "yref": "y domain", **style}
    level = {"path": "".join(f"M0,{at}H1" for at in edges), "xref": "x domain", **style}
    return [upright, level][: 1 + both] if len(edges) else []
