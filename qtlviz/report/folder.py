"""A scan as a folder of tables, figures and a report."""

import json
from collections.abc import Sequence
from pathlib import Path

from qtlviz.analysis.lcqtl_result import LcqtlResult
from qtlviz.analysis.result import ScanResult
from qtlviz.report import contents
from qtlviz.report.code import Source
from qtlviz.report.files import csv_text, write_files
from qtlviz.report.html import report
from qtlviz.report.images import figure_files
from qtlviz.version import __version__

_FORMAT_VERSION = 1


def write_results(
    result: ScanResult,
    folder: str | Path,
    *,
    alpha: float = 0.05,
    formats: Sequence[str] | None = None,
    source: Source | None = None,
) -> list[Path]:
    """Write lod.csv, peaks.csv and the other tables, settings.json, figures and report.html.

    `formats` are those of the figures: by default SVG, or HTML where there is no browser.
    """
    frames = {"lod": result.lod}
    frames |= {name: table.frame for name, table in contents.tables(result, alpha).items()}
    if isinstance(result, LcqtlResult) and result.classes is not None:
        frames["classes"] = result.posterior.join(result.assigned).rename_axis("id")
    texts = {f"{name}.csv": csv_text(frame) for name, frame in frames.items()}
    texts["settings.json"] = settings_json(result)
    texts["report.html"] = report(result, source, alpha=alpha)
    # The numbers go first, so that a figure that cannot be drawn does not lose them.
    written = write_files(folder, texts)
    shown = contents.figures(result, alpha)
    sized = {name: (item.figure, item.height) for name, item in shown.items()}
    return written + write_files(folder, figure_files(sized, formats, result.settings.exclude))


def settings_json(result: ScanResult) -> str:
    """All that decided a scan, exclusions included, to keep beside its tables."""
    record = {
        "format": _FORMAT_VERSION,
        "qtlviz": __version__,
        "data_sha256": result.cross.fingerprint,
        "settings": vars(result.settings),
    }
    return json.dumps(record, indent=2, ensure_ascii=False) + "\n"
