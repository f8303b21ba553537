"""Agents from what users give: a name, a path, a mapping, a function, a class, an agent or a model."""

import inspect
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, cast

import yaml

from lkgym.core.agent import Acts, Fits
from lkgym.core.portfolio import Portfolio
from lkgym.errors import InputError, unknown
from lkgym.play.card import class_name, find_model, model_label, read_card
from lkgym.play.function import FunctionAgent
from lkgym.play.sb3_model import SB3Model, StableBaselinesModel
from lkgym.play.spec import REQUESTS, AgentSpec
from lkgym.usercode.imports import locate

ALL_SINGLES = "singles"  # stands for `single:<member>` of every member

type AgentLike = str | os.PathLike[str] | Mapping[str, Any] | Acts | Callable[..., Any] | StableBaselinesModel
type AgentsLike = AgentLike | Sequence[AgentLike] | Mapping[str, AgentLike]
type Config = dict[str, Any]


@cache
def built_in_agents() -> dict[str, Config]:
    """The options of Hydra's `agent` group, which define the names for Python too."""
    files = sorted(Path(str(resources.files("lkgym.conf")), "agent").glob("*.yaml"))
    return {file.stem: yaml.safe_load(file.read_bytes()) for file in files if file.stem != "custom"}


def agent_config(name: str, home: Path = Path()) -> Config:
    """What a name stands for: a `_target_` and its arguments, or a `model`."""
    if name in built_in_agents():
        return dict(built_in_agents()[name])
    if name.startswith("single:"):
        return {**built_in_agents()["single"], "member": name.removeprefix("single:")}
    is_path = "/" in name or os.sep in name or name.endswith(".zip") or os.path.isdir(_beside(name, home))
    if is_path and ".py:" not in name and not name.endswith(".py"):
        find_model(_beside(name, home))
        return {"model": name}
    if "." in name:
        return {"_target_": name}
    raise unknown("agent", name, [*built_in_agents(), "single:<member>", "<module>.<Policy>", "<folder>"])


def labelled(agents: Any) -> list[tuple[str | None, Any]]:
    """One agent, a list, or a mapping from labels to agents, as pairs of any label and an agent."""
    if isinstance(agents, Mapping) and "_target_" not in agents and not isinstance(agents.get("name"), str):
        return [(str(label), agent) for label, agent in agents.items()]
    return [(None, agent) for agent in (agents if isinstance(agents, list | tuple) else [agents])]


def parse_agents(agents: AgentsLike, members: Sequence[str]) -> list[AgentSpec]:
    specs: list[AgentSpec] = []
    for label, agent in labelled(agents):
        if isinstance(agent, str) and agent == ALL_SINGLES:
            specs += [parse_agent(f"single:{member}") for member in members]
        else:
            specs.append(parse_agent(agent, label))
    if not specs:
        raise InputError("No agents were given.")
    if twins := [label for label, uses in Counter(spec.label for spec in specs).items() if uses > 1]:
        raise InputError(f"Two agents are called {twins[0]!r}. Give a mapping from labels to agents.")
    return specs


def parse_agent(agent: AgentLike | AgentSpec, label: str | None = None, home: Path = Path()) -> AgentSpec:
    """Code and models are sought in `home`: the folder of the file that names the agent, if one does."""
    if isinstance(agent, AgentSpec):
        return agent
    given = _as_config(agent)
    name, own_label = given.pop("name", None), given.pop("label", None)
    known_as = name if name is not None else given.get("_target_")
    if known_as == "single" and given.get("member") is not None:
        known_as = f"single:{given['member']}"
    usual = agent_config(known_as, home) if isinstance(known_as, str) else {}
    config = given if "_target_" in given else _merged(usual, given)
    if "_target_" not in config:
        config = _merged(_recipe_in(_beside(config["model"], home)), config)
        name = config.pop("name")

    target = config.pop("_target_")
    target = locate(target, home) if isinstance(target, str) else target
    takes_model = isinstance(target, type) and "model" in inspect.signature(target).parameters
    model = config.pop("model", None) if isinstance(target, Fits) and not takes_model else None
    spec = _built(target, config, name)
    if model is not None:
        spec = _with_model(spec, _beside(model, home))
    elif isinstance(known_as, str):
        spec = replace(spec, label=Path(known_as).name if ".py:" in known_as else known_as)
    changes = ", ".join(_changes(given, usual)) if usual and (model is None or "model" not in given) else ""
    label = own_label if label is None else label
    return replace(spec, label=spec.label + (changes and f"({changes})") if label is None else str(label))


def default_agent(portfolio: Portfolio) -> AgentSpec:
    """The agent that a portfolio names, labelled without its arguments."""
    agent = portfolio.agent
    return parse_agent(agent, agent.get("name") if isinstance(agent, Mapping) else None, portfolio.home)


def _as_config(agent: AgentLike) -> Config:
    match agent:
        case Mapping() if agent.keys().isdisjoint(("name", "_target_", "model")):
            raise InputError(f"The agent {dict(agent)} needs a name, a _target_ or a model.")
        case Mapping():
            return {key: str(value) if key == "name" and value else value for key, value in agent.items()}
        case os.PathLike():
            return {"model": agent}
        case str():
            return {"name": agent}
    return {"_target_": agent}


def _beside(path: str | os.PathLike[str], home: Path) -> Path:
    return home / path if os.path.exists(home / path) else Path(os.path.expanduser(path))


def _merged(usual: Mapping[str, Any], given: Mapping[str, Any]) -> Config:
    """As Hydra merges them."""
    nested = [key for key in given if isinstance(given[key], Mapping) and isinstance(usual.get(key), Mapping)]
    return {**usual, **given, **{key: _merged(usual[key], given[key]) for key in nested}}


def _changes(given: Mapping[str, Any], usual: Mapping[str, Any]) -> Iterator[str]:
    for key, value in given.items():
        if isinstance(value, Mapping) and isinstance(usual.get(key), Mapping):
            yield from _changes(value, usual[key])
        elif usual.get(key) != value:
            yield f"{key}={value}"


def _recipe_in(path: Path) -> Config:
    """What rebuilds a model's agent. A file may name no code of its own choosing."""
    card = read_card(folder := find_model(path))
    name = str(card.agent.get("name"))
    if name not in built_in_agents() or {"_target_", "model"} & card.agent.keys():
        raise InputError(
            f"The model in {folder} is not of a built-in agent, and loading runs no code that a file names. "
            f"Name its class, {card.agent_class!r}, yourself, with model={folder}."
        )
    return _merged(built_in_agents()[name], card.agent)


def _with_model(spec: AgentSpec, path: Path) -> AgentSpec:
    card, kind = read_card(folder := find_model(path)), type(spec.agent)
    is_same = card.agent_class.rpartition(".")[2] == kind.__name__
    theirs, ours = card.agent.get("name"), spec.recipe.get("name")
    if not (theirs == ours if ours else is_same):
        raise InputError(
            f"The model in {folder} is of {theirs or card.agent_class}, not of {ours or class_name(kind)}."
        )
    return replace(spec.loaded(folder), label=model_label(path))


def _built(target: Any, arguments: Config, name: str | None) -> AgentSpec:
    is_class, acts = isinstance(target, type), isinstance(target, Acts)
    label = getattr(target, "__name__", type(target).__name__)
    parameters = inspect.signature(target).parameters if is_class and acts else ()
    requests = {key: value for key, value in arguments.items() if key in REQUESTS and key not in parameters}
    arguments = {key: value for key, value in arguments.items() if key not in requests}
    if isinstance(target, StableBaselinesModel) and not is_class:
        target, arguments, acts = SB3Model(cast(Any, target), **arguments), {}, True
    agent: Any = target
    if not acts:
        if is_class or not callable(target):  # a config can name anything, so only an agent's class is called
            raise InputError(
                f"{label} is not an agent: give a function, or a class with act(observation, info)."
            )
        agent = FunctionAgent(target, **arguments)
    elif is_class:
        try:
            inspect.signature(target).bind(**arguments)
            agent = target(**arguments)
        except TypeError as error:
            known = ", ".join(parameters) or "nothing"
            raise InputError(f"Cannot create the agent {label}: {error}. It takes: {known}.") from None
    elif arguments:
        raise InputError(f"{label} is already built, so it cannot take {', '.join(arguments)}.")

    if isinstance(agent, SB3Model):
        return AgentSpec(label, agent, SB3Model, agent.weights(), requests, card=agent.card)
    spec = AgentSpec(label, agent, target, arguments, requests)
    if isinstance(agent, Fits):  # its first weights may be random, so its arguments identify it
        return replace(spec, recipe=_recipe_of(agent, name, arguments if is_class else None))
    return replace(spec, state=agent) if is_class else spec


def _recipe_of(learner: Fits, name: str | None, arguments: Config | None) -> Config:
    """The name and arguments that rebuild a built-in learner. A user's class has only arguments."""
    options = {k: v for k, v in built_in_agents().items() if v["_target_"] == class_name(type(learner))}
    if not options:
        return {key: value for key, value in (arguments or {}).items() if key != "name"}
    if arguments is None:  # one that was built by hand keeps them as attributes
        own, parameters = vars(learner), inspect.signature(type(learner)).parameters
        arguments = own.get("arguments") or {key: own[key] for key in parameters if key in own}
    name = name if name in options else arguments.get("algorithm", next(iter(options)))
    return {"name": name, **arguments}
