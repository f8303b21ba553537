"""Format version 1, which had a kind of plan for each kind of folder, and no list of lkgym's own files."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

from lkgym.files.owned import CHECKSUMS, adopt
from lkgym.files.versioned import Fields
from lkgym.hashing import digest
from lkgym.store.episodes import EPISODES, read_episodes

_RELEASE = {"versions": {"lkgym": "0.1.0"}}


def plan_file(folder: Path) -> Path | None:
    """What stood for run.json in a study, a design, a contest, a sweep, and a design's trials."""
    names = ["study.json", "design.json", "contest.json"]
    names += ["command.json"] if (folder / "multirun.yaml").exists() else []
    names += ["../design.json"] if folder.name == "trials" and (folder / EPISODES).exists() else []
    return next((folder / name for name in names if (folder / name).is_file()), None)


def upgrade(folder: Path, file: str) -> Callable[[Fields], Fields]:
    """What turns the fields of this file into those of today's plan."""
    if file == "design.json":
        return _design if (folder / file).exists() else partial(_trials, folder)
    if file == "contest.json":
        return partial(_contest, folder)
    return {"run.json": _run, "study.json": _study, "command.json": _sweep}[file]


def _run(old: Fields) -> Fields:
    key, seeds = old.pop("portfolio_digest"), old.pop("seeds")
    labels = [one["label"] for one in old["agents"]]
    task = {"portfolio": key, "budget": old.pop("budget"), "agents": labels, "seeds": seeds}
    portfolio = {"name": old.pop("portfolio"), "members": old.pop("members")}
    identities = [one["identity"] for one in old["agents"]]
    return old | {
        "portfolios": {key: portfolio},
        "tasks": [{"instance": instance, **task} for instance in old["instances"]],
        "inherited": [digest(*slot) for slot in product(identities, old["instances"], seeds)],
    }


def _study(old: Fields) -> Fields:
    config = old["config"]
    shards = {"shard": config["shard"], "shards": config["shards"]}
    return {"study": config["study"]["name"], "config": config, "launch": old["launch"], **shards, **_RELEASE}


def _sweep(old: Fields) -> Fields:
    return {"study": "sweep", **_RELEASE}


def _design(old: Fields) -> Fields:
    plan = dict(old["plan"])
    config = {"revision": plan.pop("solver revision"), "fixed": plan | {"solver": plan["solver"][0]}}
    return {"study": "design", "config": config | old.get("script", {}), "launch": old["launch"], **_RELEASE}


def _trials(folder: Path, design: Fields) -> Fields:
    plan = design["plan"]
    return _from_episodes(folder, plan["problem"], plan["solver revision"], plan["clock"])


def _contest(folder: Path, old: Fields) -> Fields:
    config: Fields = {"problem": "", "clock": "", "shard": 0, "shards": 1}
    with suppress(OSError):  # a contest may have been copied without its study
        config = json.loads((folder.parent / "study.json").read_bytes())["config"]
    plan = _from_episodes(folder, config["problem"], "1", config["clock"])
    shards = {"shard": config["shard"], "shards": config["shards"]}
    return plan | shards | {"config": {"test": old["test"]}, "inherited": old["keys"]}


def _from_episodes(folder: Path, problem: str, revision: str, clock: str) -> Fields:
    """These folders recorded no tasks, so they plan what they hold, each agent on a portfolio of its own."""
    plan: Fields = {"problem": problem, "revision": revision, "clock": clock, **_RELEASE}
    instances, portfolios, keys = {}, {}, []
    tasks: dict[tuple[str, str], set[int]] = {}
    for record in read_episodes(folder):
        if record.error is None:
            members = [f"member_{number}" for number, _ in enumerate(record.member_time, 1)]
            instances[record.digest] = record.instance
            portfolios[record.agent] = {"name": record.agent, "members": members}
            tasks.setdefault((record.agent, record.digest), set()).add(record.seed)
            keys.append(record.key)
    unknown = {"agent_id": "", "identity": "", "action": "select", "slices": 0, "sharing": ""}
    return plan | {
        "instances": instances,
        "portfolios": portfolios,
        "agents": [{"label": label, **unknown} for label in portfolios],
        "tasks": [
            {
                "instance": instance,
                "portfolio": label,
                "budget": None,
                "agents": [label],
                "seeds": sorted(seeds),
            }
            for (label, instance), seeds in tasks.items()
        ],
        "inherited": keys,
    }


def adopt_files(folder: Path) -> None:
    """List the files that version 1 wrote, which are known by how they begin."""
    if not (folder / CHECKSUMS).exists():
        adopt(folder, _written(folder))


def _written(folder: Path) -> Iterator[str]:
    def holds(name: str, mark: str = "") -> bool:
        with suppress(OSError), (folder / name).open("rb") as file:
            return mark.encode() in file.read(500)
        return False

    if holds("report.html", '<meta name="generator" content="lkgym'):
        yield "report.html"
    with suppress(OSError, ValueError, TypeError):
        yield from (f"report/{name}" for name in json.loads((folder / "report/.files.json").read_bytes()))
    if holds("command.json", '{"version": 1, "application": '):
        yield "command.json"
        yield "multirun.yaml" if holds("command.json", '"sweep": true') else "config.yaml"
    if holds("error.txt", f"Job {folder.name} ("):
        yield "error.txt"
    if (folder / EPISODES).exists() and holds("results.csv", "agent,instance,seed,cost,"):
        yield "results.csv"
    if (folder / EPISODES).exists() and holds("best.json", '{"key": '):
        yield from ("best.json", "best.png")
    if (folder / "design.json").exists():
        designed = {f"portfolios/{file.name}": file.read_bytes() for file in folder.glob("portfolios/*.yaml")}
        yield from (name for name, text in designed.items() if text.startswith(b"# Designed with"))
        if holds("portfolio.yaml") and (folder / "portfolio.yaml").read_bytes() in designed.values():
            yield "portfolio.yaml"
