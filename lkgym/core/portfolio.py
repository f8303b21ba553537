"""A portfolio: named members, each a solver with its parameters."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lkgym.core.parameters import Parameter, Space, complete, same_value
from lkgym.core.plugin import check_signature
from lkgym.core.problem import Problem
from lkgym.core.solver import KernelSolver
from lkgym.errors import InputError, require_choice, require_number, unknown
from lkgym.hashing import digest
lazy from lkgym.usercode.identity import identify

SHARING = ("best", "current", "none", "search")


@dataclass(frozen=True)
class Recipe:
    """How to build one member. Parameters are checked, and completed from the solver's declared space."""

    name: str
    solver: Any
    parameters: Mapping[str, Any] = field(default_factory=dict)
    speed: float = 1.0  # it is charged as if it ran this many times as fast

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
            object.__setattr__(self, "parameters", parameters)
            object.__setattr__(self, "speed", require_number("Its speed", self.speed, 1e-6, 1e6))
            self.live  # noqa: B018 (reading it checks it)
        except InputError as error:
            raise InputError(f"Member {self.name!r}: {error}") from None

    @property
    def is_kernel(self) -> bool:
        return isinstance(self.solver, type) and issubclass(self.solver, KernelSolver)

    @cached_property
    def space(self) -> Space:
        space = getattr(self.solver, "space", {})
        if not isinstance(space, Mapping) or not all(isinstance(kind, Parameter) for kind in space.values()):
            raise InputError("Its space must map names to lkgym.Real, lkgym.Integer or lkgym.Categorical.")
        return space

    @cached_property
    def live(self) -> dict[str, Any]:
        """The parameters that may change during a run. A function gets its own anew in every slice."""
        if not isinstance(self.solver, type):
            return dict(self.parameters)
        names = getattr(self.solver, "live", ())
        if isinstance(names, str) or not set(names) <= self.space.keys():
            raise InputError(f"`live` must list parameters of the solver's space, not {names!r}.")
        return {name: self.parameters[name] for name in names}

    def hashes(self) -> tuple[str, str]:
        """Of its solver and its parameters. The problem's revision stands for a built-in solver's source."""
        parameters = {**self.parameters, **({"@speed": self.speed} if self.speed != 1 else {})}
        if not self.is_kernel:
            return identify(self.solver), identify(None, parameters)
        return self.solver.name, digest(digest([digest(list(pair)) for pair in sorted(parameters.items())]))


@dataclass(frozen=True)
class Portfolio:
    members: tuple[Recipe, ...]
    sharing: str = "best"
    agent: Any = "rl_double"  # what `solve` uses unless it is given another
    name: str = "custom"
    home: Path = Path()  # where the agent's code or model is sought: beside the file, if there is one
    expert: Recipe | None = None  # what `agent=expert` runs. It is no member.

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
    def recipes(self) -> tuple[Recipe, ...]:
        """With every solver that it may play."""
        return self.members

    @property
    def has_plugins(self) -> bool:
        return not all(recipe.is_kernel for recipe in self.recipes)

    @property
    def digest(self) -> str:
        solvers, parameters = zip(*(member.hashes() for member in self.members), strict=True)
        return digest(self.names, solvers, parameters)

    @property
    def handicaps(self) -> str:
        """The speeds that differ from the true ones, as in "tsab=0.001"."""
        return ", ".join(f"{recipe.name}={recipe.speed:g}" for recipe in self.recipes if recipe.speed != 1)

    @cached_property
    def searches(self) -> tuple[int, ...]:
        """For each member, the first that has the same solver. Under sharing "search" they are one."""
        first: dict[int, int] = {}
        return tuple(first.setdefault(id(one.solver), index) for index, one in enumerate(self.members))

    def require_steerable(self) -> None:
        """Refuse members of one search that differ in what cannot change while it runs."""
        for member, first in zip(self.members, self.searches, strict=True):
            other = self.members[first]
            names = sorted({*member.parameters, *other.parameters} - {*member.live, *other.live})
            fixed = [
                name
                for name in names
                if not same_value(member.parameters.get(name), other.parameters.get(name))
            ]
            if fixed or member.speed != other.speed:
                raise InputError(
                    f"With sharing=search, {other.name!r} and {member.name!r} are one search, whose "
                    f"{(fixed or ['speed'])[0]} cannot change during a run. Give both the same value, or use "
                    f"sharing=best. Its live parameters are: {', '.join(member.live) or 'none'}."
                )

    def __deepcopy__(self, memo: Any) -> Portfolio:
        return self


def named_solver(problem: Problem, name: Any) -> Any:
    """One of the problem's own solvers."""
    if not isinstance(name, str) or name not in problem.solvers:
        raise unknown(f"{problem.name} solver", name, problem.solvers)
    solver = problem.solvers[name]
    return pkgutil.resolve_name(solver) if isinstance(solver, str) else solver
