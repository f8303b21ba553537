"""Portfolios from all that `portfolio=` takes: a name, a YAML file, solvers, or a mapping or list of them."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import yaml

from lkgym.core.drawing import DRAWN, DrawnPortfolio
from lkgym.core.portfolio import Portfolio, Recipe, named_solver
from lkgym.core.problem import Problem, lineage
from lkgym.errors import InputError, require_choice, unknown
from lkgym.files.text import file_error, reading
from lkgym.usercode.imports import locate

FORMAT_VERSION = 1
_KEYS = ("version", "problem", "sharing", "agent", "members", "speeds", "expert", "drawn")


def load_portfolio(spec: Any, problem: Problem) -> Portfolio:
    if isinstance(spec, Portfolio):
        return spec
    if isinstance(spec, Mapping):
        return _from_document(spec if "members" in spec else {"members": spec}, problem)
    if isinstance(spec, list | tuple):
        parts = [load_portfolio(part, problem) for part in spec]
        if any(isinstance(part, DrawnPortfolio) for part in parts):
            raise InputError("A drawn portfolio cannot be part of a list. Give `members` and `drawn: k`.")
        members = tuple(member for part in parts for member in part.members)
        return Portfolio(members, parts[0].sharing if parts else Portfolio.sharing)
    if isinstance(spec, str | os.PathLike):
        return _from_text(os.fspath(spec), problem)
    return Portfolio((Recipe(getattr(spec, "__name__", "solver"), spec),))


def expert_of(portfolio: Portfolio, problem: Problem) -> Portfolio:
    """Its expert alone, or else that of the problem's portfolio `steer`."""
    if not portfolio.expert and "steer" in portfolio_names(problem):
        portfolio = load_portfolio("steer", problem)
    if not portfolio.expert:
        raise InputError("The portfolio has no expert. Name a solver under its key `expert`.")
    return Portfolio((portfolio.expert,))


def portfolio_names(problem: Problem) -> list[str]:
    return sorted({*problem.portfolios, *_built_in_files(lineage(problem)[-1])})


def _from_text(text: str, problem: Problem) -> Portfolio:
    if text in problem.portfolios:
        return replace(load_portfolio(problem.portfolios[text], problem), name=text)
    if file := _built_in_files(lineage(problem)[-1]).get(text):
        return _built_in(file, problem)
    if text in problem.solvers:
        return Portfolio((Recipe(text, named_solver(problem, text)),), name=text)
    if text == "default" and problem.solvers:
        return Portfolio(load_portfolio(list(problem.solvers), problem).members, name=text)
    if text.startswith(DRAWN):
        return _drawn(text.removeprefix(DRAWN), problem)
    path = Path(os.path.expanduser(text))
    if path.suffix.lower() in (".yaml", ".yml") or (os.path.isfile(path) and path.suffix != ".py"):
        return _from_file(path, problem)
    if "." in text:
        return load_portfolio(locate(text), problem)
    raise unknown(f"{problem.name} portfolio", text, [*portfolio_names(problem), *problem.solvers])


def _drawn(count: str, problem: Problem) -> Portfolio:
    """From the problem's solvers or, if it names none, from those of its default portfolio."""
    names = [name for name in problem.solvers if name not in problem.undrawn]
    sources = load_portfolio(dict.fromkeys(names) or "default", problem).recipes
    return DrawnPortfolio.of(sources, int(count) if count.isdecimal() else count)


@cache
def _built_in_files(problem_name: str) -> dict[str, Path]:
    folder = Path(str(resources.files("lkgym.conf"))) / "portfolios" / problem_name
    return {path.stem: path for path in folder.glob("*.yaml")}


@cache
def _built_in(file: Path, problem: Problem) -> Portfolio:
    return _from_file(file, problem)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which PyYAML lets replace the earlier member."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} appears twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 1e-3 as text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)


def _from_file(path: Path, problem: Problem) -> Portfolio:
    with reading(path):
        try:
            document = yaml.load(path.read_bytes(), _Loader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            raise file_error(path, f"This is not valid YAML: {error.problem}.", line) from None
        except yaml.YAMLError:
            raise InputError("This is not UTF-8 text.") from None
        except ValueError as error:  # a date such as 2024-13-01
            raise InputError(f"This is not valid YAML: {error}.") from None
        if not isinstance(document, Mapping):
            raise InputError(f"A portfolio file is a mapping with the keys {', '.join(_KEYS)}.")
        return _from_document(document, problem, path)


def _from_document(document: Mapping[str, Any], problem: Problem, path: Path | None = None) -> Portfolio:
    for key in document:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    if (version := document.get("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"The format version is {version!r}, and this lkgym reads {FORMAT_VERSION}.")
    if (meant := document.get("problem", problem.name)) not in lineage(problem):
        raise InputError(f"This portfolio is for the problem {meant!r}, not {problem.name!r}.")
    members = document.get("members") or {}
    if not isinstance(members, Mapping):
        raise InputError("members must map each name to a solver, as in `hot: {solver: NAME}`.")
    recipes = tuple(_recipe(str(name), entry, problem, path) for name, entry in members.items())
    recipes = _at_speeds(recipes, document.get("speeds") or {})
    options = {key: document[key] for key in ("sharing", "agent") if key in document}
    if document.get("expert") is not None:
        options["expert"] = _recipe("expert", document["expert"], problem, path)
    if path is not None:
        options |= {"name": path.stem, "home": path.absolute().parent}
    portfolio = Portfolio(recipes, **options)
    if document.get("drawn") is None:
        return portfolio
    return replace(
        DrawnPortfolio.of(recipes, document["drawn"]), **{k: options[k] for k in options.keys() - {"name"}}
    )


def _at_speeds(recipes: tuple[Recipe, ...], speeds: Any) -> tuple[Recipe, ...]:
    if not isinstance(speeds, Mapping):
        raise InputError(f"speeds must map members' names to numbers, not {speeds!r}.")
    speeds = {
        require_choice("member", str(name), [one.name for one in recipes]): speeds[name] for name in speeds
    }
    return tuple(replace(one, speed=speeds[one.name]) if one.name in speeds else one for one in recipes)


def _recipe(name: str, entry: Any, problem: Problem, path: Path | None) -> Recipe:
    parameters = dict(entry) if isinstance(entry, Mapping) else {"solver": entry or name}
    try:
        if "_target_" in parameters:
            solver = locate(str(parameters.pop("_target_")), path.parent if path else Path())
        elif not callable(solver := parameters.pop("solver", name)):
            solver = _built_in_solver(problem, solver)
    except InputError as error:
        raise InputError(f"Member {name!r}: {error}") from None
    return Recipe(name, solver, parameters)


def _built_in_solver(problem: Problem, name: Any) -> Any:
    try:
        return named_solver(problem, name)
    except InputError as error:
        raise InputError(f"{error} For one of your own, write {{_target_: module.name}}.") from None
