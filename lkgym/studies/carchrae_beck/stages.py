"""The runs behind the paper's tables."""

from collections import Counter
from dataclasses import replace
from typing import Any

from lkgym.catalog.problems import get_problem
from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio
from lkgym.errors import InputError, require_integer
from lkgym.experiment.statistics.oracles import family
from lkgym.instances.catalog import resolve
from lkgym.play.parsing import ALL_SINGLES
from lkgym.studies.carchrae_beck.methods import SWITCHING
from lkgym.studies.job import StudyJob, listed

LEARNING, TEST = "learning", "test"
PER_KIND = {LEARNING: "train_per_kind", TEST: "test_per_kind"}


def run(job: StudyJob) -> None:
    leap = job.own_keys("leap", *PER_KIND.values())["leap"]
    _require_old_defaults(job)
    experiment = job.experiment(None)
    portfolio = with_leap(experiment.settings.resolved(get_problem(experiment.problem)).portfolio, leap)
    job.require_control()
    learning, test = (instances_of(job.config, stage) for stage in (LEARNING, TEST))
    own = [spec for spec in listed(job.config["agents"]) if spec not in SWITCHING]
    job.play(TEST, [ALL_SINGLES, *SWITCHING, *own], portfolio=portfolio, instances=test)
    job.play(LEARNING, ALL_SINGLES, portfolio=portfolio, instances=learning)


def with_leap(portfolio: Portfolio, leap: float | None) -> Portfolio:
    if leap is None:
        return portfolio
    members = tuple(
        replace(recipe, parameters={**recipe.parameters, "leap": leap}) if "leap" in recipe.space else recipe
        for recipe in portfolio.members
    )
    if all(recipe.parameters["leap"] == leap for recipe in portfolio.members if "leap" in recipe.space):
        return portfolio
    return replace(portfolio, members=members, name=f"{portfolio.name} with leap {leap:g}")


def instances_of(config: dict[str, Any], stage: str) -> list[Instance]:
    """The first so many of each kind, where kinds are the subsets of the tables."""
    key, given = PER_KIND[stage], config["train_instances" if stage == LEARNING else "instances"]
    instances = resolve(given, get_problem(config["problem"]))
    if (most := config["study"].get(key)) is None:
        return instances
    most, kept = require_integer(f"study.{key}", most, 1, 10**9), []
    seen: Counter[str] = Counter()
    for instance in instances:
        seen[kind := family(instance.label)] += 1
        if seen[kind] <= most:
            kept.append(instance)
    return kept


def _require_old_defaults(job: StudyJob) -> None:
    """A stored command holds only what was typed, and one without these keys had other defaults."""
    old, new = job.folder.old and job.folder.old.config, job.config
    if not old or PER_KIND[TEST] in old["study"] or PER_KIND[TEST] not in new["study"]:
        return
    typed = job.folder.destination.overrides
    keys = [
        f"{key}={old[key]}"
        for key in ("portfolio", "budget", "seeds")
        if key not in typed and new[key] != old[key]
    ]
    keys += [f"study.{key}=null" for key in PER_KIND.values() if new["study"].get(key) is not None]
    if keys:
        raise InputError(
            f"{job.folder.path} began when this experiment had other defaults. "
            f"To go on with it, add this to resume=: {' '.join(keys)}"
        )
