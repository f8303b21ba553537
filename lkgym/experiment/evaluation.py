"""`evaluate`: every agent on the same instances and seeds."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

lazy import pandas as pd

from lkgym.agents.function import FunctionAgent
from lkgym.agents.single import Single
from lkgym.catalog.problems import get_problem
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.core.record import Record
from lkgym.env.control import MAX_SEED
from lkgym.env.settings import Settings, given_settings
from lkgym.errors import InputError, LkgymError, require_integer
from lkgym.experiment import store
from lkgym.experiment.report.folders import require_free
from lkgym.experiment.run_folder import claimed, named_folder, require_same_run, save_picture
from lkgym.experiment.table import episode_row, episode_table, write_csv
from lkgym.files.writing import replace_file
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve
from lkgym.play.display import compile_members, console, counting, shown
from lkgym.play.playing import Player, Task, fresh_agent, make_player
from lkgym.play.runner import Runner
from lkgym.play.saved import card_of, needs_fit, revision
from lkgym.play.spec import make_agents
from lkgym.training.fitting import Trainer, require_unseen
lazy from lkgym.experiment.report.build import write_report

MAX_EPISODES = 10_000_000


class EvaluationError(LkgymError):
    """Some episodes failed. `table` holds those that finished, and `failures` the records of the rest."""

    def __init__(self, table: pd.DataFrame, failures: list[Record]) -> None:
        self.table, self.failures = table, failures
        first = {(record.agent, record.error): record for record in reversed(failures)}
        lines = [f"{len(failures)} of {len(failures) + len(table)} episodes failed."]
        for (agent, error), count in Counter((r.agent, r.error) for r in failures).most_common(5):
            record, more = first[agent, error], f" and {count - 1} more" if count > 1 else ""
            lines.append(f"  {agent} on {record.instance}, seed {record.seed}{more}: {error}")
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.table, self.failures)


@dataclass(frozen=True)
class Experiment:
    """What to run. These defaults are those of `evaluate` and of the command line."""

    agents: Any
    problem: Any = "jsp"
    instances: Any = "test"
    seeds: Any = 3
    train_instances: Any = "train"
    workers: Any = None  # all cores
    shard: Any = 0
    shards: Any = 1
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True)
class Destination:
    """Where a run is stored."""

    folder: Path
    resume: bool = False
    models: Path | None = None  # shared by the jobs of a sweep; otherwise inside the folder
    launch: str = ""
    overrides: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # name -> text, to write once the folder is ours


def evaluate(
    agents: Any,
    env: Any = Experiment.problem,
    *,
    instances: Any = Experiment.instances,
    seeds: int | Iterable[int] = Experiment.seeds,
    train_instances: Any = Experiment.train_instances,
    workers: int | None = None,
    output: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run agents on the same instances and seeds, and return a table with a row an episode.

    `agents` is one agent, a list, or a mapping from labels to agents. `env` is a Gymnasium id, a problem or
    its name, and `settings` are the environment's. `output` names a new run folder and `resume` an
    unfinished one. If any episode fails, the `EvaluationError` carries the table of the others.
    """
    if "action" in settings:
        raise InputError("Each agent says which action form it speaks: set its `action` attribute.")
    folder = named_folder(output, resume)
    if folder and resume and not (folder / "models").is_dir():  # a run stopped in training has only that
        store.read_manifest(folder)  # a mistyped folder must not begin a new run
    destination = Destination(folder, bool(resume)) if folder else None
    given = given_settings(evaluate, settings)
    experiment = Experiment(agents, env, instances, seeds, train_instances, workers, settings=given)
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
    problem = get_problem(experiment.problem)
    common = experiment.settings.resolved(problem)
    settings = replace(experiment.settings, portfolio=common.portfolio)
    seeds = _seeds(experiment.seeds)
    shard, shards = require_shard(experiment.shard, experiment.shards)
    agents = make_agents(experiment.agents, common.portfolio.names)
    players = [make_player(label, agent, problem, settings) for label, agent in agents.items()]
    instances = resolve(experiment.instances, problem)
    if (count := len(players) * len(instances) * len(seeds)) > MAX_EPISODES:
        raise InputError(f"That is {count:,} episodes, and a run may have {MAX_EPISODES:,}.")
    for player in players:
        _require_ready(player, instances, show)
    plan = replace(_manifest(problem, common, instances, seeds), shard=shard, shards=shards)

    with ExitStack() as stack:
        runner = stack.enter_context(Runner(experiment.workers))
        old = destination and stack.enter_context(
            claimed(destination.folder, destination.resume, destination.launch)
        )
        if destination and not old:
            _begin(destination)
        if destination and old:  # the agents are compared later, but a refusal should not wait for training
            require_same_run(destination.folder, replace(old, agents=[]), plan)
        compile_members(problem, instances[0], common.portfolio, show)
        if fitted := {player.label for player in players if needs_fit(player.agent)}:
            trainer = Trainer(problem, settings, experiment.train_instances, instances, runner, show)
            models = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            if destination:
                models = destination.models or destination.folder / "models"
            players = [trainer.fitted(p, models) if p.label in fitted else p for p in players]
        manifest = replace(plan, agents=[_entry(player) for player in players])
        if destination:
            manifest = replace(manifest, launch=destination.launch, overrides=destination.overrides)
            for player, entry in zip(players, manifest.agents, strict=True):
                if player.label in fitted:
                    model = vars(player.agent)["model_folder"]
                    entry.model = Path(os.path.relpath(model, destination.folder)).as_posix()
                    console(show).print(f"The model of {player.label}: {os.path.relpath(model)}")
            if old:
                require_same_run(destination.folder, old, manifest)
            store.write_manifest(destination.folder, manifest)
            _write_files(destination)
        # Seed by seed, so that a run cut short still has every agent on the same instances.
        tasks = [Task(player, one, seed) for seed in seeds for one in instances for player in players]
        tasks = [task for task in tasks if shards == 1 or _place(task) % shards == shard]
        return _collect(tasks, manifest, runner, destination.folder if destination else None, show)


def require_shard(shard: Any, shards: Any) -> tuple[int, int]:
    shards = require_integer("shards", shards, 1, 100_000)
    return require_integer("shard", shard, 0, shards - 1), shards


def _require_ready(player: Player, instances: Sequence[Instance], show: bool) -> None:
    if _is_built_in(player) and not needs_fit(player.agent):
        fresh_agent(player, 0)  # a wrong member's name is one message, not a failure in every episode
    if needs_fit(player.agent) and hasattr(player.agent, "check_ready"):
        player.agent.check_ready()
    if card := card_of(player.agent):
        require_unseen(instances, card.instances, f"of {player.label!r}. Choose other instances")
        console(show).print(f"{player.label} plays a saved model, so it is not fitted.")


def _begin(destination: Destination) -> None:
    """Write the command before the plan, so that a run that is stopped while it fits can be resumed."""
    folder, names = destination.folder, list(destination.files)
    begun = all((folder / name).exists() for name in names)  # by such a run, which may also begin anew
    require_free(folder, [] if begun else names)
    _write_files(destination)


def _collect(
    tasks: list[Task], manifest: store.Manifest, runner: Runner, folder: Path | None, show: bool
) -> pd.DataFrame:
    planned = {(task.player.label, task.key): task for task in tasks}
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    failures: list[Record] = []
    best: Record | None = None  # on the first instance, for the picture

    def keep(record: Record) -> None:
        nonlocal best
        task = planned[record.agent, record.key]
        rows[record.agent, record.key] = episode_row(record, manifest) | {"instance": task.instance.label}
        if task.instance is tasks[0].instance and (
            not best or (record.cost, record.key) < (best.cost, best.key)
        ):
            best = record

    for record in store.read_episodes(folder) if folder else ():
        if record.error is None and (record.agent, record.key) in planned:
            keep(record)
    missing = _with_audits([task for name, task in planned.items() if name not in rows])
    try:
        with counting("Episodes", len(missing), show) as advance:
            for record in runner.run(missing):
                if folder:
                    store.append_episode(folder, record)
                if record.error is None:
                    keep(record)
                else:
                    failures.append(record)
                advance()
    finally:
        table = episode_table(rows.values(), manifest)
        if folder:
            write_csv(table, folder / store.RESULTS)
    if folder and best:
        save_picture(folder, tasks[0].player.problem, tasks[0].instance, best)
    if failures:
        raise EvaluationError(table, failures)
    return table


def _place(task: Task) -> int:
    """The same in every shard, and still the same when the run gains seeds or agents."""
    return int(digest(task.player.label, task.instance.digest, task.seed), 16)


def _write_files(destination: Destination) -> None:
    for name, text in destination.files.items():
        replace_file(destination.folder / name, text)


def _with_audits(tasks: list[Task]) -> list[Task]:
    """Audit the first few episodes of each user's policy: the very first may be over in one step."""
    audited: Counter[str] = Counter()
    for place, task in enumerate(tasks):
        if audited[task.player.label] < 3 and not _is_built_in(task.player):
            audited[task.player.label] += 1
            tasks[place] = replace(task, audit=True)
    return tasks


def _is_built_in(player: Player) -> bool:
    kind = type(player.agent)
    return kind is not FunctionAgent and kind.__module__.startswith("lkgym.agents.")


def _seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):
        return list(range(require_integer("seeds", seeds, 1, MAX_EPISODES)))
    listed = sorted({require_integer("A seed", seed, 0, MAX_SEED) for seed in seeds})
    if not listed:
        raise InputError("The list of seeds is empty.")
    return listed


def _entry(player: Player) -> store.AgentEntry:
    agent, own = player.agent, player.settings
    return store.AgentEntry(
        player.label,
        player.agent_id,
        player.identity,
        own.action,
        own.slices,
        own.sharing,
        agent.member or own.portfolio.names[0] if type(agent) is Single else None,
        caveat=player.caveat,
        curve=card.curve if (card := card_of(agent)) else {},
    )


def _manifest(
    problem: Problem, common: Settings, instances: Sequence[Instance], seeds: list[int]
) -> store.Manifest:
    """Without the agents, whose identities are known only once they are fitted."""
    portfolio = common.portfolio
    return store.Manifest(
        problem=problem.name,
        revision=revision(problem),
        maximise=problem.maximise,
        portfolio=portfolio.name,
        portfolio_digest=portfolio.digest,
        members=list(portfolio.names),
        budget=common.budget,
        clock=common.clock,
        slices=common.slices,
        sharing=common.sharing,
        agents=[],
        instances={instance.digest: instance.label for instance in instances},
        seeds=seeds,
        versions=store.versions(),
    )
