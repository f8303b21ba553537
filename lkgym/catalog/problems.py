"""Problems by name. A built-in one is imported only when it is asked for."""

import pkgutil

from lkgym.errors import InputError, unknown
from lkgym.usercode.imports import locate
lazy from lkgym.core.problem import Problem

type ProblemSpec = str | Problem | type[Problem]

_problems: dict[str, Problem | str] = {}  # name -> the problem, or the path of its class
_names_by_id: dict[str, str] = {}  # Gymnasium id -> name


def add_problem(name: str, problem: Problem | str, env_id: str) -> None:
    _problems[name] = problem
    _names_by_id[env_id] = name


def problem_names() -> list[str]:
    return list(_problems)


def all_problems() -> list[Problem]:
    return [get_problem(name) for name in problem_names()]


def get_problem(spec: ProblemSpec) -> Problem:
    """The problem for a name, a Gymnasium id, a dotted path, a class or a problem."""
    if isinstance(spec, str):
        name = _names_by_id.get(spec.removeprefix("lkgym:"), spec)
        if name in _problems:
            known = _problems[name]
            problem = _problems[name] = pkgutil.resolve_name(known)() if isinstance(known, str) else known
            return problem
        if "." not in name:
            raise unknown("problem", name, [*_problems, *_names_by_id])
        spec = locate(name)
    if isinstance(spec, type) and issubclass(spec, Problem):
        kind = spec
        try:
            spec = kind()
        except TypeError as error:
            raise InputError(f"Cannot create the problem {kind.__name__}: {error}.") from None
    if hasattr(spec, "unwrapped"):
        raise InputError(
            "Give the environment's id, such as 'lkgym/QAP-v0', and its arguments, not an environment that "
            "is already made. Agents play without wrappers."
        )
    if not isinstance(spec, Problem) or not isinstance(getattr(spec, "name", None), str):
        raise InputError(f"{spec!r} is not a problem: subclass lkgym.Problem and give it a name.")
    return spec
