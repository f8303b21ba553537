import numpy as np
import pytest

import lkgym
from lkgym.instances.tsp import generate
from tests.problems.tsp.cases import PROBLEM, matrix_of, random_instance, started


def naive_filling(member, ring):
    """Cheapest insertion into a plain list, over the same candidate edges."""
    tables, labels = member.filling.tables, member.geometry.labels
    matrix, step = matrix_of(member.instance)[np.ix_(labels, labels)], member.stride // 2
    while step:
        for city in range(step, len(labels), 2 * step):
            near = [*tables.neighbours[city, : tables.degrees[city]].tolist(), city - step, city + step]
            places = [ring.index(other) + shift for other in near if other in ring for shift in (1, 0)]
            edges = {place: (ring[place - 1], ring[place % len(ring)]) for place in places}
            place = min(places, key=lambda p: matrix[city, list(edges[p])].sum() - matrix[edges[p]])
            ring.insert(place, city)
        step //= 2
    return ring


@pytest.mark.parametrize(("size", "metric"), [(203, "EUC_2D"), (128, "EXPLICIT"), (90, "GEO")])
def test_the_sample_s_tour_is_filled_by_cheapest_insertion(size, metric):
    instance = random_instance(size, metric)
    member = started("sketch", instance, halvings=3)
    member.instance, breeder = instance, member.breeder
    while member.breeder or member.filling.step:
        member.run(1)
    expected = naive_filling(member, (breeder.best() * member.stride).tolist())
    assert member.filling.after[expected].tolist() == np.roll(expected, -1).tolist()


def test_the_sample_thins_as_time_shortens_until_there_is_none():
    instance = random_instance(4000)
    strides = [started("sketch", instance, budget=budget).stride for budget in (10, 0.1, 0.03)]
    assert strides == [4, 8, 32]
    assert started("sketch", instance, budget=0.01).breeder is None


def test_on_clusters_it_beats_the_same_kicks_without_a_sketch():
    instances = [generate(f"clusters-{i}", "clustered", 5000) for i in range(3)]
    portfolio = {"sketch": {"solver": "sketch"}, "plain": {"solver": "chained_lk"}}
    table = lkgym.evaluate("singles", PROBLEM, instances=instances, portfolio=portfolio, budget=0.1, seeds=1)
    costs = table.groupby("agent").cost.sum()
    assert costs["single:sketch"] < 0.995 * costs["single:plain"]
