"""The genome scan before and after allowing for the QTL of a multiple-QTL model."""

import numpy as np
import plotly.graph_objects as go

from qtlviz.analysis.design import AUTOSOME
from qtlviz.analysis.followup.multiple_qtl import MultipleQtl
from qtlviz.figures import theme
from qtlviz.figures.genome_axis import GenomeAxis


def profiles_figure(answer: MultipleQtl) -> go.Figure:
    """Each locus alone, and with the model's other QTL held."""
    axis, qtl = GenomeAxis(answer.curves), answer.table
    curves = [("alone", "Each locus alone", theme.TEST_COLOURS["slm"], 1.2)]
    if len(qtl):
        curves.append(("given", "With the other QTL held", theme.ACCENT, 1.8))
    traces = [
        {
            "type": "scatter",
            **axis.curve(answer.curves[column]),
            "customdata": axis.joined(answer.curves["pos"].to_numpy()),
            "name": name,
            "mode": "lines",
            "line": {"color": colour, "width": width},
            "hovertemplate": "%{customdata:.1f} cM<br>LOD %{y:.2f}<extra></extra>",
        }
        for column, name, colour, width in curves
    ]
    if len(qtl):
        chosen = {
            "type": "scatter",
            "x": axis.x(qtl["chr"], qtl["pos"]),
            "y": qtl["lod"].to_numpy(),
            "text": [theme.text(name) for name in qtl["marker"]],
            "name": "QTL in the model",
            "mode": "markers",
            "marker": {
                "color": theme.ACCENT,
                "size": 9,
                "line": {"color": theme.PAPER, "width": 1},
            },
            "hovertemplate": "Near %{text}<br>Drop-one LOD %{y:.2f}<extra></extra>",
            "cliponaxis": False,
        }
        traces.append(chosen)
    for region, lod in answer.thresholds.items():
        names = [n for n in axis.names if n != "X" or len(answer.thresholds) == 1]
        edges = np.array([axis.span(name) for name in (names if region == AUTOSOME else ["X"])])
        threshold = {
            "type": "scatter",
            "x": [edges.min(), edges.max()],
            "y": [lod, lod],
            "name": "5% threshold",
            "mode": "lines",
            "line": {"color": theme.MUTED, "width": 1, "dash": "dash"},
            "hoverinfo": "skip",
            "showlegend": region == next(iter(answer.thresholds)),
        }
        traces.append(threshold)
    return theme.figure(
        traces,
        xaxis=axis.layout(),
        yaxis={"title": {"text": "LOD"}, "rangemode": "tozero"},
        shapes=axis.bands(),
    )
