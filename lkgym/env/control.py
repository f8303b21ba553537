"""The environment: each step gives a time slice to a member of a solver portfolio."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from lkgym.catalog.problems import ProblemSpec, get_problem
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.env.actions import ACTIONS
from lkgym.env.budget import check_budget
from lkgym.env.info import Reporter
from lkgym.env.observation import Observer, observation_names
from lkgym.env.rewards import REWARDS, Reward
from lkgym.env.settings import SettingKeywords, given_settings
from lkgym.errors import InputError, require_choice, require_integer, unknown
from lkgym.instances.catalog import InstancesSpec, resolve
lazy from lkgym.env import rendering

MAX_SEED = 2**63 - 1


class ControlEnv(gymnasium.Env[np.ndarray, Any]):
    """One optimisation run an episode. `gymnasium.make` builds it from an id such as "lkgym/QAP-v0".

    Args:
        problem: A problem's name or id, its class, or the problem itself.
        instances: What resets draw from: a name, a set's name, a path, an instance, or a list of these.
        render_mode: "rgb_array" or "ansi".
        **settings: `portfolio`, `budget`, `slices`, `action`, `sharing`, `clock` and `reward`, as
            `Settings` describes them.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}

    def __init__(
        self,
        problem: ProblemSpec,
        instances: InstancesSpec = "train",
        render_mode: str | None = None,
        **settings: Unpack[SettingKeywords],
    ) -> None:
        self.problem = get_problem(problem)
        self.settings = given_settings(ControlEnv, settings).resolved(self.problem)
        self.instances = resolve(instances, self.problem)
        self.render_mode = render_mode and require_choice(
            "render mode", render_mode, self.metadata["render_modes"]
        )
        self.member_names: tuple[str, ...] = self.settings.portfolio.names
        self.observation_names = observation_names(self.member_names)
        self._form = ACTIONS[self.settings.action].on(self.settings.portfolio, self.settings.slices)
        self.parameter_names = self._form.names
        self._reward: Reward = reward if callable(reward := self.settings.reward) else REWARDS[reward]
        self.action_space = self._form.space()
        self.observation_space = spaces.Box(0.0, 1.0, (len(self.observation_names),), np.float32)
        self.checks_budget = True  # until it has warned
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
        """A copy of the episode's best solution so far."""
        return self.episode.best_solution

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Begin an episode.

        Args:
            seed: The episode's seed. Without one it is drawn.
            options: Its "instance" is an instance, a name, or an index in `instances`.
        """
        if seed is not None:
            seed = require_integer("The seed", seed, 0, MAX_SEED)
        super().reset(seed=seed)
        instance = self._choose_instance(options or {})
        if seed is None:
            seed = int(self.np_random.integers(MAX_SEED))
        episode = self._episode = self.settings.episode(self.problem, instance, seed)
        if episode.done and not episode.optimal and self.checks_budget:
            self.checks_budget = False
            check_budget(self.problem, self.instances, self.settings, episode)
        self._observer = Observer(episode)
        self._reporter = Reporter(episode, self.settings.slices, self.settings.budget)
        self._steps, self._seen, self._ended = 0, 0, False
        self._info = self._reporter.info(episode, 0, ())
        return self._observer.observe(episode, ()), self._info.copy()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Run the slices that an action asks for.

        Args:
            action: An element of `action_space`.
        """
        episode, before = self._episode, self._info
        if episode is None or self._ended:
            raise ResetNeeded("No episode is under way. Call reset().")
        try:
            slices = self._form.decode(action, episode, self._steps + 1)
        except TypeError, ValueError, KeyError:
            raise self._form.refusal(action) from None
        self._steps += 1
        ended = episode.done
        for member, deadline in slices:
            if not ended:
                episode.run(member, deadline)
                ended = episode.done
        if ended:
            self._ended = True
            episode.verified_solution()
        new, self._seen = episode.slices[self._seen :], len(episode.slices)
        after = self._info = self._reporter.info(episode, self._steps, new)
        # The budget is part of the task, so spending it terminates the episode and nothing truncates it.
        return (
            self._observer.observe(episode, new),
            float(self._reward(before, after)),
            ended,
            False,
            after.copy(),
        )

    def render(self) -> Any:
        """An RGB array or text, by `render_mode`."""
        if self.render_mode is None:
            return None
        return (rendering.frame if self.render_mode == "rgb_array" else rendering.text)(self.episode)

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
