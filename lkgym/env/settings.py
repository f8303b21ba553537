"""The environment's settings. `gym.make`, `evaluate` and Hydra all take their defaults from here."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypedDict

from lkgym.catalog.portfolios import load_portfolio
from lkgym.core.clock import CLOCKS
from lkgym.core.episode import MAX_SLICES, Episode
from lkgym.core.instance import Instance
from lkgym.core.portfolio import SHARING, Portfolio
from lkgym.core.problem import Problem
from lkgym.env.actions import ACTIONS
from lkgym.env.observers import OBSERVERS
from lkgym.env.rewards import NORMALISED, REWARDS, Reward
from lkgym.env.tasks import Budget, checked_budget, draw_budget, draw_portfolio
from lkgym.errors import InputError, require_choice, require_integer, unknown

BUDGET = 0.25

type PortfolioSpec = (
    str | os.PathLike[str] | Portfolio | Callable[..., Any] | Mapping[str, Any] | Sequence[PortfolioSpec]
)


@dataclass(frozen=True)
class Settings:
    """How episodes are played.

    Args:
        portfolio: A name, a file, a solver, a mapping from names to members, a list of these, or "drawn:k".
        budget: Seconds an episode, or a range (shortest, longest) in which each episode's is drawn.
        slices: Steps an episode, where actions choose no time. By default 32, or four a member if more.
        action: "select", "timed", "ladder", "weights" or "parameters".
        sharing: "best", "current", "none" or "search". By default the portfolio's own.
        clock: "work", "cpu" or "wall".
        reward: "improvement", "anytime", "normalised", or a function of the `info` before and after a step.
        observation: "plain", "centred" or "compact".
    """

    portfolio: PortfolioSpec = "default"
    budget: float | Sequence[float] = BUDGET
    slices: int | None = None
    action: str = "select"
    sharing: str | None = None
    clock: str = "work"
    reward: str | Reward = "improvement"
    observation: str = "plain"

    def resolved(self, problem: Problem) -> ResolvedSettings:
        portfolio = load_portfolio(self.portfolio, problem)
        slices = min(max(32, 4 * len(portfolio.members)), MAX_SLICES) if self.slices is None else self.slices
        usual = "search" if self.action == "parameters" else portfolio.sharing
        sharing = usual if self.sharing is None else self.sharing
        if sharing == "search":
            portfolio.require_steerable()
        if self.action == "parameters":
            if sharing != "search":
                raise InputError(
                    f"action=parameters steers one live search, so it needs sharing=search, not {sharing}."
                )
            ACTIONS[self.action].on(portfolio, 1)  # which refuses members that are not one
        return ResolvedSettings(
            portfolio=portfolio,
            budget=checked_budget(self.budget),
            slices=require_integer("slices", slices, 1, MAX_SLICES),
            action=require_choice("action form", self.action, ACTIONS),
            sharing=require_choice("sharing mode", sharing, SHARING),
            clock=require_choice("clock", self.clock, CLOCKS),
            reward=self.reward
            if callable(self.reward)
            else require_choice("reward", self.reward, [*REWARDS, NORMALISED]),
            observation=require_choice("observation", self.observation, OBSERVERS),
        )


class ResolvedSettings(Settings):
    """Checked, with the portfolio loaded and nothing left to a default."""

    portfolio: Portfolio
    budget: Budget
    slices: int
    sharing: str

    def episode(self, problem: Problem, instance: Instance, seed: int) -> Episode:
        portfolio, budget = (
            draw_portfolio(self.portfolio, instance, seed),
            draw_budget(self.budget, instance, seed),
        )
        return Episode(problem, instance, portfolio, seed, budget, self.sharing, self.clock)


class SettingKeywords(TypedDict, total=False):
    """The fields of `Settings`, in the form that an editor can offer for `**settings`."""

    portfolio: PortfolioSpec
    budget: float | Sequence[float]
    slices: int | None
    action: str
    sharing: str | None
    clock: str
    reward: str | Reward
    observation: str


def given_settings(function: Callable[..., Any], given: Mapping[str, Any]) -> Settings:
    """From a function's `**settings`, where a slip in any of its other keywords ends up too."""
    names = [field.name for field in fields(Settings)]
    for name in given:
        if name not in names:
            own = [
                one.name
                for one in inspect.signature(function).parameters.values()
                if one.kind != one.VAR_KEYWORD
            ]
            raise unknown("setting", name, [*own, *names])
    return Settings(**given)
