import itertools

import numpy as np
import pytest

from lkgym.problems.jsp.instance import JobShop
from lkgym.problems.jsp.solvers.tree import engine as engine_module
from lkgym.problems.jsp.solvers.tree.decisions import descend, precede, retreat
from tests.problems.jsp.solvers.tree.small import (
    FT06,
    loaded,
    makespans,
    random_shop,
    schedules,
    settle,
    windows,
)


def post(engine, a, b):
    descend(engine, False)
    precede(engine, int(engine.slot[a]), int(engine.slot[b]))


def one_machine(durations, starts, ends, horizon=100):
    instance = JobShop(machines=[[0]] * len(durations), durations=[[duration] for duration in durations])
    return loaded(
        instance, horizon, [(start, horizon - end) for start, end in zip(starts, ends, strict=True)]
    )


def test_a_disjunction_with_one_order_left_takes_it():
    engine = one_machine([4, 5], [0, 1], [9, 20])
    assert settle(engine)
    assert [values.tolist() for values in windows(engine)] == [[0, 4], [9, 20]]


def test_edge_finding_puts_an_operation_after_a_set_though_after_neither_member():
    engine = one_machine([4, 3, 3], [0, 1, 1], [30, 9, 9])
    assert settle(engine)
    assert windows(engine)[0].tolist() == [7, 1, 1]


def test_energy_precedence_adds_up_direct_and_indirect_predecessors():
    engine = one_machine([3, 4, 5, 1], [0] * 4, [100] * 4)
    for a, b in (0, 1), (1, 3), (2, 3):
        post(engine, a, b)
    assert settle(engine)
    assert windows(engine)[0].tolist() == [0, 3, 0, 12]


def test_a_short_cycle_under_a_huge_horizon_fails_at_once():
    engine = loaded(JobShop(machines=[[0, 1], [1, 0], [2]], durations=[[1, 1], [1, 1], [2**58]]), 2**59)
    post(engine, 1, 2)
    assert settle(engine)
    post(engine, 3, 0)
    assert not settle(engine)


def naive_starts(durations, starts, ends, arcs):
    """Each rule by its definition, over all subsets. None if some set does not fit."""
    everyone = range(len(durations))

    def done(group):
        return max(starts[i] + sum(durations[j] for j in group if starts[j] >= starts[i]) for i in group)

    new = list(starts)
    for size in range(1, len(durations) + 1):
        for group in itertools.combinations(everyone, size):
            deadline = max(ends[j] for j in group)
            if done(group) > deadline:
                return None
            for i in set(everyone) - set(group):
                known = all(
                    (j, i) in arcs or starts[i] + durations[i] > ends[j] - durations[j] for j in group
                )
                if known or done((*group, i)) > deadline:
                    new[i] = max(new[i], done(group))
    return new


def naive_fixed_point(durations, starts, ends, arcs):
    for k, i, j in itertools.product(range(len(durations)), repeat=3):
        if (i, k) in arcs and (k, j) in arcs:
            arcs = arcs | {(i, j)}
    while True:
        later = naive_starts(durations, starts, ends, arcs)
        earlier = naive_starts(durations, [-t for t in ends], [-t for t in starts], {(j, i) for i, j in arcs})
        if later is None or earlier is None:
            return None
        if [later, [-t for t in earlier]] == [starts, ends]:
            return [starts, ends]
        starts, ends = later, [-t for t in earlier]


def test_the_rules_reach_the_fixed_point_of_their_naive_twins():
    rng, failures = np.random.default_rng(0), 0
    for _ in range(400):
        durations, starts = rng.integers(1, 9, 6), rng.integers(0, 16, 6)
        ends = starts + durations + rng.integers(3, 32, 6)
        arcs = {tuple(sorted(rng.choice(6, 2, replace=False).tolist())) for _ in range(rng.integers(5))}
        engine = one_machine(durations, starts, ends)
        for arc in arcs:
            post(engine, *arc)
        found = [values.tolist() for values in windows(engine)] if settle(engine) else None
        assert found == naive_fixed_point(durations.tolist(), starts.tolist(), ends.tolist(), arcs)
        failures += found is None
    assert 40 < failures < 300


def test_energy_precedence_holds_past_one_word_of_bits():
    engine = one_machine([1] * 150, [0] * 150, [1000] * 150, 1000)
    for a in range(148):
        post(engine, a, 148)
    assert settle(engine)
    assert windows(engine)[0][147:].tolist() == [0, 148, 0]


def test_propagation_never_removes_a_feasible_schedule():
    for seed in range(200):
        instance, rng = random_shop(seed, 9), np.random.default_rng(seed)
        real = instance.machines >= 0
        machine, duration = instance.machines[real], instance.durations[real]
        starts = schedules(instance)
        costs = makespans(instance, starts)
        horizon = int(rng.choice(np.unique(costs)[:4]))
        engine, starts = loaded(instance, horizon), starts[costs <= horizon]
        pairs = [
            (a, b)
            for a, b in itertools.permutations(range(9), 2)
            if machine[a] == machine[b] and duration[a] + duration[b]
        ]
        for a, b in rng.permutation(pairs)[:5]:
            if not settle(engine):
                assert not len(starts), seed
                break
            earliest, latest = windows(engine)
            assert (starts >= earliest).all() and (starts + duration <= latest).all(), seed
            post(engine, a, b)
            starts = starts[starts[:, a] + duration[a] <= starts[:, b]]


@pytest.mark.parametrize("trail", [4, 2**18])
def test_undoing_restores_the_windows_even_when_the_trail_has_forgotten_them(monkeypatch, trail):
    monkeypatch.setattr(engine_module, "MAX_TRAIL", trail)
    engine, history = loaded(FT06, 150), []
    for machine in range(5):
        a, b = np.flatnonzero(FT06.machines == machine)[[machine + 1, machine]]
        assert settle(engine)
        history.append(np.array(windows(engine)))
        post(engine, a, b)
    assert not np.array_equal(history[0], history[-1])
    for depth in range(4, -1, -1):
        settle(engine)
        retreat(engine, depth)
        assert settle(engine)
        assert np.array_equal(windows(engine), history[depth])
