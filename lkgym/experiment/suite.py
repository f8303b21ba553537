"""What a task of the suite adds to an experiment: its settings, and the agents that score 0 and 1."""

from dataclasses import replace
from typing import Any

from lkgym.core.problem import Problem
from lkgym.env.settings import Settings
from lkgym.env.suite import SuiteTask
from lkgym.errors import InputError
from lkgym.play.parsing import parse_agent
from lkgym.play.spec import AgentSpec
from lkgym.store.plan import RANDOM, YARDSTICK


def keys_of(task: SuiteTask) -> dict[str, Any]:
    """Its values of an experiment's keys. Whatever is evaluated, learners get the split `train`."""
    train = replace(task, split="train").instances
    own = {
        "problem": task.problem,
        "instances": task.instances,
        "seeds": task.seeds,
        "train_instances": train,
    }
    return own | task.settings


def title_of(task: SuiteTask, problem: Problem, instances: Any, settings: Settings) -> str:
    """Only the task's own settings give a score that can be compared with published ones."""
    if problem.name != task.problem:
        raise InputError(f"The task {task.name} is of the problem {task.problem}, not {problem.name}.")
    own, given = (one.resolved(problem) for one in (Settings(**task.settings), settings))
    changed = ["instances"] * (instances != task.instances)
    changed += ["portfolio"] * (own.portfolio.digest != given.portfolio.digest)
    changed += [key for key in ("budget", "slices", "sharing", "clock") if vars(own)[key] != vars(given)[key]]
    return f"{task.name}, {task.split}" + (f", with other {' and '.join(changed)}" if changed else "")


def training_settings(task: SuiteTask, settings: Settings) -> Settings:
    """`large` tests a policy at a budget that it was not trained at."""
    if settings.budget != task.settings["budget"]:
        return settings
    return replace(settings, budget=replace(task, split="train").settings["budget"])


def with_references(task: SuiteTask, given: list[AgentSpec]) -> list[AgentSpec]:
    """Random choice and the yardstick are marked among the given agents, or join them."""
    specs = list(given)
    for role, name in (RANDOM, "simple_random"), (YARDSTICK, task.family.yardstick):
        reference = parse_agent(name)
        same = (at for at, one in enumerate(specs) if _plays_as(one, reference))
        if (place := next(same, None)) is not None:
            specs[place] = replace(specs[place], role=role)
            continue
        while name in (spec.label for spec in specs):
            name += "'"
        specs.append(replace(reference, label=name, role=role))
    return specs


def _plays_as(spec: AgentSpec, other: AgentSpec) -> bool:
    return (spec.identity, spec.traits) == (other.identity, other.traits)
