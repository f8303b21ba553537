import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.problems.maps import embed

pytestmark = pytest.mark.filterwarnings("error")

GRID = np.array([(x, y) for x in range(15) for y in range(10)])


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


def drawn(instance, solution):
    figure = Figure(figsize=(4, 3), dpi=50)
    axes = figure.add_subplot()
    get_problem(instance.problem).draw(axes, instance, np.array(solution))
    FigureCanvasAgg(figure).draw()
    return axes


def test_a_map_keeps_the_distances_of_a_plane():
    assert distances(embed(distances(GRID))) == pytest.approx(distances(GRID))


def test_gantt_bars_are_the_operations():
    axes = drawn(lkgym.JobShop(machines=[[0, 7], [7]], durations=[[2, 3], [4]]), [[0, 4], [0, -1]])
    boxes = [path.get_extents() for path in axes.collections[0].get_paths()]
    assert [(box.x0, box.x1, round(box.y0 + 0.4)) for box in boxes] == [(0, 2, 0), (4, 7, 1), (0, 4, 1)]
    assert [label.get_text() for label in axes.get_yticklabels() if label.get_text()] == ["0", "7"]


def test_a_large_gantt_chart_is_an_image_that_shows_idle_time():
    """Machine 0 works for the first half of the time, and machine 1 for the second."""
    machines = np.repeat([0, 1], 50_000)[:, None]
    axes = drawn(
        lkgym.JobShop(machines=machines, durations=np.ones_like(machines)), np.arange(100_000)[:, None]
    )
    idle = (axes.images[0].get_array() == 255).all(axis=2)
    half = len(idle) // 2
    assert idle[np.ix_([0, half], [10, -10])].tolist() == [[False, True], [True, False]]


@pytest.mark.parametrize("swapped", [False, True])
def test_a_floor_plan_joins_the_locations_of_a_flow(swapped):
    lengths, flows = (1000 * distances(GRID[:30])).round(), np.zeros((30, 30))
    flows[0, 1] = 1
    p = np.random.default_rng(0).permutation(30)
    qap, solution = (lkgym.QAP(lengths, flows), np.argsort(p)) if swapped else (lkgym.QAP(flows, lengths), p)
    (segment,) = drawn(qap, solution).collections[0].get_segments()
    assert distances(segment)[0, 1] == pytest.approx(lengths[p[0], p[1]], rel=0.01)


def test_a_qap_without_geometry_shows_how_entries_are_paired():
    a = np.random.default_rng(0).integers(0, 100, (30, 30))
    heights = [bar.get_height() for bar in drawn(lkgym.QAP(a, 100 - a), np.arange(30)).patches]
    assert len(heights) == 10 and heights == sorted(heights, reverse=True)


def test_a_tour_is_closed_and_in_order():
    axes = drawn(lkgym.TSP([[0, 0], [3, 4], [3, 0]]), [0, 2, 1])
    assert axes.collections[0].get_segments()[0].tolist() == [[0, 0], [3, 0], [3, 4], [0, 0]]


def test_geo_is_a_map_whose_edges_wrap():
    path = drawn(lkgym.TSP([[10.3, 170], [0, -170]], "GEO"), [0, 1]).collections[0].get_paths()[0].vertices
    assert path[:2].ravel() == pytest.approx([170, 10.5, 190, 0])
    assert np.nanmax(np.abs(np.diff(path[:, 0]))) == 20


@pytest.mark.parametrize(
    ("instance", "solution", "title"),
    [
        (lkgym.JobShop(machines=[[0]], durations=[[0]]), [[0]], "makespan 0"),
        (lkgym.QAP([[2]], [[3]]), [0], "cost 6"),
        (lkgym.QAP(np.zeros((4, 4)), np.zeros((4, 4))), range(4), "cost 0"),
        (lkgym.QAP(np.zeros((150, 150)), distances(GRID).round()), range(150), "cost 0"),
        (lkgym.TSP([[1, 1]]), [0], "length 0"),
        (lkgym.TSP(distances=[[0]]), [0], "length 0"),
        (lkgym.TSP(distances=[[0, 4], [4, 0]]), [0, 1], "length 8"),
        (lkgym.TSP([[0, 0, 0], [1, 2, 2]], "EUC_3D"), [0, 1], "length 6"),
        (lkgym.TSP(np.arange(100_000)[:, None] * [1, 0]), range(100_000), "length 199,998"),
        (lkgym.TSP([[0, 0], [0.1, 0]]), [0, 1], "length 0.2"),
        (lkgym.TSP([[0, 0], [0, 1]], "GREAT_CIRCLE"), [0, 1], "length 222.39016"),
    ],
)
def test_extreme_instances(instance, solution, title):
    assert drawn(instance, solution).get_title("left") == title
