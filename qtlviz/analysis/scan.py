"""The three scans, as they are called from Python."""

import threading
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from qtlviz.analysis.result import ScanResult
from qtlviz.analysis.settings import Settings
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.runtime.monitor import Progress, watching
from qtlviz.runtime.pool import single_threaded_blas

if TYPE_CHECKING:
    from qtlviz.analysis.dglm import DglmResult
    from qtlviz.analysis.lcqtl import LcqtlResult


def scan(
    cross: Cross,
    settings: Settings,
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> ScanResult:
    """Run the scan that `settings` describes.

    `progress` is called with the fraction done and a label. Setting `cancel` raises `Cancelled`.
    """
    if not isinstance(cross, Cross):
        raise InputError(
            f"A scan needs a Cross, not a {type(cross).__name__}. Make one with read_cross()."
        )
    if settings.family != "gaussian" and settings.method != "dglm":
        raise InputError(f"Only the mean-variance scan (dglm) has a {settings.family} family.")
    method = import_module(f"qtlviz.analysis.{settings.method}")
    with watching(progress, cancel) as monitor, single_threaded_blas():
        return method.run(cross, settings, monitor)


def scan_slm(cross: Cross, trait: str, **options: Any) -> ScanResult:
    """The standard scan, for QTL that shift the mean.

    Options: covariates, interactive, transform, exclude, step, permutations, seed, categorical,
    strata, weights, error_prob, map_function, chromosomes (see `Settings`), progress and cancel.
    """
    return _scan_with(cross, trait, "slm", **options)


def scan_dglm(cross: Cross, trait: str, **options: Any) -> "DglmResult":
    """The mean-variance scan, for QTL that change the mean, the variance or both.

    Takes the options of `scan_slm`, and variance_covariates and family.
    """
    return cast("DglmResult", _scan_with(cross, trait, "dglm", **options))


def scan_lcqtl(cross: Cross, trait: str, **options: Any) -> "LcqtlResult":
    """The latent class scan, for hidden classes with QTL of their own.

    Takes the options of `scan_slm` except interactive and weights, and reruns and max_qtl.
    """
    return cast("LcqtlResult", _scan_with(cross, trait, "lcqtl", **options))


def _scan_with(
    cross: Cross,
    trait: str,
    method: str,
    /,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> ScanResult:
    settings = Settings.from_dict({**options, "trait": trait, "method": method})
    return scan(cross, settings, progress=progress, cancel=cancel)
