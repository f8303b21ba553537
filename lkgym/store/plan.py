"""`run.json`: what a folder is to hold."""

import json
import platform
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from lkgym.core.drawing import DRAWN
from lkgym.files.versioned import stored
from lkgym.files.writing import replace_file
from lkgym.hashing import digest
from lkgym.store import migration
from lkgym.store.episodes import Slot
from lkgym.store.methods import method_names
from lkgym.version import __version__

PLAN, FORMAT_VERSION = "run.json", 2
MODELS = "models"
SWEEP, DESIGN = "sweep", "design"  # two names of studies
RANDOM, YARDSTICK = "random", "yardstick"  # the roles of the agents that score 0 and 1


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "numba", "gymnasium")}
    return {"lkgym": __version__, "python": platform.python_version(), **libraries}


def episode_key(identity: str, portfolio: str, budget: float | None, instance: str, seed: int) -> str:
    return digest(identity, portfolio, budget, instance, seed)


def is_drawn(portfolio: str) -> bool:
    """Whether the portfolio of this name has other members in each episode."""
    return portfolio.startswith(DRAWN)


@dataclass(frozen=True)
class Task:
    """An instance, a portfolio and a budget, with who plays it and on which seeds."""

    instance: str  # its digest
    portfolio: str  # likewise
    budget: float | None  # None where version 1 did not record it
    agents: list[str]
    seeds: list[int]


@dataclass(frozen=True)
class PortfolioEntry:
    name: str
    members: list[str]
    speeds: str = ""  # its handicaps

    @property
    def title(self) -> str:
        return f"{self.name} at speeds {self.speeds}" if self.speeds else self.name


@dataclass
class AgentEntry:
    label: str
    agent_id: str  # a hash of its config, source and weights
    identity: str  # the same with the problem and the settings below
    action: str
    slices: int
    sharing: str
    member: str | None = None  # for a single member's run, its name
    model: str | None = None  # the folder of the model that this run fitted, seen from the run's
    training: str | None = None  # a hash of what that model was fitted from
    caveat: str = ""  # how the members differ from those that its model was trained with
    curve: dict[str, Any] = field(default_factory=dict)  # as on its model's card
    role: str = ""  # RANDOM or YARDSTICK, if it sets an end of a task's score
    method: str = ""  # for a learner with a seed, a hash of all else that its training and play depend on
    training_seed: int | None = None


@dataclass
class Plan:
    """Tasks and agents, or a study whose stages are folders below this one. A shard holds the whole plan."""

    problem: str = ""
    revision: str = ""
    maximise: bool = False
    clock: str = ""
    slices: int = 0  # the environment's, which an agent may depart from
    sharing: str = ""  # likewise
    instances: dict[str, str] = field(default_factory=dict)  # digest -> label
    portfolios: dict[str, PortfolioEntry] = field(default_factory=dict)  # by digest
    agents: list[AgentEntry] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    shard: int = 0
    shards: int = 1
    suite: str = ""  # the suite's task and split that it plays, as in "QAP-Steer, test"
    study: str | None = None  # the name of a design, a sweep or an experiment
    config: dict[str, Any] = field(default_factory=dict)  # what a study's report needs besides episodes
    launch: str = ""  # names the command that started it, so that a requeued job knows its own folder
    overrides: dict[str, str] = field(default_factory=dict)  # from the command line, with any swept values
    versions: dict[str, str] = field(default_factory=versions)
    # Hashes of code change with lkgym and Python. These tie a run to what was stored under the old ones.
    inherited: list[str] = field(default_factory=list)  # keys of episodes
    formerly: dict[str, str] = field(default_factory=dict)  # today's hash -> the one that it began with

    def slots(self) -> Iterator[Slot]:
        """Every planned episode."""
        for task in self.tasks:
            yield from ((agent, task.instance, seed) for agent in task.agents for seed in task.seeds)

    def task_of(self, slot: Slot) -> Task | None:
        return self._tasks.get(slot[:2], {}).get(slot[2])

    def shard_of(self, slot: Slot) -> int:
        """The same in every shard, and still the same when the run gains seeds or agents."""
        return int(digest(*slot), 16) % self.shards if self.shards > 1 else 0

    def key_of(self, slot: Slot) -> str | None:
        if not (task := self.task_of(slot)):
            return None
        return episode_key(self.entries[slot[0]].identity, task.portfolio, task.budget, *slot[1:])

    def holds(self, slot: Slot, key: str) -> bool:
        """Whether a stored episode is the one that is planned in its place."""
        return self.task_of(slot) is not None and (key in self._inherited or key == self.key_of(slot))

    @property
    def solvers(self) -> str:
        """A hash of its revision and its portfolios."""
        return digest(self.revision, sorted(self.portfolios))

    @cached_property
    def entries(self) -> dict[str, AgentEntry]:
        return {entry.label: entry for entry in self.agents}

    @cached_property
    def methods(self) -> dict[str, str]:
        """By label, the name of each learner's method."""
        return method_names(self.entries)

    @cached_property
    def _inherited(self) -> set[str]:
        return set(self.inherited)

    @cached_property
    def _tasks(self) -> dict[tuple[str, str], dict[int, Task]]:
        found: dict[tuple[str, str], dict[int, Task]] = defaultdict(dict)
        for task in self.tasks:
            seeds = dict.fromkeys(task.seeds, task)
            for agent in task.agents:
                found[agent, task.instance] |= seeds
        return found


def write_plan(folder: Path, plan: Plan) -> None:
    replace_file(folder / PLAN, json.dumps({"version": FORMAT_VERSION, **asdict(plan)}, indent=1))


def plan_file(folder: Path) -> Path | None:
    """The file that makes a folder a run folder, if it is one."""
    return folder / PLAN if (folder / PLAN).exists() else migration.plan_file(folder)


def read_plan(folder: Path) -> Plan:
    path = plan_file(folder) or folder / PLAN
    upgrades = {1: migration.upgrade(folder, path.name)}
    with stored(path, FORMAT_VERSION, "the plan of a run", upgrades) as fields:
        plan = Plan(**fields)
        plan.portfolios = {key: PortfolioEntry(**one) for key, one in fields.get("portfolios", {}).items()}
        plan.agents = [AgentEntry(**entry) for entry in fields.get("agents", ())]
        plan.tasks = [Task(**task) for task in fields.get("tasks", ())]
        return plan


def find_runs(folder: Path) -> list[Path]:
    """The run folders at or below a folder."""
    return sorted(path for path, _, _ in folder.walk() if plan_file(path))
