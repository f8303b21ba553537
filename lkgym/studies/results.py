"""What a study has stored, with its shards joined."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lkgym.core.record import Record
from lkgym.errors import InputError
from lkgym.experiment import store
from lkgym.experiment.report.folders import STUDY, comparable_runs, in_order
from lkgym.experiment.report.section import Section
from lkgym.experiment.statistics.cautions import some
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.studies.job import identity, read_study, shared_folder


@dataclass(frozen=True)
class Results:
    config: dict[str, Any]
    shards: list[Path]  # the run folders

    def folders(self, stage: str) -> list[Path]:
        """One for each shard that has begun the stage, or the one that they share."""
        homes = [*self.shards, *(shared_folder(shard, self.config) for shard in self.shards)]
        found = [home / stage for home in dict.fromkeys(homes) if (home / stage).is_dir()]
        if not found:
            raise InputError(f"The stage {stage} has not begun. Go on with resume={self.shards[0]}.")
        return found

    def section(self, *stages: str) -> Section:
        """The episodes of these stages, which must share the problem, portfolio, budget and clock."""
        groups = comparable_runs([folder for stage in stages for folder in self.folders(stage)])
        if len(groups) > 1:
            raise InputError(f"The runs of {', '.join(stages)} differ in their portfolio or solver revision.")
        return Section(groups[0])

    def records(self, stage: str) -> Iterator[Record]:
        """The finished episodes with their traces, one at a time. Copied shards may repeat some."""
        for folder in self.folders(stage):
            yield from (record for record in store.read_episodes(folder) if record.error is None)

    def gaps(self, *sections: Section) -> list[str]:
        """Notes on the shards and episodes that a report lacks."""
        notes = [section.tally() for section in sections if section.episodes.gaps]
        present = {read_study(folder)["config"]["shard"] for folder in self.shards}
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


def find_studies(folders: list[Path]) -> list[Results]:
    """The studies at or below the folders."""
    found: dict[str, Results] = {}
    for path in in_order(file.parent for folder in folders for file in folder.rglob(STUDY)):
        config = read_study(path)["config"]
        found.setdefault(identity(config), Results(config, [])).shards.append(path)
    return list(found.values())
