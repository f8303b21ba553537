"""How an SB3 agent is trained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from lkgym.errors import InputError, require_choice, require_integer, require_number

ALGORITHMS = {  # with the action forms that they speak, the usual one first
    "ppo": ("select", "parameters"),
    "a2c": ("select", "parameters"),
    "dqn": ("select",),
    "sac": ("weights", "parameters"),
}


@dataclass
class Hyperparameters:
    algorithm: str
    action: str | None = None  # by default the algorithm's usual form
    episodes: int = 2000  # rounded up to whole rounds
    seed: int = 0
    budget: float | None = None  # of a training episode; by default that of the evaluation
    parallel: int = 16  # episodes in a round, which ends with an update
    rivals: int = 4  # the size of a group
    coarse_first: bool = True
    held_out: float = 0.2  # the share of the training instances that only chooses the model
    checks: int = 8
    hidden: list[int] = field(default_factory=lambda: [32])
    options: Mapping[str, Any] = field(default_factory=dict)  # for the algorithm's constructor
    tensorboard: str | None = None  # a folder

    def __post_init__(self) -> None:
        forms = ALGORITHMS[require_choice("algorithm", self.algorithm, ALGORITHMS)]
        self.action = forms[0] if self.action is None else self.action
        if self.action not in forms:
            raise InputError(
                f"{self.algorithm} trains on the action form {' or '.join(map(repr, forms))}. "
                f"For {self.action!r}, choose another algorithm, or give your own model as the agent."
            )
        require_integer("episodes", self.episodes, 1, 1_000_000)
        require_integer("seed", self.seed, 0, 2**63 - 1)
        require_integer("checks", self.checks, 1, 1000)
        require_number("held_out", self.held_out, 0, 0.9)
        if self.budget is not None:
            require_number("The training budget in seconds", self.budget, 1e-6, 1e6)
        require_integer("parallel", self.parallel, 2, 4096)
        if self.parallel % require_integer("rivals", self.rivals, 2, 4096):
            raise InputError(f"parallel, {self.parallel}, must be a multiple of rivals, {self.rivals}.")
        if not isinstance(self.coarse_first, bool):
            raise InputError(f"coarse_first must be true or false, not {self.coarse_first!r}.")
        if not isinstance(self.hidden, Sequence) or not isinstance(self.options, Mapping):
            raise InputError("hidden must be a list of layers' widths, and options a mapping.")
        self.hidden = [require_integer("A layer's width", width, 1, 4096) for width in self.hidden]
        self.tensorboard = None if self.tensorboard is None else str(self.tensorboard)

    def decisions_by_round(self, slices: int) -> list[int]:
        """One decision an episode at first, then twice as many in each stage, up to one a slice.

        Random choices slice by slice would never give a member the long run that some need to pay off.
        """
        doubling = [2**power for power in range((slices - 1).bit_length())] if self.coarse_first else []
        stages = [*doubling, slices]
        shares = [decisions for place, decisions in enumerate(stages) for _ in range(min(place + 1, 3))]
        rounds = ceil(self.episodes / self.parallel)
        return [shares[index * len(shares) // rounds] for index in range(rounds)]
