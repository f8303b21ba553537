"""The environment's settings. `gym.make`, `evaluate` and Hydra all take their defaults from here."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from lkgym.catalog.portfolios import load_portfolio
from lkgym.core.clock import CLOCKS
from lkgym.core.episode import MAX_SLICES
from lkgym.core.portfolio import SHARING
from lkgym.core.problem import Problem
from lkgym.env.actions import ACTIONS
from lkgym.env.rewards import REWARDS
from lkgym.errors import require_choice, require_integer, require_number, unknown


@dataclass(frozen=True)
class Settings:
    portfolio: Any = "default"
    budget: Any = 0.25  # seconds an episode
    slices: Any = None  # max(32, 4 × members)
    action: Any = "select"
    sharing: Any = None  # the portfolio's own
    clock: Any = "work"
    reward: Any = "improvement"

    def changed(self, **changes: Any) -> Settings:
        for name in changes:
            require_choice("setting", name, _NAMES)
        return replace(self, **changes)

    def resolved(self, problem: Problem) -> Settings:
        """These settings, checked, with the portfolio loaded and nothing left to a default."""
        portfolio = load_portfolio(self.portfolio, problem)
        slices = min(max(32, 4 * len(portfolio.members)), MAX_SLICES) if self.slices is None else self.slices
        sharing = portfolio.sharing if self.sharing is None else self.sharing
        return Settings(
            portfolio=portfolio,
            budget=require_number("The budget in seconds", self.budget, 1e-6, 1e6),
            slices=require_integer("slices", slices, 1, MAX_SLICES),
            action=require_choice("action form", self.action, ACTIONS),
            sharing=require_choice("sharing mode", sharing, SHARING),
            clock=require_choice("clock", self.clock, CLOCKS),
            reward=self.reward if callable(self.reward) else require_choice("reward", self.reward, REWARDS),
        )


_NAMES = [field.name for field in fields(Settings)]


def given_settings(function: Callable[..., Any], given: Mapping[str, Any]) -> Settings:
    """From a function's `**settings`, where a slip in any of its other keywords ends up too."""
    for name in given:
        if name not in _NAMES:
            own = inspect.signature(function).parameters.values()
            raise unknown(
                "setting", name, [*(one.name for one in own if one.kind != one.VAR_KEYWORD), *_NAMES]
            )
    return Settings(**given)
