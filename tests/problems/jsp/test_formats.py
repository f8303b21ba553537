import json

import numpy as np
import pytest

import lkgym
from lkgym.problems.jsp.formats import format_solution, read_solution, resembles
from tests.problems.messy import MESSES, refusal, write

SHOP = lkgym.JobShop(machines=[[0, 1, 2], [2, 0, 1]], durations=[[5, 0, 7], [4, 9, 6]])
PAIRS = "2 3\n0 5 1 0 2 7\n2 4 0 9 1 6\n"
TIMES, MACHINES = "5 0 7\n4 9 6\n", "1 2 3\n3 1 2\n"
TAILLARD = (
    "Nb of jobs, Nb of Machines, Time seed, Machine seed, Upper bound, Lower bound\n"
    f"2 3 111 222 19 19\nTimes\n{TIMES}Machines\n{MACHINES}"
)
FJS = "3 1 1 5 1 2 0 1 3 7\n3 1 3 4 1 1 9 1 2 6\n"
LAYOUTS = {
    "pairs": PAIRS,
    "pairs from 1": "2 3\n1 5 2 0 3 7\n3 4 1 9 2 6\n",
    "a pair a line": "2 3\n0 5\n1 0\n2 7\n2 4\n0 9\n1 6\n",
    "wrapped pairs": "2 3\n0 5 1 0 2 7 2\n4 0 9 1 6\n",
    "two matrices": f"2 3\n{TIMES}{MACHINES}",
    "two matrices from 0": f"2 3\n{TIMES}0 1 2\n2 0 1\n",
    "machines first": f"2 3\nMachines:\n{MACHINES}Processing times:\n{TIMES}",
    "taillard": TAILLARD,
    "fjs": f"2 3 1.00\n{FJS}",
    "short fjs header": f"2 3\n{FJS}",
    "or-library": f"+++\ninstance one\n+++\nOur 2x3 shop (Table 1, instance 5)\n{PAIRS}+++ EOF +++\n",
}
RECORDS = [
    {"job": job, "operation": step, "machine": int(SHOP.machines[job, step]), "duration": int(duration)}
    for (job, step), duration in np.ndenumerate(SHOP.durations)
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mess", MESSES)
def test_every_layout_in_every_mess(tmp_path, mess):
    for layout, text in LAYOUTS.items():
        shop = lkgym.load(write(tmp_path, MESSES[mess](text)))
        assert (shop.digest, shop.name) == (SHOP.digest, "mine"), layout


@pytest.mark.parametrize(
    "document",
    [
        {"jobs": 2, "machines": 3, "data": RECORDS},
        {"Data": RECORDS[::-1]},
        {
            "machines": 3,
            "data": [{key: value + (key != "duration") for key, value in r.items()} for r in RECORDS],
        },
        [{**record, "operation": index} for index, record in enumerate(RECORDS)],
        {"duration_matrix": SHOP.durations.tolist(), "machines_matrix": SHOP.machines.tolist()},
        np.dstack([SHOP.machines, SHOP.durations]).astype(float).tolist(),
    ],
)
def test_json(tmp_path, document):
    for mess in "clean", "bom", "crlf", "comments":
        for name, indent in ("s.json", 2), ("s", None):
            text = MESSES[mess](json.dumps(document, indent=indent))
            assert lkgym.load(write(tmp_path, text, name)).digest == SHOP.digest


def test_other_json_is_not_taken_for_a_shop(tmp_path):
    assert not resembles(write(tmp_path, '{"solution": [[0, 4]], "cost": 7}', "result.json"))


def test_a_file_of_several_is_a_set(tmp_path):
    shops = lkgym.load(write(tmp_path, f"Two shops, 1988.\ninstance a\n{PAIRS}instance b\nNo. 2\n1 1\n0 3\n"))
    assert [(shop.name, shop.durations.sum()) for shop in shops] == [("a", 31), ("b", 3)]
    shops = lkgym.load(write(tmp_path, TAILLARD + TAILLARD.replace("5 0 7", "5 1 7")))
    assert [(shop.name, shop.durations.sum()) for shop in shops] == [("mine-01", 31), ("mine-02", 32)]


@pytest.mark.filterwarnings("error")
def test_jobs_may_be_short_and_revisit(tmp_path):
    expected = lkgym.JobShop(machines=[[1], [0, 1, 0], [1, 0]], durations=[[4], [1, 2, 3], [5, 6]])
    for text in "3 2\n1 4\n0 1 1 2 0 3\n1 5 0 6\n", "3 2\n1 4 -1 -1 -1 -1\n0 1 1 2 0 3\n1 5 0 6 -1 -1\n":
        assert lkgym.load(write(tmp_path, text)).digest == expected.digest
    # The header promises no more than an upper bound on the size.
    sparse = lkgym.load(write(tmp_path, "500 500\n" + "".join(f"{job} 1\n" for job in range(500))))
    assert sparse.machines.shape == (500, 1)


def test_a_lone_odd_last_job_is_never_silent(tmp_path):
    text = "5 2\n" + "0 1 1 2\n" * 4 + "1 3"
    assert "line 6: Only the last job has 1 operations" in refusal(write(tmp_path, text + "\n"), "jsp")
    assert "surplus" in refusal(write(tmp_path, text + " 0 1 1 1\n"), "jsp")
    assert lkgym.load(write(tmp_path, text + " -1 -1\n")).machines[-1].tolist() == [1, -1]
    with pytest.warns(UserWarning, match="Only the last job"):
        assert lkgym.load(write(tmp_path, "2 2\n0 1 1 2\n1 3\n")).machines[-1].tolist() == [1, -1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", ["pairs", "wrapped pairs", "two matrices", "taillard", "fjs"])
def test_every_truncation_is_refused(tmp_path, layout):
    text = LAYOUTS[layout].rstrip()
    for end in range(len(text)):
        assert refusal(write(tmp_path, text[:end].rstrip()), "jsp")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Found no job shop"),
        ("0 3\n", "line 1: A shop needs a job"),
        (PAIRS[4:].replace("2 7", "2 7 1 1"), "line 1: Expected a job shop's header"),
        (PAIRS[:16], "Is the file truncated?"),
        (PAIRS + "1 2\n", "line 4: Surplus"),
        (PAIRS + PAIRS, "line 4: Surplus"),
        (PAIRS.replace("1 6", "1 6 4"), "line 3: Expected 'machine duration' pairs, but found 7"),
        (PAIRS.replace("9", "-9"), "line 3: The duration -9 is negative"),
        (PAIRS.replace("9", "9.5"), "line 3: 9.5 is not a whole number"),
        (PAIRS.replace("9", "9,5"), "line 3: Expected a number, but found '9,5'"),
        (PAIRS.replace("9", "NaN"), "line 3: Expected a number, but found 'NaN'"),
        (PAIRS.replace("1 0", "#N/A 0"), "line 2: Expected a number, but found '#N/A'"),
        (PAIRS.replace("0 5", "M0 5"), "line 2: Expected a number, but found 'M0'"),
        (PAIRS.replace("2 4", "3 4"), "line 3: Machine 3 is out of range"),
        (PAIRS.replace("2 4", "-1 4"), "line 3: Machine -1 is out of range"),
        (PAIRS.replace("9", str(2**61)), "overflow"),
        (PAIRS.replace("9", "9" * 30), "overflow"),
        (f"2 3\n{TIMES}1 2 3\n4 1 2\n", "line 5: Machine 4 is out of range"),
        (f"2 3\n5 0\n4 9 6\n{MACHINES}", "line 2: Expected 3 numbers in this row"),
        (TAILLARD + TAILLARD[:20], "line 9: No instance follows"),
        ("1 2\n0 3\n1 2\n", "ambiguous"),
        ("2 5\n0 1 1 1 2 1 3 1 4 1 0 2 1 2 2 2 3 2\n4 2\n", "ambiguous"),
        ("1 2 1.5\n2 1 1 5 2 1 3 2 4\n", "line 2: This is a flexible job shop"),
        ("1 2\n2 1 1 5 2 1 3 2 4\n", "line 2: This is a flexible job shop"),
        ("200001 1\n0 x\n", "line 1: The shop has 200,001 operations, but the limit is 200,000"),
        ("100000 100000\n", "the limit is 200,000"),
        ('{"data": [[[0, 1]],', "line 1: This is not valid JSON"),
        ('{"data": [[[0, NaN]]]}', "found nan"),
        ('{"data": [[[0, 1.5]]]}', "found 1.5"),
        ('{"data": [[[0, -1]]]}', "negative"),
        ('{"data": [[[0, true]]]}', "found True"),
        ('{"data": [[[[0, 1], 1]]]}', "flexible"),
        ('{"data": [], "data": []}', "twice"),
        ('{"name": "x"}', "under 'data'"),
        ('{"duration_matrix": [[1, 2]], "machines_matrix": [[0]]}', "differ in shape"),
        (json.dumps({"jobs": 3, "data": RECORDS}), "belong to 2 jobs"),
        (json.dumps({"machines": 2, "data": RECORDS}), "Machine 2 is out of range"),
        (json.dumps([*RECORDS, {**RECORDS[0], "machine": 1}]), "flexible"),
        (json.dumps([*RECORDS, RECORDS[0]]), "occurs twice"),
        (json.dumps(RECORDS[:3] + RECORDS[4:]), "Job 1 lacks an operation"),
        (json.dumps([{"job": 0}]), "Expected the fields"),
    ],
)
def test_faults(tmp_path, text, message):
    assert message in refusal(write(tmp_path, text), "jsp")


def test_limits_come_before_parsing(tmp_path):
    """The faults in these files would be reported if their numbers were ever parsed."""
    assert "limit is 200,000" in refusal(
        write(tmp_path, "2001 100\n" + ("0 1.5 " * 100 + "\n") * 2001), "jsp"
    )
    assert "limit is 200,000" in refusal(write(tmp_path, "[[" + "[0,x]," * 300_000), "jsp")
    assert "nested too deeply" in refusal(write(tmp_path, "[" * 100_000), "jsp")


def test_a_solution_reads_back(tmp_path):
    shop = lkgym.JobShop(machines=[[0, 1], [1]], durations=[[2, 3], [4]], name="two\nlines")
    text = format_solution(shop, np.array([[0, 4], [0, -1]]))
    assert text.startswith("# two lines: makespan 7.") and text.endswith("\n0 4\n0\n")
    assert read_solution(write(tmp_path, text), shop).tolist() == [[0, 4], [0, -1]]
    with pytest.raises(lkgym.InputError, match=r"mine\.txt: .*overlap"):
        read_solution(write(tmp_path, "0 2\n0\n"), shop)
