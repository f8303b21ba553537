"""Running a study: its stages are folders below the run folder."""

import importlib
import json
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock
lazy import pandas as pd

from lkgym import studies
from lkgym.catalog.problems import get_problem
from lkgym.errors import InputError, require_choice
from lkgym.experiment import store
from lkgym.experiment.evaluation import Destination, Experiment, require_shard, run_experiment
from lkgym.experiment.keys import experiment_of
from lkgym.experiment.report.folders import STUDY, already_begun, require_free
from lkgym.experiment.run_folder import claimed
from lkgym.files.versioned import stored
from lkgym.files.writing import replace_file, writing
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve
from lkgym.play.display import console
from lkgym.play.spec import ALL_SINGLES, is_labelled
from lkgym.training.fitting import require_apart

STUDY_VERSION = 1
_FRAMEWORK = ("findings", "job", "report", "results")


@dataclass(frozen=True)
class StudyJob:
    config: dict[str, Any]  # every key of the command, resolved. The study's own are under "study".
    destination: Destination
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

    def shard(self) -> tuple[int, int]:
        """This job's shard, and the number of shards."""
        return require_shard(self.config["shard"], self.config["shards"])

    def stage(self, name: str) -> Destination:
        """A folder of this job's own, to go on in. All stages share fitted models."""
        own = self.destination
        return replace(own, folder=own.folder / name, resume=True, models=self._models, files={})

    def play(self, name: str, agents: Any, **changes: Any) -> pd.DataFrame:
        """Run the stage `name`, and return this shard's episodes."""
        console(self.show).print(f"Stage: {name}")
        return run_experiment(self.experiment(agents, **changes), self.stage(name), self.show)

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
        destination = self.stage(name)
        if self.destination.models and self.config["shards"] != 1:
            destination = replace(
                destination, folder=shared_folder(self.destination.folder, self.config) / name
            )
        with writing(destination.folder):
            destination.folder.mkdir(parents=True, exist_ok=True)
        console(self.show).print(f"Stage: {name}")
        with FileLock(destination.folder / ".turn"):
            yield destination

    @property
    def _models(self) -> Path:
        return self.destination.models or self.destination.folder / "models"


def run_study(config: dict[str, Any], destination: Destination, show: bool = False) -> None:
    module, folder = study_module(config), destination.folder
    with claimed(folder, False, ""):  # which refuses the folder of a plain run
        if (folder / STUDY).exists():
            old = read_study(folder)
            if not (destination.resume or (destination.launch and old["launch"] == destination.launch)):
                raise already_begun(folder)
            if (began := old["config"]["study"]["name"]) != config["study"]["name"]:
                raise InputError(f"Cannot resume {folder} as another study: it began as {began}.")
        else:
            require_free(folder, destination.files)
        record = {"version": STUDY_VERSION, "launch": destination.launch, "config": config}
        files = {STUDY: json.dumps(record, indent=1), **destination.files}
        before = {name: (folder / name).read_bytes() for name in files if (folder / name).exists()}
        for name, text in files.items():
            replace_file(folder / name, text)
        plans = _plans(folder)
        try:
            module.run(StudyJob(config, destination, show))
        except InputError:
            # A refused key must not stay in the command that `resume=` repeats, unless a stage took others.
            for name, content in before.items() if _plans(folder) == plans else ():
                replace_file(folder / name, content)
            if not before and not store.find_runs(folder) and not any(folder.rglob(store.EPISODES)):
                for name in files:
                    (folder / name).unlink()
            raise


def _plans(folder: Path) -> list[tuple[Any, ...]]:
    """What each stage has taken on, and will not let a resumed run drop."""
    manifests = map(store.read_manifest, store.find_runs(folder))
    return [(each.seeds, each.instances, [entry.label for entry in each.agents]) for each in manifests]


def listed(agents: Any) -> list[Any]:
    """The value of `agents=` as a list, to join to a study's own agents, among which are the singles."""
    if is_labelled(agents):
        return [
            {**(spec if isinstance(spec, Mapping) else {"name": str(spec)}), "label": str(label)}
            for label, spec in agents.items()
            if spec != ALL_SINGLES
        ]
    return [spec for spec in (agents if isinstance(agents, list) else [agents]) if spec != ALL_SINGLES]


def study_module(config: Mapping[str, Any]) -> Any:
    """Only lkgym's own modules, since the name may come from a stored file."""
    names = [
        module.name for module in pkgutil.iter_modules(studies.__path__) if module.name not in _FRAMEWORK
    ]
    name = config["study"].get("name") if isinstance(config["study"], Mapping) else None
    return importlib.import_module(f"{studies.__name__}.{require_choice('study', name, names)}")


def read_study(folder: Path) -> dict[str, Any]:
    with stored(folder / STUDY, STUDY_VERSION, "the plan of a study") as fields:
        config = fields["config"]
        _ = fields["launch"], config["study"]["name"], range(config["shard"], config["shards"])
        return fields


def identity(config: Mapping[str, Any]) -> str:
    """The same for all shards of one study."""
    kept = {key: value for key, value in config.items() if key not in ("shard", "workers")}
    return digest(json.dumps(kept, sort_keys=True))


def shared_folder(folder: Path, config: Mapping[str, Any]) -> Path:
    """What shards share depends neither on the seeds nor on the groups, which a resumed study may add to."""
    study = {key: value for key, value in config["study"].items() if key != "groups"}
    with_groups, without = (
        folder.parent / "shared" / identity({**config, "seeds": None, "study": keys})[:12]
        for keys in (config["study"], study)
    )
    return with_groups if with_groups.is_dir() else without  # some stored sweeps have the groups in the name
