"""Published crosses and other labs' files, against what R/qtl and R/qtl2 make of them."""

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.io.names import key
from tests.conftest import SHARED

EXPECTED = SHARED / "wild" / "expected.csv"
FOLDERS = pd.read_csv(EXPECTED, dtype=str).to_dict("records") if EXPECTED.exists() else [{}]


@pytest.mark.parametrize("row", FOLDERS, ids=lambda row: row.get("folder", "absent"))
def test_other_labs_files(shared, row):
    files = sorted((shared / "wild" / row["folder"]).iterdir())
    if row["cross_type"] == "refused":
        with pytest.raises(qv.InputError, match="four-way"):
            qv.read_cross(*files)
        return
    cross = qv.read_cross(*files)
    assert cross.cross_type in row["cross_type"].split("|")
    assert len(cross.ids) == int(row["individuals"])
    assert len(cross.chromosomes) == int(row["chromosomes"])
    if unplaced := int(row["markers"]) - len(cross.markers):
        assert any(f"Left out {unplaced} markers" in note for note in cross.notes)
    if pd.notna(row["trait"]):
        trait = next(name for name in cross.phenotypes if key(name) == key(row["trait"]))
        lod = qv.scan_slm(cross, trait, covariates=[], step=0, permutations=0).lod
        top = lod.loc[lod["slm"].where(lod["chr"] != "X").idxmax()]
        assert top["chr"].removeprefix("chr") == row["top_chr"].removeprefix("chr")
        assert top["slm"] == pytest.approx(float(row["top_lod"]), rel=0.05)


@pytest.mark.parametrize(
    "endings",
    [
        ["_rot.csv"],
        ["_phe.csv", "_gen.csv"],
        ["_gen_rot.csv", "_phe_rot.csv"],
        ["_map.txt", "_raw.txt"],
    ],
)
def test_the_five_listeria_layouts_give_one_cross(shared, endings):
    one, other = (
        qv.read_cross(*(shared / "crosses" / "listeria" / f"listeria{end}" for end in ends))
        for ends in ([".csv"], endings)
    )
    assert other.markers["pos"].tolist() == pytest.approx(one.markers["pos"].tolist(), abs=0.0051)
    assert (
        other.replace(markers=other.markers.assign(pos=one.markers["pos"])).fingerprint
        == one.fingerprint
    )


@pytest.mark.parametrize(
    ("name", "facts"),
    {
        "kumar": ("f2", 244, 93), "bailey": ("f2", 362, 211), "nzo": ("bc", 204, 85),
        "b6btbr": ("f2", 544, 2057), "attie": ("f2", 541, 1983), "bxd": ("risib", 198, 7320),
        "iron": ("f2", 284, 66), "grav2": ("riself", 162, 234), "hyper": ("bc", 250, 174),
    }.items(),
)  # fmt: skip
def test_published_crosses(published, name, facts):
    cross = published(name)
    assert (cross.cross_type, *cross.calls.shape) == facts
    assert cross.credit and cross.column(qv.datasets.CATALOGUE[name].trait).dtype.kind in "fi"
    assert cross.has_x == (name != "grav2")


def test_what_a_reader_must_notice(published):
    kumar, bailey, nzo = map(published, ["kumar", "bailey", "nzo"])
    assert kumar.ids[0] == "WT010G3NCIB6F20401" and kumar.is_reverse.all()
    assert bailey.alleles == ("B", "C") and any("98 calls on the X" in n for n in bailey.notes)
    assert nzo.is_male.all() and not nzo.is_reverse.any()
    assert (nzo.markers.groupby("chr")["pos"].diff().dropna() >= 0).all()
    assert np.isin(nzo.genotypes["DXMit4"].dropna(), ["AA", "BB"]).all()
