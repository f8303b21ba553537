"""Compare the candidates for the agent that `solve` uses with a default portfolio.

    python scripts/choose_agent.py jsp qap tsp

Users give `solve` more time than an episode has, so this takes 1 s and 4 s, on generated instances of the
public libraries' sizes that nothing was trained on. Gaps are to the best of these runs.
"""

from pathlib import Path

import pandas as pd
from measuring import best_costs, command_line, evaluate, gaps, show_comparison

from lkgym.catalog.problems import get_problem


def compare(name: str, folder: Path, workers: int | None) -> None:
    collection, benchmarks = get_problem(name).collection(), get_problem(name).benchmarks()
    made = [collection.make(f"{name}-choice-{i}", shape) for i, shape in enumerate(benchmarks.long_runs)]
    agents, tables = {"learned": "learned", "baseline": benchmarks.baseline}, {}
    for budget, instances in (1, made), (4, made[::3] + made[1::6]):
        settings = {"instances": instances, "budget": budget, "seeds": 1, "workers": workers}
        tables[budget] = evaluate(agents, name, folder / f"{name}-choice-{budget}", **settings)
    best = best_costs(pd.concat(tables))
    for budget, table in tables.items():
        show_comparison(f"{name} at {budget} s", gaps(table, best[budget]), "learned")


if __name__ == "__main__":
    given = command_line(__doc__).parse_args()
    for problem in given.problems:
        compare(problem, given.folder, given.workers)
