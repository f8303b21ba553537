"""What lkgym needs to know of a problem."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module, resources
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
lazy from matplotlib.axes import Axes

from lkgym.core.collection import Collection
from lkgym.core.cost import Cost
from lkgym.core.instance import Instance
from lkgym.errors import InputError

# Naming a problem, reading its files or drawing its solutions does not wait for numba.
lazy from lkgym.core.benchmarks import Benchmarks
lazy from lkgym.core.solver import Weights, weighted_ledger
lazy from lkgym.kernels.ledger import Ledger
lazy from lkgym.kernels.rng import Rng


@dataclass(frozen=True)
class Start:
    """The solution that every member of an episode begins from."""

    solution: np.ndarray
    cost: Cost
    work: int = 0  # ticks
    tables: Any = None  # becomes `Context.tables`


class Problem(ABC):
    """A problem needs a name, `evaluate` and `construct`. The rest is optional."""

    name: ClassVar[str]
    maximise: ClassVar[bool] = False  # then a solution's cost is minus its value
    revision: ClassVar[int] = 1  # changes whenever search paths or work weights do
    solvers: ClassVar[Mapping[str, Any]] = {}  # for `solver:` in a portfolio: a solver, or its dotted path
    portfolios: ClassVar[Mapping[str, Any]] = {}  # by name; "default" is used when none is asked for
    undrawn: ClassVar[Sequence[str]] = ()  # the solvers that `drawn:k` leaves out
    suite: ClassVar[
        Mapping[str, float]
    ] = {}  # its tasks in the suite, "Steer" and "Wide", with their budgets
    suffix: ClassVar[str] = ".txt"  # of a solution file

    @abstractmethod
    def evaluate(self, instance: Any, solution: np.ndarray) -> Cost:
        """The checker: the solution's value. Raises ValueError with the cause if it is infeasible."""

    @abstractmethod
    def construct(self, instance: Any, rng: Any) -> Any:
        """A cheap feasible solution, from a NumPy generator."""

    def bound(self, instance: Any) -> Cost | None:
        """A value that no solution can beat, if one is cheap to compute."""
        return None

    def sets(self) -> Mapping[str, Sequence[Instance]]:
        """Named sets of instances, such as "train" and "test"."""
        return {}

    def collection(self) -> Collection:
        """Its generated sets, public library and reference costs."""
        return Collection()

    def benchmarks(self) -> Benchmarks:
        """How the scripts calibrate, train and measure it."""
        return Benchmarks()

    def resembles(self, path: Path) -> bool:
        """Whether the top of a file suggests this problem."""
        return False

    def read(self, path: Path) -> Sequence[Instance]:
        """Every instance in a file."""
        raise InputError(f"{path}: the problem {self.name!r} has no file format.")

    def format_solution(self, instance: Any, solution: np.ndarray) -> str:
        """The text of a solution file."""
        return json.dumps(solution.tolist()) + "\n"

    def draw(self, axes: Axes, instance: Any, solution: np.ndarray) -> None:
        """A picture of a solution."""
        axes.imshow(np.atleast_2d(solution).reshape(-1, solution.shape[-1]), aspect="auto", cmap="Blues")
        axes.set_yticks([])

    def cost(self, instance: Any, solution: np.ndarray) -> Cost:
        """The checked cost, which is always to be minimised."""
        value = self.evaluate(instance, solution)
        value = value.item() if isinstance(value, np.generic | np.ndarray) else value
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise InputError(f"Its value is {value!r}, not a finite number.")
        return self.signed(value)

    def signed(self, number: Cost) -> Cost:
        """Turn a value into a cost, or back."""
        return 0 - number if self.maximise else number

    def start(self, instance: Any, seed: int) -> Start:
        solution = np.array(self.construct(instance, np.random.default_rng(seed)))
        try:
            return Start(solution, self.cost(instance, solution))
        except ValueError as error:
            raise InputError(
                f"{type(self).__name__}.construct gave an infeasible solution: {error}"
            ) from None

    @cached_property
    def weights(self) -> Weights:
        return {}

    def __deepcopy__(self, memo: Any) -> Problem:
        return self


def lineage(problem: Problem) -> list[str]:
    """Its name, then those of the problems that it extends, whose instances and portfolios suit it too."""
    return [problem.name, *(vars(base)["name"] for base in type(problem).__mro__ if "name" in vars(base))]


class KernelProblem(Problem):
    """A built-in problem: a folder with `formats`, `picture`, `benchmarks` and `work.json`.

    Its instances are `COLLECTION` in `lkgym.instances.<folder>`. Each part is imported when first used.
    """

    @property
    @abstractmethod
    def counters(self) -> tuple[str, ...]:
        """Those that `build` charges, by index."""

    @abstractmethod
    def build(self, instance: Any, ledger: Ledger, rng: Rng) -> tuple[np.ndarray, int, Any]:
        """The first solution, its cost, and the tables that the members share."""

    def construct(self, instance: Any, rng: np.random.Generator) -> np.ndarray:
        return self.start(instance, int(rng.integers(2**63))).solution

    def start(self, instance: Any, seed: int) -> Start:
        ledger = weighted_ledger(self.weights, "start", self.counters)
        solution, cost, tables = self.build(instance, ledger, Rng(state=seed))
        return Start(solution, int(cost), ledger.work, tables)

    def collection(self) -> Collection:
        return import_module(f"lkgym.instances.{self._package.rpartition('.')[2]}").COLLECTION

    def benchmarks(self) -> Benchmarks:
        return self._part("benchmarks").BENCHMARKS

    def resembles(self, path: Path) -> bool:
        return self._part("formats").resembles(path)

    def read(self, path: Path) -> Sequence[Instance]:
        return self._part("formats").read(path)

    def format_solution(self, instance: Any, solution: np.ndarray) -> str:
        return self._part("formats").format_solution(instance, solution)

    def draw(self, axes: Axes, instance: Any, solution: np.ndarray) -> None:
        self._part("picture").draw(axes, instance, solution)

    @property
    def weights_file(self) -> Path:
        return Path(str(resources.files(self._package)), "work.json")

    @cached_property
    def weights(self) -> Weights:
        return json.loads(self.weights_file.read_text(encoding="utf-8"))

    @property
    def _package(self) -> str:
        """That of the built-in class, so that a subclass elsewhere finds the parts too."""
        built_in = next(cls for cls in type(self).__mro__ if KernelProblem in cls.__bases__)
        return built_in.__module__.rpartition(".")[0]

    def _part(self, name: str) -> ModuleType:
        return import_module(f"{self._package}.{name}")
