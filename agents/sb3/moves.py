"""What training asks of one environment. These may run in worker processes, so they need no torch."""

import copy
from typing import Any

import numpy as np

from lkgym.agents.sb3.network import Network, NetworkAgent, is_decision
from lkgym.env.control import ControlEnv


def begin(env: ControlEnv, instance: int, seed: int) -> np.ndarray:
    return env.reset(seed=seed, options={"instance": instance})[0]


def hold(env: ControlEnv, action: Any, decisions: int) -> tuple[np.ndarray, float, bool] | None:
    """Repeat an action until the next decision. None stands for the action of an episode that has ended."""
    if action is None:
        return None
    total = 0.0
    while True:
        observation, reward, ended, _, info = env.step(action)
        total += reward
        if ended or is_decision(info, decisions):
            return observation, total, ended


def survey(env: ControlEnv, instance: int, seed: int) -> list[np.ndarray]:
    """What random actions show. The blank observation before the first slice is left out."""
    space = copy.deepcopy(env.action_space)  # the pool's environments share theirs
    space.seed(seed)
    begin(env, instance, seed)
    seen, ended = [], False
    while not ended:
        observation, _, ended, _, _ = env.step(space.sample())
        seen.append(observation)
    return seen


def play(env: ControlEnv, network: Network, instance: int, seed: int) -> float:
    """The return of one episode."""
    observation, info = env.reset(seed=seed, options={"instance": instance})
    agent, total, ended = NetworkAgent(network), 0.0, False
    agent.reset(env.member_names, env.settings.budget, np.random.default_rng(env.episode.stream("agent")))
    while not ended:
        observation, reward, ended, _, info = env.step(agent.act(observation, info))
        total += reward
    return total
