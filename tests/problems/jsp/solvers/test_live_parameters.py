"""Each live parameter reaches the search."""

import copy

import pytest

from lkgym.core.parameters import complete, value_at
from lkgym.core.portfolio import named_solver
from lkgym.instances.jsp import generate
from tests.problems.jsp.shops import PROBLEM, member, run

SHOP = generate("live", "flow", 10, 8)
# Settings under which every parameter comes into play within a few milliseconds.
SETTINGS = {
    "tsab": {"patience": 10, "elites": 1},
    "tabu": {"patience": 0.5},
    "memetic": {"patience": 0.002, "polish": 0, "population": 2},
    "steered": {"patience": 0.2, "start": "child", "population": 4},
    "texture": {},
    "settimes": {"width": 1, "leap": 0},
    "lns": {},
}
LIVE = [(name, key) for name in SETTINGS for key in named_solver(PROBLEM, name).live]


def outcome(solver):
    run(solver, 0.01)
    return solver.ledger.counts.tolist(), solver.current().tolist()


@pytest.mark.parametrize(("name", "key"), LIVE)
def test_steering_at_the_start_is_building_with_that_value_and_later_it_changes_the_path(name, key):
    kind = named_solver(PROBLEM, name)
    values = complete(kind.space, SETTINGS[name] | {key: value_at(kind.space[key], 0.9)})
    live = {each: values[each] for each in kind.live}
    early, late = (member(kind, SHOP, **SETTINGS[name]) for _ in range(2))
    early.steer(**live)
    assert outcome(early) == outcome(member(kind, SHOP, **values))
    run(late, 3e-4)
    left = copy.deepcopy(late)
    late.steer(**live)
    assert outcome(late) != outcome(left)
