"""Weights for each phase of the budget."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from lkgym.core.agent import Agent, Training
from lkgym.env.rewards import Info
from lkgym.errors import InputError, require_choice, require_integer, require_number
from lkgym.learning.exploration import BETA, softmax, train
from lkgym.learning.model_file import read_model, write_model


class Schedule(Agent):
    """Cuts the budget into equal phases. Each phase maps members to weights, and they take turns by those.

    Without `phases` it learns them offline, as Carchrae and Beck (2005) propose.
    """

    def __init__(
        self, phases: Sequence[Mapping[str, float]] | None = None, episodes: int = 900, seed: int = 0
    ) -> None:
        self.phases = [] if phases is None else _checked(phases)
        self.episodes = require_integer("episodes", episodes, 1, 1_000_000)
        self.seed = require_integer("seed", seed, 0, 2**63 - 1)

    @property
    def needs_fit(self) -> bool:
        return not self.phases

    def fit(self, training: Training) -> None:
        scores = np.asarray(train(training, self.episodes, 0, self.seed).phases)
        self.phases = [
            {name: weight for name, weight in zip(training.members, row.tolist(), strict=True) if weight}
            for row in softmax(3 * BETA * scores).round(3)
        ]

    def save(self, folder: Path) -> None:
        write_model(folder, {"phases": self.phases})

    def load(self, folder: Path) -> None:
        self.phases = _checked(read_model(folder)["phases"])

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        self.weights = np.zeros((len(_checked(self.phases)), len(members)))
        for row, phase in zip(self.weights, self.phases, strict=True):
            for name, weight in phase.items():
                member = members.index(require_choice("member", str(name), members))
                row[member] = require_number(f"The weight of {name}", weight, 0, 1e9)
            row /= row.sum()
        self._owed = np.zeros_like(self.weights)

    def act(self, observation: np.ndarray, info: Info) -> int:
        phase = min(info["step"] * len(self.phases) // info["slices"], len(self.phases) - 1)
        owed = self._owed[phase]
        owed += self.weights[phase]
        member = int(owed.argmax())
        owed[member] -= 1
        return member


def _checked(phases: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    if not phases or not all(isinstance(phase, Mapping) and any(phase.values()) for phase in phases):
        raise InputError("A schedule needs phases, each with a weight above zero: [{hot: 1}, {cold: 1}].")
    return [dict(phase) for phase in phases]
