"""The yardstick of wide portfolios."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lkgym.core.agent import Agent
from lkgym.core.clock import TICKS
from lkgym.core.episode import Episode


class Hindsight(Agent):
    """Gives the whole budget to the task's best member. It is no fair agent, since finding that is free.

    The members are tried on the same task with other seeds, so the choice gains nothing from this
    episode's luck.
    """

    member = 0

    def choose(self, episode: Episode, show_life: Callable[[], None]) -> None:
        """By successive halving: each member that is left plays once more, and the better half goes on."""
        totals = dict.fromkeys(range(len(episode.portfolio.members)), 0.0)
        while len(totals) > 1:
            seed = episode.stream(f"hindsight/{len(totals)}")
            for member in totals:
                totals[member] += _alone(episode, member, seed)
                show_life()
            totals = dict(sorted(totals.items(), key=lambda item: item[1])[: (len(totals) + 1) // 2])
        (self.member,) = totals

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> int:
        return self.member


def _alone(task: Episode, member: int, seed: int) -> float:
    trial = Episode(
        task.problem, task.instance, task.portfolio, seed, task.budget / TICKS, task.sharing, task.clock
    )
    while not trial.done:  # a plug-in may return before its time is up
        trial.run(member, trial.budget)
    return trial.best_cost
