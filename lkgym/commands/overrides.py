"""The keys of a command line: their schema, and overrides in the form that Hydra takes."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import Field, make_dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from lkgym.errors import InputError, require_choice
from lkgym.play.parsing import agent_config, built_in_agents

FOLDER_KEYS = ("output", "resume")
# OmegaConf can check only these. A whole number stays whole: a study is known by the text of its config.
_TYPES: dict[Any, Any] = {kind: kind for kind in (int, str, int | None, str | None)}
_TYPES |= {float: int | float, float | None: int | float | None}

type Overrides = dict[str, Override]  # by key


def schema_of(fields: Iterable[Field[Any]], **more: Any) -> DictConfig:
    """A structured config of these fields, and of keys with the types `more`, whose values are in YAML."""
    keys = [(one.name, _TYPES.get(one.type, Any), one.default) for one in fields]
    keys += [(name, kind, MISSING) for name, kind in more.items()]
    keys += [(name, str | None, None) for name in FOLDER_KEYS]
    return OmegaConf.structured(make_dataclass("Keys", keys))


def root_of(line: str) -> str:
    """The top-level key that an override sets."""
    return re.split("[./@=]", line.lstrip("+~"))[0]


def parse(lines: Iterable[str], schema: DictConfig, sweep: bool) -> Overrides:
    """Refuses a value of the wrong type, and an unknown key, even after a `+`."""
    found = {}
    for line in lines:
        require_choice("key", root_of(line), [*map(str, schema), "hydra"])
        try:
            override = _parsed(line, sweep)
            for value in values_of(override) if override.key_or_group in list(schema) else ():
                OmegaConf.merge(schema, {override.key_or_group: value})
        except (HydraException, OmegaConfBaseException) as error:
            raise InputError(f"Cannot read {line}: {str(error).splitlines()[0]}") from None
        found[override.get_key_element().lstrip("+~")] = override
    return found


def values_of(override: Override) -> list[Any]:
    """Its one value, or those that it lists for a sweep."""
    if not override.is_sweep_override():
        return [override.value()]
    with suppress(HydraException):
        return [_read(f"key={text}").value() for text in override.sweep_string_iterator()]
    return []  # the sweeper chooses them


def _read(line: str) -> Override:
    return OverridesParser.create().parse_overrides([line])[0]


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _parsed(line: str, sweep: bool) -> Override:
    """With quotes around what Hydra cannot read, such as accents."""
    key, equals, text = line.partition("=")
    with suppress(HydraException):
        # A folder's name is text, even if it looks like a number or a sweep.
        if key not in FOLDER_KEYS or isinstance(_read(line).value(), str | None):
            return _read(line)
    is_list = text.startswith("[") and text.endswith("]")
    if key in FOLDER_KEYS or not (is_list or (sweep and "," in text)):
        return _read(key + equals + _quoted(text))
    items = ",".join(_quoted(item.strip(" '\"")) for item in (text[1:-1] if is_list else text).split(","))
    return _read(f"{key}=[{items}]" if is_list else f"{key}={items}")


def with_agent_options(overrides: Overrides, config_dir: str | None) -> list[str]:
    """The lines for Hydra, once `mine.Policy` and `single:tsab` are options of the group `agent` too."""
    lines = {key: str(override.input_line) for key, override in overrides.items()}
    own = [file.stem for file in Path(config_dir, "agent").glob("*.yaml")] if config_dir else []
    if "agent" in overrides and (names := values_of(overrides["agent"])):
        lines["agent"] = "agent=" + ",".join(_option(str(name), own) for name in names)
    elif "agent._target_" in lines:
        lines["agent"] = "agent=custom"
    # The agent's own signature refuses a wrong argument.
    return [f"++{line}" if line.startswith("agent.") else line for line in lines.values()]


def _option(name: str, own: list[str]) -> str:
    option = quote(name, safe=":").replace("~", "%7E")  # a slash would name another group
    if name not in (*built_in_agents(), "custom", *own):
        ConfigStore.instance().store(option, {**agent_config(name), "name": name}, group="agent")
    return _quoted(option) if option.isdigit() else option


def as_typed(hydra: Any) -> list[str]:
    """A command's overrides as a user would give them again, without the folder."""
    lines: Any = OmegaConf.to_container(hydra.overrides.task, resolve=False)
    return [_decoded(line) for line in lines if root_of(line) not in FOLDER_KEYS]


def _decoded(line: str) -> str:
    if line.startswith("agent=") and "%" in line:
        return "agent=" + ",".join(_quoted(unquote(option)) for option in values_of(_read(line)))
    return line
