from lkgym.instances.jsp import generate
from lkgym.kernels.ledger import NO_COST
from lkgym.problems.jsp.solvers.graph import can_pass, trace
from lkgym.problems.jsp.solvers.tabu import Tabu
from lkgym.problems.jsp.solvers.walk import advance, new_walk, scan
from tests.problems.jsp.shops import blocks, loaded, member, moved, run, sequences


def estimate(graph, block, mover, anchor):
    """Balas and Vazacopoulos's estimate, one operation at a time."""
    low, high = sorted(map(block.index, (mover, anchor)))
    (order,) = moved([block[low : high + 1]], mover, anchor)
    time, starts = graph.end[graph.before[block[low]]], {}
    for node in order:
        starts[node] = max(time, graph.end[node - 1])
        time = starts[node] + graph.duration[node]
    tail, longest = graph.tail[graph.after[block[high]]], 0
    for node in reversed(order):
        tail = max(tail, graph.tail[node + 1]) + graph.duration[node]
        longest = max(longest, starts[node] + tail)
    return longest


def test_a_scan_finds_the_lowest_naive_estimate():
    winners = set()
    for seed in range(150):
        solver = member(Tabu, generate(str(seed), "flow", 14, 6), seed)
        run(solver, 3e-4)
        graph, walk = loaded(solver), new_walk(1, 5)
        trace(graph, solver.ledger, solver.rng)
        for block, start in zip(blocks(graph), graph.block_first.tolist(), strict=False):
            for step in (1, -1) if len(block) > 1 else ():
                first, *others = block[::step]
                far = {1: graph.tail, -1: graph.end}
                moves = [(first, node, step) for node in others] + [
                    (node, first, -step) for node in others[1:]
                ]
                values = {
                    m[:2]: estimate(graph, block, *m[:2]) for m in moves if can_pass(graph, far[m[2]], *m)
                }
                walk.value, walk.time = NO_COST, 1
                scan(walk, graph, start + block.index(first), len(block), step)
                assert walk.value == min(values.values()) == values[walk.mover, walk.anchor]
                winners.add((block.index(walk.mover) - block.index(walk.anchor)) * step)
    assert {-4, -3, -2, -1, 2, 3, 4} <= winners


def test_tenure_is_what_stops_a_walk_from_undoing_its_moves():
    distinct = []
    for tenure in (0, 7):
        solver = member(Tabu, generate("a", "rand", 10, 10))
        walk, seen = new_walk(100, tenure), set()
        for _ in range(500):
            advance(walk, loaded(solver), solver.ledger, solver.rng)
            seen.add(str(sequences(solver.graph)))
        distinct.append(len(seen))
    assert distinct[0] < 100 and distinct[1] > 450
