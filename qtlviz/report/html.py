"""One HTML file that holds a whole analysis and opens offline."""

from dataclasses import replace
from pathlib import Path, PurePath

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from qtlviz.analysis.result import METHOD_NAMES, ScanResult
from qtlviz.figures import theme
from qtlviz.report import contents
from qtlviz.report.code import Source, as_command, as_python
from qtlviz.report.files import write_files
from qtlviz.report.images import PLOT_CONFIG
from qtlviz.report.methods import citations, methods_paragraph

_HEADINGS = {
    "test": "Test",
    "chr": "Chr",
    "pos": "Position (cM)",
    "marker": "Nearest marker",
    "lod": "LOD",
    "p_genome": "Genome-wide p",
    "lo": "From (cM)",
    "hi": "To (cM)",
    "autosome": "Autosomes",
    "x": "X",
    "se": "SE",
}
_DIGITS = {"pos": ".1f", "lo": ".1f", "hi": ".1f", "lod": ".2f", "p_genome": ".2g"}


def report(result: ScanResult, source: Source | None = None, *, alpha: float = 0.05) -> str:
    """The finding, figures, tables and methods of a scan, and with `source` the code for it."""
    template = jinja2.Template(
        Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8"), autoescape=True
    )
    figures = {
        name: item._replace(
            figure=item.figure.to_html(
                config=PLOT_CONFIG,
                include_plotlyjs=False,
                full_html=False,
                default_height=f"{item.height}px",
                div_id=name,
            )
        )
        for name, item in contents.figures(result, alpha).items()
    }
    shared = source and _without_folders(source)
    return template.render(
        result=result,
        method=METHOD_NAMES[result.settings.method],
        figures=figures,
        tables={title: _cells(frame) for title, frame in contents.tables(result, alpha).values()},
        methods=methods_paragraph(result),
        citations=citations(result),
        code=[write(shared, result.settings) for write in (as_python, as_command)]
        if shared
        else [],
        plotly=get_plotlyjs(),
        theme=theme,
    )


def save_report(result: ScanResult, path: str | Path, *, alpha: float = 0.05) -> Path:
    """Write a scan's report to an HTML file."""
    return write_files(Path(path).parent, {Path(path).name: report(result, alpha=alpha)})[0]


def _without_folders(source: Source) -> Source:
    """A report gets passed around, so it names the files but not where they lay."""

    def bare(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"./{PurePath(path).name}" for path in paths)

    return replace(source, files=bare(source.files), tables=bare(source.tables))


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    """A heading row, and then the table's rows, as text."""

    def cell(column: str, value: object) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return format(value, _DIGITS.get(column, ".3g"))
        return theme.TEST_NAMES.get(str(value), str(value)) if column == "test" else str(value)

    head = [_HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in frame.columns]
    return [head, *([cell(*item) for item in row.items()] for row in frame.to_dict("records"))]
