"""Instances that are not in whole numbers: costs are true, and in the user's units."""

import copy
import math
import pickle
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lkgym
from lkgym import TSP
from lkgym.core.solver import KernelSolver
from lkgym.problems.tsp.checker import tour_length
from lkgym.problems.tsp.problem import TSPProblem
from tests.problems.tsp.cases import PROBLEM
from tests.toys import finish

POINTS = np.random.default_rng(0).random((8, 3))
TOWN = [48.1, -87.6] + POINTS[:, :2] / 20


def km(a, b):
    """The haversine formula, as the textbook has it."""
    (p, q), (r, s) = np.radians(a), np.radians(b)
    h = math.sin((p - r) / 2) ** 2 + math.cos(p) * math.cos(r) * math.sin((q - s) / 2) ** 2
    return 2 * 6371.0088 * math.asin(math.sqrt(h))


def length(points, tour, distance=math.dist):
    return sum(distance(points[a], points[b]) for a, b in pairwise([*tour, tour[0]]))


def matrix(points):
    return TSP(distances=[[math.dist(a, b) for b in points] for a in points])


@pytest.mark.parametrize(
    ("points", "build", "distance"),
    [
        *[(POINTS[:, :2] * size, TSP, math.dist) for size in (1, 1e-250, 1e250)],
        (POINTS[:, :2] / 1000 + 1e6, TSP, math.dist),
        ((POINTS[:, :2] * 6).astype(int), TSP, math.dist),
        (POINTS, TSP, math.dist),
        (POINTS, matrix, math.dist),
        (TOWN, lambda points: TSP(points, "GREAT_CIRCLE"), km),
        ((POINTS[:, :2] - 0.5) * [180, 360], lambda points: TSP(points, "great_circle"), km),
    ],
)
def test_solve_finds_the_true_optimum_and_does_not_call_it_proved(points, build, distance):
    result = lkgym.solve(build(points), 0.002, clock="work")
    shortest = min(length(points, (0, *rest), distance) for rest in permutations(range(1, 8)))
    assert result.cost == pytest.approx(shortest, rel=1e-9, abs=0) and not result.optimal
    assert result.cost == pytest.approx(length(points, result.solution, distance), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("a", "b", "degrees"), [((0, 179), (0, -179), 2), ((90, 0), (0, 33), 90), ((10, 20), (-10, -160), 180)]
)
def test_great_circles_cross_the_date_line_and_reach_poles_and_antipodes(a, b, degrees):
    result = lkgym.solve(TSP([a, b], "GREAT_CIRCLE"), 0.001, clock="work")
    assert result.cost == pytest.approx(2 * math.radians(degrees) * 6371.0088, rel=1e-12)
    assert result.optimal  # there is only one tour


@given(st.integers(0, 99), st.sampled_from(["EUCLIDEAN", "GREAT_CIRCLE", None]), st.integers(-6, 1))
def test_the_whole_form_is_within_its_error_and_kernels_measure_it_as_the_checker_does(seed, metric, power):
    points = np.random.default_rng(seed).uniform(-9, 9, (30, 2)) * 10.0**power
    instance = TSP(points, metric) if metric else matrix(points)
    form = instance.whole_form
    start = PROBLEM.start(form.instance, seed)
    assert start.cost == tour_length(form.instance, start.solution)
    assert abs(tour_length(instance, start.solution) * form.scale - start.cost) <= form.error
    assert tour_length(instance, np.roll(start.solution[::-1], 7)) == tour_length(instance, start.solution)


@pytest.mark.parametrize("sharing", ["best", "current", "none"])
def test_plug_ins_and_kernels_share_true_costs_and_snapshots_hold(sharing):
    instance, offers = TSP(np.random.default_rng(1).random((200, 2))), []

    class Watcher:
        def __init__(self, instance, rng):
            self.points = instance.coordinates

        def offer(self, solution, value):
            self.held = solution, length(self.points, solution)
            offers.append(value / self.held[1])

        def run(self, seconds):
            return lkgym.Found(*self.held, work=seconds)

    warm = {"warm": {"solver": "chained_lk", "temperature": 1}}
    env = lkgym.ControlEnv("tsp", instance, portfolio=[warm, Watcher, "eax"], budget=0.01, sharing=sharing)
    env.reset(seed=0)
    for step in range(10):
        info = env.step(step % 3)[4]
        assert info["best_cost"] == tour_length(instance, env.best_solution) < info["initial_cost"]
    assert offers and offers == pytest.approx([1] * len(offers))
    ends = [finish(branch, lambda step: step % 3)[-1][4] for branch in (copy.deepcopy(env), env)]
    costs = [cost for _, cost in env.episode.trace]
    assert ends[0] == ends[1] and costs == sorted(costs, reverse=True) and costs[-1] == ends[0]["best_cost"]


class Boaster(KernelSolver):
    """Calls whatever it is offered optimal, at `factor` times its cost."""

    name, counters, factor = "boaster", (), 1

    def offer(self, solution, cost):
        self.solution = solution
        self.ledger.best = self.ledger.current = cost * self.factor

    def search(self):
        self.ledger.proved = True

    def best(self):
        return self.solution.copy()


@pytest.mark.parametrize(("side", "proved"), [(0.1, False), (0.25, True)])
def test_a_kernels_proof_counts_only_where_nothing_was_rounded(side, proved):
    instance = TSP(distances=np.full((5, 5), side))
    result = lkgym.solve(instance, 1, portfolio=Boaster, clock="work")
    assert (result.cost, result.optimal) == (5 * side, proved)


def test_a_kernels_false_cost_is_caught_on_a_rounded_instance():
    with pytest.raises(lkgym.SolverError, match=r"'Liar' said 0\.0 of a solution that costs"):
        lkgym.solve(TSP(POINTS), 1, portfolio=type("Liar", (Boaster,), {"factor": 0}), clock="work")


def test_tables_and_files_are_in_the_users_units():
    box = TSP([[0, 0], [0.5, 0.25], [0.5, 0], [0, 0.25]], name="box")
    assert lkgym.evaluate("round_robin", "tsp", instances=box, budget=0.002, seeds=1).cost.tolist() == [1.5]
    assert "Length = 1.5\n" in PROBLEM.format_solution(
        box, TSPProblem().construct(box, np.random.default_rng(0))
    )


def test_copies_keep_their_content():
    instance = TSP(TOWN, "GREAT_CIRCLE")
    assert replace(instance, name="town").digest == pickle.loads(pickle.dumps(instance)).digest
    assert instance.part(np.array([0, 2])).digest == TSP(TOWN[[0, 2]], "GREAT_CIRCLE").digest
