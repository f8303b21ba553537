"""Store reference costs for a problem's generated instances, from long runs of `lkgym.solve`.

    python scripts/references.py jsp test train --budget 10 --seed 0

A stored cost only ever falls, and a run that is already in the table is not repeated. Changing the table
changes every MRE measured against it, so say so in the changelog.
"""

import pandas as pd
from joblib import Parallel, delayed
from measuring import command_line

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.core.cost import Cost
from lkgym.files.writing import replace_file
from lkgym.instances.catalog import resolve

# No evaluation uses these by default, so no agent repeats a reference run's first steps.
SEEDS_FROM = 1_000_000


def long_run(instance: lkgym.Instance) -> tuple[lkgym.Instance, Cost]:
    settings = {"seed": SEEDS_FROM + given.seed, "portfolio": given.portfolio, "agent": given.agent}
    result = lkgym.solve(instance, given.budget, clock="work", progress=False, **settings)
    if result.interrupted:
        raise KeyboardInterrupt
    return instance, result.cost


parser = command_line(__doc__, problems=1, folder=False)
parser.add_argument("sets", nargs="+")
parser.add_argument("--budget", type=float, default=10.0)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--portfolio", default="default")
parser.add_argument("--agent")
given = parser.parse_args()

run = f"{given.budget:g}/{given.seed}"  # as the column "runs" lists it
if (given.portfolio, given.agent) != ("default", None):
    run += f"/{given.portfolio}/{given.agent or 'own'}"
problem = get_problem(given.problems[0])
collection = problem.collection()
assert collection.tables, f"{problem.name} names no folder for its tables"
rows = {row["digest"]: row for row in collection.rows(collection.stored)}
done = {entry.digest for entry in collection.public.values()}
done |= {digest for digest, row in rows.items() if run in row["runs"].split()}
runs = (delayed(long_run)(one) for one in resolve(given.sets, problem) if one.digest not in done)
for instance, cost in Parallel(given.workers or -1, return_as="generator_unordered")(runs):
    new = {"name": instance.name, "digest": instance.digest, "cost": cost, "runs": ""}
    row = rows.setdefault(instance.digest, new)
    row.update(cost=str(min(int(row["cost"]), cost)), runs=f"{row['runs']} {run}".strip())
    table = pd.DataFrame(rows.values()).sort_values("name")
    replace_file(collection.tables / collection.stored, table.to_csv(index=False, lineterminator="\n"))
