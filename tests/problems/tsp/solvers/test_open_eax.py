import numpy as np
import pytest

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.core.parameters import complete
from lkgym.problems.tsp.solvers.open_eax import OpenEdgeAssembly
from tests.problems.tsp.cases import PROBLEM, edges_of, random_instance, started

INSTANCE = random_instance(400)
MODES = OpenEdgeAssembly.space["mode"].choices
OTHER_KICKS = {"temperature": 1, "walk": 2, "focus": 50, "depth": 1, "breadth": 2, "cuts": 8}


def play(member, mode, counts, slices=1, **parameters):
    member.steer(**complete(member.space, {"mode": mode, **parameters}))
    end = member.ledger.work + counts * 1000
    for left in range(slices, 0, -1):
        member.run((end - member.ledger.work) // left)
    return member


def grown(tours, solver="open_eax", budget=0.05, **parameters):
    """A member that has just made its last tour."""
    mode = {"mode": "grow"} if solver == "open_eax" else {}
    member = started(solver, INSTANCE, budget, **mode, **parameters)
    while member.evolution.born < tours:
        member.run(1)
    return member


def tours_of(member):
    return member.population.assembly.orders[: member.evolution.born].tolist()


def distinct_edges(member):
    return len(set().union(*(edges_of(np.array(tour)) for tour in tours_of(member))))


def test_told_what_eax_decides_it_breeds_the_same_population():
    expert, member = grown(12, "eax", budget=0.015), grown(12, budget=0.015)
    first, modes = tours_of(member), set()
    expert.run(1)
    while not expert.evolution.restarted:
        modes.add(mode := "breed_wide" if expert.convergence.idle >= 2 else "breed")
        member.steer(**complete(member.space, {"mode": mode}))
        member.run(1)
        assert member.ledger.best == expert.ledger.best
        expert.run(1)
    assert modes == {"breed", "breed_wide"}
    assert tours_of(member) == expert.population.assembly.orders[:12].tolist() != first


@pytest.mark.parametrize("seed", range(3))
def test_costs_and_tallies_stay_true_through_any_modes_and_offers(seed):
    rng, member = np.random.default_rng(seed), started("open_eax", INSTANCE, 0.005)
    population, labels, helper = member.population, member.geometry.labels, started("chained_lk", INSTANCE)
    for _ in range(150):
        play(member, rng.choice(MODES), int(10 ** rng.uniform(0, 5.3)), depth=int(rng.integers(1, 9)))
        if rng.random() < 0.1:
            helper.run(10**8)
            member.offer(helper.best(), helper.ledger.best)
        assert PROBLEM.evaluate(INSTANCE, member.best()) == member.ledger.best <= helper.ledger.best
        assert PROBLEM.evaluate(INSTANCE, member.current()) == member.ledger.current
        born = member.evolution.born
        assert [PROBLEM.evaluate(INSTANCE, labels[tour]) for tour in tours_of(member)] == [
            *population.costs[:born]
        ]
        assert population.tallies.min() == 0 and population.tallies.sum() == born * INSTANCE.size
    assert member.evolution.restarted


def test_the_path_through_the_modes_does_not_depend_on_slices():
    members = [started("open_eax", INSTANCE) for _ in range(2)]
    for mode in ("kick", "grow", "breed", "kick", "restart", "breed_wide", "grow", "kick"):
        one, many = play(members[0], mode, 200_000), play(members[1], mode, 200_000, slices=37)
        assert (one.ledger.work, tours_of(one)) == (many.ledger.work, tours_of(many))
        assert one.current().tolist() == many.current().tolist()


def test_kicks_work_on_the_champion_and_leave_the_population():
    member = grown(4)
    play(member, "kick", 20_000)  # its last crossing ends
    before, population = member.population.costs[-1], tours_of(member)
    play(member, "kick", 2_000_000)
    assert member.ledger.best < before and tours_of(member) == population
    play(member, "breed", 1)
    assert member.population.costs[-1] == member.ledger.best


def test_kicks_go_on_from_what_breeding_has_found():
    member = play(started("open_eax", INSTANCE), "kick", 1)
    first = member.ledger.current
    best = play(play(member, "grow", 1_000_000), "breed", 1_000_000).ledger.best
    while not member.steering.kicking:
        play(member, "kick", 1)
    assert member.ledger.current <= best < first


def test_a_restart_retires_only_a_population_that_has_bred():
    member = play(grown(12), "restart", 100_000)
    assert member.evolution.born > 12 and not member.evolution.restarted
    best = play(member, "breed", 500_000).ledger.best
    play(member, "restart", 100_000)
    assert 0 < member.evolution.born < 12 and member.ledger.best <= best


def test_too_few_tours_grow_and_a_full_population_breeds():
    assert play(started("open_eax", INSTANCE), "breed", 1_000_000).evolution.born == 4
    full = play(started("open_eax", INSTANCE, 0.003), "grow", 1_000_000)
    assert full.evolution.born == len(full.evolution.pairing) == 7 and full.steering.bred


def test_selective_breeding_keeps_more_edges():
    choosy, hasty = (play(grown(30), "breed", 150_000, selectivity=each) for each in (20, 1))
    assert distinct_edges(hasty) < distinct_edges(choosy) < distinct_edges(grown(30))


@pytest.mark.parametrize(
    ("solver", "first", "second"),
    [
        ("eax", {}, {"selectivity": 1}),
        ("eax", {}, {"depth": 1}),
        *(("open_eax", {"mode": "breed"}, {"mode": "breed", name: 1}) for name in ("selectivity", "depth")),
        *(("open_eax", {}, {name: 1}) for name in ("depth", "walk")),
        *(
            (solver, {}, {name: value})
            for solver in ("chained_lk", "sketch")
            for name, value in OTHER_KICKS.items()
        ),
    ],
)
def test_steering_to_a_value_is_like_starting_with_it(solver, first, second):
    kept, steered, built = (started(solver, INSTANCE, **each) for each in (first, first, second))
    steered.steer(**{name: complete(steered.space, second)[name] for name in steered.live})
    for member in kept, steered, built:
        member.run(2 * 10**9)
    assert steered.ledger.counts.tolist() == built.ledger.counts.tolist() != kept.ledger.counts.tolist()


def test_the_portfolio_s_schedule_beats_each_member():
    settings = {"instances": "small-train", "portfolio": "steer", "budget": 0.015, "seeds": 1, "workers": 0}
    schedule = {**load_portfolio("steer", PROBLEM).agent, "label": "own"}
    costs = (
        lkgym.evaluate([schedule, "singles"], "tsp", **settings).pivot(index="instance", columns="agent").cost
    )
    assert costs.div(costs.min(axis=1), axis=0).mean().idxmin() == "own"
