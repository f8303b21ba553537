"""Try each online rule at several numbers of slices, on training instances.

    python scripts/tune_slices.py jsp qap tsp

It prints the mean error by problem, and two averages over the problems: relative to the rule's own mean,
and to that of all rules. A stopped run goes on where it was.
"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

import lkgym
from lkgym.core.ratios import relative_error
from lkgym.env.registration import BUILT_IN

RULES = "learning_automata simple_random round_robin adaphh fs_ils thompson ucb roulette".split()  # noqa: SIM905
TIMED = ["rl_double", "rl_static", "nl_double", "nl_static", "no_com"]  # these choose their own slices
SLICES = (8, 32, 128, 1000)
FOLDER = Path("runs/control")


def evaluate(agents: Any, problem: str, folder: Path, **settings: Any) -> pd.DataFrame:
    """Episodes that are already in the folder are not run again. After changing a solver, delete it."""
    if (folder / "report.html").exists():
        return pd.read_csv(folder / "results.csv")
    return lkgym.evaluate(agents, problem, **{"resume" if folder.exists() else "output": folder}, **settings)


def errors(problem: str, folder: Path, workers: int | None) -> pd.Series:
    """The mean error in % by rule and slices, against the best of these runs."""
    agents: dict[str, Any] = {f"{rule} {n}": {"name": rule, "slices": n} for rule in RULES for n in SLICES}
    agents |= {f"{rule} 0": rule for rule in TIMED}
    instances = [one for i, one in enumerate(lkgym.load("train", problem)) if i // 6 % 3 == 1]  # all kinds
    table = evaluate(
        agents, problem, folder / f"{problem}-slices", instances=instances, seeds=1, workers=workers
    )
    table[["rule", "slices"]] = table.agent.str.split(expand=True)
    gaps = 100 * relative_error(table.cost, table.groupby("instance").cost.transform("min"))
    return gaps.groupby([table.rule, table.slices.astype(int)]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problems", nargs="+", choices=list(BUILT_IN))
    parser.add_argument("--folder", type=Path, default=FOLDER)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    found = pd.DataFrame(
        {problem: errors(problem, given.folder, given.workers) for problem in given.problems}
    )
    own, overall = (found / found.groupby("rule").transform("mean")).mean(axis=1), found / found.mean()
    print(found.assign(own=own, overall=overall.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    main()
