"""Remedies are text, change only a copy, and give the same numbers from every interface."""

import json
import shlex

import numpy as np
import pytest

import qtlviz as qv
from qtlviz.analysis.remedies import remedy, shortened
from qtlviz.cli import main
from tests.checks import faults


def test_remedies_are_noted_and_leave_the_original_alone():
    cross, _ = faults.messy()
    before = cross.calls.copy(), cross.phenotypes.copy(), cross.markers.copy()
    remedies = [finding.remedy for finding in qv.check(cross).findings]
    repaired = qv.apply_remedies(cross, remedies)
    assert len(repaired.notes) == len(remedies)
    assert "Swapped the alleles of marker 'c2m7'." in repaired.notes
    assert np.isnan(repaired.column("weight")["15"])
    assert repaired.column("length").max() < 10
    assert (cross.calls == before[0]).all()
    assert cross.phenotypes.equals(before[1])
    assert cross.markers.equals(before[2])


def test_leaving_individuals_out_gives_the_scan_that_excludes_them():
    cross = faults.clean()
    dropped = qv.apply_remedies(cross, "drop-individuals: 3, 17")
    one = qv.scan_slm(dropped, "weight", permutations=0)
    other = qv.scan_slm(cross, "weight", permutations=0, exclude=["3", "17"])
    np.testing.assert_allclose(one.lod["slm"], other.lod["slm"], atol=1e-9)


def test_awkward_names_survive():
    cross = faults.clean()
    names = [" padded ", 'a,"b"', "c:d", "<b>é遺</b>", "two\nlines"]
    cross = cross.replace(markers=cross.markers.set_axis([*names, *cross.markers.index[5:]]))
    left = qv.apply_remedies(cross, remedy("drop-markers", names)).markers.index
    assert left.equals(cross.markers.index[5:])


def test_a_long_list_packs_small_and_outlives_an_undo():
    cross = faults.clean(spacing=1)
    names = cross.markers.index[::3]
    packed = shortened(remedy("drop-markers", names), cross)
    assert len(packed) < 100
    for earlier in ([], ["drop-markers:c1m1,c1m2"]):
        left = qv.apply_remedies(cross, [*earlier, packed]).markers.index
        assert set(cross.markers.index) - set(left) - {"c1m2"} == set(names)
    with pytest.raises(qv.InputError, match="other data"):
        qv.apply_remedies(faults.clean(spacing=0.5), packed)
    with pytest.raises(qv.InputError, match="cut short"):
        qv.apply_remedies(cross, packed[:-20])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("drop-marker:c1m1", "Did you mean 'drop-markers'"),
        ("drop-markers:c1m100", "no marker 'c1m100'"),
        ("drop-markers", "incomplete"),
        ("move-markers:c1m1,2", "MARKER,CHROMOSOME,CM"),
        ("move-markers:c1m1,99,5", "no chromosome '99'"),
        ("move-markers:c1m1,2,nan", "no position"),
        ("set-sex:1,neither", "no sex 'neither'"),
        ("blank-outliers:sex", "not numbers"),
        ("drop-individuals:" + ",".join(map(str, range(1, 201))), "fewer than two"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_remedy_says_why(text, message):
    with pytest.raises(qv.InputError, match=message):
        qv.apply_remedies(faults.clean(), text)


def test_the_command_prints_flags_that_remedy_what_it_found(tmp_path, capsys):
    cross, expected = faults.messy()
    qv.write_csv(cross, path := tmp_path / "messy.csv")
    content = path.read_bytes()

    def run(*flags):
        with pytest.raises(SystemExit, match="0"):
            main(["check", str(path), *flags])
        return capsys.readouterr().out

    lines = run().splitlines()
    flags = [word for line in lines if line.startswith("  --") for word in shlex.split(line)]
    assert len(flags) == 2 * len(expected)
    assert json.loads(run("--json", *flags))["findings"] == []
    assert path.read_bytes() == content
