"""Charging a member as if it ran at another speed."""

import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from lkgym.core.cost import Cost
from lkgym.core.solver import Member
from lkgym.core.timeline import Timeline


class HandicappedMember:
    """A member that gets `speed` seconds of its own for each second of the episode."""

    def __init__(self, member: Member, speed: float) -> None:
        self._member, self._speed = member, speed
        self._follow()

    def offer(self, solution: np.ndarray, cost: Cost) -> None:
        self._member.offer(solution, cost)

    def steer(self, parameters: Mapping[str, Any]) -> None:
        self._member.steer(parameters)

    def run(self, timeline: Timeline, deadline: int) -> None:
        own = _OwnTime(timeline, self._speed)
        given = max(math.ceil((deadline - timeline.elapsed) * self._speed), 1)
        try:
            self._member.run(cast(Timeline, own), given)
        finally:
            timeline.elapsed = max(own.outside(own.elapsed), deadline if own.elapsed >= given else 0)
            self._follow()

    def best(self) -> np.ndarray:
        return self._member.best()

    def current(self) -> np.ndarray:
        return self._member.current()

    def _follow(self) -> None:
        member = self._member
        self.best_cost, self.current_cost = member.best_cost, member.current_cost
        self.proved, self.repeatable = member.proved, member.repeatable


class _OwnTime:
    """The timeline in a member's own time, counted from the start of its slice."""

    def __init__(self, timeline: Timeline, speed: float) -> None:
        self._timeline, self._speed, self._begun = timeline, speed, timeline.elapsed
        self.elapsed, self.budget = 0, round((timeline.budget - timeline.elapsed) * speed)
        self.drops_late_finds = timeline.drops_late_finds

    @property
    def optimal(self) -> bool:
        return self._timeline.optimal

    @property
    def stopped(self) -> bool:
        return self._timeline.stopped

    def outside(self, time: int) -> int:
        return self._begun + round(time / self._speed)

    def record(self, time: int, cost: Cost) -> None:
        self._timeline.record(self.outside(time), cost)
