"""What must hold for every registered environment, portfolio and member."""

import copy
import pickle
import warnings
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import lkgym
from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.catalog.problems import get_problem
from lkgym.core.episode import Episode
from lkgym.core.portfolio import Portfolio
from lkgym.env.registration import BUILT_IN
from tests.toys import finish


def eased(problem, name):
    """Under a real handicap, these short episodes would end during a member's set-up."""
    portfolio = load_portfolio(name, get_problem(problem))
    members = tuple(replace(member, speed=max(member.speed, 0.5)) for member in portfolio.members)
    return pytest.param(problem, replace(portfolio, members=members), id=f"{problem}-{name}")


PORTFOLIOS = [eased(problem, name) for problem in BUILT_IN for name in portfolio_names(get_problem(problem))]
every_portfolio = pytest.mark.parametrize(("problem", "portfolio"), PORTFOLIOS)
every_problem = pytest.mark.parametrize("problem", BUILT_IN)


def make(problem, **settings):
    return gym.make(BUILT_IN[problem][0], **{"instances": "tiny", "budget": 0.01, **settings})


def story(steps):
    return [(observation.tolist(), *rest) for observation, *rest in steps]


@every_problem
@pytest.mark.parametrize("action", ["select", "timed", "ladder", "weights"])
def test_gymnasium_accepts_it(problem, action):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(problem, action=action).unwrapped, skip_render_check=True)


@every_problem
def test_it_renders(problem):
    env = make(problem, render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    finish(env, lambda step: step % env.action_space.n)
    last = env.render()
    assert last.dtype == np.uint8 and last.shape == first.shape == (480, 1120, 3)
    assert (first != last).mean() > 0.01


@every_portfolio
def test_one_long_slice_and_many_short_ones_follow_one_path(problem, portfolio):
    for recipe in load_portfolio(portfolio, get_problem(problem)).members:
        ends = []
        for slices in (1, 97):
            env = make(problem, portfolio=Portfolio((recipe,)), slices=slices).unwrapped
            env.reset(seed=3)
            info = finish(env, lambda _: 0)[-1][4]
            ends.append(
                (env.episode.trace, env.best_solution.tolist(), info["elapsed"], info["current_cost"])
            )
        assert ends[0] == ends[1], recipe.name
        assert len(ends[0][0]) > 1, f"{recipe.name} never improved"


@every_portfolio
@pytest.mark.parametrize("sharing", ["best", "current", "none"])
def test_snapshots_are_exact_and_independent(problem, portfolio, sharing):
    env = make(problem, portfolio=portfolio, sharing=sharing, slices=40)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=40)
    actions[: env.action_space.n] = range(env.action_space.n)
    env.reset(seed=1)
    for action in actions[:15]:
        env.step(action)
    branches = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    stories = [story(finish(branch, lambda step: actions[15 + step])) for branch in branches]
    assert stories[0] == stories[1] == stories[2]
    assert np.array_equal(branches[0].unwrapped.best_solution, env.unwrapped.best_solution)


@every_portfolio
@pytest.mark.parametrize("sharing", ["best", "current", "none"])
def test_costs_are_true_after_every_slice_and_looking_changes_nothing(problem, portfolio, sharing):
    problem = get_problem(problem)
    members = load_portfolio(portfolio, problem)
    for instance in lkgym.load("tiny", problem):
        rng = np.random.default_rng(0)
        watched, unwatched = (Episode(problem, instance, members, 5, 0.02, sharing, "work") for _ in range(2))
        while not watched.done:
            member, length = int(rng.integers(len(members.names))), watched.budget >> int(rng.integers(4, 14))
            for episode in (watched, unwatched):
                episode.run(member, episode.elapsed + length)
            assert problem.cost(instance, watched.best_solution) == watched.best_cost
            assert problem.cost(instance, watched._standing.current()) == watched.current_cost
        assert watched.slices == unwatched.slices
        assert watched.trace[-1][1] == watched.best_cost < watched.initial_cost


@every_portfolio
def test_members_stop_close_to_the_end_of_a_slice(problem, portfolio):
    env = make(problem, portfolio=portfolio, instances="train", budget=0.05, action="timed")
    env.reset(seed=0)
    for step in range(2 * env.action_space["member"].n):
        *_, ended, _, info = env.step({"member": step // 2, "share": 0.02})
        assert ended or 0.001 <= info["slice"] < 0.0025


@every_problem
def test_the_name_and_order_of_instances_change_nothing(problem):
    first, second, _ = lkgym.load("tiny", problem)
    renamed = copy.copy(first)
    object.__setattr__(renamed, "name", "another")
    stories = []
    for instances, pick in ([first], 0), ([second, renamed], 1):
        env = make(problem, instances=instances)
        env.reset(seed=9, options={"instance": pick})
        stories.append(story(finish(env, lambda step: step % 2)))
    assert stories[0] == stories[1]


@every_problem
@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_real_clocks_spend_the_budget(problem, clock):
    env = make(problem, clock=clock, budget=0.02, instances="train")
    env.reset(seed=0)
    info = finish(env, lambda step: step % 2)[-1][4]
    assert info["elapsed"] >= 0.02 and not env.unwrapped.episode.repeatable


@every_problem
def test_vector_environments_agree(problem):
    env_id, settings = f"lkgym:{BUILT_IN[problem][0]}", {"instances": "tiny", "budget": 0.002, "slices": 3}
    stories = []
    for vector, options in (gym.vector.SyncVectorEnv, {}), (gym.vector.AsyncVectorEnv, {"context": "fork"}):
        envs = vector([lambda: gym.make(env_id, **settings)] * 2, **options)
        envs.reset(seed=4)
        steps = [envs.step(np.array([0, 1])) for _ in range(8)]
        envs.close()
        stories.append(
            [(seen.tolist(), reward.tolist(), info["best_cost"].tolist()) for seen, reward, *_, info in steps]
        )
    assert stories[0] == stories[1]
