"""Small shops, their schedules by brute force, and an engine to look into."""

import itertools

import numpy as np

from lkgym.core.parameters import complete
from lkgym.core.solver import Context
from lkgym.kernels.ledger import new_ledger
from lkgym.problems.jsp.instance import JobShop
from lkgym.problems.jsp.problem import JobShopProblem
from lkgym.problems.jsp.shop import new_shop
from lkgym.problems.jsp.solvers.tree.engine import COUNTERS, add, begin_model, new_engine
from lkgym.problems.jsp.solvers.tree.propagation import BUSY, STABLE, propagate

PROBLEM = JobShopProblem()
SECOND = 10**12

# Fisher and Thompson (1963). Its optimum is 55.
FT06 = JobShop(
    machines=[
        [int(digit) for digit in row] for row in ("201354", "124503", "235014", "102345", "214503", "135042")
    ],
    durations=[
        [1, 3, 6, 7, 3, 6],
        [8, 5, 10, 10, 10, 4],
        [5, 4, 8, 9, 1, 7],
        [5, 5, 5, 3, 8, 9],
        [9, 3, 5, 4, 3, 1],
        [3, 3, 9, 10, 4, 1],
    ],
)


def random_shop(seed, operations=11):
    """Ragged, with revisits. A third have many zero durations, and some mix short ones with huge ones."""
    rng = np.random.default_rng(seed)
    jobs = rng.integers(2, 5)
    lengths = 1 + rng.multinomial(operations - jobs, np.full(jobs, 1 / jobs))
    palette = ([0, 0, 1, 2, 5], range(1, 10), range(30), [0, 1, 2, 2**55, 2**55 + 1], [0, 3, 7], range(1, 4))
    count = rng.integers(2, 5)
    return JobShop(
        machines=[rng.integers(count, size=length).tolist() for length in lengths],
        durations=[rng.choice(palette[seed % 6], length).tolist() for length in lengths],
    )


def schedules(instance):
    """The starts, job by job, of every schedule in which no operation can slide to the left."""
    machines, durations = instance.machines.tolist(), instance.durations.tolist()
    lengths = (instance.machines >= 0).sum(axis=1).tolist()
    states = {(((),) * len(lengths), (0,) * (instance.machines.max() + 1))}
    for _ in range(sum(lengths)):
        following = set()
        for (starts, free), job in itertools.product(states, range(len(lengths))):
            if (k := len(starts[job])) < lengths[job]:
                machine = machines[job][k]
                start = max(free[machine], starts[job][-1] + durations[job][k - 1] if k else 0)
                following.add(
                    (
                        (*starts[:job], (*starts[job], start), *starts[job + 1 :]),
                        (*free[:machine], start + durations[job][k], *free[machine + 1 :]),
                    )
                )
        states = following
    return np.array(sorted({sum(starts, ()) for starts, _ in states}))


def makespans(instance, starts):
    return (starts + instance.durations[instance.machines >= 0]).max(axis=1)


def as_solution(instance, starts):
    solution = np.full(instance.machines.shape, -1)
    solution[instance.machines >= 0] = starts
    return solution


def member(solver, instance, seed=0, first=None, **parameters):
    """A solver that is given no lower bound, so that any proof is its own."""
    if first is None:
        first = PROBLEM.start(instance, seed).solution
    context = Context(instance, new_shop(instance), None, 1.0, PROBLEM.weights)
    built = solver(context, seed, **complete(solver.space, parameters))
    built.offer(first, PROBLEM.evaluate(instance, first))
    return built


def finish(solver, seconds=1):
    """Run to a proof, and return the cost."""
    while not solver.ledger.proved:
        assert solver.ledger.work < seconds * SECOND, "no proof in time"
        solver.run(SECOND // 100)
    return solver.ledger.best


def loaded(instance, horizon, margins=None):
    """An engine that holds the whole shop. Margins are [operation, (before, after)]."""
    shop = new_shop(instance)
    engine = new_engine(shop, shop.size, new_ledger([1] * len(COUNTERS)))
    begin_model(engine, np.diff(shop.machine_first))
    for operation in range(shop.size):
        before, after = (0, 0) if margins is None else map(int, margins[operation])
        add(engine, shop, operation, before, after, bool(shop.job_prev[operation] != shop.size))
    engine.horizon = horizon
    return engine


def settle(engine):
    """Whether propagation ends without a failure."""
    for _ in range(100):
        if (outcome := propagate(engine)) != BUSY:
            return outcome == STABLE
    raise AssertionError("propagation creeps")


def windows(engine):
    """Earliest starts and latest ends, in the shop's numbering."""
    return engine.bound[0::2][engine.slot], -engine.bound[1::2][engine.slot]
