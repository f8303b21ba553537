"""Every member on small and odd instances. These also run with bounds checking on."""

from itertools import permutations

import numpy as np
import pytest

import lkgym
from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.catalog.problems import get_problem
from lkgym.core.episode import Episode


def shop(rng):
    lengths, machines, top = (
        rng.integers(1, 7, rng.integers(1, 7)),
        rng.integers(1, 5),
        rng.choice([1, 3, 99]),
    )
    return lkgym.JobShop(
        machines=[rng.integers(machines, size=n) for n in lengths],
        durations=[rng.integers(top, size=n) for n in lengths],
    )


def assignment(rng):
    size = rng.choice([1, 2, 3, 4, 5, 6, 17])
    a, b = rng.integers(rng.choice([1, 2, 50]), size=(2, size, size))
    return lkgym.QAP(a + a.T, b + b.T) if rng.random() < 0.5 else lkgym.QAP(a, b)


def tour(rng):
    size = rng.choice([1, 2, 3, 4, 5, 6, 8, 9, 13, 40])
    points = rng.integers(rng.choice([1, 3, 1000]), size=(size, 2)) * [1, rng.integers(2)]
    metric = rng.choice(["EUC_2D", "EUC_2D", "EUCLIDEAN", "GREAT_CIRCLE"])
    return lkgym.TSP(points % 91 if metric == "GREAT_CIRCLE" else points, metric)


@pytest.mark.parametrize(
    ("name", "generate"), [("jsp", shop), ("qap", assignment), ("tsp", tour)], ids=["jsp", "qap", "tsp"]
)
def test_every_member_keeps_true_costs(name, generate):
    problem, rng = get_problem(name), np.random.default_rng(0)
    portfolios = [load_portfolio(each, problem) for each in portfolio_names(problem)]
    for seed in range(120):
        instance, portfolio = generate(rng), portfolios[seed % len(portfolios)]
        episode = Episode(
            problem, instance, portfolio, seed, 0.004, ["best", "current", "none"][seed % 3], "work"
        )
        while not episode.done:
            episode.run(
                int(rng.integers(len(portfolio.members))),
                episode.elapsed + (episode.budget >> int(rng.integers(3, 9))),
            )
            episode.verified_solution()
        if name != "jsp" and episode.optimal and len(solution := episode.best_solution) <= 5:
            orders = permutations(range(len(solution)))
            assert episode.best_cost == min(problem.cost(instance, np.array(order)) for order in orders)
        assert episode.best_cost <= episode.initial_cost
