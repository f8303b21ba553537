"""The table of episodes that `evaluate` returns, and safe CSV."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from lkgym.core.record import Record
from lkgym.experiment.store import Manifest
from lkgym.files.writing import replace_file

_FIELDS = (
    "agent",
    "instance",
    "seed",
    "cost",
    "initial_cost",
    "mean_cost",
    "optimal",
    "elapsed",
    "repeatable",
)


def episode_row(record: Record, manifest: Manifest) -> dict[str, Any]:
    """A finished episode, without its solution, trace and slices."""
    row = {name: getattr(record, name) for name in _FIELDS}
    if manifest.maximise:
        row["value"] = 0 - row["cost"]
    row |= {f"time:{name}": time for name, time in zip(manifest.members, record.member_time, strict=True)}
    return row | {"problem": manifest.problem, "digest": record.digest, "key": record.key}


def episode_table(rows: Iterable[dict[str, Any]], manifest: Manifest) -> pd.DataFrame:
    """The rows in the order of the plan, however they finished."""
    agents = {entry.label: place for place, entry in enumerate(manifest.agents)}
    instances = {digest: place for place, digest in enumerate(manifest.instances)}
    ordered = sorted(rows, key=lambda row: (agents[row["agent"]], instances[row["digest"]], row["seed"]))
    return pd.DataFrame(ordered) if ordered else pd.DataFrame(columns=[*_FIELDS, "problem", "digest", "key"])


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_as_text)
    replace_file(path, safe.to_csv(index=False, lineterminator="\n"))


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r")) else cell
