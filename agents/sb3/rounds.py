"""The vector environment that SB3 trains on: rounds of episodes in step, rewarded against their rivals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv

from lkgym.agents.sb3 import moves
from lkgym.agents.sb3.scaling import input_map
from lkgym.core.agent import EnvPool

POOLING = 0.25


def standardised(returns: np.ndarray) -> np.ndarray:
    """[group, rival]: each return less its group's mean, over a spread.

    Instances differ far more than policies do, and this removes that. The spread is mostly the group's own,
    so that a quiet instance teaches too, and partly the round's, so that a large loss still counts for more.
    """
    lead = returns - returns.mean(axis=1, keepdims=True)
    lead[np.ptp(returns, axis=1) == 0] = 0  # not the mean's rounding error
    spread = (1 - POOLING) * lead.std(axis=1, keepdims=True) + POOLING * lead.std()
    return lead / np.where(spread > 0, spread, 1)


class Rounds(VecEnv):
    """Each `reset` begins the episodes in `plan`. All take `decisions` steps, and only the last one pays.

    An episode that ends early stands still until the others have ended.
    """

    def __init__(self, pool: EnvPool, decisions: int, limits: np.ndarray) -> None:
        self.pool, self.decisions, self.limits = pool, decisions, limits
        self.plan: Sequence[tuple[int, int]] = ()  # an instance's index and a seed for each group of rivals
        self.returns = np.zeros(pool.count)
        self._scale, self._shift = input_map(limits)
        super().__init__(pool.count, spaces.Box(*self.inputs(limits)), pool.env.action_space)

    def inputs(self, observations: np.ndarray) -> np.ndarray:
        return (observations.clip(*self.limits) * self._scale + self._shift).astype(np.float32)

    def reset(self) -> np.ndarray:
        starts = [start for start in self.plan for _ in range(self.num_envs // len(self.plan))]
        self._observations = np.array(self.pool.map(moves.begin, starts))
        self.returns, self._ended = np.zeros(self.num_envs), np.zeros(self.num_envs, bool)
        self._steps = 0
        return self.inputs(self._observations)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        pairs = zip(self._actions, self._ended, strict=True)
        asked = [(None if ended else action, self.decisions) for action, ended in pairs]
        for place, outcome in enumerate(self.pool.map(moves.hold, asked)):
            if outcome:
                self._observations[place], reward, self._ended[place] = outcome
                self.returns[place] += reward
        self._steps += 1
        over = self._steps == self.decisions
        rewards = np.zeros(self.num_envs, np.float32)
        if over:
            rewards[:] = standardised(self.returns.reshape(len(self.plan), -1)).ravel()
        inputs = self.inputs(self._observations)
        return inputs, rewards, np.full(self.num_envs, over), [{} for _ in range(self.num_envs)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.pool.env, attr_name) for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise NotImplementedError("The pool's environments are reached only through its map().")

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **named: Any) -> list[Any]:
        raise NotImplementedError("The pool's environments are reached only through its map().")

    def close(self) -> None:
        """The pool belongs to whoever opened it."""
