import numpy as np

from lkgym.instances.jsp import generate
from lkgym.problems.jsp.solvers.graph import trace
from lkgym.problems.jsp.solvers.tsab import REPEATS, Tsab, cycling, estimate_swap, list_swaps
from tests.problems.jsp.shops import blocks, loaded, longest_paths, member, moved, run, sequences, unit

SHOP = generate("tsab", "rand", 10, 10)


def test_the_swaps_are_n5_and_their_estimates_are_the_true_paths_through_them():
    for seed in range(25):
        solver = member(Tsab, SHOP, seed)
        graph, state = loaded(solver), solver.state
        trace(graph, solver.ledger, solver.rng)
        list_swaps(state, graph)
        found = blocks(graph)
        expected = {b[0] for b in found[1:] if len(b) > 1} | {b[-2] for b in found[:-1] if len(b) > 1}
        assert sorted(state.swaps[: state.swap_count]) == sorted(expected)
        for first in expected:
            pair = first, int(graph.after[first])
            end, tail = longest_paths(graph, moved(sequences(graph), *pair))
            assert estimate_swap(graph, first) == max(end[v] + tail[v] - graph.duration[v] for v in pair)


def test_back_jumps_leave_each_elite_by_a_new_swap_and_then_the_search_restarts():
    solver = member(Tsab, SHOP, patience=30, elites=3)
    state, graph, exits, most = solver.state, loaded(solver), [], 0
    while not state.kicks_left:
        jumped, origin, tabu = state.jumped, graph.end.tobytes(), state.tabu.copy()
        if jumped:
            assert graph.makespan == graph.end.max() and tabu.any()
        unit(solver)
        if jumped:
            exits.append((origin, graph.end.tobytes()))
        assert state.idle <= 30
        most = max(most, state.elites.count)
        loaded(solver)
    assert most == 3 and state.elites.count == 0
    assert len(set(exits)) == len(exits) > len(dict(exits)) >= 3
    assert graph.makespan == solver.ledger.best


def test_an_offer_is_always_taken_and_clears_the_tabu_list_but_not_the_elites():
    solver = member(Tsab, SHOP)
    first, cost = solver.current(), solver.ledger.current
    run(solver, 4e-4)
    elites, best = solver.state.elites.count, solver.ledger.best
    assert solver.state.tabu.all() and elites and best < cost
    solver.offer(first, cost)
    assert np.array_equal(solver.current(), first) and not solver.state.tabu.any()
    assert (solver.state.elites.count, solver.ledger.best) == (elites, best)


def test_a_longer_tenure_forbids_the_arcs_that_the_shorter_one_had_let_go():
    def undone_within(tenure):
        """How often the first move after a switch from tenure 1 undoes one of the last eight."""
        count = 0
        for seed in range(60):
            solver = member(Tsab, generate("tsab"), seed, tenure=1)
            run(solver, 4e-4)
            recent = solver.state.tabu[-8:].tolist()
            solver.steer(tenure, 1000, 20)
            unit(solver)
            second, first = divmod(int(solver.state.tabu[-1]), 2**32)
            count += first << 32 | second in recent
        return count

    assert undone_within(8) < undone_within(1) / 4


def test_only_a_short_period_counts_as_a_cycle():
    def detected(period):
        cycles = member(Tsab, SHOP).state.cycles
        return [cycling(cycles, makespan) for makespan in period * (3 * REPEATS // len(period))]

    assert REPEATS <= detected([900, 905, 900, 910, 905, 920]).index(True) < REPEATS + 20
    assert not any(detected(list(range(900, 1001))))
