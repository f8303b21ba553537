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
from lkgym.env.rewards import REWARDS, Reward
from lkgym.errors import InputError, require_choice, require_integer, require_number, unknown

type PortfolioSpec = (
    str | os.PathLike[str] | Portfolio | Callable[..., Any] | Mapping[str, Any] | Sequence[PortfolioSpec]
)


@dataclass(frozen=True)
class Settings:
    """How episodes are played.

    Args:
        portfolio: A name, a file, a solver, a mapping from names to members, or a list of these.
        budget: Seconds an episode.
        slices: Steps an episode, where actions choose no time. By default 32, or four a member if more.
        action: "select", "timed", "ladder", "weights" or "parameters".
        sharing: "best", "current", "none" or "search". By default the portfolio's own.
        clock: "work", "cpu" or "wall".
        reward: "improvement", "anytime", or a function of the `info` before and after a step.
    """

    portfolio: PortfolioSpec = "default"
    budget: float = 0.25
    slices: int | None = None
    action: str = "select"
    sharing: str | None = None
    clock: str = "work"
    reward: str | Reward = "improvement"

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
            budget=require_number("The budget in seconds", self.budget, 1e-6, 1e6),
            slices=require_integer("slices", slices, 1, MAX_SLICES),
            action=require_choice("action form", self.action, ACTIONS),
            sharing=require_choice("sharing mode", sharing, SHARING),
            clock=require_choice("clock", self.clock, CLOCKS),
            reward=self.reward if callable(self.reward) else require_choice("reward", self.reward, REWARDS),
        )


class ResolvedSettings(Settings):
    """Checked, with the portfolio loaded and nothing left to a default."""

    portfolio: Portfolio
    slices: int
    sharing: str

    def episode(self, problem: Problem, instance: Instance, seed: int) -> Episode:
        return Episode(problem, instance, self.portfolio, seed, self.budget, self.sharing, self.clock)


class SettingKeywords(TypedDict, total=False):
    """The fields of `Settings`, in the form that an editor can offer for `**settings`."""

    portfolio: PortfolioSpec
    budget: float
    slices: int | None
    action: str
    sharing: str | None
    clock: str
    reward: str | Reward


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
