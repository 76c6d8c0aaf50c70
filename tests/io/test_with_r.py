"""Objects that R saved are read as R reads them, and R reads what qtlviz writes."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cross.linkage import estimate_map
from tests.io.samples import simulated

FROZEN = Path(__file__).parent / "frozen"
RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")

READ_BACK = """
for (type in commandArgs(TRUE)) {
  codes <- if (type %in% c("dh", "haploid")) c("A", "B") else c("A", "H", "B", "D", "C")
  one <- qtl::read.cross("csv", file = paste0(type, ".csv"), crosstype = type, genotypes = codes)
  write(qtl::scanone(qtl::calc.genoprob(one), pheno.col = "weight", method = "hk")$lod,
        paste0(type, ".qtl"), 1)
  two <- qtl2::read_cross2(paste0(type, ".zip"))
  lod <- qtl2::scan1(qtl2::calc_genoprob(two), two$pheno[, "weight", drop = FALSE],
                     Xcovar = qtl2::get_x_covar(two))
  write(lod, paste0(type, ".qtl2"), 1)
}
"""


def lods(cross, trait, **settings):
    return qv.scan_slm(cross, trait, step=0, permutations=0, **settings).lod["slm"].to_numpy()


@pytest.mark.parametrize("name", ["f2", "bc", "riself", "bcsft"])
def test_r_objects_give_r_qtl_s_scan_and_map(name):
    if name == "f2":
        cross = qv.read_cross(FROZEN / "f2.rds")
    else:
        cross = qv.read_cross(FROZEN / "three.RData", r_object=name)
    expected = pd.read_csv(FROZEN / "results.csv").query("cross == @name")
    assert (cross.cross_type, cross.ids[0]) == (name, "r1")
    assert list(cross.markers.index) == list(expected["marker"])
    np.testing.assert_array_equal((cross.calls > 0).sum(axis=0), expected["typed"])
    if name == "bcsft":  # R/qtl's own probabilities for these lines are only approximate.
        assert cross.generations == (0, 4)
    else:
        np.testing.assert_allclose(lods(cross, "y"), expected["lod"], atol=1e-4)
        np.testing.assert_allclose(estimate_map(cross), expected["estimated"], atol=0.3)


def test_an_r_file_with_several_crosses_asks_which():
    with pytest.raises(qv.InputError, match=r"'bc', 'riself', 'bcsft'.*r_object="):
        qv.read_cross(FROZEN / "three.RData")


@pytest.mark.skipif(not RSCRIPT, reason="needs Rscript (on PATH or in RSCRIPT) with qtl and qtl2")
def test_r_reads_back_both_layouts(tmp_path):
    crosses = {kind: simulated(kind) for kind in ("riself", "risib", "dh", "haploid")}
    crosses |= {"f2": simulated(x=60, reverse=0.5), "bc": simulated("bc", x=60)}
    for kind, cross in crosses.items():
        qv.write_csv(cross, tmp_path / f"{kind}.csv")
        qv.write_qtl2(cross, tmp_path / f"{kind}.zip")
    (tmp_path / "read.R").write_text(READ_BACK)
    subprocess.run([RSCRIPT, "read.R", *crosses], cwd=tmp_path, check=True)
    for kind, cross in crosses.items():
        for package in ("qtl", "qtl2"):
            theirs = np.loadtxt(tmp_path / f"{kind}.{package}")
            ours = lods(cross, "weight", covariates=[])
            np.testing.assert_allclose(ours, theirs, atol=1e-4, err_msg=f"{kind} {package}")
