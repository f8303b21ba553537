"""Try each online rule at several numbers of slices, on training instances.

    python scripts/tune_slices.py jsp qap tsp

It prints the mean error by problem, and two averages over the problems: relative to the rule's own mean,
and to that of all rules. A stopped run goes on where it was.
"""

from pathlib import Path
from typing import Any

import pandas as pd
from measuring import best_costs, command_line, evaluate, gaps

from lkgym.catalog.problems import get_problem
from lkgym.instances.catalog import resolve

RULES = "learning_automata simple_random round_robin adaphh fs_ils thompson ucb roulette".split()  # noqa: SIM905
TIMED = ["rl_double", "rl_static", "nl_double", "nl_static", "no_com"]  # these choose their own slices
SLICES = (8, 32, 128, 1000)


def errors(problem: str, folder: Path, workers: int | None) -> pd.Series:
    """The mean error in % by rule and slices, against the best of these runs."""
    agents: dict[str, Any] = {f"{rule} {n}": {"name": rule, "slices": n} for rule in RULES for n in SLICES}
    agents |= {f"{rule} 0": rule for rule in TIMED}
    train = resolve("train", get_problem(problem))
    instances = [one for i, one in enumerate(train) if i // 6 % 3 == 1]  # all kinds
    run = folder / f"{problem}-slices"
    table = evaluate(agents, problem, run, instances=instances, seeds=1, workers=workers)
    means = gaps(table, best_costs(table)).mean(axis=1)
    labels = [(rule, int(slices)) for rule, slices in map(str.split, means.index)]
    return means.set_axis(pd.MultiIndex.from_tuples(labels, names=["rule", "slices"])).sort_index()


if __name__ == "__main__":
    given = command_line(__doc__).parse_args()
    found = pd.DataFrame({name: errors(name, given.folder, given.workers) for name in given.problems})
    own, overall = (found / found.groupby("rule").transform("mean")).mean(axis=1), found / found.mean()
    print(found.assign(own=own, overall=overall.mean(axis=1)).round(3).to_string())
