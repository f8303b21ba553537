import numpy as np
import pytest

import lkgym
from lkgym.errors import InputError
from lkgym.problems.tsp.checker import tour_length
from lkgym.problems.tsp.instance import TSP, check_size


@pytest.mark.parametrize(
    ("metric", "point", "length"),
    [
        ("EUC_2D", [1.5, 2], 3),  # 2.5 rounds up, not to even
        ("CEIL_2D", [1, 1], 2),
        ("MAN_2D", [1.3, -2.3], 4),
        ("MAX_2D", [1.3, -2.4], 2),
        ("ATT", [10, 0], 4),
        ("GEO", [0, -1.30], 167),  # a degree and a half of the equator
        ("EUC_3D", [2, 3, 6], 7),
        ("MAN_3D", [2, 3, 6], 11),
        ("MAX_3D", [2, 3, 6], 6),
    ],
)
def test_distances_follow_tsplib(metric, point, length):
    assert tour_length(TSP([np.zeros(len(point)), point], metric), [1, 0]) == 2 * length


@pytest.mark.parametrize(("name", "length"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)])
def test_tsplib_check_values(data, name, length):
    instance = lkgym.load(name)
    assert tour_length(instance, np.arange(instance.size)) == length


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either coordinates or distances"),
        ({"coordinates": [[0, 0], [1, np.nan]]}, "nan in row 1"),
        ({"coordinates": [[0, 0], [1e15, 0]]}, "overflow"),
        ({"coordinates": [[0, 0], [1]]}, "differ in length"),
        ({"coordinates": [[0, 0, 0]]}, "shape"),
        ({"coordinates": [["a", "b"]]}, "numbers"),
        ({"coordinates": [[0, 0]], "metric": "XRAY1"}, "Unknown metric"),
        ({"coordinates": [[0, 0]], "metric": "EXPLICIT"}, "needs distances"),
        ({"coordinates": [[0, 0]], "display": [[0, 0], [1, 1]]}, "2 display"),
        ({"distances": [[0, 1], [2, 0]]}, "asymmetric"),
        ({"distances": [[0, -1], [-1, 0]]}, "negative"),
        ({"distances": [[0, 1.5], [1.5, 0]]}, "whole number"),
        ({"distances": [[0, 2**50], [2**50, 0]]}, "overflow"),
        ({"distances": [[0, 1]]}, "square"),
    ],
)
def test_bad_instances_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        TSP(**arguments)


def test_the_size_limit():
    check_size(200_000)
    with pytest.raises(InputError, match="200,001"):
        TSP(np.zeros((200_001, 2)))


def test_equal_content_has_one_digest():
    assert TSP([[0, 1]]).digest == TSP([[-0.0, 1.0]], display=[[5, 5]]).digest != TSP([[0, 1]], "ATT").digest
    assert TSP(distances=[[9, 1], [1, 9]]).digest == TSP(distances=[[0, 1], [1, 0]]).digest


def test_the_checker_refuses_a_repeated_city():
    with pytest.raises(InputError, match="lacks 2"):
        tour_length(TSP(np.eye(3, 2)), [0, 1, 1])
