"""What a QTL does: means and SDs by genotype, and its effects along the chromosome."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qtlviz.analysis.followup.effects import Effects
from qtlviz.figures import locus, theme
from qtlviz.figures.genome_axis import GenomeAxis

_PART_TITLES = {"mean": "Effect on the mean", "log mean": "Effect on the log mean"}


def mean_sd_figure(answer: Effects) -> go.Figure:
    """The model-free plot beside the model's, on the same axes, with the standard scan's SD."""
    observed = locus.mean_sd_figure(answer.observed)
    modelled = locus.mean_sd_figure(replace(answer.observed, summary=answer.groups))
    observed.update_traces(legendgroup=None)
    modelled.update_traces(xaxis="x2", yaxis="y2", showlegend=False)
    for index, pair in enumerate(zip(observed.data, modelled.data, strict=True)):
        for trace in pair:
            trace.update(legendgroup=str(index))
    observed.update_traces(showlegend=len(observed.data) > 1)
    single = {"color": theme.TEST_COLOURS["slm"], "width": 1.5, "dash": "dash"}
    key = {"x": [None], "y": [None], "mode": "lines", "line": single}
    level = {"type": "line", "x0": 0, "x1": 1, "y0": answer.single_sd, "y1": answer.single_sd}
    heading = {"x": 0.02, "y": 1, "xanchor": "left", "yref": "paper", "font": {"size": 13}}
    x = {"title": observed.layout.xaxis.title}
    return theme.figure(
        [*observed.data, *modelled.data, {**key, "name": "The standard scan's single SD"}],
        xaxis={**x, "domain": [0, 0.485]},
        xaxis2={**x, "domain": [0.515, 1], "matches": "x", "anchor": "y2"},
        yaxis={"title": observed.layout.yaxis.title, "domain": [0, 0.92]},
        yaxis2={"matches": "y", "anchor": "x2", "showticklabels": False, "domain": [0, 0.92]},
        shapes=[{**level, "xref": "x2 domain", "yref": "y2", "line": single, "layer": "below"}],
        annotations=[
            {**heading, "xref": "x domain", "text": "<b>Model-free</b>"},
            {**heading, "xref": "x2 domain", "text": "<b>Model-based</b>"},
        ],
        showlegend=True,
    )


def along_figure(answer: Effects) -> go.Figure:
    """Each QTL term's estimate along the chromosome, in a band of one standard error."""
    along, peak = answer.along, answer.peak
    parts, terms = list(along["part"].unique()), list(along["term"].unique())
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    for index, part in enumerate(parts):
        suffix = str(index + 1) if index else ""
        top = 1 - index * 1.06 / len(parts)
        layout[f"yaxis{suffix}"] = {
            "title": {"text": _PART_TITLES.get(part, f"On the {part}")},
            "domain": [max(top - (1.06 / len(parts) - 0.06), 0), top],
            "zeroline": True,
        }
        for term, rows in along[along["part"] == part].groupby("term", sort=False):
            colour = theme.PALETTE[terms.index(term) % len(theme.PALETTE)]
            shared = {"yaxis": f"y{suffix}", "legendgroup": str(terms.index(term))}
            line = {
                **{"x": rows["pos"], "y": rows["estimate"], "customdata": rows["se"], **shared},
                "name": theme.text(term),
                "mode": "lines" if len(rows) > 1 else "markers",
                "line": {"color": colour, "width": 2},
                "showlegend": index == 0,
                "hovertemplate": "%{x:.1f} cM<br>%{y:.3g} ± %{customdata:.2g}<extra></extra>",
            }
            traces += [{**_band(rows, colour), **shared}, line]
    axis = GenomeAxis(along[["pos"]].assign(chr=peak.chr).sort_values("pos"), peak.chr)
    here = {"type": "line", "x0": peak.pos, "x1": peak.pos, "y0": 0, "y1": 1, "yref": "paper"}
    return theme.figure(
        traces,
        xaxis={**axis.layout(), "anchor": traces[-1]["yaxis"]},
        shapes=[{**here, "line": {"color": theme.MUTED, "width": 1, "dash": "dot"}}],
        showlegend=True,
        **layout,
    )


def _band(rows: pd.DataFrame, colour: str) -> dict[str, Any]:
    """An outline for each stretch where the term could be estimated."""
    values = rows[["pos", "estimate", "se"]].to_numpy()
    x: list[float] = []
    y: list[float] = []
    for stretch in np.split(values, np.flatnonzero(np.isnan(values[:, 2]))):
        pos, estimate, se = stretch[~np.isnan(stretch[:, 2])].T
        x += [*pos, *pos[::-1], np.nan]
        y += [*(estimate + se), *(estimate - se)[::-1], np.nan]
    return {
        **{"x": np.array(x), "y": np.array(y), "mode": "none", "fill": "toself"},
        "fillcolor": theme.translucent(colour, 0.15),
        **{"showlegend": False, "hoverinfo": "skip"},
    }
