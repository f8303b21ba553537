"""A design's portfolio files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from lkgym.catalog.portfolios import FORMAT_VERSION
from lkgym.design.space import Configuration
from lkgym.design.target import Target
from lkgym.files.owned import own_files, write_own

PORTFOLIO = "portfolio.yaml"
AGENT = {"name": "learning_automata", "slices": 1000}  # its rates learn nothing in fewer slices


def method_file(method: str) -> str:
    return f"portfolios/{method}.yaml"


def portfolio_document(
    problem: str, sharing: str | None, method: str, target: Target, members: Sequence[Configuration]
) -> dict[str, Any]:
    """Unless `sharing` is given, the members are one search if all that they differ in is live."""
    differing = {name for one in members for name in one if one[name] != members[0][name]}
    return {
        "version": FORMAT_VERSION,
        "problem": problem,
        "sharing": sharing or ("search" if differing <= target.live else "current"),
        "agent": dict(AGENT),
        "members": {f"{method}_{number}": {**target.entry, **one} for number, one in enumerate(members, 1)},
    }


def portfolio_text(document: Mapping[str, Any], comments: Sequence[str]) -> str:
    """A line a member. It holds no date or path of the run, so the same seed gives the same file."""
    body = yaml.safe_dump(
        dict(document), sort_keys=False, default_flow_style=None, width=10_000, allow_unicode=True
    )
    return "".join(f"# {line}\n" for comment in comments for line in comment.splitlines()) + body


def write_portfolios(folder: Path, texts: Mapping[str, str], method: str) -> bool:
    """Write each method's file. `portfolio.yaml` is replaced too, unless it was edited: then say False."""
    unedited = not (folder / PORTFOLIO).exists() or PORTFOLIO in own_files(folder)
    files = {method_file(name): text for name, text in texts.items()}
    write_own(folder, files | ({PORTFOLIO: texts[method]} if unedited else {}))
    return unedited
