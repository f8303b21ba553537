"""Instances, budgets and portfolios that are drawn from the episode's seed."""

import gc
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from numba.core import event

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.core.parameters import position
from lkgym.instances.qap import generate
from tests.toys import Descent, Hill, finish, walker


def paced(instance, solution, seconds, rng, speed, noise=3):
    return walker(instance, solution, seconds, rng, speed, noise)


paced.space = {"speed": lkgym.Integer(10, 1000, 100, log=True)}


class Paced(Descent):
    solvers = {"paced": paced}


def hills(rng):
    return Hill(int(rng.integers(10_000, 1_000_000)))


DRAWN = {"instances": hills, "budget": (0.1, 10), "portfolio": "drawn:3", "slices": 4}


def task_of(env):
    task = env.unwrapped.task
    return (
        task["instance"].digest,
        task["budget"],
        [member.parameters for member in task["portfolio"].members],
    )


def played(env, **reset):
    env.reset(**reset)
    return task_of(env), finish(env, lambda step: step % 3)[-1][4]["best_cost"]


def test_an_episode_repeats_from_its_seed_even_if_that_was_drawn():
    env = lkgym.ControlEnv(Paced, **DRAWN)
    first, second = played(env, seed=1), played(env)
    assert all(ours != theirs for ours, theirs in zip(first[0], second[0], strict=True))
    assert played(env, seed=env.episode.seed) == second and played(env, seed=1) == first


def test_a_task_is_played_again_with_other_luck():
    env = lkgym.ControlEnv(Paced, **DRAWN)
    task, _ = played(env, seed=1)
    again = [played(env, seed=seed, options=env.task) for seed in range(5)]
    assert all(each == task for each, _ in again) and len({cost for _, cost in again}) > 1


def test_budgets_and_parameters_are_uniform_on_their_scales():
    env, budgets, places = lkgym.ControlEnv(Paced, **DRAWN), [], []
    for seed in range(400):
        budgets.append(env.reset(seed=seed)[1]["budget"])
        places += [position(paced.space["speed"], one["speed"]) for one in task_of(env)[2]]
    quartiles = [0, 0.25, 0.5, 0.75, 1]
    assert np.quantile((np.log10(budgets) + 1) / 2, quartiles) == pytest.approx(quartiles, abs=0.06)
    assert np.quantile(places, quartiles) == pytest.approx(quartiles, abs=0.04)


def test_options_fix_one_part_and_leave_the_others_to_the_seed():
    env = lkgym.ControlEnv(Paced, **DRAWN)
    (instance, _, members), _ = played(env, seed=2)
    assert played(env, seed=2, options={"budget": 50})[0] == (instance, 50, members)
    assert env.reset(options={"instance": Hill(7000)})[1]["initial_cost"] == 7000


def test_evaluate_plays_the_tasks_that_the_environment_draws(tmp_path):
    def turns(observation, info):
        return info["step"] % 3

    env, run = lkgym.ControlEnv(Paced, **DRAWN), {"workers": 0, **DRAWN}
    lkgym.evaluate(turns, Paced, seeds=2, output=tmp_path, **run)
    table = lkgym.evaluate(turns, Paced, seeds=4, resume=tmp_path, **run)
    expected = [(task[0], task[1], cost) for task, cost in (played(env, seed=seed) for seed in range(4))]
    assert list(zip(table.digest, table.budget, table.cost, strict=True)) == expected


def test_a_learner_draws_other_instances_than_the_evaluation():
    agent = {"name": "schedule", "episodes": 1}
    assert len(lkgym.evaluate(agent, Paced, train_instances=hills, workers=0, **DRAWN)) == 3


def test_given_members_are_the_sources_and_keep_what_they_do_not_declare():
    drawn = load_portfolio({"drawn": 9, "members": {"a": {"solver": paced, "noise": 7}}}, Descent())
    assert {member.parameters["noise"] for member in drawn.members} == {7}
    assert len({member.parameters["speed"] for member in drawn.members}) > 5


def test_the_job_shop_leaves_its_exact_solvers_out():
    members = load_portfolio("drawn:200", get_problem("jsp")).members
    assert {member.solver.name for member in members} == {"tsab", "tabu", "memetic", "steered", "lns"}


@pytest.mark.parametrize("env_id", ["lkgym/JobShop-v0", "lkgym/QAP-v0", "lkgym/TSP-v0"])
def test_only_the_first_reset_compiles_or_loads_a_kernel(env_id):
    env = gym.make(env_id, instances="tiny", portfolio="drawn:4", budget=(0.002, 0.02), slices=4)
    env.reset(seed=0)
    for _ in range(20):
        with event.install_recorder("numba:compiler_lock") as recorder:
            env.reset()
        assert not recorder.buffer
        finish(env, lambda step: step)


def test_episodes_leave_nothing_behind():
    def instances(rng):
        return generate(str(rng.integers(2**40)), "grid", 12)

    env, used = (
        gym.make("lkgym/QAP-v0", instances=instances, portfolio="drawn:2", budget=0.0006, slices=2),
        [],
    )
    env.reset(seed=0)
    tracemalloc.start()
    for _ in range(2):
        for _ in range(100):
            env.reset()
            finish(env, lambda step: step)
        gc.collect()
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] - used[0] < 50_000  # one instance alone has over 2,000 bytes


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"instances": lambda rng: None}, "must return one instance, but it returned None"),
        ({"instances": lambda rng: [Hill(1)]}, "must return one instance"),
        ({"instances": lambda: Hill(1)}, "function that draws instances failed: TypeError"),
        ({"instances": lambda rng: generate("a", "grid", 5)}, "instance of 'qap', not of 'descent'"),
        ({"instances": [hills]}, "as part of a list"),
        ({"budget": (2, 1)}, r"reversed. Give the shorter first: \(1, 2\)"),
        ({"budget": (1, 1)}, "empty"),
        ({"budget": ()}, "two numbers"),
        ({"budget": (0, 1)}, "from 1e-06"),
        ({"portfolio": "drawn:0"}, "number of drawn members"),
        ({"portfolio": "drawn:many"}, "not 'many'"),
        ({"portfolio": ["drawn:2", "paced"]}, "part of a list"),
        ({"sharing": "search"}, "separate searches"),
        ({"options": {"budget": (1, 2)}}, "must be a number"),
        ({"options": {"instance": 0}}, "no index"),
        ({"options": {"portfolio": "drawn:2"}}, "needs 3 members, not 2"),
        ({"portfolio": "paced", "options": {"portfolio": "drawn:1"}}, "this one is fixed"),
    ],
)
def test_bad_input_is_named(change, cause):
    arguments = DRAWN | change
    options = arguments.pop("options", None)
    with pytest.raises(lkgym.InputError, match=cause):
        lkgym.ControlEnv(Paced, **arguments).reset(options=options)
