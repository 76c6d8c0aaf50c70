"""One two-class regression in full: coefficients, standard errors and posteriors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qtlviz.stats import mixture_starts as guesses
from qtlviz.stats.linear import basis
from qtlviz.stats.mixture import Mixture, aicc, parameter_count


@dataclass(frozen=True, eq=False)
class TwoClassFit:
    """A fit of y [n] on design [n, p]. The first class is the one with the higher mean."""

    y: np.ndarray
    design: np.ndarray
    solution: np.ndarray
    """[2, n + 2] for each class its fitted means, its share and its SD."""
    posterior: np.ndarray
    """[n, 2]"""
    loglik: float
    parameters: int
    converged: bool

    @property
    def means(self) -> np.ndarray:
        """[2, n] what each class's model predicts for everyone."""
        return self.solution[:, :-2]

    @property
    def shares(self) -> np.ndarray:
        return self.solution[:, -2]

    @property
    def sds(self) -> np.ndarray:
        return self.solution[:, -1]

    @property
    def aicc(self) -> float:
        return aicc(self.loglik, self.parameters, len(self.y))

    @property
    def coefficients(self) -> np.ndarray:
        """[2, p], with NaN for a dependent column."""
        q, to_coefficients = self._basis
        return self.means @ q @ to_coefficients.T

    @cached_property
    def covariances(self) -> np.ndarray:
        """[2, p, p] for each class's coefficients, allowing for the classes being unknown.

        The observed information is the complete data's less what is missing (Louis 1982). A
        share or a variance ratio on its bound leaves no curvature to invert, and the shares and
        SDs then count as known.
        """
        q, to_coefficients = self._basis
        n, rank = q.shape
        z, w = (self.y - self.means) / self.sds[:, None], self.posterior.T
        first, second = np.arange(rank), np.arange(rank, 2 * rank)
        # The difference between the classes' scores, with each class's effects in its own SDs.
        gap = np.c_[z[0, :, None] * q, -z[1, :, None] * q, z[0] ** 2 - 1, 1 - z[1] ** 2, np.ones(n)]
        information = -(gap.T * w[0] * w[1]) @ gap
        information[-1, -1] += n * self.shares.prod()
        for k, rows in enumerate((first, second)):
            both, terms = np.append(rows, 2 * rank + k), np.c_[q, 2 * z[k]]
            complete = (terms.T * w[k]) @ terms
            complete[-1, -1] /= 2
            information[np.ix_(both, both)] += complete
        if np.linalg.eigvalsh(information)[0] <= 0:
            information = information[:-3, :-3]
        inverse = np.linalg.pinv(information, hermitian=True)
        blocks = np.array([inverse[np.ix_(rows, rows)] for rows in (first, second)])
        return to_coefficients @ blocks @ to_coefficients.T * self.sds[:, None, None] ** 2

    @property
    def standard_errors(self) -> np.ndarray:
        return np.sqrt(np.abs(np.diagonal(self.covariances, axis1=1, axis2=2)))

    @cached_property
    def _basis(self) -> tuple[np.ndarray, np.ndarray]:
        q, kept = basis(self.design)
        to_coefficients = np.full((len(kept), q.shape[1]), np.nan)
        to_coefficients[kept] = np.linalg.inv(np.triu(q.T @ self.design[:, kept]))
        return q, to_coefficients


def fit_two_classes(
    y: np.ndarray, design: np.ndarray, start: np.ndarray | None = None, fresh: bool = True
) -> TwoClassFit:
    """The best two-class fit of y [n] on design [n, p], whose first column is the intercept.

    `start` is the `solution` of another fit of the same y, on any design. With `fresh` off it is
    the only start, which is some twenty times quicker.
    """
    mixture = Mixture(y, design, precise=True)
    starts = [] if start is None else [mixture.in_own_units(start)[None]]
    if fresh or start is None:
        starts.append(guesses.null_starts(mixture.basis))
    best = mixture.maxima(np.concatenate(starts))
    solution = best.solutions[0]
    solution = solution[np.argsort(-solution[:, :-2].mean(axis=1), kind="stable")]
    return TwoClassFit(
        y=y,
        design=design,
        solution=mixture.in_trait_units(solution),
        posterior=mixture.posterior(solution).T,
        loglik=float(best.two_class[0]),
        parameters=parameter_count(int(best.rank[0]), 2),
        converged=bool(best.converged[0]),
    )


def posterior_variance_explained(y: np.ndarray, means: np.ndarray, posterior: np.ndarray) -> float:
    """1 - SSres / SStot for the classes' means [2, n] weighted by their posteriors [2, n].

    The posteriors have seen y, so this is large even for noise.
    """
    return float(1 - np.mean((y - (posterior * means).sum(axis=0)) ** 2) / y.var())
