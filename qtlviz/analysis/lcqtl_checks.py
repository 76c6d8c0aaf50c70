"""Traits and settings for which two classes cannot be fitted, or would mean nothing."""

import numpy as np

from qtlviz.analysis.design import Design
from qtlviz.analysis.traits import shapes
from qtlviz.errors import InputError
from qtlviz.stats.mixture import parameter_count

FEWEST_INDIVIDUALS = 40
FEWEST_RERUNS = 19
_INDIVIDUALS_A_PARAMETER = 3
_NEARLY_ALL = 0.9


def require_fittable(design: Design) -> None:
    settings, trait = design.settings, design.settings.trait
    if settings.weights or settings.interactive:
        raise InputError(
            "The latent class scan takes no weights and no interactive covariates. "
            "Remove them, or use the standard scan."
        )
    if 0 < settings.reruns < FEWEST_RERUNS:
        raise InputError(
            f"reruns is {settings.reruns}, but a p-value of 0.05 needs at least {FEWEST_RERUNS}. "
            "Use 0 for no verdict."
        )
    rank = max(r.mean.shape[1] + r.genotypes.shape[1] for r in design.regions)
    needed = max(FEWEST_INDIVIDUALS, _INDIVIDUALS_A_PARAMETER * parameter_count(rank, 2))
    if design.n < needed:
        advice = "Remove some covariates, or use" if design.n >= FEWEST_INDIVIDUALS else "Use"
        raise InputError(
            f"{design.n} individuals are too few for two classes: with a QTL and these "
            f"covariates, '{trait}' needs at least {needed}. {advice} the standard scan."
        )
    counts = np.sort(np.unique(design.raw, return_counts=True)[1])
    if counts[-2:].sum() >= _NEARLY_ALL * design.n:
        kind = "binary" if len(counts) == 2 else "nearly binary"
        raise InputError(
            f"'{trait}' is {kind}: two values cover {counts[-2:].sum():,} of {design.n:,} "
            "individuals, so two classes would only be those values. Use the standard scan."
        )


def spike(design: Design) -> str:
    """Why tied values would pass for a class in this trait, or "" if they would not."""
    shape = shapes(design.raw[None], [design.settings.trait]).iloc[0]
    if shape["few values"]:
        return f"The trait takes only {shape['distinct']} values, and ties are not classes."
    if not shape["spike"]:
        return ""
    at_limit = shape["mode"] in (design.raw.min(), design.raw.max())
    return (
        f"{shape['mode_count']:,} of {design.n:,} values are tied at {shape['mode']:g}"
        f"{', as at the limit of an assay' if at_limit else ''}. That is a spike, not a class."
    )
