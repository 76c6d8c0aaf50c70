"""Figures as files fit for a journal."""

import io
import re
from pathlib import Path
from typing import TYPE_CHECKING

from qtlviz.errors import InputError, unknown
from qtlviz.report.files import write_files

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

FORMATS = ("png", "svg", "pdf", "html")
PRESETS = {
    "single column": (85.0, 70.0),
    "one and a half columns": (114.0, 80.0),
    "double column": (174.0, 90.0),
    "slide": (254.0, 143.0),
}
"""Width and height in millimetres."""
DPI = 600
PLOT_CONFIG = {"showSendToCloud": False, "displaylogo": False, "responsive": True}

_MM_PER_INCH = 25.4
_CSS_PIXELS_PER_INCH = 96
_LAYOUT_PIXELS_PER_INCH = 120
"""At this density the figures' 12-pixel text prints at 7.2 points."""
_SIZE_RANGE = (30, 500)


def figure_bytes(
    figure: "Figure", format: str, width: float = 174.0, height: float = 90.0
) -> bytes:
    """A figure as a file, `width` by `height` millimetres. SVG and PDF keep text as text."""
    if format not in FORMATS:
        raise unknown("figure format", format, FORMATS)
    low, high = _SIZE_RANGE
    if not (low <= width <= high and low <= height <= high):
        raise InputError(
            f"A figure of {width:g} x {height:g} mm cannot be made: each side must be from "
            f"{low} to {high} mm."
        )
    pixels = [round(side / _MM_PER_INCH * _LAYOUT_PIXELS_PER_INCH) for side in (width, height)]
    if format == "html":
        sides = {"default_width": f"{pixels[0]}px", "default_height": f"{pixels[1]}px"}
        return figure.to_html(config=PLOT_CONFIG, include_plotlyjs=True, **sides).encode()

    density = DPI if format == "png" else _CSS_PIXELS_PER_INCH
    image = _render(figure, format, *pixels, scale=density / _LAYOUT_PIXELS_PER_INCH)
    if format == "svg":
        size = f'width="{width:g}mm" height="{height:g}mm"'.encode()
        return re.sub(rb'width="[\d.]+" height="[\d.]+"', size, image, count=1)
    return _with_dpi(image) if format == "png" else image


def save_figure(
    figure: "Figure", path: str | Path, size: str | tuple[float, float] = "double column"
) -> Path:
    """Write a figure in the format that the path ends in. `size` is a preset or millimetres."""
    path = Path(path)
    if isinstance(size, str) and size not in PRESETS:
        raise unknown("figure size", size, PRESETS)
    sides = PRESETS[size] if isinstance(size, str) else size
    content = figure_bytes(figure, path.suffix.lower().lstrip("."), *sides)
    return write_files(path.parent, {path.name: content})[0]


def _render(figure: "Figure", format: str, width: int, height: int, scale: float) -> bytes:
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    content = figure.to_dict()
    for trace in content["data"]:
        if trace.get("type") == "scattergl":  # It would be a bitmap inside a vector file.
            trace["type"] = "scatter"
    options = {"format": format, "width": width, "height": height, "scale": scale}
    try:
        return kaleido.calc_fig_sync(content, options, kopts={"mathjax": False})
    except ChromeNotFoundError as error:
        raise InputError(
            f"Making a {format.upper()} file needs Chrome, Chromium or Edge, and none was found. "
            "Install one, or choose HTML."
        ) from error


def _with_dpi(png: bytes) -> bytes:
    from PIL import Image

    marked = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(marked, "PNG", dpi=(DPI, DPI))
    return marked.getvalue()
