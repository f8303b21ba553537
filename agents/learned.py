"""lkgym's own controller: a network that is trained offline, and ships for each default portfolio."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lkgym.agents.improvement import improve
from lkgym.agents.network import Inputs, Network, span
from lkgym.agents.parameters import read_parameters, write_parameters
from lkgym.core.agent import Agent, Training
from lkgym.errors import InputError, require_integer

EPISODES, HIDDEN = 2400, 16
SHIPPED = Path(__file__).with_name("models")


class Learned(Agent):
    """Gives each slice to the member that the network scores highest."""

    def __init__(
        self, episodes: int = EPISODES, hidden: int = HIDDEN, seed: int = 0, pretrained: bool = True
    ) -> None:
        self.episodes = require_integer("episodes", episodes, 1, 1_000_000)
        self.hidden = require_integer("hidden", hidden, 1, 256)
        self.seed = require_integer("seed", seed, 0, 2**63 - 1)
        if not isinstance(pretrained, bool):
            raise InputError(f"pretrained must be true or false, not {pretrained!r}.")
        self.pretrained = pretrained
        self.network: Network | None = None

    @property
    def shipped(self) -> Path | None:
        """Whoever sets a training key wants a network that is trained with it."""
        usual = (self.episodes, self.hidden, self.seed) == (EPISODES, HIDDEN, 0)
        return SHIPPED if self.pretrained and usual else None

    def fit(self, training: Training) -> None:
        self.network = improve(training, self.episodes, self.hidden, self.seed)

    def save(self, folder: Path) -> None:
        parts = vars(self._trained()).items()
        write_parameters(
            folder, {part: {name: x.tolist() for name, x in arrays.items()} for part, arrays in parts}
        )

    def load(self, folder: Path) -> None:
        network = Network(
            **{
                part: {name: np.array(numbers, float) for name, numbers in lists.items()}
                for part, lists in read_parameters(folder).items()
            }
        )
        if not network.is_whole():
            raise InputError("The model is damaged (its arrays do not make a network).")
        self.network = network

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        if len(self._trained().weights["bias"]) != len(members):
            raise InputError(f"The network was not trained for {len(members)} members.")

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> int:
        step, slices = info["step"], info["slices"]
        if step == 0:
            self._setup = observation[:1].copy()
        # It was trained on long stretches, so it asks who should get the next quarter of the budget.
        inputs = Inputs(observation[None], self._setup, span(step, step + max(slices // 4, 1), slices)[None])
        return int(self._trained().scores(inputs).argmax())

    def _trained(self) -> Network:
        if self.network is None:
            raise InputError("The agent `learned` has no network yet. Fit it, or load a model.")
        return self.network
