"""Show where each member of a default portfolio beats all the others.

    python scripts/benchmark_members.py jsp qap tsp

Each member has a niche: a kind of instance, and a place in a schedule. Every member is tried there, on
generated instances that nothing was tuned on, at the default budget and on the work clock.
"""

from typing import Any

from measuring import best_costs, command_line, gaps, p_values, show

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.core.benchmarks import schedule

HEADER = ["Problem", "Member", "Instances", "Schedule", "Measure", "Its gap", "The best other", "p"]


def row(name: str, member: str, count: int, workers: int | None) -> list[Any]:
    problem = get_problem(name)
    shape, phases, measure = problem.benchmarks().niches[member]
    instances = [problem.collection().make(f"{name}-niche-{member}-{i}", shape) for i in range(count)]
    agents = {each: schedule(phases.replace("*", each)) for each in load_portfolio("default", problem).names}
    table = lkgym.evaluate(agents, problem, instances=instances, seeds=1, workers=workers)
    errors = gaps(table, best_costs(table), measure)
    means = errors.mean(axis=1)
    other = means.drop(member).idxmin()
    outcome = f"{means[member]:.2f}", f"{other} {means[other]:.2f}", *p_values(errors.loc[[member, other]])
    return [name, member, " ".join(map(str, shape)), phases, measure, *outcome]


if __name__ == "__main__":
    parser = command_line(__doc__, folder=False)
    parser.add_argument("--members", nargs="+", help="only these")
    parser.add_argument("--instances", type=int, default=16)
    given = parser.parse_args()
    rows = (
        row(name, member, given.instances, given.workers)
        for name in given.problems
        for member in get_problem(name).benchmarks().niches
        if member in (given.members or [member])
    )
    show("Each member in its niche:", HEADER, rows)
