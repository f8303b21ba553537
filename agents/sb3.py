"""`agent=ppo`, `a2c`, `dqn` and `sac`."""

from dataclasses import fields
from importlib.util import find_spec
from typing import Any

from lkgym.core.agent import Training
from lkgym.errors import InputError, require_choice
from lkgym.learning.agent import NetworkAgent
from lkgym.learning.sb3.hyperparameters import Hyperparameters
lazy from lkgym.learning.sb3.training import train


class SB3Learner(NetworkAgent):
    """Its arguments are the fields of `Hyperparameters`. Only `fit` needs Stable-Baselines3."""

    usual_slices = 8  # few, so that each action makes a difference that the reward can show

    def __init__(self, algorithm: str = "ppo", action: str | None = None, **arguments: Any) -> None:
        for name in arguments:
            require_choice(f"{algorithm} argument", name, (field.name for field in fields(Hyperparameters)))
        checked = vars(Hyperparameters(algorithm, action, **arguments))
        self.action, self.seed = checked["action"], checked["seed"]
        # Only those that were given, since the defaults of the others depend on the task.
        self.arguments = {name: checked[name] for name in ("algorithm", "action", *arguments)}

    def check_ready(self) -> None:
        """Refuse what cannot be trained, before a run does any work."""
        if not (find_spec("stable_baselines3") and find_spec("torch")):
            name = self.arguments["algorithm"]
            raise InputError(
                f'Training {name} needs Stable-Baselines3. Install it with: pip install ".[sb3]"'
            )

    def fit(self, training: Training) -> None:
        self.check_ready()
        self.use(train(training, self.arguments))
