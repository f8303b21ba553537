"""What the suite's ids have built in, as wrappers for any lkgym environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from lkgym.env.control import ControlEnv
from lkgym.env.observers import OBSERVERS, centred_form
from lkgym.errors import InputError

type Env = gymnasium.Env[np.ndarray, Any]


def _control_env(env: Env) -> ControlEnv:
    if not isinstance(inner := getattr(env, "unwrapped", None), ControlEnv):
        raise InputError(f"This wrapper takes one lkgym environment, not {env!r:.60}.")
    return inner


class CentredObservation(gymnasium.ObservationWrapper[np.ndarray, Any, np.ndarray], RecordConstructorArgs):
    """Gives fields with a mean near 0 and a size near 1: "compact" under sharing "search", else "centred".

    Args:
        env: An environment of any problem and portfolio.
    """

    def __init__(self, env: Env) -> None:
        inner = _control_env(env)
        RecordConstructorArgs.__init__(self)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._form = OBSERVERS[centred_form(inner.settings.sharing)]
        self.observation_names = self._form.names(inner.member_names)
        self.observation_space = self._form.space(inner.member_names)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._observer = self._form(_control_env(self).episode)
        return self.observation(observation), info

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return self._observer.observe(_control_env(self).episode)


class NormalisedReward(gymnasium.Wrapper[np.ndarray, Any, np.ndarray, Any], RecordConstructorArgs):
    """Pays the reward of `reward="normalised"`: cost improvement, measured against random play's results.

    Args:
        env: An environment of any problem and portfolio.
    """

    def __init__(self, env: Env) -> None:
        self._normaliser = _control_env(env).normaliser()
        RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._reward, self._before = self._normaliser.reward(_control_env(self).episode.instance), info.copy()
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        reward, self._before = self._reward(self._before, info), info.copy()
        return observation, reward, terminated, truncated, info
