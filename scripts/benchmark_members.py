"""Show where each member of a default portfolio beats all the others.

    python scripts/benchmark_members.py jsp qap tsp

Each member has a niche: a kind of instance, and a place in a schedule. Every member is tried there, on
generated instances that nothing was tuned on, at the default budget and on the work clock.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.core.ratios import relative_error
from lkgym.experiment.statistics.resampling import flips_for, paired_t_test
from lkgym.instances import jsp, qap, tsp

GENERATE: dict[str, Any] = {"jsp": jsp.generate, "qap": qap.generate, "tsp": tsp.generate}


class Niche(NamedTuple):
    recipe: tuple[Any, ...]  # for the problem's generator
    plan: str = "*"  # equal phases; + shares one, and * is the place
    measure: str = "cost"  # or "mean_cost", the best cost averaged over the budget


NICHES = {
    "jsp": {
        "tabu": Niche(("rand", 20, 20), "* * *+lns"),
        "wide": Niche(("flow", 40, 30), "* * *+lns"),
        "memetic": Niche(("flow", 15, 12)),
        "lns": Niche(("rand", 30, 30), "wide wide tabu+*"),
    },
    "qap": {
        "tabu": Niche(("uniform", 80)),
        "memetic": Niche(("clustered", 50)),
        "anneal": Niche(("grid", 150)),
        "breed": Niche(("sparse", 60)),
    },
    "tsp": {
        "near": Niche(("uniform", 4000), measure="mean_cost"),
        "sketch": Niche(("clustered", 10_000)),
        "eax_quick": Niche(("clustered", 1000), measure="mean_cost"),
        "eax": Niche(("uniform", 1500)),
    },
}


def schedule(plan: str, member: str = "*") -> dict[str, Any]:
    phases = [dict.fromkeys(phase.replace("*", member).split("+"), 1) for phase in plan.split()]
    return {"name": "schedule", "phases": phases}


def row(problem: str, member: str, niche: Niche, count: int, workers: int | None) -> str:
    instances = [GENERATE[problem](f"{problem}-niche-{member}-{i}", *niche.recipe) for i in range(count)]
    agents = {
        name: schedule(niche.plan, name) for name in load_portfolio("default", get_problem(problem)).names
    }
    table = lkgym.evaluate(agents, problem, instances=instances, seeds=1, workers=workers)
    costs = table.pivot(index="instance", columns="agent", values=niche.measure)
    gaps = 100 * costs.apply(relative_error, reference=table.groupby("instance").cost.min())
    rival = gaps.drop(columns=member).mean().idxmin()
    [chance] = paired_t_test(gaps[[member, rival]].to_numpy().T, np.array([0]), np.array([1]), flips_for(1))
    where = " ".join(map(str, niche.recipe))
    cells = problem, member, where, niche.plan, niche.measure, f"{gaps[member].mean():.2f}"
    return f"| {' | '.join(cells)} | {rival} {gaps[rival].mean():.2f} | {chance:.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problems", nargs="+", choices=list(NICHES))
    parser.add_argument("--members", nargs="+", help="only these")
    parser.add_argument("--instances", type=int, default=16)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    print("| Problem | Member | Instances | Schedule | Measure | Its gap | The best other | p |")
    print("| --- " * 8 + "|")
    for problem in arguments.problems:
        for member, niche in NICHES[problem].items():
            if member in (arguments.members or [member]):
                print(row(problem, member, niche, arguments.instances, arguments.workers), flush=True)


if __name__ == "__main__":
    main()
