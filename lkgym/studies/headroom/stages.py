"""The runs behind the headroom report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lkgym.agents.single import Single
from lkgym.catalog.problems import get_problem
from lkgym.core.clock import TICKS
from lkgym.core.instance import Instance
from lkgym.core.record import Record
from lkgym.errors import require_integer
from lkgym.experiment import store
from lkgym.files.writing import writing
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve
from lkgym.play.display import counting
from lkgym.play.playing import make_player
from lkgym.play.runner import Runner
from lkgym.play.spec import ALL_SINGLES
from lkgym.studies.headroom.look_ahead import LookAhead
from lkgym.studies.job import StudyJob, listed

TRAIN, TEST, AHEAD = "train", "test", "look-ahead"
LABEL = "look-ahead (not fair)"


def run(job: StudyJob) -> None:
    own, experiment = job.own_keys("phases", "train_seeds", "episodes"), job.experiment(None)
    phases = require_integer("study.phases", own["phases"], 2, 1000)
    seeds = require_integer("study.train_seeds", own["train_seeds"], 1, 1000)
    shard, shards = job.shard()
    problem = get_problem(experiment.problem)
    job.require_control()
    # Shards divide the instances, since the look-ahead starts from all the episodes on one.
    if instances := resolve(experiment.instances, problem)[shard::shards]:
        agents = [_trained_for(spec, own["episodes"]) for spec in listed(job.config["agents"])]
        job.play(TEST, [ALL_SINGLES, *agents], instances=instances, shard=0, shards=1)
        _look_ahead(job, instances, phases)
    job.play(TRAIN, ALL_SINGLES, instances=experiment.train_instances, seeds=seeds)


def _trained_for(spec: Any, episodes: Any) -> Any:
    if spec != "schedule" or episodes is None:
        return spec
    return {"name": spec, "label": spec, "episodes": episodes}


def _look_ahead(job: StudyJob, instances: list[Instance], phases: int) -> None:
    """Improve on the best episode of each instance and seed. The first failure ends the stage."""
    source, folder, experiment = job.stage(TEST).folder, job.stage(AHEAD).folder, job.experiment(None)
    manifest, problem = store.read_manifest(source), get_problem(experiment.problem)
    # With other agents to start from it is another reference, whose episodes have other keys.
    agent_id = digest(AHEAD, phases, sorted(entry.identity for entry in manifest.agents))
    player = make_player(LABEL, Single(), problem, experiment.settings, agent_id)
    sharing = {entry.label: entry.sharing for entry in manifest.agents}
    by_digest = {instance.digest: instance for instance in instances}
    tasks, known = {}, {}
    for record in _best_episodes(source):
        task = LookAhead(
            replace(player, settings=replace(player.settings, sharing=sharing[record.agent])),
            by_digest[record.digest],
            record.seed,
            plan=[
                (m, round(end * TICKS)) for m, end in zip(record.slice_member, record.slice_end, strict=True)
            ],
            cost=record.trace_cost[-1],
            phases=phases,
        )
        tasks[task.key], known[task.key] = task, replace(record, key=task.key, agent=LABEL)

    entry = store.AgentEntry(LABEL, agent_id, player.identity, "select", manifest.slices, manifest.sharing)
    with writing(folder):
        folder.mkdir(exist_ok=True)
    store.write_manifest(folder, replace(manifest, agents=[entry]))
    done = {record.key for record in store.read_episodes(folder) if record.error is None}
    missing = []
    for key, task in tasks.items():
        if key in done:
            continue
        if known[key].optimal or not task.plan:
            store.append_episode(folder, known[key])
        else:
            missing.append(task)
    with Runner(experiment.workers) as runner, counting("Look-ahead", len(missing), job.show) as advance:
        for record in runner.run(missing):
            if record.error is not None:
                store.append_episode(folder, record)
                return
            improved = record.trace_cost[-1] < tasks[record.key].cost
            store.append_episode(folder, record if improved else known[record.key])
            advance()


def _best_episodes(folder: Path) -> list[Record]:
    best: dict[tuple[int, str], Record] = {}
    for record in store.read_episodes(folder):
        if record.error is None:
            run = record.seed, record.digest
            best[run] = min(record, best.get(run, record), key=lambda each: (each.cost, each.agent))
    return [best[run] for run in sorted(best)]
