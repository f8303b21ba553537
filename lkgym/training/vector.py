"""The vector environment of `gym.make_vec`, whose episodes run on all cores."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, iterate

from lkgym.env.control import ControlEnv, SuiteEnv
from lkgym.errors import InputError, require_choice, require_integer
from lkgym.play.workers import UnsendableError, available_cores
from lkgym.training.envpool import ParallelEnvs

type Info = dict[str, Any]
type Step = tuple[np.ndarray, float, bool, Info, Info | None]  # the last holds an ending under SameStep


class ControlVectorEnv(VectorEnv[np.ndarray, Any, np.ndarray]):
    """Plays as Gymnasium's `SyncVectorEnv` does, step for step.

    Args:
        num_envs: How many episodes run side by side.
        autoreset_mode: "NextStep", "SameStep" or "Disabled", or that `AutoresetMode`.
        workers: How many cores to use. The default is all.
        **arguments: The environment's.
    """

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        workers: int | None = None,
        **arguments: Any,
    ) -> None:
        self.num_envs = require_integer("num_envs", num_envs, 1, 100_000)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(require_choice("autoreset mode", mode, _MODES))
        cores = available_cores() if workers is None else require_integer("workers", workers, 0, 4096)
        arguments.pop("disable_env_checker", None)  # it has none
        if "max_episode_steps" in arguments or str(arguments.get("render_mode")).endswith("_list"):
            raise InputError("For max_episode_steps or a list of frames, add vectorization_mode='sync'.")
        env = (SuiteEnv if "task" in arguments else ControlEnv)(**arguments)
        try:  # one core needs no process
            self._pool = ParallelEnvs(env, num_envs, cores if min(cores, num_envs) > 1 else 0).__enter__()
        except UnsendableError:
            self._pool = ParallelEnvs(env, num_envs, 0).__enter__()
        self.metadata = env.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = env.render_mode
        self.single_action_space, self.single_observation_space = env.action_space, env.observation_space
        self.action_space = batch_space(env.action_space, num_envs)
        self.observation_space = batch_space(env.observation_space, num_envs)
        self._observations = np.zeros((num_envs, len(env.observation_names)), np.float32)
        self._ended = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        """Begin an episode in each environment, or in those that the option "reset_mask" marks."""
        places, options = range(self.num_envs), dict(options or {})
        seeds: Any = [int(seed) + place for place in places] if isinstance(seed, Integral) else seed
        seeds = [None] * self.num_envs if seeds is None else seeds
        mask = np.asarray(options.pop("reset_mask", [True] * self.num_envs))
        if np.shape(seeds) != (self.num_envs,) or mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"A list of seeds, and a reset_mask of booleans, need {self.num_envs} entries.")
        begun = self._map(_reset, [(mask[place], seeds[place], options) for place in places])
        for place in np.flatnonzero(mask):
            self._observations[place], self._ended[place] = begun[place][0], False
        return self._observations.copy(), self._batched([info for _, info in begun])

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        """One step of each environment."""
        mode, each = self.autoreset_mode, list(iterate(self.action_space, actions))
        if len(each) != self.num_envs:
            raise InputError(f"There are {self.num_envs} environments, but {len(each)} actions.")
        if mode == AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded("An episode has ended. Call reset() with the option reset_mask.")
        restarts = (self._ended & (mode == AutoresetMode.NEXT_STEP)).tolist()
        asked = [(*pair, mode == AutoresetMode.SAME_STEP) for pair in zip(each, restarts, strict=True)]
        observations, rewards, ended, infos, endings = zip(*self._map(_step, asked), strict=True)
        self._observations, self._ended = np.array(observations), np.array(ended)
        info, truncated = self._batched(infos), np.zeros(self.num_envs, bool)
        for place, ending in enumerate(endings):
            info = self._add_info(info, ending, place) if ending else info
        return self._observations.copy(), np.array(rewards), self._ended.copy(), truncated, info

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Each environment's attribute or, for a method, its result."""
        return tuple(self._map(_call, [(name, arguments, keywords)] * self.num_envs))

    get_attr = call
    np_random = property(lambda self: self.call("np_random"))
    np_random_seed = property(lambda self: self.call("np_random_seed"))

    def set_attr(self, name: str, values: Any) -> None:
        """Give each environment the value, or its own from a list."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        self._map(setattr, [(name, value) for value, _ in zip(values, range(self.num_envs), strict=True)])

    def render(self) -> tuple[Any, ...]:
        """Each environment's picture or text."""
        return self.call("render")

    def close_extras(self, **_: Any) -> None:
        self._pool.close()

    def _map(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        if self.closed:
            raise ClosedEnvironmentError("The vector environment has been closed.")
        return self._pool.map(function, arguments)

    def _batched(self, infos: Sequence[Info | None]) -> Info:
        """As `_add_info` gives it, but key by key, which takes a fifth of the time."""
        batch, mask = {}, np.array([info is not None for info in infos])
        for key, value in next(filter(None, infos), {}).items():
            kind, blank = (object, None) if isinstance(value, tuple) else (type(value), 0)
            batch[key] = np.fromiter([info[key] if info else blank for info in infos], kind, len(infos))
            batch[f"_{key}"] = mask.copy()
        return batch


_MODES = [mode.value for mode in AutoresetMode]


def _reset(env: ControlEnv, is_marked: bool, seed: int | None, options: Info) -> tuple[Any, Info | None]:
    return env.reset(seed=seed, options=options) if is_marked else (None, None)


def _step(env: ControlEnv, action: Any, restarts: bool, resets_at_once: bool) -> Step:
    if restarts:
        observation, info = env.reset()
        return observation, 0.0, False, info, None
    observation, reward, ended, _, info = env.step(action)
    if not (ended and resets_at_once):
        return observation, reward, ended, info, None
    first, begun = env.reset()
    return first, reward, True, begun, {"final_obs": observation, "final_info": info}


def _call(env: ControlEnv, name: str, arguments: tuple[Any, ...], keywords: Info) -> Any:
    found = getattr(env, name)
    return found(*arguments, **keywords) if callable(found) else found
