"""`agent=ppo`, `a2c`, `dqn` and `sac`."""

from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lkgym.agents.parameters import read_parameters, write_parameters
from lkgym.agents.sb3.network import Network, NetworkAgent
from lkgym.agents.sb3.plan import ALGORITHMS, Plan
from lkgym.core.agent import Training
from lkgym.errors import InputError, unknown
lazy from lkgym.agents.sb3.training import train

FILE = "network.json"


class SB3Learner(NetworkAgent):
    """`plan` holds the fields of `Plan`. Only `fit` needs Stable-Baselines3."""

    usual_slices = 8  # few, so that each action makes a difference that the reward can show

    def __init__(self, algorithm: str = "ppo", **plan: Any) -> None:
        super().__init__()
        known = [field.name for field in fields(Plan)]
        for name in plan:
            if name not in known:
                raise unknown(f"{algorithm} argument", name, known)
        self.plan = Plan(algorithm, **plan)
        self.action = ALGORITHMS[algorithm]
        self.recipe = {"name": algorithm, **vars(self.plan)}

    def check_ready(self) -> None:
        """Refuse what cannot be trained, before a run does any work."""
        name = self.plan.algorithm
        if not (find_spec("stable_baselines3") and find_spec("torch")):
            raise InputError(
                f'Training {name} needs Stable-Baselines3. Install it with: pip install ".[sb3]"'
            )
        if self.action != ALGORITHMS[name]:
            raise InputError(
                f"{name} trains on the action form {ALGORITHMS[name]!r}. For {self.action!r}, train your own "
                "Stable-Baselines3 model, and give that as the agent."
            )

    def fit(self, training: Training) -> None:
        self.check_ready()
        self.network = train(self.plan, training)

    def save(self, folder: Path) -> None:
        if self.network is None:
            raise InputError(f"{self.plan.algorithm} has not been fitted.")
        write_parameters(folder, self.network.to_json(), FILE)

    def load(self, folder: Path) -> None:
        self.network = Network.from_json(read_parameters(folder, FILE))
