"""The suite's ids, with their observations and their reward."""

import copy
import math
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import lkgym
from lkgym.env import centred, normalising
from lkgym.env.suite import task_names
from lkgym.instances.references import reference
from tests.toys import Descent, Hill, finish, toy_env, walkers

every_task = pytest.mark.parametrize("task", task_names())


def make(task, **arguments):
    return gym.make(f"lkgym/{task}-v0", **arguments)


def test_each_problem_has_both_tasks():
    assert task_names() == [
        f"{one}-{kind}" for one in ("JobShop", "QAP", "TSP") for kind in ("Steer", "Wide")
    ]


@every_task
def test_gymnasium_accepts_it(task):
    with warnings.catch_warnings(action="error"):
        check_env(make(task).unwrapped, skip_render_check=True)


@every_task
def test_random_play_sees_centred_fields_and_earns_about_nothing(task):
    env, seen, returns = make(task), [], []
    env.action_space.seed(0)
    for seed in range(16):
        env.reset(seed=seed)
        steps = finish(env, lambda _: env.action_space.sample())
        seen += [step[0] for step in steps]
        returns.append(sum(step[1] for step in steps))
    assert len(steps) == (16 if task.endswith("Steer") else 32)
    assert abs(np.mean(seen)) < 0.35 and 0.7 < np.std(seen) < 1.3
    assert abs(np.mean(returns)) < 0.6 and 0.4 < np.std(returns) < 1.3


@every_task
def test_the_stored_figures_are_those_of_today_s_solvers(task):
    env = make(task).unwrapped
    normaliser, stored = env.normaliser(), normalising._stored(env.problem)
    assert all((normaliser.key, instance.digest) in stored for instance in env.instances)
    measured = normaliser.measure(env.instances[1], normalising.STORED_EPISODES)
    assert normaliser.reward(env.instances[1]) == measured


@pytest.mark.parametrize("task", task_names()[::2])
def test_the_splits_are_apart_and_have_references(task):
    envs = [make(task, split=split).unwrapped for split in ("train", "validation", "test", "large")]
    digests = [instance.digest for env in envs for instance in env.instances]
    assert len(set(digests)) == len(digests) and all(reference(envs[0].problem.name, one) for one in digests)
    assert [env.settings.budget / envs[0].settings.budget for env in envs] == pytest.approx([1, 1, 1, 20])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"split": "tset"}, "Did you mean 'test'"), ({"spilt": "test"}, "Did you mean 'split'")],
)
def test_a_slip_is_named(arguments, cause):
    with pytest.raises(lkgym.InputError, match=cause):
        make("QAP-Steer", **arguments)


def test_the_centred_observation_on_worked_values():
    env = toy_env(400, 0, slices=4, observation="centred")
    env.reset(seed=0)
    observation = [env.step(member)[0] for member in (0, 0, 1)][-1]  # 1000, 900, 800, 800
    scales = [*centred.GLOBAL_FIELDS.values(), *[*centred.MEMBER_FIELDS.values()] * 2]
    first, second = (math.log1p(1e6 * share) / math.log1p(1e6) for share in (1 / 10, 1 / 9))
    mean = (first * 3 / 16 + second / 4) * 3 / 4
    shared = [0.75, 0, mean, math.log(0.21), 0.5, 0, 0, math.log(1e-4)]
    busy, idle = [0, 0.5**0.5, 0.5, second, (first + second) / 2, 1, 0, 0], [1, 0.5, 0.75, 0, 0, 0, 0.5, 0]
    expected = [(x - centre) / size for x, (centre, size) in zip(shared + busy + idle, scales, strict=True)]
    assert observation == pytest.approx(expected, abs=1e-4)


def test_the_compact_observation_is_a_part_of_the_centred_one_and_neither_sees_the_scale():
    def last(form, scale):
        env = toy_env(400 * scale, 0, height=1000 * scale, slices=4, observation=form)
        env.reset(seed=0)
        return dict(zip(env.observation_names, finish(env, lambda step: step % 2)[-1][0], strict=True))

    compact, whole = last("compact", 1), last("centred", 1)
    assert len(compact) == 10 and compact.items() <= whole.items() and whole == last("centred", 1000)


def test_the_normalised_reward_on_worked_values():
    reward, info = normalising.Normalised(100, 4), {"budget": 2.0, "optimal": False}
    start = info | {"step": 0, "elapsed": 0.1, "best_cost": 200}
    half = info | {"step": 1, "elapsed": 1.0, "best_cost": 103}
    end = info | {"step": 2, "elapsed": 2.1, "best_cost": 97}
    assert [reward(start, half), reward(half, end)] == pytest.approx(math.log(2) * np.array([-0.5, 1.5]))
    assert reward(start, half | {"optimal": True}) == pytest.approx(-math.log(2))  # asinh ¾ = ln 2


def test_policies_differ_more_than_instances_do():
    def returns(reward):
        hills = [Hill(height) for height in (1000, 10_000, 100_000)]
        env = lkgym.ControlEnv(Descent, hills, portfolio=walkers(0, 400), budget=1.0, reward=reward)
        found = []
        for instance, member in np.ndindex(3, 2):
            env.reset(seed=0, options={"instance": instance})
            found.append(sum(step[1] for step in finish(env, lambda _, member=member: member)))
        return np.reshape(found, (3, 2))

    assert np.ptp(returns("improvement")[:, 1]) > returns("improvement")[2, 1]
    assert (np.ptp(found := returns("normalised"), axis=0) < 0.01).all() and found[0, 0] < -2 < 2 < found[
        0, 1
    ]


@pytest.mark.parametrize("speed", [0, 100])
def test_the_reward_is_finite_where_random_play_always_ends_alike(speed):
    env = toy_env(speed, reward="normalised", slices=4)
    env.reset(seed=0)
    assert sum(step[1] for step in finish(env, lambda _: 0)) == pytest.approx(0)


@pytest.mark.parametrize(("sharing", "form"), [("best", "centred"), ("search", "compact")])
def test_the_wrappers_give_what_the_settings_do(sharing, form):
    task = {"portfolio": walkers(100, 300, noise=9), "sharing": sharing, "slices": 5}
    wrapped = lkgym.NormalisedReward(lkgym.CentredObservation(toy_env(**task)))
    built_in = toy_env(**task, observation=form, reward="normalised")
    assert wrapped.observation_space == built_in.observation_space
    assert np.array_equal(wrapped.reset(seed=1)[0], built_in.reset(seed=1)[0])
    ours, theirs = (finish(copy.deepcopy(env), lambda step: step % 2) for env in (wrapped, built_in))
    assert [(one[0].tolist(), *one[1:]) for one in ours] == [(one[0].tolist(), *one[1:]) for one in theirs]
    with pytest.raises(lkgym.InputError, match="takes one lkgym environment"):
        lkgym.NormalisedReward(gym.make("CartPole-v1"))


def test_the_wrappers_follow_a_reset_that_happens_inside_them():
    def stream(env):
        env.reset(seed=0)
        return [(seen.tolist(), reward) for seen, reward, *_ in map(env.step, [0, 1] * 5)]

    def made(**settings):
        task = {"portfolio": walkers(100, 300, noise=9), "budget": 1.0, "slices": 2, **settings}
        return gym.wrappers.Autoreset(lkgym.ControlEnv(Descent, **task))

    wrapped = lkgym.NormalisedReward(lkgym.CentredObservation(made()))
    assert stream(wrapped) == stream(made(observation="centred", reward="normalised"))
