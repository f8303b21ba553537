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

import argparse
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tune_slices
from benchmark_peers import SUITES, markdown
from scipy import stats

from lkgym.core.ratios import relative_error
from lkgym.env.settings import Settings
from lkgym.experiment.statistics.resampling import bootstrap_interval, flips_for, holm, paired_t_test
from lkgym.instances.references import reference
from lkgym.play.saved import find_model

PARTS = "test", "long", "public", "ppo"
PUBLIC = {"jsp": "jsp-seven jsp-other", "qap": "qap-eight qap-other", "tsp": "tsp-eight tsp-other"}


def errors(table: pd.DataFrame) -> pd.DataFrame:
    """[agent, instance] in %, against the stored or published costs."""
    known = [reference(*pair) for pair in zip(table.problem, table.digest, strict=True)]
    gaps = 100 * relative_error(table.cost, np.array([each.cost if each else np.nan for each in known]))
    return gaps.groupby([table.agent, table.digest], sort=False).mean().unstack()


def compared(title: str, gaps: pd.DataFrame, ours: str) -> str:
    """Each agent's MRE, and ours over it. Intervals resample instances, and p is corrected for the table."""
    gaps = gaps.loc[[ours, *gaps.drop(ours).mean(axis=1).sort_values().index]]
    values, others = gaps.to_numpy(), np.arange(1, len(gaps))
    chances = holm(paired_t_test(values, 0 * others, others, flips_for(len(others))))
    rows = []
    for name, row, low, high, p in zip(
        gaps.index, values, *bootstrap_interval(values), [np.nan, *chances], strict=True
    ):
        ratio = stats.bootstrap(
            (values[0], row),
            lambda a, b, axis: a.mean(axis) / b.mean(axis),
            paired=True,
            method="percentile",
            rng=np.random.default_rng(0),
        ).confidence_interval
        ratios = f"{values[0].mean() / row.mean():.2f} [{ratio.low:.2f}, {ratio.high:.2f}]" * (name != ours)
        rows.append([name, f"{row.mean():.3f} [{low:.3f}, {high:.3f}]", ratios, p])
    return markdown(f"{title}, {gaps.shape[1]} instances:", ["Agent", "MRE", f"{ours} over it", "p"], rows)


def train_ppo(problem: str, seed: int, folder: Path, workers: int | None) -> Path:
    if not (folder / "report.html").exists():
        keys = [f"problem={problem}", f"agent.seed={seed}", f"workers={workers or 'null'}"]
        where = f"{'resume' if folder.exists() else 'output'}={folder}"
        subprocess.run(
            [sys.executable, "-m", "lkgym.train", "agent=ppo", *keys, where], check=True, stdout=sys.stderr
        )
    return find_model(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problem", choices=list(PUBLIC))
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--folder", type=Path, default=tune_slices.FOLDER)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    problem, folder = given.problem, given.folder

    def run(part: str, agents: dict[str, Any], **settings: Any) -> pd.DataFrame:
        place = folder / f"{problem}-{part}"
        return errors(tune_slices.evaluate(agents, problem, place, workers=given.workers, **settings))

    def rivals() -> dict[str, Any]:
        headroom = folder / f"{problem}-headroom"
        [results] = (headroom / "train").rglob("results.csv")
        trained = pd.read_csv(results)
        best = trained.groupby("instance").cost.transform("min")
        single = relative_error(trained.cost, best).groupby(trained.agent).mean().idxmin()
        return {
            "learned": "learned",
            "rl_double": "rl_double",
            single: single,
            "schedule": find_model(headroom / "test"),
        }

    for part in given.parts:
        if part == "test":
            tried = tune_slices.errors(problem, folder, given.workers).drop(tune_slices.TIMED)
            rules = {
                f"{rule} ({n})": {"name": rule, "slices": int(n)}
                for rule, n in tried.groupby("rule").idxmin()
            }
            agents = rivals() | rules | {rule: rule for rule in tune_slices.TIMED}
            print(compared("The test set", run(part, agents), "learned"))
        elif part == "long":
            agents = {label: agent for label, agent in rivals().items() if label != "schedule"}
            gaps = run(part, agents, budget=10 * Settings.budget, seeds=1)
            print(compared("Ten times the budget", gaps, "learned"))
        elif part == "public":
            names = [name for suite in PUBLIC[problem].split() for name in SUITES[suite].split()]
            print(compared("Public instances", run(part, rivals(), instances=names), "learned"))
        else:
            models: dict[str, Any] = {
                f"ppo {seed}": train_ppo(problem, seed, folder / f"{problem}-ppo-{seed}", given.workers)
                for seed in range(3)
            }
            place, agents = folder / f"{problem}-ppo", models | {"rl_double": "rl_double"}
            table = tune_slices.evaluate(agents, problem, place, workers=given.workers, seeds=10)
            for seeds in 3, 10:
                print(compared(f"PPO, on {seeds} seeds", errors(table[table.seed < seeds]), "rl_double"))
        print(flush=True)


if __name__ == "__main__":
    main()
