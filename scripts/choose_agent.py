"""Compare the candidates for the agent that `solve` uses with a default portfolio.

    python scripts/choose_agent.py jsp qap tsp

Users give `solve` more time than an episode has, so this takes 1 s and 4 s, on generated instances of the
public libraries' sizes that nothing was trained on. Gaps are to the best of these runs.
"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
import tune_slices
from benchmark_control import compared
from benchmark_members import GENERATE, schedule

from lkgym.core.ratios import relative_error

SHOPS = (20, 15), (20, 20), (20, 20), (30, 15), (30, 20), (30, 20), (40, 20), (50, 20)
RECIPES: dict[str, list[tuple[Any, ...]]] = {
    "jsp": [(kind, *shape) for shape in SHOPS for kind in ("rand", "flow")],
    "qap": [(kind, n) for kind in ("uniform", "grid", "sparse", "clustered") for n in (50, 80, 110, 150)],
    "tsp": [
        (kind, n) for kind in ("uniform", "clustered", "drilling") for n in (1500, 3000, 5000, 9000, 15_000)
    ],
}
RIVALS: dict[str, Any] = {  # the best that were found by hand
    "jsp": schedule("tabu tabu lns memetic memetic memetic memetic lns") | {"slices": 64},
    "qap": "rl_double",
    "tsp": schedule("sketch eax eax eax eax eax eax eax") | {"slices": 64},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problems", nargs="+", choices=list(RECIPES))
    parser.add_argument("--folder", type=Path, default=tune_slices.FOLDER)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    for problem in given.problems:
        made = [
            GENERATE[problem](f"{problem}-choice-{i}", *recipe) for i, recipe in enumerate(RECIPES[problem])
        ]
        agents, tables = {"learned": "learned", "rival": RIVALS[problem]}, {}
        for budget, instances in (1, made), (4, made[::3] + made[1::6]):
            folder = given.folder / f"{problem}-choice-{budget}"
            settings = {"instances": instances, "budget": budget, "seeds": 1, "workers": given.workers}
            tables[budget] = tune_slices.evaluate(agents, problem, folder, **settings)
        best = pd.concat(tables.values()).groupby("instance").cost.min()
        for budget, table in tables.items():
            gaps = 100 * relative_error(table.pivot(index="agent", columns="instance", values="cost"), best)
            print(
                compared(f"{problem} at {budget} s", gaps.dropna(axis=1), "learned"), end="\n\n", flush=True
            )


if __name__ == "__main__":
    main()
