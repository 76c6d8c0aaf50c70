"""Titles for the panels of a figure that has several."""

from typing import Any


def heading(title: str, x: float, y: float, rest: str = "") -> dict[str, Any]:
    """An annotation that sits on the panel whose top left corner is at (x, y) of the figure."""
    anchors = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {"text": f"<b>{title}</b>{rest}", "x": x, "y": y, **anchors}
