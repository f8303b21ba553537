"""Compare the learned controllers with the baselines on one problem, and print Markdown tables.

    python -m lkgym.benchmark experiment=headroom problem=qap output=runs/control/qap-headroom
    python scripts/benchmark_control.py qap test long public ppo

The headroom run supplies the fitted schedule and the best single member on `train`. The parts are:

    test    `learned` beside every online rule, each at its best number of slices on training instances
    long    ten times the budget
    public  public instances of other sizes
    ppo     `python -m lkgym.train agent=ppo` on three training seeds, beside `rl_double`

All of it is on the work clock, and a stopped run goes on where it was.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import tune_slices
from measuring import best_costs, command_line, evaluate, gaps, into, show_comparison

from lkgym.catalog.problems import get_problem
from lkgym.env.settings import BUDGET
from lkgym.experiment.table import known_costs


def train_ppo(problem: str, seed: int, folder: Path, workers: int | None) -> Path:
    keys = {"problem": problem, "agent.seed": seed, "workers": workers or "null", **into(folder)}
    command = [sys.executable, "-m", "lkgym.train", "agent=ppo", *(f"{key}={keys[key]}" for key in keys)]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return folder


def baselines(headroom: Path) -> dict[str, Any]:
    """`learned`, `rl_double`, the best single member on `train`, and the fitted schedule."""
    [results] = (headroom / "train").rglob("results.csv")
    trained = pd.read_csv(results)
    single = gaps(trained, best_costs(trained)).mean(axis=1).idxmin()
    return {"learned": "learned", "rl_double": "rl_double", single: single, "schedule": headroom / "test"}


def measure(problem: str, part: str, folder: Path, workers: int | None) -> None:
    def run(agents: dict[str, Any], **settings: Any) -> pd.DataFrame:
        return evaluate(agents, problem, folder / f"{problem}-{part}", workers=workers, **settings)

    def show(title: str, table: pd.DataFrame, ours: str = "learned") -> None:
        show_comparison(title, gaps(table, known_costs(table)), ours)

    if part == "ppo":
        models = {f"ppo {i}": train_ppo(problem, i, folder / f"{problem}-ppo-{i}", workers) for i in range(3)}
        table = run({**models, "rl_double": "rl_double"}, seeds=10)
        for seeds in 3, 10:
            show(f"PPO, on {seeds} seeds", table[table.seed < seeds], "rl_double")
        return
    agents = baselines(folder / f"{problem}-headroom")
    if part == "test":
        tried = tune_slices.errors(problem, folder, workers).drop(tune_slices.TIMED)
        for rule, slices in tried.groupby("rule").idxmin():
            agents[f"{rule} ({slices})"] = {"name": rule, "slices": int(slices)}
        show("The test set", run(agents | {rule: rule for rule in tune_slices.TIMED}))
    elif part == "long":
        del agents["schedule"]
        show("Ten times the budget", run(agents, budget=10 * BUDGET, seeds=1))
    else:
        benchmarks = get_problem(problem).benchmarks()
        names = [name for suite in benchmarks.public for name in benchmarks.suites[suite].split()]
        show("Public instances", run(agents, instances=names))


if __name__ == "__main__":
    parser = command_line(__doc__, problems=1)
    parser.add_argument("parts", nargs="+", choices=["test", "long", "public", "ppo"])
    given = parser.parse_args()
    for each in given.parts:
        measure(given.problems[0], each, given.folder, given.workers)
