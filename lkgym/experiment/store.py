"""A run folder: `run.json` says what was planned, and `episodes.jsonl` gains a line for each episode."""

import json
import os
import platform
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import orjson

import lkgym
from lkgym.core.record import Record
from lkgym.errors import InputError
from lkgym.files.text import file_error, reading
from lkgym.files.versioned import fields_of, stored
from lkgym.files.writing import replace_file, writing

FORMAT_VERSION = 1
MANIFEST, EPISODES, RESULTS = "run.json", "episodes.jsonl", "results.csv"
PICTURE, PICTURE_FACTS = "best.png", "best.json"


@dataclass
class AgentEntry:
    label: str
    agent_id: str  # a hash of its config, source and weights
    identity: str  # the same with the settings: an episode's key is a hash of this, the digest and the seed
    action: str
    slices: int
    sharing: str
    member: str | None = None  # for a single member's run, its name
    model: str | None = None  # the folder of the model that this run fitted, seen from the run's
    caveat: str = ""  # how the members differ from those that its model was trained with
    curve: dict[str, Any] = field(default_factory=dict)  # as on its model's card


@dataclass
class Manifest:
    """The plan of a run: every agent on every instance and seed. A shard holds the whole plan too."""

    problem: str
    revision: str
    maximise: bool
    portfolio: str  # its name
    portfolio_digest: str
    members: list[str]
    budget: float
    clock: str
    slices: int  # the environment's, which an agent may depart from
    sharing: str  # likewise
    agents: list[AgentEntry]
    instances: dict[str, str]  # digest -> label
    seeds: list[int]
    shard: int = 0
    shards: int = 1
    launch: str = ""  # names the command that started it, so that a requeued job knows its own folder
    overrides: dict[str, str] = field(default_factory=dict)  # from the command line, with any swept values
    versions: dict[str, str] = field(default_factory=dict)


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "numba", "gymnasium")}
    return {"lkgym": lkgym.__version__, "python": platform.python_version(), **libraries}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    replace_file(folder / MANIFEST, json.dumps({"version": FORMAT_VERSION, **asdict(manifest)}, indent=1))


def read_manifest(folder: Path) -> Manifest:
    with stored(folder / MANIFEST, FORMAT_VERSION, "the manifest of a run") as fields:
        fields["agents"] = [AgentEntry(**entry) for entry in fields["agents"]]
        return Manifest(**fields)


def read_episodes(folder: Path) -> Iterator[Record]:
    """The stored episodes, one at a time. A key may recur: a failure can be followed by a success.

    A line that a crash tore is passed over, so its episode counts as missing.
    """
    path = folder / EPISODES
    if not path.exists():
        return
    with reading(path), path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                yield Record(**fields_of(orjson.loads(line), FORMAT_VERSION))
            except orjson.JSONDecodeError:
                continue
            except (InputError, TypeError) as error:
                raise file_error(path, f"This is not an episode: {error}", number) from None


def append_episode(folder: Path, record: Record) -> None:
    line = orjson.dumps({"version": FORMAT_VERSION, **vars(record)}, default=_listed) + b"\n"
    with writing(folder / EPISODES), (folder / EPISODES).open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                line = b"\n" + line  # close a torn line, which would otherwise spoil this one
        file.write(line)


def find_runs(folder: Path) -> list[Path]:
    """The run folders at or below a folder."""
    return sorted(path.parent for path in folder.rglob(MANIFEST))


def _listed(value: np.ndarray | np.generic) -> Any:
    return value.tolist()
