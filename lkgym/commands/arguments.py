"""Preparing a Hydra command line: quoting, unknown keys, users' agents and `resume=`."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from lkgym.errors import InputError, unknown
from lkgym.files.versioned import stored
from lkgym.play.spec import agent_config, built_in_agents

COMMAND, COMMAND_VERSION = "command.json", 1
FOLDER_KEYS = ("output", "resume")
_OVERRIDE = re.compile(r"[+~]{0,2}((\w+)[\w./@]*)=(.*)", re.DOTALL)


def key_of(argument: str) -> str | None:
    match = _OVERRIDE.fullmatch(argument)
    return match[1] if match else None


def root_of(argument: str) -> str | None:
    """The top-level key that an argument sets."""
    match = _OVERRIDE.fullmatch(argument)
    return match[2] if match else None


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def value_of(arguments: list[str], key: str) -> Any:
    found = [argument for argument in arguments if key_of(argument) == key]
    return OverridesParser.create().parse_override(found[-1]).value() if found else None


def checked(arguments: list[str], keys: Collection[str]) -> list[str]:
    """Refuse unknown keys, which Hydra takes after a `+`, and quote what it cannot read, such as accents."""
    for root in map(root_of, arguments):
        if root not in (None, "hydra", *keys):
            raise unknown("key", root, keys)
    is_sweep = "-m" in arguments or "--multirun" in arguments
    return [_readable(argument, is_sweep) if key_of(argument) else argument for argument in arguments]


def _readable(argument: str, is_sweep: bool) -> str:
    key, _, value = argument.partition("=")
    try:
        parsed = OverridesParser.create().parse_override(argument)
        # A folder's name is text, even if it looks like a number or a sweep.
        if key not in FOLDER_KEYS or not (parsed.is_sweep_override() or value[:1].isdigit()):
            return argument
    except HydraException:
        is_list = value.startswith("[") and value.endswith("]")
        if key not in FOLDER_KEYS and (is_list or is_sweep):
            items = ",".join(
                quoted(item.strip(" '\"")) for item in (value[1:-1] if is_list else value).split(",")
            )
            return f"{key}=[{items}]" if is_list else f"{key}={items}"
    return f"{key}={quoted(value)}"


def with_agent_options(arguments: list[str]) -> list[str]:
    """Make `agent=mine.Policy` and `agent=single:tsab` options of the group, like the built-in names."""
    if any(flag.startswith(("--config-dir", "-cd")) for flag in arguments):
        return arguments  # the user has options of their own
    keys = list(map(key_of, arguments))
    result = ["agent=custom"] if "agent._target_" in keys and "agent" not in keys else []
    for argument in arguments:
        if argument.startswith("agent."):
            argument = f"++{argument}"  # the agent's own signature refuses what is wrong
        elif argument.startswith("agent="):
            override = OverridesParser.create().parse_override(argument)
            names = override.sweep_iterator() if override.is_sweep_override() else [override.value()]
            argument = "agent=" + ",".join(_option(getattr(name, "text", str(name))) for name in names)
        result.append(argument)
    return result


def _option(name: str) -> str:
    if name in built_in_agents() or name == "custom":
        return name
    option = quote(name, safe=":").replace("~", "%7E")  # a slash would name another group
    ConfigStore.instance().store(option, {**agent_config(name), "name": name}, group="agent")
    return option


def command_text(application: str, arguments: list[str], sweep: bool) -> str:
    """What `resume=` needs to repeat a command. Folders and launcher settings are no part of it."""
    kept = [argument for argument in arguments if root_of(argument) not in (None, "hydra", *FOLDER_KEYS)]
    return json.dumps(
        {"version": COMMAND_VERSION, "application": application, "sweep": sweep, "overrides": kept}
    )


def resumed(application: str, arguments: list[str], folder: Path, keys: Collection[str]) -> list[str]:
    """The command that began a run, with what is given now in place of what was given then."""
    if not (folder / COMMAND).is_file():
        raise InputError(f"Cannot resume {folder}: it is not the folder of a run begun on the command line.")
    with stored(folder / COMMAND, COMMAND_VERSION, "the command of a run") as fields:
        began, sweep, old = fields["application"], fields["sweep"], fields["overrides"]
    if began != application:
        raise InputError(f"Resume {folder} with the command that began it, python -m lkgym.{began}.")
    # Only the application's own keys: Hydra's could make it call whatever the file names.
    merged = {key_of(one): one for one in old if root_of(one) in keys and "@" not in str(key_of(one))}
    for key, one in ((key_of(one), one) for one in arguments if key_of(one)):
        before = merged.get(key, one.partition("=")[0] + "=null")
        if sweep and _axis(one) != _axis(before):
            raise InputError(
                f"Cannot resume {folder} with other swept values of {key}: they number its jobs."
            )
        merged[key] = one  # in its old place, for the same reason
    flags = [one for one in arguments if not key_of(one) and one not in ("-m", "--multirun")]
    return [*merged.values(), *flags, *(["--multirun"] if sweep else [])]


def _axis(argument: str) -> list[str] | None:
    override = OverridesParser.create().parse_override(argument)
    return list(override.sweep_string_iterator()) if override.is_sweep_override() else None
