"""The low-knowledge observation: how cost moved over time, and nothing of the instance.

Costs enter only as ratios, and times only as shares of the budget.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from math import log1p
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from lkgym.core.episode import Episode

GLOBAL_FIELDS = ("elapsed", "improvement", "total_improvement", "stall", "current_gap")
MEMBER_FIELDS = ("ran_last", "time", "ran_at", "slice", "improvement", "stall", "gap")

_ELAPSED, _IMPROVEMENT, _TOTAL, _STALL, _CURRENT_GAP = range(len(GLOBAL_FIELDS))
_RAN_LAST, _TIME, _RAN_AT, _SLICE, _GAIN, _OWN_STALL, _GAP = range(len(MEMBER_FIELDS))
_COST_RANGE, _TIME_RANGE = 1e6, 1e3  # the log scales resolve a millionth of a cost, a thousandth of a budget
_COST_TOP, _TIME_TOP = log1p(_COST_RANGE), log1p(_TIME_RANGE)


class Observer(ABC):
    """A form of the observation: global fields, then the same fields for each member."""

    name: ClassVar[str]
    global_fields: ClassVar[Collection[str]]
    member_fields: ClassVar[Collection[str]]
    limits: ClassVar[tuple[float, float]]

    @classmethod
    def names(cls, members: Sequence[str]) -> tuple[str, ...]:
        return (
            *cls.global_fields,
            *(f"{member}.{field}" for member in members for field in cls.member_fields),
        )

    @classmethod
    def space(cls, members: Sequence[str]) -> spaces.Box:
        return spaces.Box(*cls.limits, (len(cls.names(members)),), np.float32)

    def __init__(self, episode: Episode) -> None:
        """It keeps a vector up to date by changing only what a step changed."""
        count, first, width = len(episode.portfolio.members), len(self.global_fields), len(self.member_fields)
        self._blocks = range(first, first + count * width, width)  # where each member's fields begin
        self._vector = np.zeros(first + count * width, np.float32)
        self._values: Any = self._vector.data  # a memoryview sets one item four times as fast
        self._improved_at = [0] * count  # each member's own time when it last improved
        self._last, self._best, self._seen = first, episode.best_cost, 0

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_values": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _values=state["_vector"].data)

    @abstractmethod
    def observe(self, episode: Episode) -> np.ndarray:
        """The vector after a reset, or after the step that ran the slices that it has not seen."""


# These run several times a step, where a call of `min` or `max` costs as much as the logarithm.


def fall(before: float, after: float) -> float:
    if after >= before:
        return 0.0
    share = (before - after) / (before if before > -after else -after)  # over the larger size
    return log1p(share * _COST_RANGE) / _COST_TOP if share < 1 else 1.0


def _span(share: float) -> float:
    return log1p(share * _TIME_RANGE) / _TIME_TOP if share < 1 else 1.0


class PlainObserver(Observer):
    """Every field lies in [0, 1]."""

    name = "plain"
    global_fields, member_fields, limits = GLOBAL_FIELDS, MEMBER_FIELDS, (0.0, 1.0)

    def observe(self, episode: Episode) -> np.ndarray:
        slices, self._seen = episode.slices[self._seen :], len(episode.slices)
        values, best, elapsed, budget = self._values, episode.best_cost, episode.elapsed, episode.budget
        for member, end, _ in slices:
            block, time = self._blocks[member], episode.member_time[member]
            own, gain = episode.member_best[member], episode.member_improvement[member]
            if gain:
                self._improved_at[member] = time
            values[block + _TIME] = time / budget if time < budget else 1.0
            values[block + _RAN_AT] = end / budget if end < budget else 1.0
            values[block + _SLICE] = _span(episode.member_slice[member] / budget)
            values[block + _GAIN] = fall(own + gain, own) if gain else 0.0
            values[block + _OWN_STALL] = _span((time - self._improved_at[member]) / budget)
            values[block + _GAP] = fall(own, best) if own > best else 0.0
        if slices:
            values[self._last + _RAN_LAST] = 0.0
            values[block + _RAN_LAST], self._last = 1.0, block
        values[_ELAPSED] = elapsed / budget if elapsed < budget else 1.0
        values[_STALL] = _span((elapsed - episode.trace[-1][0]) / budget)
        values[_CURRENT_GAP] = fall(episode.current_cost, best) if episode.current_cost > best else 0.0
        values[_IMPROVEMENT] = 0.0
        if best < self._best:
            values[_IMPROVEMENT] = fall(self._best, best)
            values[_TOTAL] = fall(episode.initial_cost, best)
            for block, own in zip(self._blocks, episode.member_best, strict=True):
                values[block + _GAP] = fall(own, best)
            self._best = best
        return self._vector.copy()
