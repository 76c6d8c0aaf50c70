"""What is worked out from the data matches what was simulated."""

import numpy as np
import pandas as pd
import pytest

import qtlviz as qv
from qtlviz.cross.calls import AA, AB, BB, MISSING
from qtlviz.cross.inheritance import autosomal_chain
from qtlviz.cross.linkage import estimate_map, pairwise
from qtlviz.cross.simulate import even_map, simulate_genotypes
from qtlviz.io.read import preview
from tests.io.samples import (
    assert_same,
    genotype_rows,
    map_rows,
    phenotype_rows,
    read,
    rqtl_rows,
    said,
    simulated,
    upload,
)

F2 = simulated()
WITH_X = simulated(x=60)


def with_columns(cross, **columns):
    return cross.replace(phenotypes=cross.phenotypes.assign(**columns))


def without(cross, *columns):
    return cross.replace(phenotypes=cross.phenotypes.drop(columns=list(columns)), sex_column=None)


def renamed(cross, names):
    return cross.replace(markers=cross.markers.assign(chr=cross.markers["chr"].replace(names)))


@pytest.mark.parametrize(
    "codes",
    [
        "U A H B", "N a h b", "-- AA AB BB", "NN SS RS TT", "./. 0/0 0|1 1/1", "-1 0 1 2",
        "9 0 1 2", "0 1 2 3", "3 0 1 2", "NA -1 0 1", "NA 0.0 0.5 1.0", "0 A H B", "- B H C",
        "- B H N", "X B H D", "- AA Aa aa", "- 0 2 1", "- A B C", "- A B H", "- P1 F1 P2",
        "? left middle right", "gone Col mixed Ler", "- KK KN NN", "00 11 12 22",
    ],
)  # fmt: skip
def test_codes(codes):
    found = read(rqtl_rows(F2, codes.split()))
    assert_same(found, F2)


def test_unfamiliar_codes_without_linkage_ask_for_genotypes():
    calls = np.random.default_rng(0).integers(1, 4, F2.calls.shape)
    file = upload(rqtl_rows(F2.replace(calls=calls), ["-", "p", "q", "r"]))
    assert [problem.keyword for problem in preview(file).reading.problems] == ["genotypes"]
    found = qv.read_cross(file, genotypes={"p": "AA", "q": "AB", "r": "BB"}, cross_type="f2")
    np.testing.assert_array_equal(found.calls, calls)


def test_dominant_calls():
    calls = F2.calls.copy()
    calls[:, ::3] = np.array([0, 1, 5, 5])[calls[:, ::3]]
    calls[:, 1::6] = np.array([0, 4, 4, 3])[calls[:, 1::6]]
    for codes in ("-AHBDC", "-12345", ["-", "AA", "AB", "BB", "not BB", "not AA"]):
        assert_same(read(rqtl_rows(F2.replace(calls=calls), list(codes))), F2.replace(calls=calls))


@pytest.mark.parametrize("kind", ["f2", "bc", "riself"])
def test_bases_are_phased_by_linkage(kind):
    cross, rng = simulated(kind), np.random.default_rng(0)
    rows = genotype_rows(cross)
    for j in range(1, len(rows[0])):
        a, b = rng.choice(list("ACGT"), 2, replace=False)
        for row in rows[1:]:
            row[j] = {"A": a + a, "H": a + b, "B": b + b, "-": "NN"}[row[j]]
    found = read(rows, map_rows(cross), phenotype_rows(cross))
    lods = [qv.scan_slm(each, "weight", permutations=0).lod["slm"] for each in (found, cross)]
    np.testing.assert_allclose(*lods, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "generations"),
    [("bc", (0, 0)), ("f2", (0, 0)), ("dh", (0, 0)), ("riself", (0, 0)), ("risib", (0, 0))]
    + [("bcsft", scheme) for scheme in [(0, 3), (0, 4), (0, 5), (2, 0), (1, 1), (2, 2)]],
)
def test_cross_types(kind, generations):
    cross = simulated(kind, 150, 60 * (kind == "risib"), 5, 8, generations=generations)
    assert_same(read(rqtl_rows(cross)), cross)


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        ("bc", "-01x"),
        ("bc", "-12x"),
        ("riself", "-0x1"),
        ("riself", "-LxZ"),
        ("bc", "012x"),
        ("bc", ["-1", "0", "1"]),
        ("riself", "01x3"),
        ("riself", "01x2"),
    ],
)
def test_two_codes_go_by_the_crossovers(kind, codes):
    cross = simulated(kind, 150)
    assert_same(read(rqtl_rows(cross, list(codes))), cross)


def test_a_backcross_in_unfamiliar_codes_shows_on_the_x():
    cross = simulated("bc", x=60)
    assert_same(read(rqtl_rows(cross, list("-qpr"))), cross)


def test_a_given_type_refits_the_codes():
    lines, backcross = simulated("riself"), simulated("bc")
    assert_same(read(rqtl_rows(lines, list("-AxH")), cross_type="RI self"), lines)
    assert_same(read(rqtl_rows(backcross, list("-AB")), cross_type="backcross"), backcross)
    assert read(rqtl_rows(F2), cross_type="F4").generations == (0, 4)
    with pytest.raises(qv.InputError, match=r"AB calls \('H', \d\d.*cannot occur.*riself"):
        read(rqtl_rows(F2), cross_type="riself")


def test_inbred_lines_keep_both_homozygotes_and_report_the_heterozygotes():
    cross = simulated("riself")
    calls = cross.calls.copy()
    calls[:10, 3:6] = AB
    found = read(rqtl_rows(cross.replace(calls=calls)))
    assert_same(found, cross.replace(calls=np.where(calls == AB, MISSING, calls)))
    assert said(found, "30 AB calls", "'H'", "missing")


def test_a_backcross_coded_h_and_b():
    cross = simulated("bc", x=60)
    found = read(rqtl_rows(cross, list("-BHA")))
    assert_same(found, cross)
    assert found.alleles == ("B", "A")
    assert said(found, f"'B' as AA ({(cross.calls == AA).sum():,})", "'H' as AB")


def test_an_x_under_another_name():
    for name in ("x", "chrX", "5", "23"):
        assert_same(read(rqtl_rows(renamed(WITH_X, {"X": name}))), WITH_X)
    assert "X" not in read(rqtl_rows(F2)).chromosomes


def test_x_among_roman_numerals_is_an_autosome():
    found = read(rqtl_rows(renamed(F2, {"1": "IX", "2": "X", "3": "XI", "4": "V"})))
    assert found.chromosomes == ["V", "IX", "X (autosome)", "XI"]


@pytest.mark.parametrize(
    "codes", [("F", "M"), ("0", "1"), ("1", "0"), ("2", "1"), ("1", "2"), ("b", "a"), ("a", "b")]
)
def test_sex_codes_are_checked_against_the_x(codes):
    cross = with_columns(without(WITH_X, "sex"), Gender=np.array(codes)[WITH_X.is_male * 1])
    found = read(rqtl_rows(cross))
    assert_same(found, cross)
    assert found.sex_column == "Gender"


def test_without_sex_nobody_is_taken_for_male():
    mixed = read(rqtl_rows(without(WITH_X, "sex")))
    assert mixed.is_male is None and "X" not in mixed.chromosomes
    assert said(mixed, "Left out chromosome X", "sex")
    rows = rqtl_rows(without(WITH_X, "sex"))
    for male in (False, True):
        one_sex = [row for row, m in zip(rows[3:], WITH_X.is_male, strict=True) if m == male]
        found = read(rows[:3] + one_sex)
        assert found.has_x and (found.is_male == male).all()
        assert said(found, "No column gives sex", " males" if male else "females")


def test_missing_sex_comes_from_the_x_or_blanks_it():
    sexes = WITH_X.phenotypes["sex"].mask(np.arange(80) < 20)
    found = read(rqtl_rows(with_columns(WITH_X, sex=sexes)))
    typed = found.calls[:, found.markers["chr"] == "X"].any(axis=1)
    assert typed[:20].sum() > 8
    np.testing.assert_array_equal(found.is_male[typed], WITH_X.is_male[typed])
    assert found.phenotypes["sex"].isna().sum() == 20


def test_direction_from_a_column_or_from_the_females():
    cross = simulated(x=60, reverse=0.5)
    np.testing.assert_array_equal(read(rqtl_rows(cross)).is_reverse, cross.is_reverse)
    turned_round = read(rqtl_rows(with_columns(cross, pgm=1 - cross.phenotypes["pgm"])))
    np.testing.assert_array_equal(turned_round.is_reverse, cross.is_reverse)
    found = read(rqtl_rows(cross), direction=False)
    shown = ~cross.is_male & np.isin(cross.calls[:, -7:], [AA, BB]).any(axis=1)
    np.testing.assert_array_equal(found.is_reverse[shown], cross.is_reverse[shown])


def test_backcross_males_coded_as_heterozygotes_on_the_x():
    cross = simulated("bc", x=60)
    assert_same(read(rqtl_rows(cross, list("-AHH"))), cross)


@pytest.mark.parametrize(
    ("scale", "heading", "says"),
    [
        (2e6, "pos", "in bp"),
        (2, "Mb", "in Mb"),
        (2, "pos", "not in cM"),
        (0.25, "pos", "not in cM"),
    ],
)
def test_a_physical_map_is_not_used_as_cm(scale, heading, says):
    cross = simulated(n=300)
    places = [["marker", "chr", heading], *map_rows(cross, scale)[1:]]
    found = read(genotype_rows(cross), places, phenotype_rows(cross))
    assert said(found, says) and said(found, "estimated")
    np.testing.assert_allclose(found.markers.groupby("chr")["pos"].max(), 80, rtol=0.15)


def test_morgans_are_converted():
    found = read(rqtl_rows(F2, scale=0.01))
    np.testing.assert_allclose(found.markers["pos"], F2.markers["pos"])


@pytest.mark.parametrize("kind", ["f2", "bc", "riself", "bcsft"])
def test_a_map_is_estimated_where_there_are_no_positions(kind):
    selfed = {"x": 0, "generations": (0, 4)} if kind == "bcsft" else {"x": 60}
    cross = simulated(kind, 1000, chromosomes=2, **selfed)
    rows = rqtl_rows(cross)
    found = read(rows[:2] + rows[3:])
    steps = found.markers.groupby("chr")["pos"].diff().dropna()
    assert abs(steps.mean() - 10) < 0.6 and np.abs(steps - 10).max() < 4


def test_a_map_without_positions_gives_the_order():
    places = [row[:2] for row in map_rows(F2)]
    backwards = [[row[0], *row[:0:-1]] for row in genotype_rows(F2)]
    assert list(read(backwards, places).markers.index) == list(F2.markers.index)


def test_pairwise_fractions_are_the_share_of_recombinants():
    calls = simulated("bc", 200).calls[:, :12].copy()
    calls[:, 1] = np.array([0, 2, 1])[calls[:, 1]]
    rf, lod = pairwise(calls, autosomal_chain("bc"))
    for j in range(1, 12):
        typed = (calls[:, 0] > 0) & (calls[:, j] > 0)
        r = (calls[typed, 0] != calls[typed, j]).mean()
        assert rf[0, j] == pytest.approx(r, abs=0.006)
        best = typed.sum() * (r * np.log10(2 * r) + (1 - r) * np.log10(2 - 2 * r))
        assert lod[j, 0] == pytest.approx(best, abs=0.03)


def test_a_one_marker_chromosome():
    cross = F2.replace(calls=F2.calls[:, :28], markers=F2.markers[:28])
    assert_same(read(rqtl_rows(cross)), cross)
    assert estimate_map(cross, ["4"]).tolist() == [0]
    assert np.isfinite(
        qv.scan_slm(read(rqtl_rows(cross)), "weight", permutations=0).lod["slm"]
    ).all()


def test_replicates_are_averaged_with_their_count_and_sd():
    cross = simulated("riself")
    plots = [["Obs", "line", "plot", "height"], [1, "m001", "a", 10], [2, "m002", "c", 7]]
    plots += [[3, "m001", "b", 14], [4, "M001", "a", "NA"], [5, "parent", "a", 99]]
    found = read(
        rqtl_rows(cross, phenotypes=False),
        [[c if c != "M001" else "m001" for c in row] for row in plots],
    )
    row = found.phenotypes.loc["m001"]
    assert (row["height"], row["height_n"], row["replicates"]) == (12, 2, 3)
    assert row["height_sd"] == pytest.approx(np.std([10, 14], ddof=1))
    assert pd.isna(row["plot"]) and found.phenotypes.loc["m002", "plot"] == "c"
    assert said(found, "averaged") and said(found, "'parent'", "no genotypes")


def test_replicate_rows_beside_their_genotypes():
    rows = rqtl_rows(simulated("riself"))
    found = read([*rows, [rows[3][0], "0", *rows[3][2:]]])
    assert len(found.ids) == 80
    assert found.phenotypes["weight"].iloc[0] == pytest.approx(float(rows[3][1]) / 2)


def test_ids_match_despite_their_spelling():
    pheno = [[row[0].replace("m0", "M-"), *row[1:]] for row in phenotype_rows(F2)]
    found = read(rqtl_rows(F2, phenotypes=False), pheno)
    assert_same(found, F2)
    assert said(found, "spelled differently", "'M-01'")


def test_a_measurement_is_never_lost_to_the_ids():
    rows = [row[1:] for row in rqtl_rows(without(with_columns(F2, weight=range(5, 85)), "sex"))]
    assert read(rows).phenotypes["weight"].tolist() == list(range(5, 85))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "−3.25"], [1234.5, 12, -3.25]),
        (["1.234,5", "12", "3,25"], [1234.5, 12, 3.25]),
        (["1 234.5", "#DIV/0!", "1e-3"], [1234.5, np.nan, 0.001]),
        (["12 g", "13.5 g", "n.d."], [12, 13.5, np.nan]),
        (["12%", "Inf", "."], [12, np.nan, np.nan]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    table = qv.read_table(upload([["id", "y"], *zip("abc", cells, strict=True)]))
    np.testing.assert_array_equal(table["y"], expected)


def test_an_ambiguous_number_asks_for_the_decimal_mark():
    file = upload([["id", "y"], ["a", "1,234"], ["b", "7"]])
    with pytest.raises(qv.InputError, match=r"row 2, column 2: '1,234'.*decimal="):
        qv.read_table(file)
    assert qv.read_table(file, decimal=",")["y"].tolist() == [1.234, 7]
    assert qv.read_table(file, decimal=".")["y"].tolist() == [1234, 7]


def test_a_missing_code_for_calls_spares_the_traits():
    cross = with_columns(F2, score=[0, -999, 3, 4] * 20)
    found = read(rqtl_rows(cross, list("0123")), missing=["0", "-999"])
    np.testing.assert_array_equal(found.calls, F2.calls)
    np.testing.assert_array_equal(found.phenotypes["score"][:4], [0, np.nan, 3, 4])


@pytest.mark.parametrize("cross_type", ["bc", "f2"])
def test_a_zero_in_a_tiny_sparse_cross_is_read_rightly_or_asked_about(cross_type):
    """0, 1 and 2 are an F2's genotypes, or a backcross's with 0 for a failed call."""
    markers, readings = even_map([120], 40), []
    for seed in range(30):
        lost = 0.08 if cross_type == "bc" else 0.0
        cross = simulate_genotypes(40, cross_type, markers, seed=seed, missing=lost)[0]
        codes = pd.DataFrame(cross.calls - (cross_type == "f2"), cross.ids, markers.index)
        try:
            readings.append(qv.cross_from_frames(codes, markers, cross.phenotypes).cross_type)
        except qv.InputError as error:
            assert "genotypes=" in str(error)
    assert set(readings) <= {cross_type}
    assert cross_type == "bc" or len(readings) >= 28
