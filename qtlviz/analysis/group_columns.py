"""The columns that look like part of the experiment's design."""

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.traits import trait_columns
from qtlviz.cross.cross import Cross

_EXAMINED = 300


def group_columns(cross: Cross) -> list[str]:
    """Sex, and nearly complete columns that sort individuals into groups, as batch and diet do."""
    labels = trait_columns(cross).left_out
    names = list(cov.default_covariates(cross))
    for name, values in cross.phenotypes.iloc[:, :_EXAMINED].items():
        most = len(values) // 4 if name in labels else 2
        complete = values.notna().mean() > 0.8
        if complete and cov.canonical(cross, name) not in names and 2 <= values.nunique() <= most:
            names.append(name)
    return names
