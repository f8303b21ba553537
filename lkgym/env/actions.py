"""The action forms. Each is a view of one thing: run this member until this time."""

from abc import ABC, abstractmethod
from math import dist
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces

from lkgym.core.episode import Episode
from lkgym.core.parameters import position, value_at
from lkgym.core.portfolio import Portfolio
from lkgym.errors import InputError

RUNGS = 8  # the ladder runs from 1/256 of the budget to 1/2

_NUMPY = (np.ndarray, np.generic)

type Slices = list[tuple[int, int]]  # members, each with its deadline


class ActionForm(ABC):
    expects: str

    names: tuple[str, ...] = ()  # of the parameters that it sets

    def __init__(self, members: int, slices: int) -> None:
        self.members, self.slices = members, slices

    @classmethod
    def on(cls, portfolio: Portfolio, slices: int) -> ActionForm:
        return cls(len(portfolio.members), slices)

    @abstractmethod
    def space(self) -> spaces.Space[Any]: ...

    @abstractmethod
    def decode(self, action: Any, episode: Episode, step: int) -> Slices:
        """What the `step`th action, counted from 1, asks for."""

    def refusal(self, action: Any) -> InputError:
        expected = self.expects.format(last=self.members - 1, count=len(self.names) or self.members)
        return InputError(f"The action {action!r} is not {expected}.")

    def _member(self, value: Any) -> int:
        if not 0 <= (member := index(value)) < self.members:
            raise ValueError
        return member

    def _deadline(self, episode: Episode, step: int) -> int:
        # Counted from the start and not from now, so that overshoot does not add up.
        return episode.started + (episode.budget - episode.started) * step // self.slices


class Select(ActionForm):
    expects = "a member's number from 0 to {last}"

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.members)

    def decode(self, action: Any, episode: Episode, step: int) -> Slices:
        return [(self._member(action), self._deadline(episode, step))]


class Timed(ActionForm):
    expects = "a dict with a 'member' from 0 to {last} and a 'share' of the budget from 0 to 1"

    def space(self) -> spaces.Space[Any]:
        return spaces.Dict(member=spaces.Discrete(self.members), share=spaces.Box(0.0, 1.0, (), np.float64))

    def decode(self, action: Any, episode: Episode, step: int) -> Slices:
        member, share = (action["member"], action["share"]) if isinstance(action, dict) else action
        share = share.item() if isinstance(share, _NUMPY) else share
        if not 0 <= share <= 1:
            raise ValueError
        return [(self._member(member), episode.elapsed + int(share * episode.budget + 0.5))]


class Ladder(ActionForm):
    expects = f"a member from 0 to {{last}} with a rung from 0 to {RUNGS - 1}"

    def space(self) -> spaces.Space[Any]:
        return spaces.MultiDiscrete([self.members, RUNGS])

    def decode(self, action: Any, episode: Episode, step: int) -> Slices:
        member, rung = action.tolist() if isinstance(action, np.ndarray) else action
        if not 0 <= index(rung) < RUNGS:
            raise ValueError
        return [(self._member(member), episode.elapsed + (episode.budget >> (RUNGS - index(rung))))]


class Weights(ActionForm):
    expects = "{count} weights from 0 to 1"

    def space(self) -> spaces.Space[Any]:
        return spaces.Box(0.0, 1.0, (self.members,), np.float32)

    def decode(self, action: Any, episode: Episode, step: int) -> Slices:
        weights = action.tolist() if isinstance(action, np.ndarray) else list(map(float, action))
        total = sum(weights)
        if len(weights) != self.members or not (min(weights) >= 0 and max(weights) <= 1 and total >= 0):
            raise ValueError  # the last test catches NaN
        if not total:
            weights, total = [1.0] * self.members, self.members
        draw = episode.order.random  # the one method whose numbers Python promises to keep
        *order, (_, last) = sorted([(draw(), member) for member, weight in enumerate(weights) if weight])
        now, end = episode.elapsed, self._deadline(episode, step)
        length, given, slices = end - now if end > now else 0, 0.0, []
        for _, member in order:
            given += weights[member]
            slices.append((member, now + int(length * given / total)))
        slices.append((last, end))
        return slices


class Parameters(Select):
    """Sets the live parameters of the portfolio's one search. The nearest member is said to have run."""

    expects = "{count} positions from 0 to 1"

    def __init__(self, portfolio: Portfolio, slices: int) -> None:
        super().__init__(len(portfolio.members), slices)
        first = portfolio.members[0]
        self._kinds = {name: first.space[name] for name in first.live if name in first.space}
        if any(portfolio.searches) or not self._kinds:
            raise InputError(
                "action=parameters needs members that are configurations of one solver, which declares live "
                "parameters in its space."
            )
        self.names, self._live = tuple(self._kinds), [member.live for member in portfolio.members]
        self._points = [
            [position(kind, live[name]) for name, kind in self._kinds.items()] for live in self._live
        ]

    @classmethod
    def on(cls, portfolio: Portfolio, slices: int) -> ActionForm:
        return cls(portfolio, slices)

    def space(self) -> spaces.Space[Any]:
        return spaces.Box(0.0, 1.0, (len(self.names),), np.float32)

    def decode(self, action: Any, episode: Episode, step: int) -> Slices:
        point = action.tolist() if isinstance(action, np.ndarray) else list(map(float, action))
        if not all(0 <= place <= 1 for place in point):
            raise ValueError
        distances = [dist(point, other) for other in self._points]
        nearest = distances.index(min(distances))
        values = {
            name: value_at(kind, place)
            for (name, kind), place in zip(self._kinds.items(), point, strict=True)
        }
        episode.steer(self._live[nearest] | values)
        return [(nearest, self._deadline(episode, step))]


ACTIONS: dict[str, type[ActionForm]] = {
    "select": Select,
    "timed": Timed,
    "ladder": Ladder,
    "weights": Weights,
    "parameters": Parameters,
}
