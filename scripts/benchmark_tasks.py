"""The speed of the suite's ids, and the memory that drawn tasks use. Run it on a quiet machine.

python scripts/benchmark_tasks.py ppo overhead cores memory
"""

import argparse
import resource
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import torch
from measuring import show
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from lkgym.core.episode import Episode
from lkgym.core.solver import KernelSolver
from lkgym.env.control import SuiteEnv
from lkgym.env.suite import task_names


def play(env: Any, episodes: int) -> None:
    """At random."""
    rng = np.random.default_rng(0)
    for _ in range(episodes):
        env.reset()
        for action in rng.integers(env.action_space.n, size=32).tolist():
            if env.step(action)[2]:
                break


def warm(env_id: str) -> Any:
    env = gym.make(env_id)
    env.reset(seed=0)
    play(env, 30)
    return env


def ppo_speed(env_id: str) -> float:
    """Steps a second of one rollout on 8 environments, and its update."""
    model = PPO("MlpPolicy", make_vec_env(env_id, 8, seed=0), seed=0)
    began = time.perf_counter()
    return model.learn(1).num_timesteps / (time.perf_counter() - began)


def ppo(env_id: str) -> list[Any]:
    warm(env_id)
    ours, theirs = ppo_speed(env_id), ppo_speed("CartPole-v1")
    return [round(ours), round(theirs), f"{ours / theirs:.2f}"]


def overhead(env_id: str) -> list[Any]:
    """Set-up is the first solution, building a member, and handing it a solution."""
    env, inside = warm(env_id), [0.0]

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began, before = time.perf_counter(), inside[0]
            result = function(*arguments)
            inside[0] = before + time.perf_counter() - began  # a solver may run another, which counts once
            return result

        return call

    with ExitStack() as stack:
        for owner, name in (Episode, "_begin"), (Episode, "_hand_over"), (KernelSolver, "run"):
            method = getattr(owner, name)
            stack.enter_context(patch.object(owner, name, timed(method)))
        began = time.perf_counter()
        play(env, 150)
    total = time.perf_counter() - began
    return [f"{1000 * total / 150:.1f}", f"{1 - inside[0] / total:.0%}"]


def cores(env_id: str) -> list[Any]:
    """One core and two take turns, on the same episodes."""
    warm(env_id)
    vectors = [gym.make_vec(env_id, given.envs, workers=workers) for workers in (1, 2)]
    rng, seconds, steps = np.random.default_rng(0), np.zeros(2), 1600 // given.envs
    for envs in vectors:  # any worker processes load their kernels
        envs.reset(seed=0)
        for _ in range(steps):
            envs.step(envs.action_space.sample())
    for turn in range(3):
        actions = rng.integers(vectors[0].single_action_space.n, size=(steps, given.envs))  # type: ignore[attr-defined]
        for place, envs in enumerate(vectors):
            began = time.perf_counter()
            envs.reset(seed=turn * given.envs)
            for action in actions:
                envs.step(action)
            seconds[place] += time.perf_counter() - began
    one, two = 3 * steps * given.envs / seconds
    return [round(one), round(two), f"{two / one:.2f}"]


def memory(env_id: str) -> list[Any]:
    """Every part of the task is drawn, at a small size so that 100,000 episodes take minutes."""
    problem = SuiteEnv(env_id).problem
    collection, used = problem.collection(), []

    def draw(rng: np.random.Generator) -> Any:
        return collection.make(str(rng.integers(2**60)), collection.generated["tiny"][0])

    env = gym.make(env_id, instances=draw, budget=(0.0005, 0.001), slices=2, reward="improvement")
    env.reset(seed=0)
    for episodes in 10_000, 90_000:
        play(env, episodes)
        used.append(round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))
    return used


PARTS: dict[str, tuple[Callable[[str], list[Any]], list[str]]] = {
    "ppo": (ppo, ["Stock PPO's steps/s", "On CartPole", "Ratio"]),
    "overhead": (overhead, ["Milliseconds an episode", "Outside the search and its set-up"]),
    "cores": (cores, ["Steps/s on one core", "On two", "Ratio"]),
    "memory": (memory, ["Peak MB after 10,000 episodes", "After 100,000"]),
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--tasks", nargs="+", choices=task_names(), default=task_names())
parser.add_argument("--envs", type=int, default=32)
given = parser.parse_args()

torch.set_num_threads(1)
for part in given.parts:
    measure, header = PARTS[part]
    show(part, ["Task", *header], ([task, *measure(f"lkgym/{task}-v0")] for task in given.tasks))
