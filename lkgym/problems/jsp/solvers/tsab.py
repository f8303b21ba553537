"""Nowicki and Smutnicki's tabu search with back jumps (1996), as Carchrae and Beck (2005) use it."""

import numpy as np

from lkgym.core.parameters import Integer
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import NO_COST, Ledger, running
from lkgym.kernels.rng import Rng
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.solvers.base import LocalSearch
from lkgym.problems.jsp.solvers.graph import Graph, at, can_pass, copy, move, swap_at_random, trace
from lkgym.problems.jsp.solvers.loading import begin_load, continue_load

MAX_TENURE = 40
MAX_PERIOD = 100  # of a cycle of makespans
REPEATS = 2 * MAX_PERIOD  # iterations that must follow the period before it counts as a cycle
_SLOTS = 1024  # of the cycle test's two tables; a power of two


class Elites(Struct):
    """A stack that forgets its oldest entry when full."""

    top: int  # the slot of the newest
    count: int
    end: np.ndarray = zeros(np.int64, "slot", "node")
    tabu: np.ndarray = zeros(np.int64, "slot", MAX_TENURE)
    untried: np.ndarray = zeros(np.uint32, "slot", "swap")
    untried_count: np.ndarray = zeros(np.int64, "slot")


class Cycles(Struct):
    time: int
    period: int
    streak: int
    history: np.ndarray = zeros(np.int64, _SLOTS)  # [time], the makespan
    last_seen: np.ndarray = zeros(np.int64, _SLOTS)  # [makespan], the time


class State(Struct):
    tenure: int
    patience: int
    kicks: int
    kicks_left: int
    record: int  # the lowest makespan since the last restart
    idle: int
    jumped: bool  # the schedule is an elite, and `swaps` holds its untried ones
    swap_count: int
    swaps: np.ndarray = zeros(np.uint32, "swap")  # each is the first of two neighbours on a machine
    tabu: np.ndarray = zeros(np.int64, MAX_TENURE)  # oldest first; the last `tenure` arcs may not be reversed
    elites: Elites
    cycles: Cycles


class Tsab(LocalSearch):
    name = "tsab"
    space = {
        "tenure": Integer(1, MAX_TENURE, 8),
        "elites": Integer(1, 20, 5),
        "patience": Integer(10, 100_000, 1000, log=True),
        "kicks": Integer(1, 1000, 20, log=True),
    }
    live = ("tenure", "patience", "kicks")

    def __init__(
        self, context: Context, seed: int, tenure: int, elites: int, patience: int, kicks: int
    ) -> None:
        super().__init__(context, seed)
        lengths = {"slot": elites, "node": len(self.graph.end), "swap": self.shop.size}
        self.state = State(lengths, record=NO_COST, elites=Elites(lengths), cycles=Cycles())
        self.steer(tenure, patience, kicks)

    def steer(self, tenure: int, patience: int, kicks: int) -> None:
        state = self.state
        state.tenure, state.patience, state.kicks = tenure, patience, kicks

    def offer(self, solution: np.ndarray, cost: int) -> None:
        self.stand_on(solution, cost)
        state = self.state
        state.tabu.fill(0)
        state.idle = state.kicks_left = state.cycles.streak = 0
        state.jumped = False

    def search(self) -> None:
        _search(self.state, self.graph, self.ledger, self.rng)


@kernel
def _search(state: State, graph: Graph, ledger: Ledger, rng: Rng) -> None:
    while running(ledger):
        if graph.stage:
            continue_load(graph, ledger)
            continue
        if not state.jumped:
            trace(graph, ledger, rng)
            if state.kicks_left:
                state.kicks_left -= 1
                swap_at_random(graph, ledger, rng)
                continue
            list_swaps(state, graph)
        _drop_unsafe(state, graph)
        is_elite = state.jumped or graph.makespan < state.record
        state.record, state.jumped = min(state.record, graph.makespan), False
        state.idle = 0 if is_elite else state.idle + 1
        if state.swap_count == 0 or state.idle >= state.patience or cycling(state.cycles, graph.makespan):
            _jump_back(state, graph, ledger)
            continue
        first = _take_swap(state, graph)
        if is_elite and state.swap_count:
            _push_elite(state, graph, ledger)
        second = graph.after[first]
        _forbid(state.tabu, _arc(second, first))
        move(graph, first, second, ledger)


@kernel
def list_swaps(state: State, graph: Graph) -> None:
    """N5: the first two and the last two of each block, except at the two ends of the path."""
    count = 0
    for block in range(graph.blocks):
        low, high = signed(graph.block_first[block]), signed(graph.block_first[block + 1]) - 2
        state.swaps[at(count)] = graph.path[at(low)]
        count += (low <= high) & (block > 0)
        state.swaps[at(count)] = graph.path[at(max(low, high))]
        count += (low + (block > 0) <= high) & (block < graph.blocks - 1)
    state.swap_count = count


@kernel
def _drop_unsafe(state: State, graph: Graph) -> None:
    """Only zero durations can make a critical swap close a cycle, or an elite load in another order."""
    count = 0
    for first in state.swaps[: state.swap_count]:
        state.swaps[at(count)] = first
        count += can_pass(graph, graph.tail, first, graph.after[first], 1)
    state.swap_count = count


@kernel
def estimate_swap(graph: Graph, first: int) -> int:
    """The longest path through `first` or the next on its machine, once they are swapped."""
    end, tail, duration = graph.end, graph.tail, graph.duration
    second = graph.after[at(first)]
    second_end = max(end[at(second - 1)], end[graph.before[at(first)]]) + duration[second]
    first_tail = max(tail[at(first + 1)], tail[graph.after[second]]) + duration[at(first)]
    return max(second_end + tail[second + 1], max(second_end, end[at(first - 1)]) + first_tail)


@kernel
def _take_swap(state: State, graph: Graph) -> int:
    """Remove and return the best swap that is allowed or promises a record, or else the oldest tabu one."""
    swaps, tabu = state.swaps, state.tabu[-state.tenure :]
    chosen, least_wait, lowest = 0, NO_COST, NO_COST
    for index in range(state.swap_count):
        first = swaps[index]
        value, arc, wait = estimate_swap(graph, first), _arc(first, graph.after[first]), 0
        for age in range(len(tabu)):
            wait = max(wait, age + 1 if tabu[age] == arc else 0)
        wait *= value >= state.record
        if (wait < least_wait) | ((wait == least_wait) & (value < lowest)):
            chosen, least_wait, lowest = index, wait, value
    for _ in range(least_wait):
        _forbid(state.tabu, tabu[-1])
    first = swaps[chosen]
    state.swap_count -= 1
    swaps[chosen] = swaps[state.swap_count]
    return first


@kernel
def _arc(first: int, second: int) -> int:
    return first << 32 | second


@kernel
def _forbid(tabu: np.ndarray, arc: int) -> None:
    for age in range(len(tabu) - 1):
        tabu[age] = tabu[age + 1]
    tabu[-1] = arc


@kernel
def cycling(cycles: Cycles, makespan: int) -> bool:
    """Take the next makespan, and tell whether they have been repeating with a short period."""
    time = cycles.time = cycles.time + 1
    if 0 < cycles.period <= MAX_PERIOD and cycles.history[(time - cycles.period) % _SLOTS] == makespan:
        cycles.streak += 1
    else:
        cycles.period, cycles.streak = time - cycles.last_seen[makespan % _SLOTS], 0
    cycles.history[time % _SLOTS], cycles.last_seen[makespan % _SLOTS] = makespan, time
    return cycles.streak >= REPEATS


@kernel
def _push_elite(state: State, graph: Graph, ledger: Ledger) -> None:
    elites = state.elites
    slot = elites.top = (elites.top + 1) % len(elites.end)
    elites.count = min(elites.count + 1, len(elites.end))
    elites.untried_count[slot] = state.swap_count
    copy(graph.end, elites.end[slot], ledger)
    copy(state.tabu[-state.tenure :], elites.tabu[slot][-state.tenure :], ledger)
    copy(state.swaps[: state.swap_count], elites.untried[slot], ledger)


@kernel
def _jump_back(state: State, graph: Graph, ledger: Ledger) -> None:
    """Go to the newest elite. With none left, restart from a few random swaps away from the best."""
    elites, slot = state.elites, state.elites.top
    state.cycles.streak = 0
    if elites.count:
        state.jumped, state.swap_count = True, elites.untried_count[slot]
        copy(elites.tabu[slot][-state.tenure :], state.tabu[-state.tenure :], ledger)
        copy(elites.untried[slot][: state.swap_count], state.swaps, ledger)
        elites.top, elites.count = (slot - 1) % len(elites.end), elites.count - 1
    else:
        state.record, state.kicks_left = NO_COST, state.kicks
        state.tabu.fill(0)
    begin_load(graph, elites.end[slot] if state.jumped else graph.best, ledger)
