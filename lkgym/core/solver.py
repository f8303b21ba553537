"""What the episode needs of a member, and the base of the built-in solvers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from lkgym.core.cost import Cost
from lkgym.core.parameters import Space
from lkgym.core.timeline import Timeline
from lkgym.kernels.ledger import NO_COST, Ledger, new_ledger
from lkgym.kernels.rng import Rng

Weights = Mapping[str, Mapping[str, int]]  # solver -> counter -> ticks a count

# Ticks used, best cost, current cost, whether the best is proved optimal, and each new best as
# (ticks into the run, cost). A plain tuple, because a named one costs a twentieth of a step.
Progress = tuple[int, Cost, Cost, bool, Sequence[tuple[int, Cost]]]

UNCALIBRATED = 1000  # the weight of a counter that calibration has not met yet


def weighted_ledger(weights: Weights, name: str, counters: Sequence[str], bound: int = -NO_COST) -> Ledger:
    """A ledger with the work weights of a solver, or of "start"."""
    own = weights.get(name, {})
    return new_ledger([own.get(counter, UNCALIBRATED) for counter in counters], bound)


@dataclass(frozen=True)
class Context:
    """What all the members of one episode are built from."""

    instance: Any  # in whole numbers, for a built-in solver
    tables: Any  # read-only data that the problem derived with the first solution, such as neighbour lists
    bound: Cost | None  # no solution costs less
    budget: float
    weights: Weights

    def __deepcopy__(self, memo: dict[int, Any]) -> Context:
        memo[id(self.tables)] = self.tables  # so snapshots share the tables, also through their members
        return self


class Member(Protocol):
    best_cost: Cost  # of the best solution held, found or offered
    current_cost: Cost  # of the solution that it stands on
    proved: bool  # that nothing beats its best
    repeatable: bool  # on the work clock

    def offer(self, solution: np.ndarray, cost: Any, /) -> None:
        """Take over a solution, without changing the array. This comes before the first `run`."""

    def steer(self, parameters: Mapping[str, Any], /) -> None:
        """Go on with these values of its live parameters, and change nothing else."""

    def run(self, timeline: Timeline, deadline: int) -> None:
        """Work until about then. Move the clock on, for any set-up and offer too, and record new bests."""

    def best(self) -> np.ndarray:
        """A new array with the best solution. Asking changes nothing."""

    def current(self) -> np.ndarray:
        """A new array with the current solution. Asking changes nothing."""


class KernelSolver(ABC):
    """A solver whose search is a kernel that counts its own work in a ledger.

    A subclass builds its state in `__init__(context, seed, **parameters)`, and charges for that too.
    Its search path may depend on its counts but never on where a slice ends.
    """

    name: ClassVar[str]
    counters: ClassVar[tuple[str, ...]]  # the names of the counters that it charges, by index
    space: ClassVar[Space] = {}
    live: ClassVar[tuple[str, ...]] = ()  # the parameters that may change during a run

    def __init__(self, context: Context, seed: int) -> None:
        bound = -NO_COST if context.bound is None else int(context.bound)
        self.ledger = weighted_ledger(context.weights, self.name, self.counters, bound)
        self.rng = Rng(state=seed)
        self._reported = 0

    @abstractmethod
    def search(self) -> None:
        """Call the kernel, which works while `running(ledger)`."""

    @abstractmethod
    def offer(self, solution: np.ndarray, cost: int) -> None:
        """Take over a solution. This sets `ledger.current`, and `ledger.best` if it is lower."""

    def steer(self, *args: Any, **parameters: Any) -> None:  # noqa: B027
        """Take a value for each live parameter, by name. The values that it has already change nothing."""

    @abstractmethod
    def best(self) -> np.ndarray: ...

    def current(self) -> np.ndarray:
        return self.best()

    def run(self, ticks: int) -> Progress:
        """Go on for about this long. The ticks used include any set-up and offer since the last run."""
        ledger, start = self.ledger, self._reported
        ledger.until = start + ticks
        self.search()
        work, _, best, current, _, proved, count = ledger.integers(7)
        self._reported = work
        found: Sequence[tuple[int, Cost]] = ()
        if count:
            times = (ledger.record_work[:count] - start).tolist()
            found = list(zip(times, ledger.record_cost[:count].tolist(), strict=True))
            ledger.records = 0
        return work - start, best, current, proved > 0, found
