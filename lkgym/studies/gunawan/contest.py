"""A contest's folder: `contest.json` lists the planned episodes, and `episodes.jsonl` gains a line for each.

It is not a run folder, because each method has a portfolio of its own and each instance a budget.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from lkgym.errors import InputError, SolverError
from lkgym.experiment import store
from lkgym.files.versioned import stored
from lkgym.files.writing import replace_file, writing
from lkgym.play.display import counting
from lkgym.play.playing import Task
from lkgym.play.runner import Runner

PLAN, FORMAT_VERSION = "contest.json", 1


@dataclass(frozen=True)
class Contest:
    test: dict[str, int]  # each test instance's digest and size. All others are training instances.
    keys: list[str]  # of the episodes of all shards


def read_contest(folder: Path) -> Contest:
    with stored(folder / PLAN, FORMAT_VERSION, "the plan of a contest") as fields:
        return Contest(dict(fields["test"]), list(fields["keys"]))


def write_contest(folder: Path, contest: Contest) -> None:
    """A resumed contest may gain seeds and instances, but lose no episode that it has planned."""
    if (folder / PLAN).exists():
        old = read_contest(folder)
        if not (set(old.keys) <= set(contest.keys) and old.test.keys() <= contest.test.keys()):
            raise InputError(
                f"Cannot resume {folder}: its portfolios, settings, instances or seeds have changed."
            )
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    replace_file(folder / PLAN, json.dumps({"version": FORMAT_VERSION, **asdict(contest)}))


def play_missing(folder: Path, tasks: list[Task], runner: Runner, show: bool) -> None:
    finished = {record.key for record in store.read_episodes(folder) if record.error is None}
    missing = [task for task in tasks if task.key not in finished]
    with counting("Episodes", len(missing), show) as advance:
        for record in runner.run(missing):
            store.append_episode(folder, record)
            if record.error is not None:
                raise SolverError(
                    f"{record.agent} on {record.instance}, seed {record.seed}, failed: {record.error}"
                )
            advance()
