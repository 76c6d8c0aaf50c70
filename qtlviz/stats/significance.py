"""Genome-wide p-values from the maxima of permuted scans."""

import numpy as np

SMALLEST_P = 1e-300
_SHAPES = np.linspace(-0.4, 0.6, 101)
_SHAPE_SD = 0.15
"""A mild pull of the shape towards a Gumbel's, which matters only with few permutations."""
_LOD_SCALE = 1 / np.log(10)
"""Far out, a likelihood ratio's tail falls tenfold for each LOD, and no faster."""


class Tail:
    """The null distribution of a scan's maximum: a curve from LOD to Gumbel's reduced variate.

    The lower four fifths follow the counts. A generalized extreme value (GEV) distribution is
    fitted to the top fifth, by the likelihood of the gaps between ordered maxima, so that the
    bulk cannot bend the tail. Where the maxima run out, the curve goes on as a Gumbel's: a GEV
    with a bounded tail would give a strong QTL p = 0.
    """

    def __init__(self, maxima: np.ndarray) -> None:
        lods = np.sort(np.nan_to_num(maxima))
        count = len(lods)
        variates = _variate((np.arange(count, 0, -1) - 0.44) / (count + 0.12))
        anchor = max(0, count - 1 - int(np.clip(count // 5, 30, 500)))
        rise = variates[anchor:] - variates[anchor]
        shape, scale, gumbel_scale = _fit_gaps(np.diff(lods[anchor:]), rise)

        last_counted = _variate(np.array(min(0.5, (10 if shape < 0 else 1) / count)))
        fitted = np.linspace(0, max(last_counted - variates[anchor], 1e-6), 65)
        slopes = scale * np.exp(shape * (fitted[1:] + fitted[:-1]) / 2)
        curve = lods[anchor] + np.cumsum(slopes * np.diff(fitted))
        far = curve[-1] + 1000 * max(slopes[-1], gumbel_scale, _LOD_SCALE)

        self._lods = np.concatenate([[min(0, lods[0])], lods[: anchor + 1], curve, [far]])
        # Tied maxima get the highest p among them.
        self._lods += 1e-12 * np.arange(len(self._lods))
        beyond = variates[anchor] + np.append(fitted[1:], fitted[-1] + 1000)
        self._variates = np.concatenate([[-4], variates[: anchor + 1], beyond])

    def p(self, lod: np.ndarray | float) -> np.ndarray:
        """The chance that a permuted scan reaches `lod`. It is never 0."""
        variate = np.interp(lod, self._lods, self._variates)
        return np.maximum(-np.expm1(-np.exp(-variate)), SMALLEST_P)

    def lod(self, p: float) -> float:
        """The LOD that a permuted scan reaches with chance `p`."""
        return float(np.interp(_variate(np.array(min(p, 1 - 1e-16))), self._variates, self._lods))


def region_alpha(alpha: float, share: float) -> float:
    """The error rate for a region that has this share of the map: 1 - (1 - alpha)^share."""
    return 1.0 if alpha >= 1 else float(-np.expm1(share * np.log1p(-alpha)))


def genome_p(region_p: np.ndarray | float, share: float) -> np.ndarray:
    """The inverse of `region_alpha`: 1 - (1 - p)^(1 / share)."""
    with np.errstate(divide="ignore"):
        return -np.expm1(np.log1p(-np.asarray(region_p)) / share)


def pointwise_p(lod: np.ndarray | float, df: np.ndarray | int) -> np.ndarray:
    """The chi-square p-value of the likelihood ratio statistic, 2 ln(10) LOD."""
    from scipy.special import chdtrc

    return chdtrc(df, 2 * np.log(10) * np.asarray(lod))


def _variate(p: np.ndarray) -> np.ndarray:
    return -np.log(-np.log1p(-p))


def _fit_gaps(gaps: np.ndarray, variates: np.ndarray) -> tuple[float, float, float]:
    """The GEV's shape and scale, and the scale if the shape is 0.

    Each gap, per unit of the reduced variate t, is exponential with mean scale x exp(shape x t).
    """
    if not gaps.any():
        return 0.0, _LOD_SCALE, _LOD_SCALE
    slopes = gaps / np.diff(variates)
    middles = (variates[1:] + variates[:-1]) / 2
    scales = np.exp(-np.outer(_SHAPES, middles)) @ slopes / len(slopes)
    loglik = -len(slopes) * np.log(scales) - _SHAPES * middles.sum()
    best = np.argmax(loglik - (_SHAPES / _SHAPE_SD) ** 2 / 2)
    return float(_SHAPES[best]), float(scales[best]), float(slopes.mean())
