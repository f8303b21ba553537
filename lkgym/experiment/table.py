"""The table of episodes that `evaluate` returns, and safe CSV."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

lazy import pandas as pd

from lkgym.core.cost import beats
from lkgym.core.record import Record
from lkgym.instances.references import reference
from lkgym.store.episodes import Slot
from lkgym.store.plan import Plan

_OUTCOME = (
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
_SETTINGS = (
    "problem",
    "revision",
    "portfolio",
    "portfolio_digest",
    "budget",
    "clock",
    "slices",
    "sharing",
    "action",
)

type Row = dict[str, Any]


def episode_row(record: Record, plan: Plan) -> Row:
    """A finished episode of the plan with its settings, and without its solution, trace and slices."""
    task, entry = plan.task_of(record.slot), plan.entries[record.agent]
    assert task
    portfolio = plan.portfolios[task.portfolio]
    row: Row = {name: getattr(record, name) for name in _OUTCOME}
    row["instance"] = plan.instances[record.digest]
    if plan.maximise:
        row["value"] = 0 - row["cost"]
    row |= {f"time:{name}": time for name, time in zip(portfolio.members, record.member_time, strict=True)}
    shared = plan.problem, plan.revision, portfolio.name, task.portfolio, task.budget, plan.clock
    row |= zip(_SETTINGS, (*shared, entry.slices, entry.sharing, entry.action), strict=True)
    row |= {"speeds": portfolio.speeds} if portfolio.speeds else {}
    row |= {"role": entry.role} if any(each.role for each in plan.agents) else {}
    if method := plan.methods.get(record.agent):
        row |= {"method": method, "training_seed": entry.training_seed}
    return row | {"digest": record.digest, "key": record.key}


def in_order[T](by_slot: Mapping[Slot, T], agents: Iterable[str], instances: Iterable[str]) -> list[T]:
    """By agent, instance and seed, however the episodes finished."""
    agent, instance = ({name: place for place, name in enumerate(each)} for each in (agents, instances))
    slots = sorted(by_slot, key=lambda slot: (agent[slot[0]], instance[slot[1]], slot[2]))
    return [by_slot[slot] for slot in slots]


def episode_table(rows: Iterable[Row]) -> pd.DataFrame:
    """A member's claim of a proof is struck out where a known cost, or one in the table, beats it."""
    rows = list(rows)
    known = {row["digest"]: reference(row["problem"], row["digest"]) for row in rows}
    lowest: dict[str, float] = {digest: entry.cost for digest, entry in known.items() if entry}
    for row in rows:
        lowest[row["digest"]] = min(row["cost"], lowest.get(row["digest"], inf))
    rows = [
        row | {"optimal": row["optimal"] and not beats(lowest[row["digest"]], row["cost"])} for row in rows
    ]
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=[*_OUTCOME, *_SETTINGS, "digest", "key"])
    if "method" in table:
        seeds = pd.array([row.get("training_seed") for row in rows], "Int64")  # floats would round them
        table = table.assign(method=table["method"].fillna(""), training_seed=seeds)
    times = [name for name in table if name.startswith("time:")]
    return table.fillna(dict.fromkeys(times, 0.0))  # another portfolio's members


def known_costs(table: pd.DataFrame) -> pd.Series:
    """For each row the stored or published cost, or NaN."""
    known = map(reference, table.problem, table.digest, strict=True)
    return pd.Series([each.cost if each else None for each in known], table.index, float)


def csv_text(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_as_text)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r")) else cell
