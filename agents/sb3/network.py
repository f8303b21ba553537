"""A trained policy as plain numbers, and the agent that plays it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.observation import observation_names
from lkgym.errors import InputError, require_choice, require_integer

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
}
HEADS = ("greedy", "sampled", "squashed")


@dataclass(frozen=True)
class Network:
    layers: list[tuple[np.ndarray, np.ndarray]]  # weights [output, input] and biases
    activation: str
    head: str  # how the last layer's values become an action
    decisions: int  # in an episode, evenly spaced; in between, the action is repeated
    limits: np.ndarray  # [low or high, field], to which the observation is clipped

    def __deepcopy__(self, memo: Any) -> Network:
        return self

    def outputs(self, observation: np.ndarray) -> np.ndarray:
        values = observation.clip(*self.limits)
        for weights, biases in self.layers[:-1]:
            values = ACTIVATIONS[self.activation](weights @ values + biases)
        weights, biases = self.layers[-1]
        return weights @ values + biases

    def decide(self, observation: np.ndarray, rng: np.random.Generator) -> Any:
        values = self.outputs(observation)
        if self.head == "squashed":
            return ((np.tanh(values) + 1) / 2).astype(np.float32)
        if self.head == "sampled":  # the largest after Gumbel noise is a draw from the softmax
            values = values + rng.gumbel(size=len(values))
        return int(values.argmax())

    def to_json(self) -> dict[str, Any]:
        layers = [[part.tolist() for part in layer] for layer in self.layers]
        return vars(self) | {"layers": layers, "limits": self.limits.tolist()}

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> Network:
        layers = [(np.array(weights, float), np.array(bias, float)) for weights, bias in document["layers"]]
        width = layers[0][0].shape[-1:] if layers else ()
        for weights, biases in layers:
            if weights.ndim != 2 or weights.shape != biases.shape + width:
                raise InputError("The layers of the network do not fit together.")
            width = biases.shape
        if not layers or not all(np.isfinite(part).all() for layer in layers for part in layer):
            raise InputError("The weights of the network are missing or not finite.")
        fields = layers[0][0].shape[1]
        limits = np.array(document.get("limits", [[0] * fields, [1] * fields]), float)
        if limits.shape != (2, fields) or not (limits[0] <= limits[1]).all():
            raise InputError("The limits of the network's inputs do not fit it.")
        return cls(
            layers,
            require_choice("activation", document["activation"], ACTIVATIONS),
            require_choice("head", document["head"], HEADS),
            require_integer("decisions", document["decisions"], 1, 10**9),
            limits,
        )


def is_decision(info: Mapping[str, Any], decisions: int) -> bool:
    """Whether this step begins one of `decisions` equal parts of the episode."""
    step, slices = info["step"], info["slices"]
    return step < slices and step * decisions // slices != (step - 1) * decisions // slices


class NetworkAgent(Agent):
    def __init__(self, network: Network | None = None) -> None:
        self.network = network

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        layers = self.network.layers if self.network else ()
        sizes = (layers[0][0].shape[1], len(layers[-1][1])) if layers else None
        if sizes != (len(observation_names(members)), len(members)):
            raise InputError(
                f"{type(self).__name__} has not been fitted to the members {', '.join(members)}."
            )

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> Any:
        assert self.network
        if is_decision(info, self.network.decisions):
            self._action = self.network.decide(observation, self.rng)
        return self._action
