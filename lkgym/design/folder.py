"""A design's folder: `design.json` says what was planned, and `trials/` is a store of episodes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from lkgym.catalog.portfolios import FORMAT_VERSION as PORTFOLIO_VERSION
from lkgym.design.space import Configuration
from lkgym.errors import InputError
from lkgym.experiment.evaluation import Destination
from lkgym.experiment.report.folders import DESIGN, already_begun, require_free
from lkgym.experiment.run_folder import claimed
from lkgym.experiment.store import versions
from lkgym.files.text import reading
from lkgym.files.versioned import stored
from lkgym.files.writing import replace_file, writing

FORMAT_VERSION = 1
PLAN, TRIALS, PORTFOLIO, PORTFOLIOS = DESIGN, "trials", "portfolio.yaml", "portfolios"
AGENT = {"name": "learning_automata", "slices": 1000}  # its rates learn nothing in fewer slices


@contextmanager
def opened(destination: Destination, plan: Mapping[str, Any], script: Mapping[str, Any]) -> Iterator[None]:
    """Be the one writer of a new design, or of an old one with the same plan. `script` is for replaying."""
    folder = destination.folder
    with claimed(folder, resume=False, launch=""):
        if (folder / PLAN).exists():
            old = read_plan(folder)
            if not destination.resume and not (
                destination.launch and old.get("launch") == destination.launch
            ):
                raise already_begun(folder, "a design")
            if changes := [name for name, value in plan.items() if old["plan"].get(name) != value]:
                raise InputError(f"Cannot resume {folder}. Changed since it began: {', '.join(changes)}.")
        else:
            require_free(folder, [PORTFOLIO, PORTFOLIOS, *destination.files])
        with writing(folder):
            for name in TRIALS, PORTFOLIOS:
                (folder / name).mkdir(exist_ok=True)
        document = {
            "version": FORMAT_VERSION,
            "launch": destination.launch,
            "plan": plan,
            "script": script,
            "versions": versions(),
        }
        for name, text in {PLAN: json.dumps(document, indent=1), **destination.files}.items():
            replace_file(folder / name, text)
        yield


def read_plan(folder: Path) -> dict[str, Any]:
    with stored(folder / PLAN, FORMAT_VERSION, "the plan of a design") as fields:
        return fields | {"plan": dict(fields["plan"])}


def portfolio_document(
    problem: str, sharing: str, method: str, entry: Mapping[str, Any], members: Sequence[Configuration]
) -> dict[str, Any]:
    return {
        "version": PORTFOLIO_VERSION,
        "problem": problem,
        "sharing": sharing,
        "agent": dict(AGENT),
        "members": {f"{method}_{number}": {**entry, **one} for number, one in enumerate(members, 1)},
    }


def portfolio_text(document: Mapping[str, Any], comments: Sequence[str]) -> str:
    """A line a member. It holds no date or path of the run, so the same seed gives the same file."""
    body = yaml.safe_dump(
        dict(document), sort_keys=False, default_flow_style=None, width=10_000, allow_unicode=True
    )
    return "".join(f"# {line}\n" for comment in comments for line in comment.splitlines()) + body


def write_portfolios(folder: Path, texts: Mapping[str, str], method: str) -> bool:
    """Write each method's file. `portfolio.yaml` is replaced too, unless it was edited: then say False."""
    path = folder / PORTFOLIO
    with reading(path):
        written = [file.read_bytes() for file in (folder / PORTFOLIOS).glob("*.yaml")]
        unedited = not path.exists() or path.read_bytes() in written
    for name, text in texts.items():
        replace_file(folder / PORTFOLIOS / f"{name}.yaml", text)
    if unedited:
        replace_file(path, texts[method])
    return unedited
