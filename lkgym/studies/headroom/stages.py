"""The runs behind the headroom report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lkgym.agents.single import Single
from lkgym.catalog.problems import get_problem
from lkgym.core.instance import Instance
from lkgym.core.record import Record
from lkgym.errors import require_integer
from lkgym.experiment.planning import plan_of
from lkgym.instances.catalog import resolve
from lkgym.play.parsing import ALL_SINGLES
from lkgym.play.player import Player
from lkgym.play.spec import AgentSpec
from lkgym.store.episodes import read_episodes
from lkgym.store.plan import Plan, read_plan
from lkgym.studies.headroom.look_ahead import LookAhead
from lkgym.studies.job import StudyJob, listed

TRAIN, TEST, AHEAD = "train", "test", "look-ahead"
LABEL = "look-ahead (not fair)"
RANDOM, EXPERT = "simple_random", "expert"


def run(job: StudyJob) -> None:
    own, experiment = job.own_keys("phases", "train_seeds", "episodes"), job.experiment(None)
    phases = require_integer("study.phases", own["phases"], 2, 1000)
    seeds = require_integer("study.train_seeds", own["train_seeds"], 1, 1000)
    shard, shards = job.folder.plan.shard, job.folder.plan.shards
    problem = get_problem(experiment.problem)
    job.require_control()
    # Shards divide the instances, since the look-ahead starts from all the episodes on one.
    if instances := resolve(experiment.instances, problem)[shard::shards]:
        agents = [_trained_for(spec, own["episodes"]) for spec in listed(job.config["agents"])]
        if experiment.settings.resolved(problem).portfolio.expert:
            agents += [name for name in (RANDOM, EXPERT) if name not in map(_label, agents)]
        job.play(TEST, [ALL_SINGLES, *agents], instances=instances, shard=0, shards=1)
        _look_ahead(job, instances, phases)
    job.play(TRAIN, ALL_SINGLES, instances=experiment.train_instances, seeds=seeds)


def _label(spec: Any) -> Any:
    return spec.get("label", spec.get("name")) if isinstance(spec, Mapping) else spec


def _trained_for(spec: Any, episodes: Any) -> Any:
    if spec != "schedule" or episodes is None:
        return spec
    return {"name": spec, "label": spec, "episodes": episodes}


def _look_ahead(job: StudyJob, instances: list[Instance], phases: int) -> None:
    """Improve on the best episode of each instance and seed. The first failure ends the stage."""
    source, experiment = job.folder.path / TEST, job.experiment(None)
    tested = read_plan(source)
    # With other agents to start from it is another reference, whose episodes have other keys.
    spec = AgentSpec(LABEL, Single(), Single, (AHEAD, phases, sorted(one.identity for one in tested.agents)))
    player = Player.of(spec, get_problem(experiment.problem), experiment.settings)
    by_digest = {instance.digest: instance for instance in instances}
    episodes = [
        LookAhead(
            player,
            by_digest[record.digest],
            record.seed,
            start=record,
            sharing=tested.entries[record.agent].sharing,
            phases=phases,
        )
        for record in _best_episodes(source)
    ]
    plan = plan_of(episodes, Plan())
    plan.agents[0].member = None
    with job.stage(AHEAD) as stage:
        assert stage.folder
        stage.folder.save(plan)  # in place of any earlier one
        for record in stage.play(plan, episodes, "Look-ahead" if job.show else None):
            if record.error is not None:
                break


def _best_episodes(folder: Path) -> list[Record]:
    best: dict[tuple[int, str], Record] = {}
    for record in read_episodes(folder):
        # The expert has no slices to follow. Nor has an episode that ended with its first solution.
        if record.error is None and (record.slice_member or record.cost == record.initial_cost):
            run = record.seed, record.digest
            best[run] = min(record, best.get(run, record), key=_merit)
    return [best[run] for run in sorted(best)]


def _merit(record: Record) -> tuple[Any, ...]:
    return record.cost, not record.slice_member, record.agent
