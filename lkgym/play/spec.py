"""Agents from what users give: a name, a path, a mapping, a function, a class, an agent or a model."""

import copy
import inspect
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import yaml

from lkgym.agents.function import FunctionAgent
from lkgym.core.agent import Agent
from lkgym.errors import InputError, unknown
from lkgym.play import saved
from lkgym.usercode.identity import fingerprint
from lkgym.usercode.imports import locate

ALL_SINGLES = "singles"  # stands for `single:<member>` of every member
_REQUESTS = ("action", "slices", "usual_slices", "sharing", "usual_sharing")  # any agent may make these


@cache
def built_in_agents() -> dict[str, dict[str, Any]]:
    """The options of Hydra's `agent` group, which define the names for Python too."""
    files = sorted(Path(str(resources.files("lkgym.conf")), "agent").glob("*.yaml"))
    return {file.stem: yaml.safe_load(file.read_bytes()) for file in files if file.stem != "custom"}


def agent_config(name: str) -> dict[str, Any]:
    """What a name stands for: a `_target_` and its arguments, or a `model`."""
    if name in built_in_agents():
        return dict(built_in_agents()[name])
    if name.startswith("single:"):
        return {**built_in_agents()["single"], "member": name.removeprefix("single:")}
    if _is_model(name):
        saved.find_model(name)
        return {"model": name}
    if "." in name:
        return {"_target_": name}
    raise unknown("agent", name, [*built_in_agents(), "single:<member>", "<module>.<Policy>", "<folder>"])


def make_agent(spec: Any) -> Agent:
    if isinstance(spec, os.PathLike):
        spec = {"model": spec}
    if isinstance(spec, str):
        spec = {"name": spec}
    if not isinstance(spec, Mapping):
        return _build(spec, {})
    arguments = {key: value for key, value in spec.items() if key not in ("name", "label")}
    name = spec.get("name")
    if "_target_" not in spec and (name is not None or "model" not in spec):
        usual = agent_config(str(name))
        if isinstance(usual.get("options"), dict) and isinstance(arguments.get("options"), Mapping):
            arguments["options"] = {**usual["options"], **arguments["options"]}  # as Hydra merges them
        arguments = usual | arguments
    if "_target_" not in arguments:
        folder = saved.find_model(arguments["model"])
        recipe = saved.built_in_recipe(saved.read_card(folder), folder, built_in_agents())
        return make_agent(recipe | arguments)
    target = arguments.pop("_target_")
    target = locate(target) if isinstance(target, str) else target
    own = inspect.signature(target).parameters if isinstance(target, type) else ()
    model = arguments.pop("model", None) if hasattr(target, "fit") and "model" not in own else None
    agent: Any = _build(target, dict(arguments))
    if hasattr(agent, "fit") and not hasattr(agent, "recipe") and (names := _built_in_names(agent)):
        kept = {key: value for key, value in arguments.items() if key not in _REQUESTS}  # the card has those
        agent.recipe = {"name": name if name in names else names[0], **kept}
    if model is not None:
        _load(agent, saved.find_model(model))
    return agent


def recipe_of(agent: Any) -> dict[str, Any]:
    """The name and arguments that rebuild a built-in learner. A user's class has none."""
    if not (names := _built_in_names(agent)):
        return {}
    # One that was built by hand keeps its arguments as attributes.
    own = {key: vars(agent)[key] for key in inspect.signature(type(agent)).parameters if key in vars(agent)}
    return getattr(agent, "recipe", None) or {"name": names[0], **own}


def _built_in_names(agent: Any) -> list[str]:
    return [
        name for name, config in built_in_agents().items() if config["_target_"] == saved.class_name(agent)
    ]


def _is_model(name: str) -> bool:
    if name in built_in_agents() or name.startswith("single:") or ".py:" in name or name.endswith(".py"):
        return False
    return "/" in name or os.sep in name or name.endswith(".zip") or os.path.isdir(os.path.expanduser(name))


def _load(agent: Any, folder: Path) -> None:
    card = saved.read_card(folder)
    names = card.agent.get("name"), recipe_of(agent).get("name")
    if card.agent_class.rpartition(".")[2] != type(agent).__name__ or names[0] != names[1]:
        raise InputError(
            f"The model in {folder} is of {names[0] or card.agent_class}, "
            f"not of {names[1] or saved.class_name(agent)}."
        )
    saved.load_model(agent, folder, getattr(agent, "built_from", "") or fingerprint(agent))


def is_labelled(specs: Any) -> bool:
    """Whether this is a mapping from labels to agents, and not one agent's config."""
    return isinstance(specs, Mapping) and "_target_" not in specs and not isinstance(specs.get("name"), str)


def make_agents(specs: Any, members: Sequence[str]) -> dict[str, Agent]:
    """Agents by label, from one agent, a list of them, or a mapping from labels to agents."""
    if is_labelled(specs):
        pairs = [(str(label), spec) for label, spec in specs.items()]
    else:
        pairs = [(label_of(spec), spec) for spec in (specs if isinstance(specs, list | tuple) else [specs])]
    agents = {}
    for label, spec in pairs:
        every = isinstance(spec, str) and spec == ALL_SINGLES
        for name, one in [(f"single:{member}",) * 2 for member in members] if every else [(label, spec)]:
            if name in agents:
                raise InputError(f"Two agents are called {name!r}. Give a mapping from labels to agents.")
            agents[name] = make_agent(one)
    if not agents:
        raise InputError("No agents were given.")
    return agents


def label_of(spec: Any) -> str:
    """An agent's name, with the arguments that differ from that name's own."""
    if isinstance(spec, os.PathLike) or (isinstance(spec, str) and _is_model(spec)):
        return saved.model_label(spec)
    if isinstance(spec, str):
        return Path(spec).name if ".py:" in spec else spec
    if not isinstance(spec, Mapping):
        return getattr(spec, "__name__", type(spec).__name__)
    if spec.get("label") is not None:
        return str(spec["label"])
    if isinstance(model := spec.get("model"), str | os.PathLike) and os.path.isdir(os.path.expanduser(model)):
        with suppress(InputError):  # a user's class may have a `model` of its own
            return saved.model_label(model)
    name = spec.get("name") or spec.get("_target_") or spec.get("model")
    if not isinstance(name, str | None):
        return label_of(name)
    name = str(name)
    if name == "single" and spec.get("member") is not None:
        name = f"single:{spec['member']}"
    usual = {**agent_config(name), "name": spec.get("name")}
    changes = ", ".join(_changes(spec, usual))
    return label_of(name) + (f"({changes})" if changes else "")


def _changes(given: Mapping[str, Any], usual: Mapping[str, Any]) -> Iterator[str]:
    for key, value in given.items():
        if isinstance(value, Mapping) and isinstance(usual.get(key), Mapping):
            yield from _changes(value, usual[key])
        elif usual.get(key) != value:
            yield f"{key}={value}"


def _build(target: Any, arguments: dict[str, Any]) -> Agent:
    if not isinstance(target, type) and hasattr(target, "get_vec_normalize_env"):
        target, arguments = locate("lkgym.agents.sb3.own.SB3Model"), {"model": target, **arguments}
    is_class = isinstance(target, type)
    name = getattr(target, "__name__", type(target).__name__)
    acts = callable(getattr(target, "act", None))
    # A config file can name anything, so a class is called only if it looks like an agent.
    if not acts and (is_class or not callable(target)):
        raise InputError(f"{name} is not an agent: give a function, or a class with act(observation, info).")
    own = inspect.signature(target).parameters if is_class else ()
    requests = {key: arguments.pop(key) for key in _REQUESTS if key in arguments and key not in own}
    agent: Any
    if is_class:
        try:
            inspect.signature(target).bind(**arguments)
            agent = target(**arguments)
        except TypeError as error:
            raise InputError(
                f"Cannot create the agent {name}: {error}. It takes: {', '.join(own) or 'nothing'}."
            ) from None
    elif acts and arguments:
        raise InputError(f"{name} is already built, so it cannot take {', '.join(arguments)}.")
    else:
        agent = copy.copy(target) if acts else FunctionAgent(target, **arguments)
    for key in _REQUESTS:
        if (value := requests.get(key, None if acts else getattr(target, key, None))) is not None:
            setattr(agent, key, value)
    if is_class and hasattr(agent, "fit"):
        agent.built_from = fingerprint((target, arguments))  # its first weights may be random
    return agent
