"""The agent that plays a network, and saves and loads it."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.rewards import Info
from lkgym.errors import InputError
from lkgym.learning.model_file import read_model, write_model
from lkgym.learning.network import HEADS, Network, span


class NetworkAgent(Agent):
    network: Network | None = None

    def use(self, network: Network) -> None:
        self.network, self.action, self.observation_form = network, HEADS[network.head], network.observation

    @property
    def treats_members_alike(self) -> bool:
        return bool(self.network and self.network.pooled)

    def save(self, folder: Path) -> None:
        write_model(folder, asdict(self._fitted()))

    def load(self, folder: Path) -> None:
        self.use(Network.from_dict(read_model(folder)))

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        if not self.treats_members_alike and self._fitted().members != len(members):
            raise InputError(f"The network has not been fitted to the members {', '.join(members)}.")

    def act(self, observation: np.ndarray, info: Info) -> int | np.ndarray:
        network, step, slices = self._fitted(), info["step"], info["slices"]
        if step == 0:
            self._setup = observation[0]
        decisions = network.decisions or slices
        if step * decisions // slices != (step - 1) * decisions // slices:
            # Phases are scored on long stretches, so it asks who should get the next quarter of the budget.
            ahead = span(step, step + max(slices // 4, 1), slices)
            self._action = network.action(network.scores(observation, self._setup, ahead), self.rng)
        return self._action

    def _fitted(self) -> Network:
        if self.network is None:
            raise InputError(f"{type(self).__name__} has not been fitted. Fit it, or load a model.")
        return self.network
