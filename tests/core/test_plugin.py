import copy
import time

import numba
import numpy as np
import pytest

import lkgym
from lkgym import Found
from tests.toys import Descent, finish, toy_env, walker


def with_member(solver, **settings):
    env = toy_env(portfolio={"good": walker, "mine": solver}, slices=10, **settings)
    env.reset(seed=0)
    return env


def raises(instance, solution, seconds, rng):
    solution[0] = -5
    raise KeyError("oops")


def infeasible(instance, solution, seconds, rng):
    return [5000]


def liar(instance, solution, seconds, rng):
    return solution - 1, 3


def quits(instance, solution, seconds, rng):
    raise SystemExit(0)


def nonsense(instance, solution, seconds, rng):
    return "done"


def wordy(instance, solution, seconds, rng):
    return solution, "990"


def itemised(instance, solution, seconds, rng):
    return Found(solution, np.array([900, 90]))


@pytest.mark.parametrize(
    ("solver", "cause"),
    [
        (raises, r"raised KeyError.*test_plugin\.py, line"),
        (infeasible, "infeasible solution: it is off the hill"),
        (liar, "false cost: it said 3, but its solution's is 989"),
        (quits, "raised SystemExit"),
        (nonsense, "infeasible"),
        (wordy, "value must be a number"),
        (itemised, "value must be a number"),
    ],
)
def test_a_faulty_member_is_named_and_the_best_is_untouched(solver, cause):
    env = with_member(solver)
    env.step(0)
    with pytest.raises(lkgym.SolverError, match=f"'mine' .*{cause}"):
        env.step(1)
    assert env.best_solution.tolist() == [990]
    info = env.step(0)[4]
    assert (info["best_cost"], info["elapsed"]) == (980, 0.3)


def test_an_overrun_is_charged_and_later_slices_make_up_for_it():
    def slow(instance, solution, seconds, rng):
        return Found(solution, work=0.15)

    env = with_member(slow)
    assert [env.step(member)[4]["elapsed"] for member in (1, 0, 0)] == [0.15, 0.2, 0.3]


def test_a_member_that_counts_no_work_pays_wall_time_and_is_not_repeatable():
    def sleeper(instance, solution, seconds, rng):
        time.sleep(0.02)

    env = with_member(sleeper, budget=0.001)
    env.step(0)
    assert env.episode.repeatable
    assert env.step(1)[4]["elapsed"] >= 0.02 and not env.episode.repeatable


def test_returning_early_forfeits_the_slice():
    env = with_member(lambda instance, solution, seconds, rng: solution - 1, budget=1000)
    assert env.step(1)[4]["elapsed"] == 100


def test_a_generator_is_timed_at_each_yield_and_closed_at_the_end_of_its_slice():
    def stepper(instance, solution, seconds, rng):
        for step in range(1, 10**9):
            yield Found(solution - step, work=step * 0.025)

    env = with_member(stepper)
    assert env.step(1)[4]["best_cost"] == 996
    assert env.episode.trace[1:] == [(step * 25 * 10**9, 1000 - step) for step in range(1, 5)]


def test_a_generator_is_closed_when_its_solution_is_refused():
    closed = []

    def threaded(instance, solution, seconds, rng):
        try:
            yield [5000]
        finally:
            closed.append(True)

    with pytest.raises(lkgym.SolverError) as raised:  # which keeps the frames alive
        with_member(threaded).step(1)
    assert closed and "infeasible" in str(raised.value)


class Counter:
    def __init__(self, instance, rng, stride=1):
        self.stride, self.offers = stride, 0

    def offer(self, solution, value):
        self.position, self.offers = value, self.offers + 1

    def run(self, seconds):
        self.position -= self.stride * self.offers
        return Found([self.position], self.position, work=seconds)


def test_a_class_keeps_its_state_and_is_offered_solutions_only_on_a_switch():
    env = with_member({"solver": Counter, "stride": 2})
    assert [env.step(member)[4]["best_cost"] for member in (1, 1, 0, 1)] == [998, 996, 986, 982]
    twin = copy.deepcopy(env)
    assert twin.step(1)[4]["best_cost"] == env.step(1)[4]["best_cost"] == 978


def test_a_proof_ends_the_episode_unless_a_better_solution_is_known():
    def prover(instance, solution, seconds, rng):
        return Found(solution - 1, optimal=True, work=0.01)

    *_, ended, _, info = with_member(prover).step(1)
    assert ended and info["optimal"] and info["elapsed"] == 0.01
    env = with_member(prover, sharing="none")
    env.step(0)
    with pytest.raises(lkgym.SolverError, match="'mine' called 999 optimal, but 990"):
        env.step(1)


def test_a_maximising_problem_with_float_values_speaks_values_to_its_members():
    class Ascent(Descent):
        maximise = True

        def evaluate(self, instance, solution):
            return float(solution[0])

        def construct(self, instance, rng):
            return [0.0]

    def climber(instance, solution, seconds, rng):
        return solution + 0.5, solution[0] + 0.5

    env = lkgym.ControlEnv(Ascent, portfolio=climber, slices=3, budget=100)
    env.reset(seed=0)
    steps = finish(env, lambda _: 0)
    assert [(reward, info["best_cost"]) for _, reward, *_, info in steps] == [(1, -0.5), (1, -1), (1, -1.5)]
    result = lkgym.solve("test0", 100, problem=Ascent, portfolio=climber, agent="single", clock="work")
    assert (result.value, result.cost) == (16, -16)


def test_a_plug_in_cannot_change_the_instance():
    def vandal(instance, solution, seconds, rng):
        instance.durations[:] = 0

    with pytest.raises(lkgym.SolverError, match="read-only") as raised:
        lkgym.solve("ta01", 0.01, portfolio=vandal, clock="work")
    assert raised.value.result.cost > 1231


def test_the_clocks_stand_still_while_numba_compiles():
    from lkgym.core.clock import _compiling

    before = _compiling.wall, _compiling.cpu
    numba.njit(lambda values: values.sum())(np.ones(2))
    assert _compiling.wall > before[0] and _compiling.cpu > before[1] and _compiling.depth == 0


def test_what_a_generator_yielded_before_it_failed_is_kept_with_its_true_cost():
    def flaky(instance, solution, seconds, rng):
        yield solution - 1
        yield from [solution - 2, [5000]] if solution[0] < 1000 else []

    with pytest.raises(lkgym.SolverError, match="infeasible") as raised:
        lkgym.solve("test0", 1, problem=Descent, portfolio=flaky, agent="single", clock="work")
    assert (raised.value.result.cost, raised.value.result.solution.tolist()) == (997, [997])


@pytest.mark.parametrize(("work", "cost"), [(1.04, 0), (9.0, 1000)])
def test_a_find_long_after_the_budget_counts_only_in_solve(work, cost):
    def late(instance, solution, seconds, rng):
        return Found([0], optimal=True, work=work)

    info = with_member(late).step(1)[4]
    assert (info["best_cost"], info["optimal"], info["elapsed"]) == (cost, cost == 0, work)
    assert lkgym.solve("test0", 1, problem=Descent, portfolio=late, clock="work").cost == 0


def test_a_value_that_is_not_finite_and_an_instance_without_fields_are_refused():
    class Endless(Descent):
        def evaluate(self, instance, solution):
            return float("inf")

    class Plain(lkgym.Instance):
        def __init__(self, height):
            self.height = height

    with pytest.raises(lkgym.InputError, match="not a finite number"):
        lkgym.ControlEnv(Endless, portfolio=walker).reset()
    with pytest.raises(lkgym.InputError, match="Declare Plain with @dataclass"):
        lkgym.ControlEnv(Descent, [Plain(1), Plain(2)], portfolio=walker)
