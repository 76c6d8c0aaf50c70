"""The three explanations of a trait, fitted at the same loci and set side by side."""

from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from qtlviz.analysis.lcqtl_result import ALPHA, MODERATE, LcqtlResult
from qtlviz.analysis.wording import joined, p_text, place
from qtlviz.errors import InputError, listing
from qtlviz.stats import dglm, linear
from qtlviz.stats.mixture import aicc, parameter_count
from qtlviz.stats.mixture_fit import TwoClassFit, fit_two_classes

MODELS = ("Standard", "Mean and variance", "Two classes")
_MOST_FOR_SHAPIRO = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    places: tuple[str, ...]
    """The QTL that all three models have."""
    table: pd.DataFrame
    """model, parameters, loglik, aicc, behind (the best AICc), and for the residuals skewness,
    kurtosis (excess), shapiro_p and dagostino_p. NaN marks a fit that did not converge."""
    residuals: pd.DataFrame
    """By ID, a column for each model: standard normal if that model is right."""
    quantiles: pd.DataFrame
    """The sorted residuals, with a normal's `expected` quantiles and their 95% `low` and `high`."""

    def finding(self) -> str:
        """The result in plain words."""
        best, second = (row for _, row in self.table.sort_values("behind").head(2).iterrows())
        where = f"With QTL on {joined(self.places)}" if self.places else "With no QTL"
        fit = f"'{best['model']}' fits best, by {second['behind']:.1f} in AICc"
        if len(failed := self.table.loc[self.table["loglik"].isna(), "model"]):
            return f"{where}, the fit of {listing(failed)} did not converge."
        if second["behind"] < MODERATE:
            fit = f"'{best['model']}' and '{second['model']}' fit about equally well"
        if np.isnan(p := best["shapiro_p"]):
            return f"{where}, {fit}."
        shape = "are not normal" if p <= ALPHA else "pass for normal"
        return f"{where}, {fit}. The best fit's residuals {shape} (Shapiro-Wilk {p_text(p)})."

    def __repr__(self) -> str:
        return (
            f"{self.finding()}\n{self.table.to_string(index=False, float_format='{:.4g}'.format)}"
        )

    def _repr_html_(self) -> str:
        table = self.table.to_html(index=False, float_format="{:.4g}".format)
        return f'<div class="tex2jax_ignore"><p>{escape(self.finding())}</p>{table}</div>'


def compare_explanations(result: LcqtlResult) -> Comparison:
    """Fit a shift in the mean, a change in mean and variance, and two classes at `result.qtl`.

    The mean-variance model has the covariates and every QTL in its variance too.
    """
    if not isinstance(result, LcqtlResult):
        raise InputError("The comparison needs the result of a latent class scan (scan_lcqtl).")
    model, y = result.model, result.design.y
    assert result.classes is not None
    standard = linear.fit(y, model.matrix)
    spread = dglm.fit(y, model.matrix, model.matrix)
    mixed = fit_two_classes(y, model.matrix, result.classes.fit.solution)
    fits = [
        (parameter_count(standard.rank, 1), standard.loglik),
        (spread.rank, spread.loglik),
        (mixed.parameters, mixed.loglik),
    ]
    columns = [
        (y - standard.fitted) / np.sqrt(standard.rss / len(y)),
        (y - spread.fitted) / spread.sd,
        _quantile_residuals(mixed),
    ]
    for index, fit in ((1, spread), (2, mixed)):
        if not fit.converged:
            fits[index], columns[index] = (fits[index][0], np.nan), np.full(len(y), np.nan)
    residuals = pd.DataFrame(dict(zip(MODELS, columns, strict=True)), result.design.ids)
    table = pd.DataFrame(fits, columns=["parameters", "loglik"])
    table.insert(0, "model", MODELS)
    table["aicc"] = [aicc(loglik, parameters, len(y)) for parameters, loglik in fits]
    table["behind"] = table["aicc"] - table["aicc"].min()
    return Comparison(
        places=tuple(place(*row) for row in model.qtl[["chr", "pos"]].itertuples(index=False)),
        table=table.join(pd.DataFrame(map(_normality, columns))),
        residuals=residuals,
        quantiles=_quantiles(residuals),
    )


def _quantile_residuals(fit: TwoClassFit) -> np.ndarray:
    """Each value's quantile in its own fitted mixture, as a normal deviate (Dunn and Smyth 1996).

    Residuals from the assigned class would look too tidy, since the class was chosen to suit them.
    """
    from scipy.special import ndtr, ndtri

    z = (fit.y - fit.means) / fit.sds[:, None]
    below, above = fit.shares @ ndtr(z), fit.shares @ ndtr(-z)
    return np.sign(above - below) * ndtri(np.minimum(below, above).clip(min=1e-300))


def _normality(residuals: np.ndarray) -> dict[str, float]:
    from scipy import stats

    testable = len(residuals) <= _MOST_FOR_SHAPIRO
    return {
        "skewness": stats.skew(residuals),
        "kurtosis": stats.kurtosis(residuals),
        "shapiro_p": stats.shapiro(residuals).pvalue if testable else np.nan,
        "dagostino_p": stats.normaltest(residuals).pvalue,
    }


def _quantiles(residuals: pd.DataFrame) -> pd.DataFrame:
    from scipy.special import betaincinv, ndtri

    # The i-th smallest of n uniform values follows a beta distribution.
    order = np.arange(1, len(residuals) + 1)
    levels = {"expected": 0.5, "low": 0.025, "high": 0.975}
    normal = {name: ndtri(betaincinv(order, order[::-1], level)) for name, level in levels.items()}
    return pd.DataFrame(np.sort(residuals, axis=0), columns=residuals.columns).assign(**normal)
