import numpy as np
import pytest

import lkgym
from lkgym.problems.tsp.formats import format_solution, read_solution
from lkgym.problems.tsp.instance import METRICS
from tests.problems.messy import MESSES, refusal, write

TSP = lkgym.TSP([[0, 0], [3, 0], [3, 4.25], [-1, 4]], "EUC_2D", name="four")
HEADER = "NAME : other.tsp\nTYPE : TSP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : EUC_2D\n"
ROWS = "1 0 0\n2 3 0\n3 3 4.25\n4 -1 4\n"
PLAIN = f"{HEADER}NODE_COORD_SECTION\n{ROWS}EOF\n"
MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
MATRIX_LAYOUTS = {
    "FULL_MATRIX": "0 1 2 3\n1 0 4 5\n2 4 0 6\n3 5 6 0",
    "UPPER_ROW": "1 2 3\n4 5\n6",
    "LOWER_ROW": "1\n2 4\n3 5 6",
    "UPPER_DIAG_ROW": "0 1 2 3 0 4\n5 0 6 0",
    "LOWER_DIAG_ROW": "0\n1\n0\n2\n4\n0\n3\n5\n6\n0",
    "UPPER_COL": "1 2 4 3 5 6",
    "LOWER_COL": "1 2 3 4 5 6",
    "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
    "LOWER_DIAG_COL": "9999 1 2 3 9999 4 5 9999 6 9999",
}


def explicit(layout):
    header = HEADER.replace("EUC_2D", "EXPLICIT")
    return f"{header}EDGE_WEIGHT_FORMAT : {layout}\nEDGE_WEIGHT_SECTION\n{MATRIX_LAYOUTS[layout]}\n"


@pytest.mark.parametrize("mess", MESSES)
def test_every_layout_in_every_mess(tmp_path, mess):
    cities = lkgym.load(write(tmp_path, MESSES[mess](PLAIN.replace(" -1", " 1"))))
    assert (cities.coordinates.tolist(), cities.name) == ([[0, 0], [3, 0], [3, 4.25], [1, 4]], "mine")
    for layout in MATRIX_LAYOUTS:
        assert lkgym.load(write(tmp_path, MESSES[mess](explicit(layout)))).distances.tolist() == MATRIX, (
            layout
        )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" : ", ": "),
        (" : ", ":"),
        (" : ", " "),
        ("EOF\n", ""),
        ("EOF", " EOF  "),
        ("TYPE : TSP", "TYPE: TSP (A.~Author)\nCOMMENT : one\nCOMMENT : 2 3\nNODE_COORD_TYPE : TWOD_COORDS"),
        ("TYPE : TSP", "Type of file unknown\nEDGE_WEIGHT_FORMAT: FUNCTION"),
        ("SECTION", "SECTION :"),
        ("NODE", "FIXED_EDGES_SECTION\n-1\nNODE"),
        (ROWS, "0004 -1.0e+00 4\n0002 3 0\n0001 0 0\n0003 3 4.25e0\n"),
        (ROWS, "0 0 0\n1 3 0\n2 3 4.25\n3 -1 4\n"),
    ],
)
def test_quirks(tmp_path, old, new):
    assert lkgym.load(write(tmp_path, PLAIN.replace(old, new))).digest == TSP.digest


@pytest.mark.parametrize("metric", [name for name, axes in METRICS.items() if axes])
def test_metrics(tmp_path, metric):
    rows = ROWS.replace("\n", " 7\n") if METRICS[metric] == 3 else ROWS
    cities = lkgym.load(write(tmp_path, PLAIN.replace("EUC_2D", metric).replace(ROWS, rows)))
    assert (cities.metric, cities.coordinates.shape) == (metric, (4, METRICS[metric]))


def test_a_file_whose_rounding_wipes_out_its_distances_is_refused_and_its_remedy_works(tmp_path):
    text = PLAIN.replace(ROWS, "1 0 0\n2 0.3 0\n3 0.3 0.4\n4 0 0.4\n")
    assert "Use the metric EUCLIDEAN" in refusal(write(tmp_path, text), "tsp")
    mended = write(tmp_path, text.replace("EUC_2D", "EUCLIDEAN"))
    assert lkgym.solve(mended, 0.001, clock="work").cost == pytest.approx(1.4)


@pytest.mark.parametrize("section", ["DISPLAY_DATA_SECTION", "NODE_COORD_SECTION"])
def test_coordinates_beside_a_matrix_are_only_for_display(tmp_path, section):
    cities = lkgym.load(write(tmp_path, f"{explicit('UPPER_ROW')}{section}\n{ROWS}"))
    assert cities.digest == lkgym.TSP(distances=MATRIX).digest
    assert cities.display.tolist() == TSP.coordinates.tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS, "no TSPLIB header"),
        (HEADER, "NODE_COORD_SECTION is missing"),
        (PLAIN.replace("DIMENSION : 4\n", ""), "'DIMENSION : ...' is missing"),
        (PLAIN.replace(": 4", ": 4\nDIMENSION : 5"), "line 4: DIMENSION is given twice"),
        (PLAIN.replace(": 4", ": 5"), "line 9: Expected 15 numbers for 5 cities, but found 12"),
        (PLAIN.replace(": 4", ": 3"), "line 9: Surplus"),
        (PLAIN + "5 1 1\n", "line 11: Surplus"),
        (PLAIN + PLAIN, "Surplus NODE_COORD_SECTION"),
        (PLAIN.replace(": 4", ": 200001"), "line 3: A tour needs from 1 to 200,000 cities"),
        (PLAIN.replace("4.25", "nan"), "line 8: Expected a number, but found 'nan'"),
        (PLAIN.replace("4.25", "4,25"), "line 8: Expected a number, but found '4,25'"),
        (PLAIN.replace("4.25", "4 25"), "line 8: Expected a city's number and 2 coordinates"),
        (PLAIN.replace("4.25", "1e300"), "overflow"),
        (PLAIN.replace("2 3 0", "1 3 0"), "2 is missing"),
        (PLAIN.replace("EUC_2D", "XRAY1"), "line 4: Unknown EDGE_WEIGHT_TYPE 'XRAY1'"),
        (PLAIN.replace(": TSP", ": ATSP"), "line 2: This is an asymmetric TSP"),
        (PLAIN.replace(": TSP", ": CVRP"), "found 'CVRP'"),
        (PLAIN.replace("NODE", "FIXED_EDGES_SECTION\n1 3\n-1\nNODE"), "line 5: Fixed edges"),
        (PLAIN.replace("EOF", "DEMAND_SECTION\n1 0"), "DEMAND_SECTION is not supported"),
        (explicit("FULL_MATRIX").replace("1 0 4", "7 0 4"), "asymmetric"),
        (explicit("UPPER_ROW").replace("UPPER_ROW", "UPPER_DIAG_ROW"), "truncated"),
        (explicit("UPPER_ROW").replace("4 5", "4 5.5"), "line 8: 5.5 is not a whole number"),
        (explicit("UPPER_ROW").replace(": 4", ": 100000"), "line 3: The limit for a matrix"),
        (format_solution(TSP, np.arange(4)), "This is a tour"),
    ],
)
def test_faults(tmp_path, text, message):
    assert message in refusal(write(tmp_path, text), "tsp")


def test_a_tour_reads_back(tmp_path):
    text = format_solution(TSP, np.array([2, 3, 0, 1]))
    assert text.startswith("NAME : four.tour\nCOMMENT : Length = 15\nTYPE : TOUR\nDIMENSION : 4\n")
    assert text.endswith("TOUR_SECTION\n3\n4\n1\n2\n-1\nEOF\n")
    for variant in text, "TOUR_SECTION\n3 4\n1 2 -1\n-1\n", "tour_section\n2 3 0 1":
        assert read_solution(write(tmp_path, variant), TSP).tolist() == [2, 3, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 3 4", "no TOUR_SECTION"),
        ("DIMENSION: 5\nTOUR_SECTION\n1 2 3 4 5", "has 5 cities"),
        ("TOUR_SECTION\n1 2 3 -1", "truncated"),
        ("TOUR_SECTION\n1 2 3 3", "4 is missing"),
    ],
)
def test_faulty_tours(tmp_path, text, message):
    with pytest.raises(lkgym.InputError, match=rf"mine\.txt.*{message}"):
        read_solution(write(tmp_path, text), TSP)
