"""What training asks of one environment of a pool. These may run in worker processes."""

import copy
from typing import NamedTuple

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.control import ControlEnv


class Stretch(NamedTuple):
    """Consecutive slices with one action."""

    observation: np.ndarray  # after the last
    reward: float  # their sum
    ended: bool
    costs: list[float]  # the best cost after each


def begin(env: ControlEnv, instance: int, seed: int) -> np.ndarray:
    return env.reset(seed=seed, options={"instance": instance})[0]


def hold(env: ControlEnv, action: int | np.ndarray, until: int) -> Stretch:
    """Repeat an action until the episode has ended, or has had that many steps."""
    total, costs = 0.0, []
    while True:
        observation, reward, ended, _, info = env.step(action)
        total += reward
        costs.append(info["best_cost"])
        if ended or info["step"] >= until:
            return Stretch(observation, total, ended, costs)


def hold_if_running(env: ControlEnv, running: bool, action: int | np.ndarray, until: int) -> Stretch | None:
    return hold(env, action, until) if running else None


def play(env: ControlEnv, agent: Agent, instance: int, seed: int) -> float:
    """The return of one episode."""
    observation, info = env.reset(seed=seed, options={"instance": instance})
    agent, total, ended = copy.copy(agent), 0.0, False
    agent.reset(env.member_names, info["budget"], np.random.default_rng(env.episode.stream("agent")))
    while not ended:
        observation, reward, ended, _, info = env.step(agent.act(observation, info))
        total += reward
    return total
