"""A peak's LOD on each scale."""

import plotly.graph_objects as go

from qtlviz.analysis.followup.scales import ScaleComparison
from qtlviz.analysis.wording import p_text
from qtlviz.figures import theme


def lods_figure(answer: ScaleComparison) -> go.Figure:
    """A bar for each scale and test, solid where it passes its own threshold, which is ticked."""
    table, scales = answer.table.dropna(subset="lod"), list(answer.table["scale"].unique())
    traces, ticks = [], []
    for test, rows in table.groupby("test", sort=False):
        colour = theme.TEST_COLOURS[str(test)]
        slots = table.groupby("scale")["test"].agg(list)[rows["scale"]]
        width = 0.76 / max(map(len, slots), default=1) if len(answer.peak.tests) > 1 else 0.5
        x = [
            scales.index(scale) + width * (tests.index(test) - (len(tests) - 1) / 2)
            for scale, tests in slots.items()
        ]
        fills = [colour if p <= 0.05 else theme.translucent(colour, 0.3) for p in rows["p_genome"]]
        name = theme.TEST_NAMES[str(test)]
        bars = {
            "type": "bar",
            "x": x,
            "y": rows["lod"].to_numpy(),
            "width": 0.9 * width,
            "customdata": [theme.text(p_text(p)) for p in rows["p_genome"]],
            "marker": {"color": fills, "line": {"width": 0}},
            "hovertemplate": f"{name} LOD %{{y:.2f}}<br>Genome-wide %{{customdata}}<extra></extra>",
            "showlegend": False,
        }
        key = {"color": colour, "symbol": "square", "size": 11}
        traces += [bars, {"x": [None], "y": [None], "mode": "markers", "marker": key, "name": name}]
        for centre, lod in zip(x, rows["threshold"], strict=True):
            ticks += [(centre - width / 2, lod), (centre + width / 2, lod), (None, None)]
    thresholds = {
        "x": [x for x, _ in ticks],
        "y": [y for _, y in ticks],
        "name": "5% threshold",
        "mode": "lines",
        "line": {"color": theme.INK, "width": 1.5},
        "hovertemplate": "Threshold %{y:.2f}<extra></extra>",
    }
    refusal = {
        "y": 0,
        "yanchor": "bottom",
        "text": "not<br>allowed",
        "font": {"color": theme.MUTED},
    }
    return theme.figure(
        [*traces, thresholds],
        xaxis={
            "tickvals": list(range(len(scales))),
            "ticktext": scales,
            "ticks": "",
            "range": [-0.5, len(scales) - 0.5],
        },
        yaxis={"title": {"text": f"LOD on {theme.text(answer.peak.place)}"}, "rangemode": "tozero"},
        annotations=[
            {"x": i, **refusal} for i, name in enumerate(scales) if name not in set(table["scale"])
        ],
        barmode="overlay",
    )
