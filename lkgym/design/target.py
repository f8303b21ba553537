"""What is designed for: a solver, its initial ranges and the training instances."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.core.instance import Instance
from lkgym.core.parameters import Categorical, Parameter, Real, Space
from lkgym.core.portfolio import Recipe, named_solver
from lkgym.core.problem import Problem
from lkgym.design.regression import CONSTANT
from lkgym.design.space import between, only, varying
from lkgym.errors import InputError, unknown
from lkgym.instances.catalog import resolve
from lkgym.instances.names import Names
from lkgym.usercode.imports import locate

_RESERVED = ("solver", "_target_", CONSTANT)  # keys of a portfolio's member, and a row of the effects table


@dataclass(frozen=True)
class Target:
    name: str
    solver: Any
    entry: dict[str, str]  # what names it in a portfolio file
    space: Space

    @property
    def live(self) -> set[str]:
        return set(Recipe(self.name, self.solver).live)


def find_target(problem: Problem, spec: Any, parameters: Any) -> Target:
    solver = _solver(problem, spec)
    own = [name for name in problem.solvers if _is_named(problem, name, solver)]
    name = own[0] if own else getattr(solver, "__name__", "solver")
    space = getattr(solver, "space", None)
    if (
        not space
        or not isinstance(space, Mapping)
        or not all(isinstance(k, Parameter) for k in space.values())
    ):
        raise InputError(
            f"The solver {name} declares no parameter space. Set its `space` to a mapping from parameter "
            "names to lkgym.Real, lkgym.Integer or lkgym.Categorical."
        )
    Recipe(name, solver)  # checks its signature
    entry = {"solver": name} if own else {"_target_": _import_path(solver, spec)}
    return Target(name, solver, entry, _initial_ranges(space, parameters))


def require_live(target: Target) -> None:
    if fixed := [name for name in varying(target.space) if name not in target.live]:
        raise InputError(
            f"With sharing=search the members are one search, whose {fixed[0]} cannot change during a run. "
            "Hold it at one value with `parameters`, or leave sharing out."
        )


def _solver(problem: Problem, spec: Any) -> Any:
    if isinstance(spec, str) and "." in spec and spec not in problem.solvers:
        return locate(spec)
    if spec is not None:
        return spec if callable(spec) else named_solver(problem, spec)
    name = "paper" if "paper" in portfolio_names(problem) else "default"
    members = load_portfolio(name, problem).members if problem.solvers or problem.portfolios else ()
    for member in members:
        if member.space:
            return member.solver
    raise InputError(f"No solver of {problem.name!r} declares a parameter space. Name one with solver=.")


def _is_named(problem: Problem, name: str, solver: Any) -> bool:
    """Without importing the other solvers, which may need an optional package."""
    listed = problem.solvers[name]
    if isinstance(listed, str):
        return listed.replace(":", ".") == _dotted(solver)
    return listed is solver


def _dotted(solver: Any) -> str:
    return f"{solver.__module__}.{getattr(solver, '__qualname__', '<unnamed>')}"


def _import_path(solver: Any, spec: Any) -> str:
    """A portfolio's modules are sought beside it, so a loose file has to go by its full path."""
    path = spec if isinstance(spec, str) else _dotted(solver)
    file, is_file, attribute = path.rpartition(".py:")
    if is_file:
        return f"{Path(f'{file}.py').expanduser().resolve()}:{attribute}"
    module, _, attribute = path.replace(":", ".").partition(".")
    source = Path(getattr(sys.modules.get(module), "__file__", None) or "").resolve()
    return f"{source}:{attribute}" if source.name == f"{module}.py" and module != "__main__" else path


def _initial_ranges(space: Space, parameters: Any) -> Space:
    if not isinstance(parameters, Mapping | None):
        raise InputError(f"parameters must map names to values or ranges, not {parameters!r}.")
    ranges = {name: _plain(kind) for name, kind in space.items()}
    for name, given in (parameters or {}).items():
        if name not in space:
            raise unknown("parameter", name, space)
        ranges[name] = _narrowed(name, ranges[name], given if isinstance(given, list | tuple) else [given])
    for name, kind in ranges.items():
        if name in _RESERVED:
            raise InputError(f"A design has its own use for the name {name!r}. Rename that parameter.")
        if isinstance(kind, Categorical):
            if not all(type(choice) in (str, int, float, bool, type(None)) for choice in kind.choices):
                raise InputError(
                    f"The choices of {name} must be plain text or numbers, to be written to a file."
                )
            choices = tuple(dict.fromkeys(kind.choices))
            if len(set(map(str, choices))) < len(choices):  # a stored trial names its values as text
                raise InputError(f"Two of the choices of {name} read alike: {list(choices)}.")
            ranges[name] = Categorical(choices, kind.default)
        elif not math.isfinite(kind.high - kind.low):
            raise InputError(f"A design needs finite bounds for {name}. Give them with `parameters`.")
    if not varying(ranges):
        raise InputError("Every parameter is held at one value, so there is nothing to design.")
    return ranges


def _plain(kind: Parameter) -> Parameter:
    """NumPy's numbers pass a parameter's checks, but cannot be written to a plan or a portfolio."""
    return replace(kind, **{key: v.item() for key, v in vars(kind).items() if isinstance(v, np.generic)})


def _narrowed(name: str, kind: Parameter, given: Sequence[Any]) -> Parameter:
    values = [kind.check(name, value) for value in given]
    if len(set(map(repr, values))) == 1 or (values and isinstance(kind, Categorical)):
        return Categorical(values, kind.default) if kind.default in values else only(*values)
    if isinstance(kind, Real) and len(values) == 2 and values[0] < values[1]:
        return between(kind, *values)
    raise InputError(f"Give {name} one value, its low and high bounds, or its choices, not {list(given)}.")


def training_instances(problem: Problem, spec: Any) -> list[Instance]:
    """Refuses, by content, all that lies in one of the problem's test sets."""
    instances, names = resolve(spec, problem), Names(problem)
    for name in names.sets:
        if name == "test" or name.endswith("-test"):
            held_out = names.digests(name)
            if shared := [instance.label for instance in instances if instance.digest in held_out]:
                raise InputError(
                    f"A design sees training instances only, and the set {name!r} holds {len(shared)} of "
                    f"these, such as {shared[0]}."
                )
    return instances
