"""`evaluate`: every agent on the same instances and seeds."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

lazy import pandas as pd

from lkgym.catalog.problems import ProblemSpec, get_problem
from lkgym.core.agent import Agent
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.env.control import MAX_SEED
from lkgym.env.settings import SettingKeywords, Settings, given_settings
from lkgym.env.suite import suite_task
from lkgym.env.tasks import median_budget
from lkgym.errors import InputError, require_integer
from lkgym.experiment.learners import fitted_player, note_models
from lkgym.experiment.outcome import FILES, EvaluationError, compare
from lkgym.experiment.planning import plan_of
from lkgym.experiment.stage import Stage
from lkgym.experiment.suite import keys_of, title_of, training_settings, with_references
from lkgym.instances.catalog import InstancesSpec, resolve
from lkgym.instances.drawn import draw_instance, instance_function
from lkgym.play.display import console, prepare, shown
from lkgym.play.parsing import AgentsLike, parse_agents
from lkgym.play.player import Player, make_player, refuse_action
from lkgym.play.playing import EpisodeSpec
from lkgym.play.runner import Runner
from lkgym.play.sb3_model import SB3Model
from lkgym.store.folder import Destination, FolderName, claimed, named_destination
from lkgym.store.plan import Plan
from lkgym.training.fitting import Trainer, require_unseen
lazy from lkgym.experiment.report.build import write_report

MAX_EPISODES = 10_000_000
SPLIT = "test"


@dataclass(frozen=True)
class Experiment:
    """What to run. These defaults are those of `evaluate` and of the command line."""

    agents: AgentsLike
    problem: ProblemSpec = "jsp"
    instances: InstancesSpec = "test"
    seeds: int | Iterable[int] = 3
    train_instances: InstancesSpec = "train"
    workers: int | None = None  # all cores
    shard: int = 0
    shards: int = 1
    task: str | None = None  # of the suite. It adds the agents of its score, and the caller its settings.
    split: str | None = None  # of that task; by default "test"
    settings: Settings = field(default_factory=Settings)


def evaluate(
    agents: AgentsLike,
    env: ProblemSpec = Experiment.problem,
    *,
    split: str | None = None,
    instances: InstancesSpec | None = None,
    seeds: int | Iterable[int] | None = None,
    train_instances: InstancesSpec | None = None,
    workers: int | None = None,
    output: FolderName | None = None,
    resume: FolderName | None = None,
    progress: bool | None = None,
    **settings: Unpack[SettingKeywords],
) -> pd.DataFrame:
    """Run agents on the same instances and seeds, and return a table with a row an episode.

    Args:
        agents: One agent, a list, or a mapping from labels to agents.
        env: A Gymnasium id, a problem or its name. An id of the suite brings its own defaults, and adds
            the two agents that its score is measured between.
        split: Of an id of the suite. The default is "test".
        instances: What is evaluated; by default the set "test". A function draws one for each seed.
        seeds: A count, or a list of seeds. The default is 3.
        train_instances: What agents that learn are fitted on; by default the set "train".
        workers: How many processes play. The default is one a core, and with 0 this process does.
        output: A new run folder. Without it or `resume`, nothing is written.
        resume: The folder of an unfinished run.
        progress: Whether to show progress. The default is on a terminal.
        **settings: The environment's, such as `portfolio` and `budget`.

    Raises:
        EvaluationError: Some episodes failed. It carries the table of the others.
    """
    refuse_action(settings)
    destination, task = named_destination(output, resume), suite_task(env, split, SPLIT)
    usual = keys_of(task) | {"task": task.name, "split": task.split} if task else {"problem": env}
    own = {"instances": instances, "seeds": seeds, "train_instances": train_instances, "workers": workers}
    keys = usual | {key: value for key, value in own.items() if value is not None}
    given = given_settings(
        evaluate, {key: keys.pop(key) for key in task.settings} | settings if task else settings
    )
    experiment = Experiment(agents, **keys, settings=given)
    try:
        table = run_experiment(experiment, destination, shown(progress))
    except EvaluationError:
        write_run_report(destination)
        raise
    write_run_report(destination)
    return table


def write_run_report(destination: Destination | None) -> None:
    if destination:
        write_report([destination.folder])


def run_experiment(experiment: Experiment, destination: Destination | None, show: bool) -> pd.DataFrame:
    if task := suite_task(experiment.problem, None, SPLIT):
        raise InputError(f"{experiment.problem} is a task of the suite. Choose it with task={task.name}.")
    problem = get_problem(experiment.problem)
    common = experiment.settings.resolved(problem)
    settings = replace(experiment.settings, portfolio=common.portfolio)
    seeds, (shard, shards) = seed_list(experiment.seeds), require_shard(experiment.shard, experiment.shards)
    specs = given = parse_agents(experiment.agents, common.portfolio.names)
    base, training = Plan(slices=common.slices, sharing=common.sharing, shard=shard, shards=shards), settings
    if task := suite_task(experiment.task, experiment.split, SPLIT):
        base.suite = title_of(task, problem, experiment.instances, settings)
        specs, training = with_references(task, given), training_settings(task, settings)
    players = [make_player(spec, problem, settings) for spec in specs]
    instances, runs = _runs(experiment.instances, problem, seeds, len(players))
    for player in players:
        _require_ready(player, instances, show)

    def planned(players: list[Player]) -> tuple[Plan, list[EpisodeSpec]]:
        # Seed by seed, so that a run cut short still has every agent on the same instances.
        episodes = [EpisodeSpec(player, instance, seed) for seed, instance in runs for player in players]
        return plan_of(episodes, base), episodes

    with ExitStack() as stack:
        runner = stack.enter_context(Runner(experiment.workers))
        folder = stack.enter_context(claimed(destination, writes=FILES)) if destination else None
        stage = Stage(folder, runner)
        plan, episodes = planned(players)
        stage.require_same_tasks(plan, episodes)  # a refusal should wait for neither compiling nor training
        if stage.folder and not stage.old:
            stage.folder.save()  # so that a run that is stopped in either can be resumed
        prepare(players, instances, show)
        if any(player.spec.needs_fit for player in players):
            trainer = Trainer(problem, training, experiment.train_instances, instances, runner, show)
            home = stage.folder.models if stage.folder else Path(stack.enter_context(TemporaryDirectory()))
            fitted = [fitted_player(player, trainer, stage, home, settings) for player in players]
            plan, episodes = planned(fitted)
            note_models(plan, zip(players, fitted, strict=True), trainer, stage, show)
        table = compare(stage, plan, episodes, show)
    if task:
        table.attrs["given"] = [spec.label for spec in given]
    return table


def _runs(
    spec: InstancesSpec, problem: Problem, seeds: list[int], agents: int
) -> tuple[list[Instance], list[tuple[int, Instance]]]:
    """The instances, and the pairs of a seed and an instance that every agent plays."""
    function = instance_function(spec, problem)
    instances = [] if function else resolve(spec, problem)
    if (count := agents * max(len(instances), 1) * len(seeds)) > MAX_EPISODES:
        raise InputError(f"That is {count:,} episodes, and a run may have {MAX_EPISODES:,}.")
    if not function:
        return instances, list(product(seeds, instances))
    drawn = [draw_instance(function, problem, seed) for seed in seeds]
    labelled = {instance.digest: instance for instance in resolve(drawn, problem)}
    return list(labelled.values()), [
        (seed, labelled[one.digest]) for seed, one in zip(seeds, drawn, strict=True)
    ]


def require_shard(shard: int, shards: int) -> tuple[int, int]:
    shards = require_integer("shards", shards, 1, 100_000)
    return require_integer("shard", shard, 0, shards - 1), shards


def _require_ready(player: Player, instances: Sequence[Instance], show: bool) -> None:
    spec = player.spec
    if spec.needs_fit and isinstance(spec.agent, Agent):
        spec.agent.check_ready()
    elif player.has_built_in_agent or isinstance(spec.agent, SB3Model):
        # A wrong member's name or shape is one message, not a failure in every episode.
        player.started(copy.deepcopy(spec.agent), median_budget(player.settings.budget), 0)
    if spec.card:
        require_unseen(instances, spec.card.instances, f"of {player.label!r}. Choose other instances")
        console(show).print(f"{player.label} plays a saved model, so it is not fitted.")


def seed_list(seeds: int | Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):
        return list(range(require_integer("seeds", seeds, 1, MAX_EPISODES)))
    listed = [require_integer("A seed", seed, 0, MAX_SEED) for seed in islice(seeds, MAX_EPISODES + 1)]
    if not 0 < len(listed) <= MAX_EPISODES:
        raise InputError(f"The list of seeds must hold 1 to {MAX_EPISODES:,}.")
    return sorted(set(listed))
