"""The vector environment that SB3 trains on: a round of a pool's episodes, which begin and end together."""

import copy
from collections.abc import Sequence

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from lkgym.core.agent import EnvPool
from lkgym.learning import episodes
from lkgym.learning.advantage import advantages, spreads
from lkgym.learning.network import unit_box

POOLING = 0.25


class Groups(DummyVecEnv):
    """Each `reset` begins a group for each of `starts`. Episodes take `decisions` steps.

    One that ends early stands still until the others have ended. The base class only answers questions
    about the environments, from copies that never run.
    """

    def __init__(self, pool: EnvPool, decisions: int) -> None:
        super().__init__([lambda: copy.copy(pool.env)] * pool.count)
        self.pool, self.decisions = pool, decisions
        self.starts: Sequence[tuple[int, int]] = ()  # instances' indices and seeds
        self.sets_parameters = pool.env.settings.action == "parameters"
        if self.sets_parameters:  # an untrained Gaussian policy is centred on 0, which should not be an edge
            self.action_space = spaces.Box(-1.0, 1.0, self.action_space.shape, np.float32)

    def reset(self) -> np.ndarray:
        starts = [start for start in self.starts for _ in range(self.num_envs // len(self.starts))]
        self._observations = np.array(self.pool.map(episodes.begin, starts))
        self.returns, self._ended = np.zeros(self.num_envs), np.zeros(self.num_envs, bool)
        self._steps = 0
        return self._observations.copy()

    def step_wait(self) -> VecEnvStepReturn:
        self._steps += 1
        until = -(-self._steps * self.pool.env.settings.slices // self.decisions)
        actions = unit_box(self.actions) if self.sets_parameters else self.actions
        asked = [(not ended, action, until) for action, ended in zip(actions, self._ended, strict=True)]
        rewards = np.zeros(self.num_envs)
        for place, stretch in enumerate(self.pool.map(episodes.hold_if_running, asked)):
            if stretch:
                self._observations[place], rewards[place], self._ended[place], _ = stretch
        self.returns += rewards
        over = self._steps == self.decisions
        paid = self._paid(rewards.reshape(len(self.starts), -1), over).ravel().astype(np.float32)
        return self._observations.copy(), paid, np.full(self.num_envs, over), [{} for _ in rewards]

    def _paid(self, rewards: np.ndarray, over: bool) -> np.ndarray:
        """From [group, episode]. An episode that is alone gets the environment's reward as it is."""
        if rewards.shape[1] == 1:
            return rewards
        returns = self.returns.reshape(rewards.shape)
        return advantages(returns, spreads(returns, POOLING)) if over else np.zeros_like(rewards)
