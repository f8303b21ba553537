"""`summarise`: the ranking of a table that `evaluate` returned."""

import numpy as np
import pandas as pd

from lkgym.errors import InputError
from lkgym.experiment.statistics.cautions import cautions, counted, mismatches, some
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.pairing import Pairing, pair, runs_of, varied
from lkgym.experiment.statistics.training_seeds import methods_of, texts, with_seeds_apart
from lkgym.store.plan import is_drawn

_COSTS = ["cost", "mean_cost"]
_NEEDED = ["agent", "digest", "seed", *_COSTS, "instance", "problem"]
_STEADY, _UNEVEN, _EVIDENT = 1.05, 1.1, 1.5  # ratios of elapsed times


def summarise(table: pd.DataFrame, *, oracles: bool = True) -> pd.DataFrame:
    """Rank agents by mean relative error (MRE), on the tasks that all of them finished.

    Episodes are compared only where the instance, seed, budget, clock and solver revision are the same.
    Agents with the same text in the column `method` are training seeds of one method, and share a row.

    Args:
        table: What `evaluate` returned, or several such tables of one problem, concatenated.
        oracles: Whether to add unranked rows for `best-subset` and `best-instance`, if the table has
            `single:<member>` for every member.

    Returns:
        A row for each agent, the best first. `p_value` is the randomised paired t test against the best,
        after Holm's correction. `attrs["reference"]` says what errors are measured against, and
        `attrs["notes"]` lists what was left out and other cautions. On a suite's task, `score` is 0 for
        random choice and 1 for the yardstick.

    Raises:
        InputError: If the table is malformed, or no task was finished by every agent.
    """
    _check(table)
    notes = _on_failures(table)
    table, repeats = _without_repeats(_with_marks(with_seeds_apart(table.reset_index(drop=True))))
    pairing = pair(table)
    if not pairing.instances:
        raise InputError(f"No task was finished by every agent, so they cannot be ranked.{mismatches(table)}")
    notes += repeats + _on_unknown_budgets(table, pairing)
    singles = [f"single:{name.removeprefix('time:')}" for name in table if str(name).startswith("time:")]
    has_oracles = oracles and set(singles) <= set(pairing.agents)
    has_oracles = has_oracles and not any(map(is_drawn, texts(table, "portfolio").unique()))
    methods, unpooled = methods_of(table)
    comparison = Comparison(table, pairing, singles if has_oracles else (), methods)
    notes += unpooled
    ranking = comparison.ranking
    ranking.attrs = {"reference": comparison.references.describe(), "notes": notes + cautions(comparison)}
    return ranking


def _check(table: pd.DataFrame) -> None:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Expected the table that evaluate returns, not {table!r:.60}.")
    if absent := [name for name in _NEEDED if name not in table]:
        raise InputError(f"The table lacks these columns of evaluate's: {', '.join(absent)}.")
    if table.empty:
        raise InputError(" ".join(["The table has no episodes.", *_on_failures(table)]))
    if empty := [name for name in _NEEDED if table[name].isna().any()]:
        raise InputError(f"The table has empty cells in: {', '.join(empty)}.")
    if any(table[name].dtype.kind not in "if" or not np.isfinite(table[name]).all() for name in _COSTS):
        raise InputError("The table's cost and mean_cost must be finite numbers.")
    if table["problem"].nunique() > 1:
        raise InputError("The table mixes problems. Summarise one at a time.")


def _on_failures(table: pd.DataFrame) -> list[str]:
    if not (failed := table.attrs.get("failed")):
        return []
    counts = [f"{count:,} of {agent}" for agent, count in sorted(failed.items())]
    notes = [f"{counted(sum(failed.values()), 'episode')} failed: {some(counts)}."]
    if idle := sorted(failed.keys() - set(table["agent"])):
        notes.append(f"Left out, with no finished episode: {some(idle, len(idle))}.")
    return notes


def _with_marks(table: pd.DataFrame) -> pd.DataFrame:
    """A role or method on some of an agent's rows holds for all, as any copy of an episode may be kept."""
    marks = {name: texts(table, name) for name in ("role", "method", "training_seed") if name in table}
    agent = table["agent"].astype(str)
    return table.assign(**{name: own.groupby(agent).transform("max") for name, own in marks.items()})


def _without_repeats(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """One row for each agent and run, where tables that overlap were concatenated."""
    runs = runs_of(table).assign(agent=table["agent"])
    table = table.assign(episode=runs.groupby(list(runs)).ngroup())
    if not table["episode"].duplicated().any():
        return table, []
    table = table.sort_values(["episode", *_COSTS])
    identity = "key" if "key" in table and table["key"].notna().all() else "cost"
    distinct = table.drop_duplicates(["episode", identity])
    if (clashes := distinct["episode"][distinct["episode"].duplicated()]).size:
        clashing = distinct[distinct["episode"] == clashes.iloc[0]]
        agent, instance, seed = clashing[["agent", "instance", "seed"]].min()
        causes = " and ".join(varied(clashing, ["slices", "sharing", "action"])) or "policies or settings"
        raise InputError(
            f"{agent!r} has different episodes on {instance}, seed {seed}, so the table mixes {causes}. "
            "Label them apart, or summarise one run at a time."
        )
    outcomes = table.drop_duplicates(["episode", *_COSTS])
    if len(outcomes) == len(distinct):
        return distinct, []
    means = outcomes.groupby("episode")[_COSTS].mean()
    note = "Some episodes were played more than once and ended otherwise. Each counts once, at its mean cost."
    return distinct.drop(columns=_COSTS).join(means, on="episode"), [note]


def _on_unknown_budgets(table: pd.DataFrame, pairing: Pairing) -> list[str]:
    """Where rows lack their budget, the time that episodes took without a proof of optimality betrays it."""
    if ("budget" in table and table["budget"].notna().all()) or "elapsed" not in table:
        return []
    elapsed = pd.to_numeric(table["elapsed"], errors="coerce")
    elapsed = elapsed.mask(table["optimal"].astype(bool)) if "optimal" in table else elapsed
    times = pd.DataFrame(elapsed.to_numpy(float)[pairing.rows], pairing.agents).dropna(axis=1, thresh=2)
    longest, shortest = times.max(), times.min()
    if not (uneven := longest > _UNEVEN * shortest).any():
        return []
    means = times.mean(axis=1)
    example = (
        f"{means.idxmax()} took {means.max():.3g} s on average, and {means.idxmin()} {means.min():.3g} s"
    )
    # An overrun varies from episode to episode, and a larger budget does not.
    if len(longest) > 1 and longest.max() < _STEADY * longest.min() and (longest > _EVIDENT * shortest).all():
        raise InputError(
            f"The agents evidently differ in their budget, so they cannot be ranked: {example}. "
            "If they had one budget, say so: table.assign(budget=...)."
        )
    return [
        f"The table does not record every budget, and on {counted(uneven.sum(), 'task')} the times "
        f"differ: {example}."
    ]
