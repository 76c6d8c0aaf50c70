"""The look that every figure shares: colours, names, the template, and safe text.

Figures are drawn for a light page. The dashboard gets its dark figures by swapping each
colour in ``DARK``, so use ``INK``, ``MUTED``, ``GRID``, ``BAND`` and ``PAPER`` rather than
black, grey or white.
"""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

INK = "#1c2433"
MUTED = "#5f6b7e"
RULE = "#c4cbd6"
GRID = "#e9ecf1"
BAND = "#f5f6f9"
PAPER = "#ffffff"
ACCENT = "#4353c9"
FONT = "Helvetica, Arial, sans-serif"

# From the palettes of Okabe and Ito and of Paul Tol, which colour-blind readers can tell apart.
CLASS_COLOURS = ("#e69f00", "#3d9fdc")
TEST_COLOURS = {
    "slm": "#7d8798",
    "mqtl": "#0072b2",
    "vqtl": "#d55e00",
    "mvqtl": "#009e73",
    "one_class": "#7d8798",
    "two_class": "#882255",
    "class_1": CLASS_COLOURS[0],
    "class_2": CLASS_COLOURS[1],
}
SEX_COLOURS = {"female": "#e0707f", "male": "#3567b0"}
GENOTYPE_COLOURS = {"AA": "#5b55b8", "AB": "#44aa99", "BB": "#ddaa33"}
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc6699", "#56b4e9", "#d55e00", "#5b55b8", "#999933")

CLASS_NAMES = ("Class 1", "Class 2")
TEST_NAMES = {
    "slm": "Standard",
    "mqtl": "Mean",
    "vqtl": "Variance",
    "mvqtl": "Joint",
    "one_class": "One class",
    "two_class": "Two classes",
    "class_1": CLASS_NAMES[0],
    "class_2": CLASS_NAMES[1],
}

DARK = {
    INK: "#e6e9f0",
    MUTED: "#9aa5b8",
    RULE: "#465063",
    GRID: "#272e3c",
    BAND: "#1c222e",
    PAPER: "#171c26",
    ACCENT: "#93a0ff",
    "#0072b2": "#4aa8e8",
    "#d55e00": "#f58a3c",
    "#009e73": "#2cc79c",
    "#882255": "#e07fb4",
    "#5b55b8": "#918ce8",
    "#3567b0": "#649cf0",
}

_CLEAR = "rgba(0,0,0,0)"
_AXIS = {
    "automargin": True,
    "gridcolor": GRID,
    "linecolor": RULE,
    "tickcolor": RULE,
    "ticklen": 4,
    "tickfont": {"color": MUTED},
    "title": {"font": {"color": MUTED, "size": 12}, "standoff": 8},
    "zeroline": False,
    "zerolinecolor": RULE,
}
TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "colorway": list(PALETTE),
        "margin": {"l": 52, "r": 14, "t": 28, "b": 44},
        "xaxis": {**_AXIS, "showgrid": False, "showline": True, "ticks": "outside"},
        "yaxis": {**_AXIS, "showgrid": True, "ticklabelstandoff": 6},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "bgcolor": _CLEAR},
        "title": {"font": {"size": 14}, "x": 0, "xref": "paper"},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": RULE, "font": {"color": INK, "size": 12}},
        "modebar": {
            **{"bgcolor": _CLEAR, "color": RULE, "activecolor": ACCENT},
            # Wherever the figure is shown, as in a notebook, nothing may offer to upload it.
            "remove": ["sendChartToCloud"],
        },
        "annotationdefaults": {"showarrow": False},
    }
}


def figure(traces: Iterable[Any] = (), **layout: Any) -> go.Figure:
    """A figure in the house style, from traces (dicts or plotly objects) and layout keywords."""
    return go.Figure(data=list(traces), layout={"template": TEMPLATE, **layout})


def text(value: object) -> str:
    """A user's text, made safe for a title, legend, tick or hover, where plotly reads HTML."""
    # "%{" would start a field in a hover template, and "$" a formula in a notebook.
    return html.escape(str(value), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def translucent(colour: str, opacity: float) -> str:
    """A ``#rrggbb`` colour as ``rgba()``, for fills and bands."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def group_colours(levels: Sequence[str]) -> dict[str, str]:
    """A colour for each level: sexes, classes and genotypes keep theirs in every figure."""
    for known in (
        SEX_COLOURS,
        dict(zip(CLASS_NAMES, CLASS_COLOURS, strict=True)),
        GENOTYPE_COLOURS,
    ):
        if set(levels) <= set(known):
            return {level: known[level] for level in levels}
    return {level: PALETTE[i % len(PALETTE)] for i, level in enumerate(levels)}
