"""What a control policy must offer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
lazy import gymnasium

lazy from lkgym.core.record import Record, Rollout


@runtime_checkable
class Acts(Protocol):
    """The least that an agent offers. It need not subclass `Agent`."""

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> Any: ...


@runtime_checkable
class Resets(Protocol):
    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None: ...


class Agent(ABC):
    """A policy with memory. Each episode gets a fresh copy, and calls `reset` and then `act`."""

    action: str = "select"  # the action form that `act` speaks
    observation_form: str | None = None  # the one that it reads, in place of the environment's
    slices: int | None = None  # a number of slices of its own, in place of the environment's
    usual_slices: int | None = None  # the same, but only where the user sets none
    sharing: str | None = None  # a sharing mode of its own, such as "none"
    usual_sharing: str | None = None  # the same, but only where the user sets none

    members: tuple[str, ...]
    budget: float
    rng: np.random.Generator

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        """Begin an episode.

        Args:
            members: The names of the portfolio's members, in the order of their numbers.
            budget: The episode's seconds.
            rng: The episode's random stream for this agent.
        """
        self.members, self.budget, self.rng = tuple(members), budget, rng

    @abstractmethod
    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> Any:
        """The next action.

        Args:
            observation: The environment's low-knowledge vector.
            info: The exact costs and times, as the environment's `step` returns them.
        """

    def check_ready(self) -> None:  # noqa: B027
        """Raise an `InputError` if `fit` would fail. A run asks before it does any work."""


class EnvPool(Protocol):
    """`count` copies of `env`, which work side by side."""

    env: Any
    count: int

    def map(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        """`function(copy, *given)` for each tuple. Place i gets copy i % count, which keeps its state."""


class Training(Protocol):
    """What `fit` gets: the training instances, under the settings that the agent will be evaluated with."""

    @property
    def members(self) -> tuple[str, ...]: ...

    @property
    def budget(self) -> float: ...

    @property
    def instance_count(self) -> int: ...

    @property
    def workers(self) -> int:
        """How many cores it may use."""

    @property
    def checkpoints(self) -> Path:
        """A folder that a resumed run finds as it was left. It goes once the model is saved."""

    def progress(self, title: str, total: int, done: int = 0) -> AbstractContextManager[Callable[[], None]]:
        """A progress bar, in place of those of `run` and `play`. Call what it yields for each thing done."""

    def log(self, episodes: int, value: float, measure: str = "score", series: str = "training") -> None:
        """A point of the learning curve. The report has a panel for each measure, and a line a series."""

    def make_env(self, **settings: Any) -> gymnasium.Env[Any, Any]:
        """An environment that draws from the training instances."""

    def env_pool(self, count: int, **settings: Any) -> AbstractContextManager[EnvPool]:
        """That many such environments, on all the cores."""

    def run(self, agents: Mapping[str, Any], seeds: int = 1) -> list[Record]:
        """Episodes of these agents on every training instance, run in parallel."""

    def play(self, episodes: Sequence[tuple[Agent, int, int]]) -> list[Rollout]:
        """These episodes, each an agent, an instance's index and a seed, run in parallel."""


@runtime_checkable
class Fits(Protocol):
    def fit(self, training: Training) -> None: ...


@runtime_checkable
class Learner(Fits, Protocol):
    """An agent that learns offline has these three methods too.

    It may also have `needs_fit`, which is False if it can play as it is, and `shipped`, a folder of model
    folders, of which the one for the problem and portfolio is loaded in place of fitting.
    """

    def save(self, folder: Path) -> None:
        """Write what was learned into an empty folder."""

    def load(self, folder: Path) -> None: ...
