"""Running the study: for each group, a design on its training instances and a contest on all of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.design.options import TUNERS, Options
from lkgym.design.pipeline import run_design
from lkgym.design.target import training_instances
from lkgym.design.trials import budget_of, size_of
from lkgym.env.settings import Settings
from lkgym.env.tasks import one_budget
from lkgym.errors import InputError, require_choice, require_integer
from lkgym.experiment.outcome import compare
from lkgym.experiment.planning import plan_of
from lkgym.instances.catalog import resolve
from lkgym.play.parsing import parse_agent
from lkgym.play.player import Player
from lkgym.play.playing import EpisodeSpec
from lkgym.studies.gunawan.methods import COPIES, METHODS, controls_for
from lkgym.studies.gunawan.published import PAPERS, Paper
from lkgym.studies.job import StudyJob
from lkgym.training.fitting import require_apart

MAX_SEEDS = 1000
_UNUSED_KEYS = ("agents", "instances", "train_instances", "portfolio", "reward")
_SET_ELSEWHERE = ("instances", "method", "comparators", "budget", "growth", "clock", "sharing", "workers")


@dataclass(frozen=True)
class Split:
    train: list[Instance]
    test: list[Instance]


def run(job: StudyJob) -> None:
    config, problem = job.config, get_problem(job.config["problem"])
    own = job.own_keys("groups", "splits", "growth", "design")
    _refuse_unused_keys(job)
    paper = paper_of(config)
    settings = job.experiment([]).settings.resolved(problem)
    seeds = list(range(require_integer("seeds", config["seeds"], 1, MAX_SEEDS)))
    options = _design_options(own, paper, settings, config["workers"])
    # Every instance is read before anything runs, so that a missing file shows at once.
    splits = {group: _split(problem, group, own["splits"]) for group in groups_of(config)}

    for group, split in splits.items():
        with job.once(f"design-{group}") as destination:
            design = run_design(problem, replace(options, instances=split.train), destination, job.show)
        (tuned,) = design.portfolios["paramils"]["members"].values()
        portfolios = design.portfolios | {COPIES: {f"copy_{n + 1}": tuned for n in range(options.size)}}
        episodes = list(_episodes(problem, paper, split, portfolios, settings, options, seeds))
        # The report needs each test instance's size. All others are training instances.
        sizes = {instance.digest: size_of(problem, instance) for instance in split.test}
        base = replace(job.folder.plan, study=None, config={"test": sizes}, slices=settings.slices)
        with job.stage(f"contest-{group}") as stage:
            compare(stage, plan_of(episodes, base), episodes, job.show)


def paper_of(config: Mapping[str, Any]) -> Paper:
    return PAPERS[require_choice("problem of the 2016 paper", config["problem"], PAPERS)]


def groups_of(config: Mapping[str, Any]) -> list[str]:
    known, given = paper_of(config).groups, config["study"].get("groups")
    if not isinstance(given, list) or not given:
        raise InputError(f"study.groups must list some of {', '.join(known)}, not {given!r}.")
    chosen = {require_choice("group", group, known) for group in given}
    return [group for group in known if group in chosen]


def _refuse_unused_keys(job: StudyJob) -> None:
    for key in _UNUSED_KEYS:
        if key in job.folder.destination.overrides:
            raise InputError(
                f"This experiment does not use {key}=. It designs its own portfolios for the paper's "
                "selectors, and study.splits names its instances."
            )


def _design_options(own: Mapping[str, Any], paper: Paper, settings: Settings, workers: Any) -> Options:
    given = own["design"]
    if not isinstance(given, Mapping):
        raise InputError(f"study.design must map a design's options to values, not {given!r}.")
    if taken := [name for name in given if name in _SET_ELSEWHERE]:
        raise InputError(f"study.design cannot set {taken[0]}: the experiment's other keys decide it.")
    wanted = {METHODS[label].portfolio for label in paper.methods}
    options = Options(
        comparators=[tuner for tuner in TUNERS if tuner in wanted],
        budget=one_budget(settings.budget),
        growth=own["growth"],
        clock=settings.clock,
        sharing=settings.sharing,
        workers=workers,
    )
    return options.changed(given)


def _split(problem: Problem, group: str, splits: Any) -> Split:
    given = splits.get(group) if isinstance(splits, Mapping) else None
    if not isinstance(given, Mapping) or given.keys() != {"train", "test"}:
        raise InputError(f"study.splits.{group} must name the instances under `train` and `test`.")
    split = Split(training_instances(problem, given["train"]), resolve(given["test"], problem))
    require_apart(split.train, split.test)
    return split


def _episodes(
    problem: Problem,
    paper: Paper,
    split: Split,
    portfolios: Mapping[str, Any],
    settings: Settings,
    options: Options,
    seeds: list[int],
) -> Iterator[EpisodeSpec]:
    """Seed by seed, so that a contest cut short has every method on the same instances."""
    loaded = {name: load_portfolio(document, problem) for name, document in portfolios.items()}
    methods = {label: METHODS[label] for label in paper.methods}
    entries = []
    for instances, entrants in (split.test, methods | controls_for(settings.sharing)), (split.train, methods):
        agents = {label: parse_agent(method.agent, label) for label, method in entrants.items()}
        for instance in instances:
            budget = budget_of(problem, instance, options)
            for label, method in entrants.items():
                own = replace(
                    settings,
                    portfolio=loaded[method.portfolio],
                    budget=budget,
                    slices=1 if method.agent == "single" else settings.slices,
                    sharing=method.sharing or settings.sharing,
                )
                entries.append((Player.of(agents[label], problem, own), instance))
    return (EpisodeSpec(player, instance, seed) for seed in seeds for player, instance in entries)
