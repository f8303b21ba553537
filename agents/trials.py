"""Randomised trials of control: episodes in which chance picks the members, and what they show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, Self

import numpy as np

from lkgym.agents.network import PHASES, Inputs, Network, span
from lkgym.core.agent import Agent
from lkgym.core.ratios import relative_error
from lkgym.core.record import Rollout

_FLOOR = 0.08  # the chance of a pick that ignores the scores
_ELAPSED = 0


def chances(scores: np.ndarray, sharpness: float, floor: float = _FLOOR) -> np.ndarray:
    odds = np.exp(sharpness * (scores - scores.max(axis=-1, keepdims=True)))
    return (1 - floor) * odds / odds.sum(axis=-1, keepdims=True) + floor / scores.shape[-1]


class Explorer(Agent):
    """Cuts the budget at random, and draws one member for each stretch.

    One slice changes the result by far less than luck does, and a population pays off only if it is kept
    going. So a choice has to last to be worth measuring.
    """

    def __init__(self, network: Network, sharpness: float, cuts: float, seed: int) -> None:
        self.network, self.sharpness, self.cuts, self.seed = network, sharpness, cuts, seed

    def stretches(self, slices: int) -> dict[int, tuple[int, float]]:
        """The first slice of each -> its end, and the number that draws its member."""
        rng = np.random.default_rng(self.seed)
        density = 1 / (np.arange(1, slices) / slices + 0.1)  # an early cut leaves more to decide
        inner = np.flatnonzero(rng.random(slices - 1) * density.sum() < self.cuts * density) + 1
        return {first: (end, rng.random()) for first, end in pairwise([0, *inner.tolist(), slices])}

    def consider(self, observation: np.ndarray, setup: float, span: np.ndarray) -> np.ndarray:
        inputs = Inputs(observation[None], np.array([setup]), span[None])
        # Over the root of the length, so that a short stretch is no more random than a long one.
        return chances(self.network.scores(inputs)[0] / np.sqrt(span.sum()), self.sharpness)

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> int:
        step, slices = info["step"], info["slices"]
        if step == 0:
            self._stretches, self._setup = self.stretches(slices), observation[_ELAPSED]
        if step in self._stretches:
            end, draw = self._stretches[step]
            limits = self.consider(observation, self._setup, span(step, end, slices)).cumsum()
            self._member = int(limits[:-1].searchsorted(draw))
        return self._member


@dataclass(frozen=True)
class Choices:
    """Every field has a row for each member that was drawn."""

    observations: np.ndarray
    setups: np.ndarray
    spans: np.ndarray
    surprises: np.ndarray  # [choice, member]: 1 for the one drawn, less the chance that each had
    leads: np.ndarray  # how far the episode was ahead of its group when it chose
    gains: np.ndarray  # and when it ended; both are in units of the spread of the group's final costs
    spreads: np.ndarray  # that spread, relative to the cost
    rounds: np.ndarray

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.observations, self.setups, self.spans)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def unexplained_gains(self) -> np.ndarray:
        """Luck before a choice is not its merit. Take out what the lead explains, phase by phase."""
        phases, gains = (self.spans > 0).argmax(axis=1), self.gains.copy()
        for chosen in (phases == phase for phase in range(PHASES)):
            leads = self.leads[chosen]
            gains[chosen] -= leads * (leads @ gains[chosen]) / (leads @ leads + 1)
        return gains


def compare_group(
    explorers: Sequence[Explorer], rollouts: Sequence[Rollout], slices: int, round_number: int
) -> Choices | None:
    """Episodes on one instance and seed are measured against each other, so no reference is needed."""
    costs = np.array(
        [[r.initial_cost, *r.slice_cost, *[r.cost] * slices][: slices + 1] for r in rollouts], float
    )
    final = np.array([r.cost for r in rollouts], float)
    if not np.ptp(final):
        return None
    spread = final.std()
    leads, gains = np.clip((costs.mean(axis=0) - costs) / spread, -3, 3), (final.mean() - final) / spread
    relative = relative_error(final.mean() + spread, final.mean())
    rows = []
    for explorer, rollout, lead, gain in zip(explorers, rollouts, leads, gains, strict=True):
        setup = rollout.observations[0, _ELAPSED]
        for first, (end, _) in explorer.stretches(slices).items():
            if first < len(rollout.slice_member):
                seen, stretch = rollout.observations[first], span(first, end, slices)
                surprise = -explorer.consider(seen, setup, stretch)
                surprise[rollout.slice_member[first]] += 1
                rows.append((seen, setup, stretch, surprise, lead[first], gain, relative, round_number))
    return Choices(*map(np.array, zip(*rows, strict=True)))
