"""`summarise`: the ranking of a table that `evaluate` returned."""

import numpy as np
import pandas as pd

from lkgym.errors import InputError
from lkgym.experiment.statistics.cautions import cautions
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.pairing import pair

_EPISODE = ["agent", "digest", "seed"]
_COSTS = ["cost", "mean_cost"]
_NEEDED = [*_EPISODE, *_COSTS, "instance", "problem"]


def summarise(table: pd.DataFrame, *, oracles: bool = True) -> pd.DataFrame:
    """Rank the agents by MRE on the episodes that all of them finished: a row an agent, the best first.

    `p_value` is the randomised paired t test against the best agent, after Holm's correction. If the table
    has `single:<member>` for every member, the two oracles get rows too, without ranks. `attrs["reference"]`
    says what errors are measured against, and `attrs["notes"]` lists any cautions.
    """
    table = _checked(table)
    pairing = pair(table)
    if not pairing.instances:
        raise InputError("No instance and seed was finished by every agent, so they cannot be ranked.")
    singles = [f"single:{name.removeprefix('time:')}" for name in table if str(name).startswith("time:")]
    comparison = Comparison(
        table, pairing, singles if oracles and set(singles) <= set(pairing.agents) else ()
    )
    ranking = comparison.ranking
    ranking.attrs = {"reference": comparison.references.describe(), "notes": cautions(comparison)}
    return ranking


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    """The table without repeated episodes, as when two tables that overlap were concatenated."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Expected the table that evaluate returns, not {table!r:.60}.")
    if absent := [name for name in _NEEDED if name not in table]:
        raise InputError(f"The table lacks these columns of evaluate's: {', '.join(absent)}.")
    if table.empty:
        raise InputError("The table has no episodes.")
    if empty := [name for name in _NEEDED if table[name].isna().any()]:
        raise InputError(f"The table has empty cells in: {', '.join(empty)}.")
    if any(table[name].dtype.kind not in "if" or not np.isfinite(table[name]).all() for name in _COSTS):
        raise InputError("The table's cost and mean_cost must be finite numbers.")
    if table["problem"].nunique() > 1:
        raise InputError("The table mixes problems. Summarise one at a time.")
    table = table.drop_duplicates([*_EPISODE, "key" if "key" in table else "cost"])
    if (clash := table.duplicated(_EPISODE)).any():
        agent, instance, seed = table.loc[clash, ["agent", "instance", "seed"]].to_numpy()[0]
        raise InputError(
            f"{agent!r} has different episodes on {instance}, seed {seed}, so the table mixes policies or "
            "settings. Label them apart, or summarise one run at a time."
        )
    return table
