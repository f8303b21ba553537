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
        ({"coordinates": [[0, 0], [1e15, 0]], "metric": "EUC_2D"}, "overflow"),
        ({"coordinates": [[0, 0], [1e305, 0]]}, "overflow"),
        ({"coordinates": [[0, 0], [1]]}, "differ in length"),
        ({"coordinates": [[0, 0, 0]], "metric": "EUC_2D"}, "shape"),
        ({"coordinates": [[0, 0, 0, 0]]}, "shape"),
        ({"coordinates": [[0, 1, 2], [1, 0, 3], [2, 3, 0]]}, "look like distances"),
        ({"coordinates": np.linspace(0, 1, 40).reshape(20, 2), "metric": "EUC_2D"}, "wipes out.*EUCLIDEAN"),
        ({"coordinates": np.linspace(0, 9, 40).reshape(20, 2), "metric": "ATT"}, "wipes out"),
        ({"coordinates": [[40.7128, -74.006], [40.73, -73.99]], "metric": "GEO"}, "60 minutes.*GREAT_CIRCLE"),
        ({"coordinates": [[0, 0], [130, 10]], "metric": "GEO"}, "latitude 130 in row 1"),
        ({"coordinates": [[-91, 0]], "metric": "GREAT_CIRCLE"}, "latitude -91"),
        ({"coordinates": [[0, 181]], "metric": "GREAT_CIRCLE"}, "longitude 181"),
        ({"coordinates": [["a", "b"]]}, "numbers"),
        ({"coordinates": [[0, 0]], "metric": "XRAY1"}, "Unknown metric"),
        ({"coordinates": [[0, 0]], "metric": "EXPLICIT"}, "needs distances"),
        ({"coordinates": [[0, 0]], "display": [[0, 0], [1, 1]]}, "2 display"),
        ({"distances": [[0, 1], [2, 0]]}, "asymmetric"),
        ({"distances": [[0, -1], [-1, 0]]}, "negative"),
        ({"distances": [[0, np.nan], [np.nan, 0]]}, "nan in row 0"),
        ({"distances": [[0, 0.5, 1e15], [0.5, 0, 0.5], [1e15, 0.5, 0]]}, "short ones would be lost"),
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
