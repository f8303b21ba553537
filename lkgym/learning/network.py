"""The network that plays every saved model, in NumPy."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lkgym.env.observation import GLOBAL_FIELDS, MEMBER_FIELDS
from lkgym.env.observers import OBSERVERS
from lkgym.errors import InputError, require_choice, require_integer
from lkgym.learning.scaling import Scaling

PHASES = 8  # equal parts of the budget
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
}
HEADS = {  # with their action forms
    "greedy": "select",
    "sampled": "select",
    "squashed": "weights",
    "squashed_positions": "parameters",
    "clipped_positions": "parameters",
}
_GLOBAL, _OWN, _TIME = len(GLOBAL_FIELDS), len(MEMBER_FIELDS), MEMBER_FIELDS.index("time")


def span(first: int, last: int, slices: int) -> np.ndarray:
    """[phase], the share of the slices from `first` up to `last` that lies in each phase."""
    shares = np.diff(np.clip(np.arange(PHASES + 1) / PHASES, first / slices, last / slices))
    return shares / shares.sum()


def unit_box(actions: np.ndarray) -> np.ndarray:
    """From [−1, 1], which suits a network's outputs, to the environment's [0, 1]."""
    return ((actions.clip(-1, 1) + 1) / 2).astype(np.float32)


def member_features(observations: np.ndarray, setups: np.ndarray) -> np.ndarray:
    """[case, member, feature]: the global fields, the log of the set-up's share, and the member's own."""
    own = observations[:, _GLOBAL:].reshape(len(observations), -1, _OWN)
    shared = np.column_stack([observations[:, :_GLOBAL], np.log(setups + 1e-6)])
    return _joined(shared[:, None], own)


def _joined(shared: np.ndarray, own: np.ndarray) -> np.ndarray:
    """From [case, 1, feature] and [case, member, feature]."""
    return np.concatenate([shared.repeat(own.shape[1], axis=1), own], axis=2)


@dataclass(frozen=True)
class Network:
    """A multilayer perceptron on scaled inputs, which gives each member, or each live parameter, a score.

    Without `phases` it reads the whole observation at once. With them it runs once for each member, on its
    features and on how the time was shared, and adds the member's score for the phases that it would get.
    A layer's arrays may then have a leading axis of members, and only those tell members apart.

    A `pooled` one is that of `MemberPolicy`, for any number of members. It too runs once for each, and its
    later layers read the mean of all members' units before the member's own.
    """

    scaling: Scaling
    layers: list[tuple[np.ndarray, np.ndarray]]  # weights [input, output] and biases [output]
    activation: str = "Tanh"
    head: str = "greedy"  # how the scores become an action
    decisions: int | None = None  # in an episode, evenly spaced; by default one a slice
    phases: np.ndarray | None = None  # [phase, member]
    observation: str = "plain"  # the form that it reads
    pooled: bool = False

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    @property
    def members(self) -> int:
        shared, own = self._widths
        return (self.scaling.low.size - shared) // own if self.phases is None else self.phases.shape[-1]

    @property
    def _widths(self) -> tuple[int, int]:
        form = OBSERVERS[self.observation]
        return len(form.global_fields), len(form.member_fields)

    def inputs(self, observations: np.ndarray, setups: np.ndarray) -> np.ndarray:
        """From [case, field], and the share of the budget that had gone before each case's first slice."""
        if self.pooled:
            shared, own = self._widths
            each = observations[:, shared:].reshape(len(observations), -1, own)
            return self.scaling(_joined(observations[:, None, :shared], each))
        if self.phases is None:
            return self.scaling(observations)
        times = observations[:, None, _GLOBAL + _TIME :: _OWN].repeat(self.members, axis=1)
        return np.concatenate([self.scaling(member_features(observations, setups)), times], axis=2)

    def forward(self, inputs: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores [case, member], and the last hidden layer."""
        for weights, biases in self.layers[:-1]:
            inputs = ACTIVATIONS[self.activation](inputs @ weights + biases)
            if self.pooled:
                inputs = _joined(inputs.mean(axis=1, keepdims=True), inputs)
        weights, biases = self.layers[-1]
        scores = np.vecmat(inputs, weights) + biases
        if self.pooled:
            return scores[..., 0], inputs
        return (scores if self.phases is None else scores[..., 0] + spans @ self.phases), inputs

    def scores(self, observation: np.ndarray, setup: float, span: np.ndarray) -> np.ndarray:
        return self.forward(self.inputs(observation[None], np.array([setup])), span[None])[0][0]

    def action(self, scores: np.ndarray, rng: np.random.Generator) -> int | np.ndarray:
        if HEADS[self.head] != "select":
            return unit_box(scores if self.head == "clipped_positions" else np.tanh(scores))
        if self.head == "sampled":  # the largest after Gumbel noise is a draw from the softmax
            scores = scores + rng.gumbel(size=len(scores))
        return int(scores.argmax())

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        decisions, phases = fields["decisions"], fields["phases"]
        network = cls(
            Scaling(**{name: _finite(values) for name, values in fields["scaling"].items()}),
            [(_finite(weights), _finite(biases)) for weights, biases in fields["layers"]],
            require_choice("activation", fields["activation"], ACTIVATIONS),
            require_choice("head", fields["head"], HEADS),
            None if decisions is None else require_integer("decisions", decisions, 1, 10**9),
            None if phases is None else _finite(phases),
            require_choice("observation", fields.get("observation", cls.observation), OBSERVERS),
            bool(fields.get("pooled")),
        )
        if (network.scaling.low > network.scaling.high).any():
            raise InputError("The model is damaged (the limits of its inputs are reversed).")
        with suppress(ValueError, IndexError, TypeError):
            blank = np.zeros(len(OBSERVERS[network.observation].names([""] * network.members)))
            outputs = len(network.layers[-1][1]) if HEADS[network.head] == "parameters" else network.members
            if network.scores(blank, 0, span(0, 1, 1)).shape == (outputs,):
                return network
        raise InputError("The model is damaged (its arrays do not fit together).")


def _finite(numbers: object) -> np.ndarray:
    if not np.isfinite(array := np.array(numbers, float)).all():
        raise InputError("The model is damaged (its numbers are not all finite).")
    return array
