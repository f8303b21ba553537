"""A task is an instance, a portfolio and a budget. The last two may be drawn for each episode."""

from collections.abc import Sequence
from math import sqrt
from random import Random
from typing import Any

import numpy as np

from lkgym.core.drawing import DrawnPortfolio
from lkgym.core.instance import Instance
from lkgym.core.parameters import Real, value_at
from lkgym.core.portfolio import Portfolio
from lkgym.errors import InputError, require_number
from lkgym.hashing import stream_seed

type Budget = float | tuple[float, float]  # seconds, or the ends of a range


def checked_budget(given: Any) -> Budget:
    if isinstance(given, str) or not (isinstance(given, Sequence) or np.ndim(given)):
        return one_budget(given)
    if len(given) != 2:
        raise InputError(f"A range of budgets is two numbers, as in (0.005, 0.05), not {given!r:.60}.")
    low, high = map(one_budget, given)
    if low > high:
        raise InputError(f"The range of budgets is reversed. Give the shorter first: ({high:g}, {low:g}).")
    if low == high:
        raise InputError(f"The range of budgets is empty. For a fixed budget give one number: {low:g}.")
    return low, high


def one_budget(given: Any) -> float:
    return require_number("The budget in seconds", given, 1e-6, 1e6)


def ends(budget: Budget) -> tuple[float, float]:
    return budget if isinstance(budget, tuple) else (budget, budget)


def median_budget(budget: Budget) -> float:
    return sqrt(budget[0] * budget[1]) if isinstance(budget, tuple) else budget


def draw_budget(budget: Budget, instance: Instance, seed: int) -> float:
    """Log-uniform in a range."""
    if not isinstance(budget, tuple):
        return budget
    place = Random(stream_seed(instance.digest, seed, "budget")).random()
    return value_at(Real(*budget, budget[0], log=True), place)


def draw_portfolio(portfolio: Portfolio, instance: Instance, seed: int) -> Portfolio:
    if not isinstance(portfolio, DrawnPortfolio):
        return portfolio
    return portfolio.draw(stream_seed(instance.digest, seed, "portfolio"))
