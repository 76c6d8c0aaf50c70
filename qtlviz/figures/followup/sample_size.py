"""Power against sample size."""

import plotly.graph_objects as go

from qtlviz.analysis.followup.sample_size import SampleSize
from qtlviz.analysis.power import POWER_TESTS
from qtlviz.figures import theme


def power_figure(answer: SampleSize) -> go.Figure:
    """A curve for the standard scan and for each of the DGLM's tests."""
    traces = []
    for test in POWER_TESTS:
        name = theme.TEST_NAMES[test] if test == "slm" else f"DGLM {theme.TEST_NAMES[test].lower()}"
        traces.append(
            {
                **{"x": answer.table["n"], "y": answer.table[test], "name": name},
                "mode": "lines+markers",
                "line": {"color": theme.TEST_COLOURS[test], "width": 2},
                "marker": {"size": 6},
                "hovertemplate": "%{y:.0%}",
            }
        )
    target = {"type": "line", "x0": 0, "x1": 1, "xref": "paper", "layer": "below"}
    line = {"color": theme.MUTED, "width": 1, "dash": "dash"}
    return theme.figure(
        traces,
        xaxis={"title": {"text": "Individuals"}, "rangemode": "tozero"},
        yaxis={
            "title": {"text": f"Power at pointwise p ≤ {answer.curve.alpha:g}"},
            "range": [0, 1.03],
            "tickformat": ".0%",
        },
        shapes=[{**target, "y0": answer.target, "y1": answer.target, "line": line}],
        hovermode="x unified",
    )
