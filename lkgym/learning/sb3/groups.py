"""The vector environment that SB3 trains on: a pool's episodes, with scaled inputs and the group reward."""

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
from lkgym.learning.scaling import Scaling

POOLING = 0.25


class Groups(DummyVecEnv):
    """Each `reset` begins a group for each of `starts`. Episodes take `decisions` steps, and the last pays.

    One that ends early stands still until the others have ended. The base class only answers questions
    about the environments, from copies that never run.
    """

    def __init__(self, pool: EnvPool, decisions: int, scaling: Scaling) -> None:
        super().__init__([lambda: copy.copy(pool.env)] * pool.count)
        self.pool, self.decisions, self.scaling = pool, decisions, scaling
        self.starts: Sequence[tuple[int, int]] = ()  # instances' indices and seeds
        self.observation_space = spaces.Box(
            *scaling(np.array([scaling.low, scaling.high])).astype(np.float32)
        )
        self.sets_parameters = pool.env.settings.action == "parameters"
        if self.sets_parameters:  # an untrained Gaussian policy is centred on 0, which should not be an edge
            self.action_space = spaces.Box(-1.0, 1.0, self.action_space.shape, np.float32)

    def reset(self) -> np.ndarray:
        starts = [start for start in self.starts for _ in range(self.num_envs // len(self.starts))]
        self._observations = np.array(self.pool.map(episodes.begin, starts))
        self.returns, self._ended = np.zeros(self.num_envs), np.zeros(self.num_envs, bool)
        self._steps = 0
        return self.scaling(self._observations).astype(np.float32)

    def step_wait(self) -> VecEnvStepReturn:
        self._steps += 1
        until = -(-self._steps * self.pool.env.settings.slices // self.decisions)
        actions = unit_box(self.actions) if self.sets_parameters else self.actions
        asked = [(not ended, action, until) for action, ended in zip(actions, self._ended, strict=True)]
        for place, stretch in enumerate(self.pool.map(episodes.hold_if_running, asked)):
            if stretch:
                self._observations[place], reward, self._ended[place], _ = stretch
                self.returns[place] += reward
        over, rewards = self._steps == self.decisions, np.zeros(self.num_envs, np.float32)
        if over:
            returns = self.returns.reshape(len(self.starts), -1)
            rewards[:] = advantages(returns, spreads(returns, POOLING)).ravel()
        inputs = self.scaling(self._observations).astype(np.float32)
        return inputs, rewards, np.full(self.num_envs, over), [{} for _ in range(self.num_envs)]
