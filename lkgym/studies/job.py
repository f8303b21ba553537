"""Running a study: its stages are run folders below its own."""

import importlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
lazy import pandas as pd

from lkgym.catalog.problems import get_problem
from lkgym.core.drawing import DRAWN
from lkgym.env.tasks import one_budget
from lkgym.errors import InputError, require_choice
from lkgym.experiment.evaluation import Experiment, require_shard, run_experiment
from lkgym.experiment.keys import experiment_of
from lkgym.experiment.outcome import FILES
from lkgym.experiment.stage import Stage
from lkgym.files.writing import make_folder
from lkgym.instances.catalog import resolve
from lkgym.play.display import console
from lkgym.play.parsing import ALL_SINGLES, labelled
from lkgym.play.runner import Runner
from lkgym.store.folder import Destination, RunFolder, claimed
from lkgym.training.fitting import require_apart
lazy from lkgym.experiment.report.results import EXPERIMENTS, shared_folder


@dataclass(frozen=True)
class StudyJob:
    config: dict[str, Any]  # every key of the command, resolved. The study's own are under "study".
    folder: RunFolder
    show: bool = False

    def experiment(self, agents: Any, **changes: Any) -> Experiment:
        """These agents under the job's keys, such as `instances` and `budget`, or else under `changes`."""
        return experiment_of(agents, self.config | changes)

    def own_keys(self, *known: str) -> dict[str, Any]:
        """The keys under "study", with None for an absent one. Any other than these is refused."""
        given = self.config["study"]
        for key in given:
            require_choice("key of the study", key, ("name", *known))
        return {key: given.get(key) for key in known}

    def play(self, name: str, agents: Any, **changes: Any) -> pd.DataFrame:
        """Run the stage `name`, in which every agent plays every task, and return this shard's episodes."""
        return run_experiment(self.experiment(agents, **changes), self._begun(name), self.show)

    @contextmanager
    def stage(self, name: str) -> Iterator[Stage]:
        """A stage whose episodes the study chooses itself."""
        with Runner(self.config["workers"]) as runner, claimed(self._begun(name), writes=FILES) as folder:
            yield Stage(folder, runner)

    def require_control(self) -> None:
        """Refuse a portfolio with nothing to choose from, and training instances among the evaluated ones."""
        experiment = self.experiment(None)
        problem = get_problem(experiment.problem)
        settings = experiment.settings.resolved(problem)
        if len(settings.portfolio.members) < 2:
            raise InputError("The portfolio has one member, so control has nothing to choose.")
        if settings.slices < 2:
            raise InputError("With one slice, control has nothing to share out. Give slices=2 or more.")
        require_apart(resolve(experiment.train_instances, problem), resolve(experiment.instances, problem))

    @contextmanager
    def once(self, name: str) -> Iterator[Destination]:
        """A stage that every shard needs whole. The shards of a sweep share its folder, one at a time."""
        is_shared = self.folder.destination.models and self.folder.plan.shards != 1
        destination = self._begun(name, shared_folder(self.folder.path, self.config) if is_shared else None)
        with FileLock(make_folder(destination.folder) / ".lkgym.turn"):
            yield destination

    def _begun(self, name: str, home: Path | None = None) -> Destination:
        console(self.show).print(f"Stage: {name}")
        return self.folder.stage(name, home)


def run_study(config: dict[str, Any], destination: Destination, show: bool = False) -> None:
    given = config["study"].get("name") if isinstance(config["study"], Mapping) else None
    name = require_choice("study", given, EXPERIMENTS)
    one_budget(config["budget"])
    if str(config["portfolio"]).startswith(DRAWN):
        raise InputError("An experiment studies the members of one portfolio, so that cannot be drawn.")
    shard, shards = require_shard(config["shard"], config["shards"])
    with claimed(destination, name, config=config, shard=shard, shards=shards) as folder:
        importlib.import_module(f"lkgym.studies.{name}").run(StudyJob(config, folder, show))


def listed(agents: Any) -> list[Any]:
    """The value of `agents=` as a list, to join to a study's own agents, among which are the singles."""
    return [
        agent
        if label is None
        else {**(agent if isinstance(agent, Mapping) else {"name": agent}), "label": label}
        for label, agent in labelled(agents)
        if agent != ALL_SINGLES
    ]
