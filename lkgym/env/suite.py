"""The suite's tasks: two ids for each built-in problem, with settings that need no wrapper."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from lkgym.catalog.problems import get_problem
from lkgym.errors import InputError, require_choice
lazy from lkgym.core.collection import SPLITS, split_set


class Family(NamedTuple):
    portfolio: str
    slices: int
    observation: str
    yardstick: str  # the agent that scores 1
    seeds: int  # of an evaluation


FAMILIES = {
    "Steer": Family("steer", 16, "compact", "expert", 20),
    "Wide": Family("drawn:16", 32, "centred", "hindsight", 3),
}
LARGE = 20  # times the budget

_tasks: dict[str, tuple[str, str]] = {}  # "QAP-Steer" -> the names of its problem and its family


@dataclass(frozen=True)
class SuiteTask:
    name: str  # as in "QAP-Steer"
    split: str

    @classmethod
    def named(cls, name: Any, split: Any) -> SuiteTask:
        """From its name or its id."""
        return cls(require_choice("task", _short(name), _tasks), require_choice("split", split, SPLITS))

    @property
    def problem(self) -> str:
        return _tasks[self.name][0]

    @property
    def family(self) -> Family:
        return FAMILIES[_tasks[self.name][1]]

    @property
    def instances(self) -> str:
        return split_set(self.split)

    @property
    def seeds(self) -> int:
        return max(self.family.seeds // 4, 1) if self.split == "large" else self.family.seeds

    @property
    def settings(self) -> dict[str, Any]:
        problem, family = _tasks[self.name]
        if not (budget := get_problem(problem).suite.get(family)):
            raise InputError(f"The problem {problem!r} has no {family} task.")
        return {
            "portfolio": self.family.portfolio,
            "budget": round(LARGE * budget, 9) if self.split == "large" else budget,
            "slices": self.family.slices,
            "observation": self.family.observation,
            "reward": "normalised",
        }


def add_tasks(problem: str, env_id: str) -> dict[str, str]:
    """The ids of a problem's tasks, by their names."""
    names = {f"{_short(env_id)}-{family}": (problem, family) for family in FAMILIES}
    _tasks.update(names)
    return {name: f"lkgym/{name}-v0" for name in names}


def task_names() -> list[str]:
    return list(_tasks)


def suite_task(env: Any, split: str | None, usual: str) -> SuiteTask | None:
    """The task that an id stands for, if it is one of the suite's."""
    if isinstance(env, str) and _short(env) in _tasks:
        return SuiteTask.named(env, usual if split is None else split)
    if split is not None:
        raise InputError(f"Only the suite's tasks have splits: {', '.join(_tasks)}. Use instances= here.")
    return None


def _short(name: Any) -> str:
    return str(name).removeprefix("lkgym:").removeprefix("lkgym/").removesuffix("-v0")
