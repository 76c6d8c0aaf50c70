"""Standard, mean-variance and latent class QTL mapping in experimental crosses."""

from importlib import import_module
from typing import Any

from qtlviz.errors import Cancelled, InputError
from qtlviz.version import __version__

# Each public name is imported on first use, so that `qtlviz --help` need not load numpy.
_PUBLIC = {
    "Cross": "cross.cross",
    "Settings": "analysis.settings",
    "Qtl": "cross.simulate",
    "apply_remedies": "analysis.remedies",
    "check": "analysis.checks.report",
    "scenario": "cross.scenarios",
    "simulate_cross": "cross.simulate",
    "save_figure": "report.images",
    "save_report": "report.html",
    "write_results": "report.folder",
    "at_locus": "analysis.locus",
    "dashboard": "ui.server",
    "cross_from_frames": "io.frames",
    "read_cross": "io.read",
    "read_table": "io.frames",
    "write_csv": "io.write",
    "write_qtl2": "io.write",
    "lesson": "cross.lessons",
    "search_factors": "analysis.factors",
    "compare_explanations": "analysis.explanations",
    "class_figures": "figures.class_set",
    "QtlModel": "analysis.power",
    "choose_peak": "analysis.followup.peak",
    "compare_scales": "analysis.followup.scales",
    "multiple_qtl": "analysis.followup.multiple_qtl",
    "peak_effects": "analysis.followup.effects",
    "peak_influence": "analysis.followup.influence",
    "peak_model": "analysis.followup.sample_size",
    "position_intervals": "analysis.followup.position",
    "sample_size": "analysis.followup.sample_size",
    "variance_covariates": "analysis.followup.variance_covariates",
    "scan": "analysis.scan",
    "scan_dglm": "analysis.scan",
    "scan_lcqtl": "analysis.scan",
    "scan_slm": "analysis.scan",
    "triage": "analysis.triage.run",
}
_MODULES = {
    "datasets": "io.datasets",
}

__all__ = ["Cancelled", "InputError", "__version__"]
__all__ += [*_PUBLIC, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"qtlviz.{_MODULES[name]}")
    if name in _PUBLIC:
        return getattr(import_module(f"qtlviz.{_PUBLIC[name]}"), name)
    raise AttributeError(f"module 'qtlviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
