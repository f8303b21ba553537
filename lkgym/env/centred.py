"""The centred observations: low knowledge in the form that a stock network learns from.

Each field is (x − centre) / size. The two are round constants, near the mean and the deviation of x under
random play, and the same for every problem and instance.
"""

from collections.abc import Collection
from functools import cache
from math import log, sqrt
from typing import ClassVar

import numpy as np

from lkgym.core.episode import Episode
from lkgym.core.ratios import relative_fall
from lkgym.env.observation import Observer, fall

LIMIT = 4.0
GLOBAL_FIELDS = {  # with their centres and sizes
    "elapsed": (0.5, 0.3),
    "improvement": (0.2, 0.3),
    "mean_improvement": (0.2, 0.15),
    "total_improvement": (-1.6, 0.6),
    "stall": (0.3, 0.25),
    "current_gap": (0.4, 0.3),
    "gap_trend": (0.0, 0.35),
    "set_up": (-3.5, 2.0),
}
MEMBER_FIELDS = {
    "ran_last": (0.1, 0.3),
    "time": (0.15, 0.15),
    "ran_at": (0.25, 0.3),
    "improvement": (0.15, 0.3),
    "mean_improvement": (0.15, 0.25),
    "lead": (0.15, 0.3),
    "stall": (0.1, 0.15),
    "current_gap": (0.3, 0.3),
}

_ELAPSED, _IMPROVEMENT, _MEAN, _TOTAL, _STALL, _GAP, _TREND, _SET_UP = range(len(GLOBAL_FIELDS))
_RAN_LAST, _TIME, _RAN_AT, _GAIN, _MEAN_GAIN, _LEAD, _OWN_STALL, _OWN_GAP = range(len(MEMBER_FIELDS))
_MEANS = slice(len(GLOBAL_FIELDS) + _MEAN_GAIN, None, len(MEMBER_FIELDS))
_LEADS = slice(len(GLOBAL_FIELDS) + _LEAD, None, len(MEMBER_FIELDS))
_LOW, _HIGH = np.float32(-LIMIT), np.float32(LIMIT)


@cache
def _centres_and_sizes(fields: int, members: int) -> tuple[np.ndarray, ...]:
    pairs = [*GLOBAL_FIELDS.values(), *[*MEMBER_FIELDS.values()][:fields] * members]
    return tuple(np.array(pairs, np.float32).T.copy())


class CompactObserver(Observer):
    """The global fields, and who ran last. That is all there is to one search, and more would be noise.

    Its vector holds each x.
    """

    name = "compact"
    global_fields, limits = GLOBAL_FIELDS, (-LIMIT, LIMIT)
    member_fields: ClassVar[Collection[str]] = ("ran_last",)

    def __init__(self, episode: Episode) -> None:
        super().__init__(episode)
        self._centres, self._sizes = _centres_and_sizes(len(self.member_fields), len(self._blocks))
        self._values[_TOTAL] = GLOBAL_FIELDS["total_improvement"][0]  # until there is one
        self._values[_SET_UP] = log(episode.started / episode.budget + 1e-4)

    def observe(self, episode: Episode) -> np.ndarray:
        if len(episode.slices) > self._seen:
            self._note_step(episode)
            self._seen = len(episode.slices)
        centred = (self._vector - self._centres) / self._sizes
        return np.minimum(np.maximum(centred, _LOW), _HIGH)  # `clip` takes longer

    def _note_step(self, episode: Episode) -> None:
        values, best, gap = self._values, episode.best_cost, fall(episode.current_cost, episode.best_cost)
        values[self._last + _RAN_LAST], self._last = 0.0, self._blocks[episode.last]
        values[self._last + _RAN_LAST] = 1.0
        values[_ELAPSED] = episode.elapsed / episode.budget
        values[_IMPROVEMENT], self._best = fall(self._best, best), best
        values[_MEAN] += (values[_IMPROVEMENT] - values[_MEAN]) / 4
        values[_TOTAL] = log(relative_fall(episode.initial_cost, best) + 0.01)
        values[_STALL] = sqrt((episode.elapsed - episode.trace[-1][0]) / episode.budget)
        values[_TREND], values[_GAP] = gap - values[_GAP], gap


class CentredObserver(CompactObserver):
    """With each member's own history too."""

    name = "centred"
    member_fields = MEMBER_FIELDS

    def _note_step(self, episode: Episode) -> None:
        super()._note_step(episode)
        values = self._values
        for member, end, _ in episode.slices[self._seen :]:
            block, time = self._blocks[member], episode.member_time[member]
            own, gain = episode.member_best[member], episode.member_improvement[member]
            if gain:
                self._improved_at[member] = time
            values[block + _TIME] = sqrt(time / episode.budget)
            values[block + _RAN_AT] = end / episode.budget
            values[block + _GAIN] = latest = fall(own + gain, own)
            mean = values[block + _MEAN_GAIN]
            values[block + _MEAN_GAIN] = mean + (latest - mean) / min(episode.member_calls[member], 3)
            values[block + _OWN_STALL] = sqrt((time - self._improved_at[member]) / episode.budget)
        values[self._last + _OWN_GAP] = values[_GAP]
        np.divide(self._vector[_MEANS], max(values[_MEANS]) + 1e-6, out=self._vector[_LEADS])
