"""An agent with the problem and the settings that it plays under."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lkgym.agents.expert import Expert
from lkgym.catalog.portfolios import expert_of, load_portfolio
from lkgym.core.agent import Agent, Resets
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import Problem
from lkgym.env.control import ControlEnv
from lkgym.env.rewards import NORMALISED
from lkgym.env.settings import ResolvedSettings, Settings
from lkgym.env.tasks import median_budget
from lkgym.errors import InputError
from lkgym.hashing import digest
from lkgym.instances.catalog import InstancesSpec
from lkgym.play.card import is_built_in, revision, shipped_model
from lkgym.play.spec import AgentSpec
from lkgym.usercode.sources import module_of


@dataclass(frozen=True)
class Player:
    spec: AgentSpec
    problem: Problem
    settings: ResolvedSettings
    expert: Portfolio | None = None  # what plays in place of the task's portfolio, for `agent=expert`

    @classmethod
    def of(cls, spec: AgentSpec, problem: Problem, settings: Settings) -> Player:
        """The agent as it is. `settings` are the user's, before defaults, and its own requests come first."""
        traits = spec.traits
        slices = next(
            (n for n in (traits.slices, settings.slices, traits.usual_slices) if n is not None), None
        )
        portfolio, usual = load_portfolio(settings.portfolio, problem), traits.usual_sharing
        if (usual, portfolio.sharing, spec.card) == ("best", "search", None):
            usual = None  # a live search holds the best already
        sharing = traits.sharing or settings.sharing or usual
        own = replace(settings, portfolio=portfolio, action=traits.action, slices=slices, sharing=sharing)
        own = replace(own, observation=traits.observation_form or settings.observation)
        expert = expert_of(portfolio, problem) if isinstance(spec.agent, Expert) else None
        return cls(spec, problem, own.resolved(problem), expert)

    @property
    def played(self) -> Portfolio:
        return self.expert or self.settings.portfolio

    @property
    def label(self) -> str:
        return self.spec.label

    @cached_property
    def revision(self) -> str:
        return revision(self.problem)

    @cached_property
    def portfolio_digest(self) -> str:
        return self.settings.portfolio.digest

    @cached_property
    def identity(self) -> str:
        """A hash of all that its episodes depend on, besides their tasks and seeds."""
        own = self.settings
        setting = self.problem.name, self.revision, own.slices, own.action, own.sharing, own.clock
        more = [self.expert.digest] if self.expert else []
        more += [own.observation] if own.observation != Settings.observation else []
        return digest(self.spec.identity, setting, *more)

    @property
    def caveat(self) -> str:
        """How the task differs from the one that its model was trained on."""
        card = self.spec.card
        return card.caveat(self.problem.name, self.revision, self.settings.portfolio) if card else ""

    @property
    def has_built_in_agent(self) -> bool:
        return module_of(self.spec.code).startswith("lkgym.agents.")

    @property
    def is_built_in(self) -> bool:
        """Whether its episodes run no code of the user's."""
        is_plain = not self.played.has_plugins and isinstance(self.settings.reward, str)
        return is_plain and self.has_built_in_agent and is_built_in(self.problem)

    @property
    def code(self) -> list[Any]:
        solvers = [recipe.solver for recipe in self.played.recipes]
        return [self.spec.code, self.problem, self.settings.reward, *solvers]

    def make_env(self, instances: InstancesSpec, rewarded: bool = False) -> ControlEnv:
        """No agent sees a reward while it plays, and the normalised one would cost episodes of its own."""
        settings: dict[str, Any] = vars(self.settings) | {"portfolio": self.played}
        if settings["reward"] == NORMALISED and not rewarded:
            settings["reward"] = Settings.reward
        env = ControlEnv(self.problem, instances, **settings)
        env.checks_budget = False  # `prepare` has, once for all the episodes
        return env

    def started(self, agent: Agent, budget: float, stream: int) -> Agent:
        if isinstance(agent, Resets):
            agent.reset(self.settings.portfolio.names, budget, np.random.default_rng(stream))
        return agent


def refuse_action(settings: Mapping[str, Any]) -> None:
    """A player takes its action form from its agent, so a caller's would be ignored."""
    if "action" in settings:
        raise InputError("Each agent says which action form it speaks: set its `action` attribute.")


def make_player(spec: AgentSpec, problem: Problem, settings: Settings) -> Player:
    """A learner gets the model that is shipped for this portfolio, if any. A model must suit the members."""
    player = Player.of(spec, problem, settings)
    portfolio, budget, home = (
        player.settings.portfolio,
        median_budget(player.settings.budget),
        spec.traits.shipped,
    )
    if home and spec.needs_fit and (model := shipped_model(home, problem.name, portfolio, budget)):
        player = Player.of(spec.loaded(model), problem, settings)
    if player.spec.card:
        player.spec.card.require_usable(spec.label, portfolio)
    return player
