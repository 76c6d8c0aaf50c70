"""Agreement with R on crosses that R/qtl simulated; see tests/frozen/generate.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cross.probabilities import genome

FROZEN = Path(__file__).parents[1] / "frozen"
TYPES = ["f2", "bc", "riself", "risib", "dh", "haploid"]
GENERATIONS = {"bc0f4": (0, 4), "bc2f2": (2, 2)}


def frozen(table, cross=None):
    rows = pd.read_csv(FROZEN / f"{table}.csv", dtype={"chr": str, "calls": str})
    return rows if cross is None else rows[rows["cross"] == cross]


def frozen_cross(name):
    table = frozen(f"{name}_cross").set_index("id")
    return qv.Cross(
        "bcsft" if name in GENERATIONS else name,
        np.array([list(calls) for calls in table.pop("calls")]).astype(np.int8),
        frozen("maps", name).set_index("marker")[["chr", "pos"]],
        table,
        is_male=table["sex"] == "male" if "sex" in table else None,
        is_reverse=table.get("pgm"),
        sex_column="sex" if "sex" in table else None,
        generations=GENERATIONS.get(name, (0, 0)),
    )


@pytest.mark.parametrize("name", [*TYPES, *GENERATIONS])
def test_genotype_probabilities(name):
    ours = genome(frozen_cross(name), 0 if name in GENERATIONS else 25, 0.01, "kosambi")
    theirs = frozen("probabilities", name)
    first = ours.loci.reset_index().groupby("chr")["index"].min()
    loci = theirs["chr"].map(first) + theirs["locus"]
    assert loci.nunique() == len(ours.loci)
    for column in ("additive", "heterozygous"):
        values = getattr(ours, column)[loci, theirs["row"]]
        np.testing.assert_allclose(values, theirs[column], atol=1e-5)


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize(
    ("column", "options"),
    [
        ("plain", {"covariates": []}),
        ("age", {"covariates": ["age"]}),
        ("interactive", {"covariates": [], "interactive": ["age"]}),
        ("weighted", {"covariates": ["age"], "weights": "w"}),
    ],
)
def test_standard_scan(name, column, options):
    lod = qv.scan_slm(frozen_cross(name), "y", step=0, permutations=0, **options).lod
    theirs = frozen("slm", name)[column].to_numpy()
    # R/qtl2 lets a covariate's slope differ between X strata only in the alternative, which
    # tests more than the QTL. test_slm checks that case against statsmodels.
    same_model = (lod["chr"] != "X") | (column != "interactive") | (name == "risib")
    np.testing.assert_allclose(lod["slm"][same_model], theirs[same_model], atol=1e-4)


def test_mean_variance_scan_matches_nlme():
    lod = qv.scan_dglm(frozen_cross("f2"), "y", step=0, permutations=0).lod.set_index("marker")
    theirs = frozen("f2_fits").set_index("marker")[["mqtl", "vqtl", "mvqtl"]]
    np.testing.assert_allclose(lod.loc[theirs.index, theirs.columns], theirs, atol=1e-3)


def test_two_class_fit_reaches_flexmix():
    result = qv.scan_lcqtl(frozen_cross("f2"), "mixed", covariates=[], step=0, permutations=0)
    theirs = frozen("f2_fits").set_index("marker")["two_class_loglik"]
    gain = result.loglik.set_index("marker").loc[theirs.index, "two_class"] - theirs
    assert gain.min() > -0.05
    # At the QTL the optimum is plain, so both must find the same one.
    assert gain[theirs.idxmax()] < 0.2
