"""The warning that a budget is spent before any member runs."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lkgym.core.clock import TICKS
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.core.problem import KernelProblem, Problem
from lkgym.env.settings import ResolvedSettings

_TRIED = 8  # of the largest instances


class BudgetWarning(UserWarning):
    """Building the first solution takes the whole budget."""


def check_budget(
    problem: Problem,
    instances: Sequence[Instance],
    budget: float,
    settings: ResolvedSettings,
    begun: Episode | None = None,
) -> None:
    """Warn if set-up alone overruns the budget, and name a budget that suits all these instances.

    `begun` is an episode whose set-up has been timed already.
    """
    if settings.clock == "work" and not isinstance(problem, KernelProblem):
        return  # its construction is free
    longest = begun.started / TICKS if begun else 0.0
    for instance in sorted(instances, key=_size)[-_TRIED:]:
        if not begun or instance is not begun.instance:
            with suppress(Exception):  # the instance's own episodes report a fault
                episode = settings.episode(problem, instance, 0)
                longest = max(longest, 0 if episode.optimal else episode.started / TICKS)
    if longest >= budget:
        warnings.warn(
            f"Building the first solution can take the whole budget of {budget:g} s, and then no "
            f"member runs. A budget of {float(f'{10 * longest:.1g}'):g} s would leave most of it to them.",
            BudgetWarning,
            stacklevel=2,
        )


def _size(instance: Instance) -> int:
    return sum(value.size for value in vars(instance).values() if isinstance(value, np.ndarray))
