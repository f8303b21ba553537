import random
import threading

import pytest

import lkgym
from lkgym import Found
from tests.toys import Descent, walker


class WithMembers(Descent):
    portfolios = {"default": {"fast": {"solver": walker, "speed": 10_000}}}


def sound(instance, solution, seconds, rng):
    return Found(solution - rng.integers(1, 9), work=seconds)


def overruns(instance, solution, seconds, rng):
    return Found(solution - 1, work=3 * seconds)


def unseeded(instance, solution, seconds, rng):
    return Found(solution - random.randrange(1, 10**9), work=seconds)


def boasts(instance, solution, seconds, rng):
    return Found(solution - 1, optimal=True)


def lies(instance, solution, seconds, rng):
    return solution, 0


class Deaf:
    def __init__(self, instance, rng):
        self.height = instance.height

    def offer(self, solution, value):
        pass

    def run(self, seconds):
        return [self.height]


class Locked(Deaf):
    def offer(self, solution, value):
        self.lock = threading.Lock()


def test_a_sound_solver_gets_no_remarks():
    assert lkgym.check_solver(sound, WithMembers) == []


@pytest.mark.parametrize(
    ("solver", "fault"),
    [
        (overruns, "overruns"),
        (unseeded, "same seed gives another episode"),
        (boasts, "called 1999 optimal"),
        (lies, "false cost"),
        (Locked, "cannot be copied"),
        (lambda solution, seconds: None, "arguments must begin with"),
    ],
)
def test_each_fault_is_named(solver, fault):
    with pytest.raises(lkgym.LkgymError, match=fault):
        lkgym.check_solver(solver, WithMembers)


def test_waste_gets_advice():
    advice = " ".join(lkgym.check_solver(Deaf, WithMembers))
    assert all(words in advice for words in ("never improved", "counts no work", "ignore what it is offered"))
