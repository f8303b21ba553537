"""The environment: each step gives a time slice to a member of a solver portfolio."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from lkgym.catalog.problems import get_problem
from lkgym.core.clock import TICKS
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.env.actions import ACTIONS
from lkgym.env.observation import Observer, observation_names
from lkgym.env.rewards import REWARDS, Reward
from lkgym.env.settings import given_settings
from lkgym.errors import InputError, require_choice, require_integer, unknown
from lkgym.instances.catalog import resolve
lazy from lkgym.env import rendering

MAX_SEED = 2**63 - 1


class ControlEnv(gymnasium.Env[np.ndarray, Any]):
    """`settings` are the fields of `Settings`."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}

    def __init__(
        self, problem: Any, instances: Any = "train", render_mode: str | None = None, **settings: Any
    ) -> None:
        self.problem = get_problem(problem)
        self.settings = given_settings(ControlEnv, settings).resolved(self.problem)
        self.instances = resolve(instances, self.problem)
        self.render_mode = render_mode and require_choice(
            "render mode", render_mode, self.metadata["render_modes"]
        )
        self.member_names: tuple[str, ...] = self.settings.portfolio.names
        self.observation_names = observation_names(self.member_names)
        self._form = ACTIONS[self.settings.action](len(self.member_names), self.settings.slices)
        self._reward: Reward = reward if callable(reward := self.settings.reward) else REWARDS[reward]
        self.action_space = self._form.space()
        self.observation_space = spaces.Box(0.0, 1.0, (len(self.observation_names),), np.float32)
        self._episode: Episode | None = None
        self._ended = True
        self._info: dict[str, Any] = {}

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise ResetNeeded("Call reset() first.")
        return self._episode

    @property
    def best_solution(self) -> np.ndarray:
        return self.episode.best_solution

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if seed is not None:
            seed = require_integer("The seed", seed, 0, MAX_SEED)
        super().reset(seed=seed)
        instance = self._choose_instance(options or {})
        if seed is None:
            seed = int(self.np_random.integers(MAX_SEED))
        s = self.settings
        episode = self._episode = Episode(
            self.problem, instance, s.portfolio, seed, s.budget, s.sharing, s.clock
        )
        self._observer = Observer(episode)
        self._steps, self._ended, self._scale = 0, False, abs(episode.initial_cost)
        self._seconds = [0.0] * len(self.member_names)
        self._slice_seconds = self._seconds.copy()
        self._info = self._describe(episode, episode.best_cost)
        return self._observer.observe(episode), self._info.copy()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        episode, before = self._episode, self._info
        if episode is None or self._ended:
            raise ResetNeeded("No episode is under way. Call reset().")
        try:
            plan = self._form.decode(action, episode, self._steps + 1)
        except TypeError, ValueError, KeyError:
            raise self._form.refusal(action) from None
        self._steps += 1
        for member, deadline in plan:
            if not episode.done:
                episode.run(member, deadline)
                self._observer.after_slice(episode)
                self._seconds[member] = episode.member_time[member] / TICKS
                self._slice_seconds[member] = episode.member_slice[member] / TICKS
        if episode.done:
            self._ended = True
            episode.verified_solution()
        after = self._info = self._describe(episode, before["best_cost"])
        # The budget is part of the task, so spending it terminates the episode and nothing truncates it.
        return (
            self._observer.observe(episode),
            float(self._reward(before, after)),
            self._ended,
            False,
            after.copy(),
        )

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return (
            rendering.frame(self.episode) if self.render_mode == "rgb_array" else rendering.text(self.episode)
        )

    def _choose_instance(self, options: Mapping[str, Any]) -> Instance:
        for name in options:
            if name != "instance":
                raise unknown("option", name, ["instance"])
        wanted = options.get("instance")
        if wanted is None:
            return self.instances[self.np_random.integers(len(self.instances))]
        if isinstance(wanted, Integral):
            return self.instances[require_integer("The instance's index", wanted, 0, len(self.instances) - 1)]
        found = [instance for instance in self.instances if wanted in (instance, instance.name)]
        found = found or resolve(wanted, self.problem)
        if len(found) > 1:
            raise InputError(f"The option 'instance' takes one instance, but {wanted!r} holds {len(found)}.")
        return found[0]

    def _describe(self, episode: Episode, best_before: float) -> dict[str, Any]:
        best, last = episode.best_cost, episode.last
        # A cost that starts at zero has no size, so its first improvement sets one.
        self._scale = self._scale or abs(best)
        return {
            "step": self._steps,
            "slices": self.settings.slices,
            "budget": self.settings.budget,
            "elapsed": episode.elapsed / TICKS,
            "initial_cost": episode.initial_cost,
            "best_cost": best,
            "current_cost": episode.current_cost,
            "mean_cost": episode.mean_cost,
            "improvement": best_before - best,
            "scale": float(self._scale or 1),
            "optimal": episode.optimal,
            "member": last,
            "slice": self._slice_seconds[last],
            "member_best": tuple(episode.member_best),
            "member_time": tuple(self._seconds),
            "member_calls": tuple(episode.member_calls),
            "member_slice": tuple(self._slice_seconds),
            "member_improvement": tuple(episode.member_improvement),
        }
