"""What the suite's ids have built in, as wrappers for any lkgym environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from lkgym.core.episode import Episode
from lkgym.env.control import ControlEnv
from lkgym.env.normalising import Normaliser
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
        self._episode: Episode | None = None

    def observation(self, observation: np.ndarray) -> np.ndarray:
        if (episode := _control_env(self).episode) is not self._episode:  # an inner wrapper may have reset it
            self._episode, self._observer = episode, self._form(episode)
        return self._observer.observe(episode)


class NormalisedReward(gymnasium.Wrapper[np.ndarray, Any, np.ndarray, Any], RecordConstructorArgs):
    """Pays the reward of `reward="normalised"`: cost improvement, measured against random play's results.

    Args:
        env: An environment of any problem and portfolio.
        normaliser: Another environment's `normaliser()`, to measure against random play in that one.
    """

    def __init__(self, env: Env, normaliser: Normaliser | None = None) -> None:
        self._normaliser = normaliser or _control_env(env).normaliser()
        RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        # By the step's number, since an inner wrapper may have reset it.
        if info["step"] <= 1:
            self._reward, self._before = (
                self._normaliser.reward(_control_env(self).episode.instance),
                {"step": 0},
            )
        reward, self._before = self._reward(self._before, info), info.copy()
        return observation, reward, terminated, truncated, info
