"""The figures and tables that stand for a scan, in a report or in a folder."""

from typing import NamedTuple

import pandas as pd

from qtlviz.analysis.lcqtl_result import LcqtlResult
from qtlviz.analysis.locus import LATENT_CLASS, at_locus, top_locus
from qtlviz.analysis.result import ScanResult
from qtlviz.figures.class_set import Shown, class_figures
from qtlviz.figures.locus import genotype_figure, mean_sd_figure


class Table(NamedTuple):
    title: str
    frame: pd.DataFrame


def figures(result: ScanResult, alpha: float = 0.05) -> dict[str, Shown]:
    """The genome scan, the evidence at its best locus, and any classes, by file name."""
    classes = isinstance(result, LcqtlResult) and result.has_classes
    locus = at_locus(result, *top_locus(result), LATENT_CLASS if classes else None)
    threshold = f" Dashes mark the {100 * alpha:g}% genome-wide thresholds." * bool(result.maxima)
    shown = {
        "scan": Shown(
            "Genome scan", f"The LOD at each locus.{threshold}", result.plot(alpha=alpha), 360
        ),
        "genotypes": Shown(
            f"Everyone on {locus.place}",
            "Bars are means with one standard error. Open circles are uncertain genotypes.",
            genotype_figure(locus),
            340,
        ),
        "mean-sd": Shown(
            f"Mean and spread on {locus.place}",
            "Each genotype's mean and standard deviation, with one standard error.",
            mean_sd_figure(locus),
            340,
        ),
    }
    if isinstance(result, LcqtlResult) and result.classes is not None:
        shown |= class_figures(result)
    return shown


def tables(result: ScanResult, alpha: float = 0.05) -> dict[str, Table]:
    """The short tables, by file name. A scan without permutations has none."""
    found = {}
    if result.maxima:
        found["peaks"] = Table(f"Peaks at a genome-wide p of {alpha:g}", result.peaks(alpha))
        found["thresholds"] = Table("LOD thresholds", result.thresholds(alpha).reset_index())
    if isinstance(result, LcqtlResult) and result.classes is not None:
        found["qtl"] = Table("The chosen model's QTL", result.qtl)
        found["class-peaks"] = Table("Peaks within each class", result.class_peaks(alpha))
        found["coefficients"] = Table("Effects by class", result.classes.coefficients)
    return found
