"""How the residual spread differs between the groups of each covariate."""

import numpy as np
import plotly.graph_objects as go

from qtlviz.analysis.followup.variance_covariates import VarianceCovariates
from qtlviz.figures import theme

_STAGGER = 0.1


def spread_figure(answer: VarianceCovariates) -> go.Figure:
    """A row for each covariate, with a point for each of its groups and the extremes named."""
    names = list(answer.table["covariate"])
    traces = []
    for index, name in enumerate(names):
        levels = answer.levels[answer.levels["covariate"] == name].sort_values("relative_sd")
        colour = theme.TEST_COLOURS["vqtl" if name in answer.significant else "slm"]
        # Staggered, so that the bars of similar groups do not hide each other.
        offsets = np.linspace(-_STAGGER, _STAGGER, len(levels))
        traces.append(
            {
                **{"x": levels["relative_sd"], "y": index + offsets, "customdata": levels["n"]},
                "text": [theme.text(level) for level in levels["level"]],
                "name": theme.text(name),
                "mode": "markers+text",
                "texttemplate": ["%{text}" if abs(o) == _STAGGER else " " for o in offsets],
                "textposition": ["top center" if o <= 0 else "bottom center" for o in offsets],
                "textfont": {"size": 11, "color": theme.MUTED},
                "marker": {"color": colour, "size": 9},
                "error_x": {"array": levels["se"], "color": colour, "thickness": 1.3, "width": 0},
                "hovertemplate": "<b>%{text}</b> (n = %{customdata})<br>%{x:.2f}<extra></extra>",
                "cliponaxis": False,
            }
        )
    same = {"type": "line", "x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    return theme.figure(
        traces,
        xaxis={"title": {"text": "Residual SD, relative to everyone's"}},
        yaxis={
            "tickvals": list(range(len(names))),
            "ticktext": [theme.text(name) for name in names],
            "range": [len(names) - 0.5, -0.5],
            "showgrid": False,
        },
        shapes=[{**same, "line": {"color": theme.RULE, "width": 1}}],
        margin={"t": 8},
        showlegend=False,
    )
