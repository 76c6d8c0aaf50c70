"""The standard and mean-variance tests of many simulated Gaussian traits, each at its own locus."""

import numpy as np

from qtlviz.stats import dglm_newton as newton
from qtlviz.stats.dglm import model_table
from qtlviz.stats.dglm_groups import centred, without_small_groups
from qtlviz.stats.dglm_scan import PER_LOD
from qtlviz.stats.significance import pointwise_p


def pointwise_tests(y: np.ndarray, null: np.ndarray, genotypes: np.ndarray) -> np.ndarray:
    """The p-values [S, 4] of slm, mqtl, vqtl and mvqtl, and NaN where a fit did not converge.

    y is [S, n] and genotypes [S, K, n]. Both submodels have the rows null [p, n], ones first.
    """
    count, n = y.shape
    together = np.zeros(n)
    mean = centred(genotypes, together)
    variance = without_small_groups(mean, together)[0]
    nulls = np.broadcast_to(null, (count, *null.shape))
    of_mean, of_variance = (np.concatenate([nulls, part], axis=1) for part in (mean, variance))
    y = centred(y, together) / y.std(axis=1, keepdims=True)
    tables = model_table(y, together, np.ones(n), of_mean, of_variance, poisson=False)

    p, means = len(null), len(null) + genotypes.shape[1]
    # Each model keeps the first so many rows of each design. The models are nested in turn
    # where they can be, so that one starts from the fit of the last.
    models = [(p, 1), (means, 1), (means, p), (means, means), (p, means), (p, p)]
    kept = np.ones((len(models), tables.shape[1], 1))
    for rows, (in_mean, in_variance) in zip(kept[:, newton.COLUMNS :], models, strict=True):
        rows[in_mean:means] = rows[means + in_variance :] = 0
    work = newton.workspace(newton.padded_table(*tables.shape[1:]), n, means, poisson=False)
    values = np.empty((count, len(models)))
    for trait, table in enumerate(tables):
        work.coefficients[:] = 0
        for model, rows in enumerate(kept):
            np.multiply(table, rows, out=work.table)
            value, status = newton.climb(work, 1e-5, -np.inf, 0.0)
            values[trait, model] = value if status == newton.CONVERGED else np.nan

    lod = (values[:, [1, 3, 3, 3]] - values[:, [0, 4, 2, 5]]).clip(min=0) / PER_LOD
    mean_df, variance_df = (
        np.linalg.matrix_rank(columns @ columns.transpose(0, 2, 1), hermitian=True, rtol=1e-10)
        for columns in (mean, variance)
    )
    df = np.column_stack([mean_df, mean_df, variance_df, mean_df + variance_df])
    return np.where(df > 0, pointwise_p(lod, df.clip(min=1)), 1.0)
