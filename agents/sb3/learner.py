"""`agent=ppo`, `a2c`, `dqn` and `sac`."""

import json
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lkgym.agents.sb3.network import Network, NetworkAgent
from lkgym.agents.sb3.plan import ALGORITHMS, Plan
from lkgym.core.agent import Training
from lkgym.core.errors import InputError, unknown

MODEL_VERSION = 1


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
        from lkgym.agents.sb3.training import train  # torch takes seconds to import

        self.network = train(self.plan, training)

    def save(self, folder: Path) -> None:
        if self.network is None:
            raise InputError(f"{self.plan.algorithm} has not been fitted.")
        (folder / "network.json").write_text(json.dumps({"version": MODEL_VERSION, **self.network.to_json()}))

    def load(self, folder: Path) -> None:
        document = json.loads((folder / "network.json").read_bytes())
        if (version := document.get("version")) != MODEL_VERSION:
            raise InputError(f"The model's format is {version}, and this lkgym reads {MODEL_VERSION}.")
        self.network = Network.from_json(document)
