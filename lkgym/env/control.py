"""The environment: each step gives a time slice to a member of a solver portfolio."""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import ProblemSpec, get_problem
from lkgym.core.drawing import DrawnPortfolio
from lkgym.core.episode import Episode, warm_up
from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import Problem
from lkgym.env.actions import ACTIONS
from lkgym.env.budget import check_budget
from lkgym.env.info import Reporter
from lkgym.env.normalising import Normaliser
from lkgym.env.observers import OBSERVERS
from lkgym.env.rewards import NORMALISED, REWARDS, Reward
from lkgym.env.settings import SettingKeywords, Settings, given_settings
from lkgym.env.suite import suite_task
from lkgym.env.tasks import draw_budget, draw_portfolio, one_budget
from lkgym.errors import InputError, require_choice, require_integer
from lkgym.instances.catalog import InstancesSpec, resolve
from lkgym.instances.drawn import draw_instance, instance_function
lazy from lkgym.env import rendering

MAX_SEED = 2**63 - 1


class ControlEnv(gymnasium.Env[np.ndarray, Any]):
    """One optimisation run an episode. `gymnasium.make` builds it from an id such as "lkgym/QAP-v0".

    Args:
        problem: A problem's name or id, its class, or the problem itself.
        instances: What resets draw from: a name, a set's name, a path, an instance, a list of these, or a
            function that makes an instance from a NumPy generator.
        render_mode: "rgb_array" or "ansi".
        **settings: `portfolio`, `budget`, `slices`, `action`, `sharing`, `clock`, `reward` and `observation`,
            as `Settings` describes them.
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
        self.instance_function = instance_function(instances, self.problem)
        self.instances = [] if self.instance_function else resolve(instances, self.problem)
        self.render_mode = render_mode and require_choice(
            "render mode", render_mode, self.metadata["render_modes"]
        )
        self.member_names: tuple[str, ...] = self.settings.portfolio.names
        self._new_observer = OBSERVERS[self.settings.observation]
        self.observation_names = self._new_observer.names(self.member_names)
        self.observation_space = self._new_observer.space(self.member_names)
        self._form = ACTIONS[self.settings.action].on(self.settings.portfolio, self.settings.slices)
        self.parameter_names = self._form.names
        self.action_space = self._form.space()
        self._normaliser = self.normaliser() if self.settings.reward == NORMALISED else None
        if not self._normaliser:
            self._reward: Reward = reward if callable(reward := self.settings.reward) else REWARDS[reward]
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

    @property
    def task(self) -> dict[str, Any]:
        """The episode's instance, portfolio and budget, as `reset` takes them for options."""
        episode = self.episode
        return {"instance": episode.instance, "portfolio": episode.portfolio, "budget": self._info["budget"]}

    def instance_of(self, seed: int) -> Instance:
        """The one that a reset with this seed draws."""
        if self.instance_function:
            return draw_instance(self.instance_function, self.problem, seed)
        count = len(self.instances)
        return self.instances[np.random.default_rng(seed).integers(count) if count > 1 else 0]

    def normaliser(self) -> Normaliser:
        return Normaliser(self.problem, self.settings, is_drawn=bool(self.instance_function))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Begin an episode.

        Args:
            seed: The episode's seed, which fixes its task and its search. Without one it is drawn.
            options: What is not to be drawn. "instance" is an instance, a name, or an index in `instances`.
                "budget" is in seconds. "portfolio" stands in for a drawn one.
        """
        if seed is not None:
            seed = require_integer("The seed", seed, 0, MAX_SEED)
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(MAX_SEED))
        instance, portfolio, budget = self._choose_task(options or {}, seed)
        own = self.settings
        episode = self._episode = Episode(
            self.problem, instance, portfolio, seed, budget, own.sharing, own.clock
        )
        if episode.done and not episode.optimal and self.checks_budget:
            self.checks_budget = False
            check_budget(self.problem, self.instances, budget, own, episode)
        if self._normaliser:
            self._reward = self._normaliser.reward(instance)
        self._observer = self._new_observer(episode)
        self._reporter = Reporter(episode, own.slices, budget)
        self._steps, self._seen, self._ended = 0, 0, False
        self._info = self._reporter.info(episode, 0, ())
        return self._observer.observe(episode), self._info.copy()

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
            self._observer.observe(episode),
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

    def _choose_task(self, options: Mapping[str, Any], seed: int) -> tuple[Instance, Portfolio, float]:
        for name in options:
            require_choice("option", name, ("instance", "portfolio", "budget"))
        given, own = options.get("instance"), self.settings
        instance = self.instance_of(seed) if given is None else self._named_instance(given)
        given = options.get("budget")
        budget = draw_budget(own.budget, instance, seed) if given is None else one_budget(given)
        if isinstance(own.portfolio, DrawnPortfolio):  # now, so that no later draw waits for the compiler
            warm_up(self.problem, instance, own.portfolio)
        given = options.get("portfolio")
        portfolio = own.portfolio if given is None else self._stand_in(load_portfolio(given, self.problem))
        return instance, draw_portfolio(portfolio, instance, seed), budget

    def _named_instance(self, wanted: Any) -> Instance:
        if isinstance(wanted, Integral):
            if self.instance_function:
                raise InputError("A function draws the instances, so they have no index. Give an instance.")
            return self.instances[require_integer("The instance's index", wanted, 0, len(self.instances) - 1)]
        found = [instance for instance in self.instances if wanted in (instance, instance.name)]
        found = found or resolve(wanted, self.problem)
        if len(found) > 1:
            raise InputError(f"The option 'instance' takes one instance, but {wanted!r} holds {len(found)}.")
        return found[0]

    def _stand_in(self, portfolio: Portfolio) -> Portfolio:
        own = self.settings.portfolio
        if portfolio is not own and not isinstance(own, DrawnPortfolio):
            raise InputError("The option 'portfolio' stands in for a drawn one, and this one is fixed.")
        if len(portfolio.members) != len(own.members):
            raise InputError(
                f"The option 'portfolio' needs {len(own.members)} members, not {len(portfolio.members)}."
            )
        return portfolio


class SuiteEnv(ControlEnv):
    """A task of the suite. `gymnasium.make` builds it from an id such as "lkgym/QAP-Steer-v0".

    Args:
        task: Its name, such as "QAP-Steer".
        split: "train", "validation", "test" or "large".
        instances: In place of the split's.
        render_mode: "rgb_array" or "ansi".
        **settings: In place of the task's.
    """

    def __init__(
        self,
        task: str,
        split: str = "train",
        instances: InstancesSpec | None = None,
        render_mode: str | None = None,
        **settings: Unpack[SettingKeywords],
    ) -> None:
        problem, instances, given = stands_for(task, split, instances, SuiteEnv, settings)
        super().__init__(problem, instances, render_mode, **vars(given))


def stands_for(
    env: ProblemSpec,
    split: str | None,
    instances: InstancesSpec | None,
    function: Callable[..., Any],
    settings: Mapping[str, Any],
) -> tuple[Problem, InstancesSpec, Settings]:
    """What `gym.make` would play with a function's arguments. `env` may be any id, or a problem."""
    task = suite_task(env, split, "train")
    problem, usual, own = (task.problem, task.instances, task.settings) if task else (env, "train", {})
    given = given_settings(function, {**own, **settings})
    return get_problem(problem), usual if instances is None else instances, given
