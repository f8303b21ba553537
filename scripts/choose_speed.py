"""Choose the speed of `tsab` in the job-shop portfolio `balanced`, from single runs on the learning set.

    python scripts/choose_speed.py runs/2005

The rule: of ten speeds a decade from 0.0001 to 0.01, take the one at which the MRE of `tsab` is nearest to
that of the best other member. Errors are against the best cost of the three, as in the paper's Table 1.

The folder is that of `experiment=carchrae_beck`, whose learning stage holds the other members' runs. If it
is not there yet, it is played, and the experiment can then go on in that folder.
"""

import argparse
from dataclasses import replace
from importlib import resources
from pathlib import Path

import pandas as pd
import yaml
from measuring import best_costs, evaluate, gaps, show

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.studies.carchrae_beck.stages import LEARNING, instances_of

SLOWED = "single:tsab"
SPEEDS = [float(f"{10 ** (step / 10):.2g}") for step in range(-40, -19)]


def choose(folder: Path, budget: float | None, workers: int | None) -> float:
    config = yaml.safe_load((resources.files("lkgym.conf") / "experiment/carchrae_beck.yaml").read_bytes())
    problem, instances = config["problem"], instances_of(config, LEARNING)
    keys = {"instances": instances, "budget": budget or config["budget"], "seeds": config["seeds"]}
    portfolio = load_portfolio(config["portfolio"], get_problem(problem))
    singles = evaluate("singles", problem, folder / LEARNING, portfolio=portfolio, workers=workers, **keys)
    errors = {}
    for speed in SPEEDS:
        members = tuple(replace(one, speed=speed) if one.name == "tsab" else one for one in portfolio.members)
        slowed = lkgym.evaluate(
            SLOWED, problem, portfolio=replace(portfolio, members=members), workers=0, **keys
        )
        table = pd.concat([slowed, singles[singles.agent != SLOWED]], ignore_index=True)
        errors[speed] = gaps(table, best_costs(table)).mean(axis=1)
    mre = pd.DataFrame(errors).T
    show("MRE in %:", ["Speed", *mre], ([f"{speed:g}", *row] for speed, row in mre.iterrows()))
    return (mre[SLOWED] - mre.drop(columns=SLOWED).min(axis=1)).abs().idxmin()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=float, help="if not the experiment's own")
    parser.add_argument("--workers", type=int)
    print(f"speeds: {{tsab: {choose(**vars(parser.parse_args())):g}}}")
