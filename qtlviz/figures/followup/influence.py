"""Who a peak rests on."""

from typing import Any

import plotly.graph_objects as go

from qtlviz.analysis.followup.influence import Influence
from qtlviz.figures import theme


def support_figure(answer: Influence, marked: tuple[str, ...] = ()) -> go.Figure:
    """Each individual's value against the LOD that is lost without it.

    `marked` are IDs to ring. Each point's `customdata` is its ID.
    """
    people = answer.table
    traces: list[dict[str, Any]] = []
    for name, genotype in answer.genotypes.items():
        rows = people[people["genotype"] == name]
        traces.append(
            {
                **{"x": rows["value"], "y": rows["support"], "customdata": rows["id"].tolist()},
                "text": [theme.text(i) for i in rows["id"]],
                "name": theme.text(name),
                "mode": "markers",
                "marker": {"color": theme.GENOTYPE_COLOURS[genotype], "size": 7, "opacity": 0.8},
                "hovertemplate": "<b>%{text}</b><br>Value %{x:.4g}<br>Adds %{y:.2f}<extra></extra>",
            }
        )
    if len(rings := people[people["id"].isin([*answer.drivers, *marked])]):
        middle = (people["value"].min() + people["value"].max()) / 2
        traces.append(
            {
                **{"x": rings["value"], "y": rings["support"], "mode": "markers+text"},
                "text": [theme.text(i) if i in answer.drivers else "" for i in rings["id"]],
                "textposition": [
                    "middle right" if value < middle else "middle left" for value in rings["value"]
                ],
                "marker": {"symbol": "circle-open", "size": 14, "color": theme.INK},
                **{"showlegend": False, "hoverinfo": "skip"},
            }
        )
    return theme.figure(
        traces,
        xaxis={"title": {"text": theme.text(answer.label)}},
        yaxis={"title": {"text": "LOD lost without the individual"}, "zeroline": True},
        dragmode="select",
    )


def removals_figure(answer: Influence) -> go.Figure:
    """The LOD as the individual that adds most is removed, again and again."""
    steps, peak = answer.removals, answer.peak
    colour = theme.TEST_COLOURS[peak.test]
    labels = ["Everyone", *(f"Also without {theme.text(i)}" for i in steps["id"].iloc[1:])]
    traces = [
        {
            **{"x": steps["removed"], "y": steps["lod"], "text": labels},
            "name": f"{theme.TEST_NAMES[peak.test]} LOD",
            "mode": "lines+markers",
            "line": {"color": colour, "width": 2},
            "marker": {"size": 8},
            "hovertemplate": "%{text}<br>LOD %{y:.2f}<extra></extra>",
        }
    ]
    return theme.figure(
        traces,
        xaxis={"title": {"text": "Individuals removed"}, "dtick": 1},
        yaxis={"title": {"text": f"{theme.TEST_NAMES[peak.test]} LOD"}, "rangemode": "tozero"},
    )
