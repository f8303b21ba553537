"""A portfolio: named members, each a solver with its parameters."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from lkgym.core.parameters import Parameter, Space, complete
from lkgym.core.plugin import PluginMember, check_signature
from lkgym.core.problem import Problem
from lkgym.core.solver import Context, KernelSolver, Member
from lkgym.errors import InputError, require_choice, unknown
from lkgym.hashing import digest
from lkgym.usercode.identity import identify

SHARING = ("best", "current", "none")


@dataclass(frozen=True)
class Recipe:
    """How to build one member. Parameters are checked, and completed from the solver's declared space."""

    name: str
    solver: Any
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(f"A member's name must be text, not {self.name!r}.")
        try:
            given = self.parameters
            if self.is_kernel:
                parameters = complete(self.space, given)
            else:
                declared = {name: value for name, value in given.items() if name in self.space}
                parameters = {**given, **complete(self.space, declared)}
                check_signature(self.solver, parameters)
        except InputError as error:
            raise InputError(f"Member {self.name!r}: {error}") from None
        object.__setattr__(self, "parameters", parameters)

    @property
    def is_kernel(self) -> bool:
        return isinstance(self.solver, type) and issubclass(self.solver, KernelSolver)

    @property
    def space(self) -> Space:
        space = getattr(self.solver, "space", {})
        if not isinstance(space, Mapping) or not all(isinstance(kind, Parameter) for kind in space.values()):
            raise InputError("Its space must map names to lkgym.Real, lkgym.Integer or lkgym.Categorical.")
        return space

    def hashes(self) -> tuple[str, str]:
        """Of its solver and its parameters. The problem's revision stands for a built-in solver's source."""
        if not self.is_kernel:
            return identify(self.solver), identify(None, self.parameters)
        return self.solver.name, digest(
            digest([digest(list(pair)) for pair in sorted(self.parameters.items())])
        )

    def build(self, problem: Problem, context: Context, seed: int, clock: str) -> Member:
        if self.is_kernel:
            return self.solver(context, seed, **self.parameters)
        solver = partial(self.solver, **self.parameters)
        return PluginMember(self.name, solver, problem, context.instance, seed, clock)


@dataclass(frozen=True)
class Portfolio:
    members: tuple[Recipe, ...]
    sharing: str = "best"
    agent: Any = "rl_double"  # what `solve` uses unless it is given another
    name: str = "custom"
    home: Path = Path()  # where the agent's code or model is sought: beside the file, if there is one

    def __post_init__(self) -> None:
        require_choice("sharing mode", self.sharing, SHARING)
        if not self.members:
            raise InputError("The portfolio has no members.")
        for index, name in enumerate(self.names):
            if name in self.names[:index]:
                raise InputError(f"Two members are called {name!r}. Each needs a name of its own.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(member.name for member in self.members)

    @property
    def has_plugins(self) -> bool:
        return not all(member.is_kernel for member in self.members)

    @property
    def digest(self) -> str:
        solvers, parameters = zip(*(member.hashes() for member in self.members), strict=True)
        return digest(self.names, solvers, parameters)

    def __deepcopy__(self, memo: Any) -> Portfolio:
        return self


def named_solver(problem: Problem, name: Any) -> Any:
    """One of the problem's own solvers."""
    if not isinstance(name, str) or name not in problem.solvers:
        raise unknown(f"{problem.name} solver", name, problem.solvers)
    solver = problem.solvers[name]
    return pkgutil.resolve_name(solver) if isinstance(solver, str) else solver
