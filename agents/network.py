"""A small network that scores each member, in NumPy.

Every member goes through the same hidden layer, which sees the global fields, its own fields, and how the
time was shared. Only rows of weights tell members apart, so reordering those reorders the scores.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lkgym.env.observation import GLOBAL_FIELDS, MEMBER_FIELDS

PHASES = 8
_SHARED, _OWN = len(GLOBAL_FIELDS), len(MEMBER_FIELDS)
_TIME = MEMBER_FIELDS.index("time")
_CLIP = 2.5  # standard deviations; an instance unlike all in training is treated as the most like it
# [phase, feature]: the whole budget, its halves, quarters and eighths. So near phases share what they learn.
_NESTED = np.hstack([np.eye(parts).repeat(PHASES // parts, axis=0) for parts in (1, 2, 4, PHASES)])

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Inputs:
    observations: np.ndarray  # [case, field]
    setups: np.ndarray  # [case], the share of the budget that had gone before the first slice
    spans: np.ndarray  # [case, phase], the share of the budget that the member would get in each phase

    def fields(self) -> tuple[np.ndarray, np.ndarray]:
        """[case, field] and [case, member, field]."""
        shared = np.column_stack([self.observations[:, :_SHARED], np.log(self.setups + 1e-6)])
        return shared, self.observations[:, _SHARED:].reshape(len(shared), -1, _OWN)


def span(first: int, last: int, slices: int) -> np.ndarray:
    """[phase], the share of the budget that lies in it from the start of one slice to that of another."""
    return np.diff(np.clip(np.arange(PHASES + 1) / PHASES, first / slices, last / slices))


@dataclass(frozen=True)
class Network:
    weights: Weights
    scales: Weights  # the mean and spread of each input field

    @classmethod
    def blank(cls, members: int, hidden: int, rng: np.random.Generator) -> Self:
        """It scores all members 0. Without hidden units it is a table of phases."""
        weights = {
            "shared": rng.normal(0, 0.3, (_SHARED + 1, hidden)),
            "own": rng.normal(0, 0.3, (_OWN, hidden)),
            "mix": np.zeros((members, hidden)),
            "bias": np.zeros((members, hidden)),
            "common": np.zeros(hidden),
            "output": np.zeros((members, hidden)),
            "phases": np.zeros((_NESTED.shape[1], members)),
        }
        unit = np.array([[0.0], [1.0]])
        return cls(weights, {"shared": unit.repeat(_SHARED + 1, axis=1), "own": unit.repeat(_OWN, axis=1)})

    def is_whole(self) -> bool:
        """Whether it has every array, in the right shape and with finite numbers."""
        members, hidden = self.weights["bias"].shape
        blank = self.blank(members, hidden, np.random.default_rng(0))
        spreads = all((scale[1:] > 0).all() for scale in self.scales.values())
        return spreads and all(
            name in own and own[name].shape == like.shape and np.isfinite(own[name]).all()
            for own, expected in ((self.weights, blank.weights), (self.scales, blank.scales))
            for name, like in expected.items()
        )

    def scaled_to(self, inputs: Inputs) -> Self:
        shared, own = inputs.fields()
        begun = own[:, :, _TIME].any(axis=1)  # before the first slice all is 0, which would swamp the spreads
        begun |= not begun.any()
        pairs = {"shared": shared[begun], "own": own[begun].reshape(-1, _OWN)}
        scales = {name: np.array([x.mean(axis=0), x.std(axis=0) + 0.01]) for name, x in pairs.items()}
        return replace(self, scales=scales)

    def scores(self, inputs: Inputs) -> np.ndarray:
        """[case, member]: how much better the episode ends if this member gets the span."""
        return forward(self.weights, self.prepared(inputs))[0]

    def phase_scores(self) -> np.ndarray:
        """[phase, member]: the part of the scores that does not depend on the state."""
        return _NESTED @ self.weights["phases"]

    def prepared(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        shared, own = inputs.fields()
        standard = [
            np.clip((x - self.scales[name][0]) / self.scales[name][1], -_CLIP, _CLIP)
            for name, x in (("shared", shared), ("own", own))
        ]
        length = inputs.spans.sum(axis=1, keepdims=True)
        # A longer span matters more, but with diminishing returns.
        return *standard, own[:, :, _TIME], inputs.spans / length @ _NESTED, np.sqrt(length)


def forward(weights: Weights, prepared: tuple[np.ndarray, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The scores [case, member] and the hidden units [case, member, unit]."""
    shared, own, times, phases, size = prepared
    context = shared @ weights["shared"] + times @ weights["mix"]
    alone = (own.reshape(-1, _OWN) @ weights["own"]).reshape(*own.shape[:2], context.shape[1])
    hidden = np.tanh(alone + context[:, None] + weights["bias"])
    by_state = np.einsum("cmu,mu->cm", hidden, weights["common"] + weights["output"])
    return size * (by_state + phases @ weights["phases"]), hidden


def backward(
    weights: Weights, prepared: tuple[np.ndarray, ...], hidden: np.ndarray, slopes: np.ndarray
) -> Weights:
    """The gradient of the sum of slopes × scores."""
    shared, own, times, phases, size = prepared
    slopes = slopes * size
    output = np.einsum("cm,cmu->mu", slopes, hidden)
    inner = slopes[:, :, None] * (weights["common"] + weights["output"]) * (1 - hidden * hidden)
    context = np.einsum("cmu->cu", inner)
    return {
        "shared": shared.T @ context,
        "own": own.reshape(-1, _OWN).T @ inner.reshape(slopes.size, hidden.shape[2]),
        "mix": times.T @ context,
        "bias": inner.sum(axis=0),
        "common": output.sum(axis=0),
        "output": output,
        "phases": phases.T @ slopes,
    }
