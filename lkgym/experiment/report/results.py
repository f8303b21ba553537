"""What a study has stored, with its shards joined."""

import importlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lkgym.core.record import Record
from lkgym.errors import InputError, require_choice
from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.folders import SHARED, Runs, comparable
from lkgym.experiment.report.section import Section
from lkgym.experiment.statistics.cautions import some
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.hashing import digest
from lkgym.store.episodes import read_episodes
from lkgym.store.plan import DESIGN, plan_file, read_plan

EXPERIMENTS = ("carchrae_beck", "gunawan", "headroom")  # the modules of lkgym.studies


@dataclass(frozen=True)
class Results:
    study: str
    config: dict[str, Any]
    shards: Runs

    @property
    def folder(self) -> Path:
        return next(iter(self.shards))

    def findings(self) -> Findings:
        """From the study's own module. It is one of lkgym's, whatever a stored file names."""
        name = require_choice("study", self.study, (DESIGN, *EXPERIMENTS))
        module = importlib.import_module("lkgym.design.replay" if name == DESIGN else f"lkgym.studies.{name}")
        return module.report(self)

    def runs(self, stage: str) -> Runs:
        """One for each shard that has begun the stage, or the one that they share."""
        homes = [*self.shards, *(shared_folder(shard, self.config) for shard in self.shards)]
        found = {home / stage: read_plan(home / stage) for home in homes if plan_file(home / stage)}
        if not found:
            raise InputError(f"The stage {stage} has not begun. Go on with resume={self.folder}.")
        return found

    def section(self, *stages: str) -> Section:
        """The episodes of these stages, which must share the problem, portfolio, budget and clock."""
        runs = {path: plan for stage in stages for path, plan in self.runs(stage).items() if plan.tasks}
        if not runs:
            raise InputError(f"The stage {stages[0]} has no episode yet. Go on with resume={self.folder}.")
        if len(comparable(runs)) > 1:
            raise InputError(f"The runs of {', '.join(stages)} differ in their portfolio or solver revision.")
        return Section(runs, pools_seeds=False)  # a study asks about the agents that it names

    def records(self, stage: str) -> Iterator[Record]:
        """The finished episodes with their traces, one at a time. Copied shards may repeat some."""
        for folder, plan in self.runs(stage).items():
            for record in read_episodes(folder):
                if record.error is None and plan.holds(record.slot, record.key):
                    yield record

    def gaps(self, *sections: Section) -> list[str]:
        """Notes on the shards and episodes that a report lacks."""
        notes = [section.tally() for section in sections if section.episodes.gaps]
        present = {plan.shard for plan in self.shards.values()}
        if absent := [str(shard) for shard in range(self.config["shards"]) if shard not in present]:
            notes.append(f"These shards are not here: {some(absent)}.")
        return notes


def ranked(section: Section) -> Comparison:
    """The section's comparison, which every agent of its plan must be part of."""
    comparison = section.comparison
    if comparison is None or len(comparison.pairing.agents) < len(section.episodes.contestants):
        raise InputError(
            f"No instance and seed of {next(iter(section.runs))} was finished by every agent. "
            f"{section.tally()} Go on with resume=, or join all the shards."
        )
    return comparison


def study_results(studies: Runs) -> list[Results]:
    """The shards of one study differ only in their numbers."""
    found: dict[Any, Results] = {}
    for path, plan in studies.items():
        key = path if plan.study == DESIGN else _identity(plan.config)
        found.setdefault(key, Results(str(plan.study), plan.config, {})).shards[path] = plan
    return list(found.values())


def shared_folder(folder: Path, config: Mapping[str, Any]) -> Path:
    """What shards share depends neither on the seeds nor on the groups, which a resumed study may add to."""
    study = {key: value for key, value in config["study"].items() if key != "groups"}
    return folder.parent / SHARED / _identity({**config, "seeds": None, "study": study})[:12]


def _identity(config: Mapping[str, Any]) -> str:
    kept = {key: value for key, value in config.items() if key not in ("shard", "workers")}
    return digest(json.dumps(kept, sort_keys=True))
