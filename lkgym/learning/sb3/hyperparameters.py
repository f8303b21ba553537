"""How an SB3 agent is trained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from lkgym.env.rewards import NORMALISED
from lkgym.env.settings import ResolvedSettings
from lkgym.env.tasks import median_budget
from lkgym.errors import InputError, require_choice, require_integer, require_number

ALGORITHMS = {  # with the action forms that they speak, the usual one first
    "ppo": ("select", "parameters"),
    "a2c": ("select", "parameters"),
    "dqn": ("select",),
    "sac": ("weights", "parameters"),
}
MAX_EPISODES = 1_000_000
OPTIONS: dict[str, dict[str, Any]] = {  # for the algorithms' constructors
    "ppo": {
        "learning_rate": 0.003,
        "n_epochs": 5,
        "gae_lambda": 1.0,
        "ent_coef": 0.03,
        "normalize_advantage": False,
    },
    "a2c": {"learning_rate": 0.01, "ent_coef": 0.03},
    "dqn": {
        "learning_rate": 0.003,
        "gradient_steps": 16,
        "batch_size": 128,
        "exploration_fraction": 0.6,
        "exploration_final_eps": 0.15,
    },
    "sac": {"learning_rate": 0.005, "gradient_steps": 16, "batch_size": 128, "ent_coef": 0.03},
}

SUITE_SECONDS = 300  # of episodes, in all
SUITE: dict[str, Any] = {
    "parallel": 64,
    "rivals": 1,
    "coarse_first": False,
    "anneal": True,
    "checks": 1,
    "hidden": [32, 32],
}
SUITE_PPO = {"n_epochs": 3, "gae_lambda": 0.95, "ent_coef": 0.01, "normalize_advantage": True}
# With λ < 1 it prefers a quick gain to a population or a heat that pays off only at the end.
STEERING_PPO = SUITE_PPO | {"gae_lambda": 1.0, "ent_coef": 0.003}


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
    anneal: bool = False  # whether the learning rate falls linearly to zero
    held_out: float = 0.2  # the share of the training instances that only chooses the model
    checks: int = 8
    hidden: list[int] = field(default_factory=lambda: [32])
    options: Mapping[str, Any] = field(default_factory=dict)  # on top of OPTIONS
    tensorboard: str | None = None  # a folder

    @classmethod
    def for_task(cls, given: Mapping[str, Any], settings: ResolvedSettings) -> Hyperparameters:
        """The normalised reward comes with other defaults, for the suite's many short episodes."""
        algorithm, usual = given["algorithm"], {}
        options = OPTIONS[algorithm]
        if settings.reward == NORMALISED:
            budget = given.get("budget") or median_budget(settings.budget)
            usual = SUITE | {"episodes": min(ceil(SUITE_SECONDS / budget), MAX_EPISODES)}
            if algorithm == "ppo":
                options = options | (STEERING_PPO if settings.sharing == "search" else SUITE_PPO)
        return cls(**{**usual, **given, "options": {**options, **given.get("options", {})}})

    def __post_init__(self) -> None:
        forms = ALGORITHMS[require_choice("algorithm", self.algorithm, ALGORITHMS)]
        self.action = forms[0] if self.action is None else self.action
        if self.action not in forms:
            raise InputError(
                f"{self.algorithm} trains on the action form {' or '.join(map(repr, forms))}. "
                f"For {self.action!r}, choose another algorithm, or give your own model as the agent."
            )
        require_integer("episodes", self.episodes, 1, MAX_EPISODES)
        require_integer("seed", self.seed, 0, 2**63 - 1)
        require_integer("checks", self.checks, 1, 1000)
        require_number("held_out", self.held_out, 0, 0.9)
        if self.budget is not None:
            require_number("The training budget in seconds", self.budget, 1e-6, 1e6)
        require_integer("parallel", self.parallel, 2, 4096)
        if self.parallel % require_integer("rivals", self.rivals, 1, 4096):
            raise InputError(f"parallel, {self.parallel}, must be a multiple of rivals, {self.rivals}.")
        for name in "coarse_first", "anneal":
            if not isinstance(value := getattr(self, name), bool):
                raise InputError(f"{name} must be true or false, not {value!r}.")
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
