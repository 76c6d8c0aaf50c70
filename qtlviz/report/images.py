"""Figures as files fit for a journal."""

import asyncio
import io
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from plotly.graph_objects import Figure

from qtlviz.errors import InputError, listing, unknown
from qtlviz.figures import theme
from qtlviz.report.files import write_files

FORMATS = ("png", "svg", "pdf", "html")
PRESETS = {
    "single column": (85.0, 70.0),
    "one and a half columns": (114.0, 80.0),
    "double column": (174.0, 90.0),
    "slide": (254.0, 143.0),
}
"""Width and height in millimetres."""
SIZE_RANGE = (30, 500)
DPI = 600
PLOT_CONFIG = {"showSendToCloud": False, "displayModeBar": False, "responsive": True}

_MM_PER_INCH = 25.4
_CSS_PIXELS_PER_INCH = 96
_LAYOUT_PIXELS_PER_INCH = 120
"""At this density the figures' 12-pixel text prints at 7.2 points."""


Drawing = tuple[dict[str, Any], dict[str, Any]]


class NoBrowser(InputError):
    """There is no browser to draw a figure with."""


def figure_bytes(figure: Figure, format: str, width: float = 174.0, height: float = 90.0) -> bytes:
    """A figure as a file, `width` by `height` millimetres. SVG and PDF keep text as text."""
    return _files([(figure, format, width, height)])[0]


def figure_files(
    figures: Mapping[str, Figure | tuple[Figure, float]],
    formats: Sequence[str] | None = None,
    excluded: Sequence[str] = (),
) -> dict[str, bytes]:
    """Each named figure in each format, two columns wide, by file name. A figure may come with
    its height in pixels. By default they are SVG, or HTML where there is no browser."""
    if not formats:
        try:
            return figure_files(figures, ["svg"], excluded)
        except NoBrowser:
            return figure_files(figures, ["html"], excluded)
    width, usual = PRESETS["double column"]
    jobs: dict[str, tuple[Figure, str, float, float]] = {}
    for name, item in figures.items():
        figure, pixels = item if isinstance(item, tuple) else (item, 0)
        figure = with_exclusions(figure, excluded)
        height = max(usual, round(pixels / _LAYOUT_PIXELS_PER_INCH * _MM_PER_INCH))
        jobs |= {f"{name}.{format}": (figure, format, width, height) for format in formats}
    return dict(zip(jobs, _files(list(jobs.values())), strict=True))


def with_exclusions(figure: Figure, ids: Sequence[str]) -> Figure:
    """The figure with a footnote that says who was left out of it."""
    if not ids:
        return figure
    title = {
        "text": theme.text(f"Excluded: {listing(ids, 4)}"),
        "font": {"size": 10, "color": theme.MUTED},
        **{"x": 0, "xref": "container", "y": 0, "yref": "container", "yanchor": "bottom"},
        "pad": {"l": 6, "b": 6},
        "automargin": True,
    }
    return Figure(figure).update_layout(title=title)


def drawing(figure: Figure, format: str, width: float, height: float) -> Drawing:
    """The figure and the options to give to plotly.js's `toImage`, here or in a page."""
    if format not in FORMATS:
        raise unknown("figure format", format, FORMATS)
    low, high = SIZE_RANGE
    if not (low <= width <= high and low <= height <= high):
        raise InputError(
            f"A figure of {width:g} x {height:g} mm cannot be made: each side must be from "
            f"{low} to {high} mm."
        )
    content = figure.to_dict()
    for trace in content["data"]:
        if trace.get("type") == "scattergl":  # It would be a bitmap inside a vector file.
            trace["type"] = "scatter"
    return content, {
        "format": format,
        "width": round(width / _MM_PER_INCH * _LAYOUT_PIXELS_PER_INCH),
        "height": round(height / _MM_PER_INCH * _LAYOUT_PIXELS_PER_INCH),
        "scale": (DPI if format == "png" else _CSS_PIXELS_PER_INCH) / _LAYOUT_PIXELS_PER_INCH,
    }


def finished(image: bytes, format: str, width: float, height: float) -> bytes:
    """What plotly.js drew, marked with its size on paper."""
    if format == "svg":
        size = f'width="{width:g}mm" height="{height:g}mm"'.encode()
        return re.sub(rb'width="[\d.]+" height="[\d.]+"', size, image, count=1)
    return _with_dpi(image) if format == "png" else image


def save_figure(
    figure: Figure, path: str | Path, size: str | tuple[float, float] = "double column"
) -> Path:
    """Write a figure in the format that the path ends in. `size` is a preset or millimetres."""
    path = Path(path)
    if isinstance(size, str) and size not in PRESETS:
        raise unknown("figure size", size, PRESETS)
    sides = PRESETS[size] if isinstance(size, str) else size
    content = figure_bytes(figure, path.suffix.lower().lstrip("."), *sides)
    return write_files(path.parent, {path.name: content})[0]


def _files(jobs: list[tuple[Figure, str, float, float]]) -> list[bytes]:
    drawings = [drawing(*job) for job in jobs]
    static = [item for item in drawings if item[1]["format"] != "html"]
    images = iter(_render(static) if static else [])
    files = []
    for (figure, format, width, height), (_, options) in zip(jobs, drawings, strict=True):
        if format == "html":
            sides = {f"default_{side}": f"{options[side]}px" for side in ("width", "height")}
            files.append(figure.to_html(config=PLOT_CONFIG, **sides).encode())
        else:
            files.append(finished(next(images), format, width, height))
    return files


def _render(drawings: list[Drawing]) -> list[bytes]:
    """Draw figures in one run of a headless browser."""
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    async def draw() -> list[bytes]:
        async with kaleido.Kaleido(mathjax=False) as browser:
            return [await browser.calc_fig(*item) for item in drawings]

    try:
        # On a thread of its own, because a notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, draw()).result()
    except ChromeNotFoundError as error:
        raise NoBrowser(
            "Making a PNG, SVG or PDF file needs Chrome, Chromium or Edge, and none was found. "
            "Install one, or choose HTML."
        ) from error


def _with_dpi(png: bytes) -> bytes:
    from PIL import Image

    marked = io.BytesIO()
    Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB").save(marked, "PNG", dpi=(DPI, DPI))
    return marked.getvalue()
