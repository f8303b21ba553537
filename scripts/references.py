"""Store reference costs for a problem's generated instances, from long runs of `lkgym.solve`.

    python scripts/references.py jsp test train --budget 10 --seed 0

A stored cost only ever falls, and a run that is already in the table is not repeated. Changing the table
changes every MRE measured against it, so say so in the changelog.
"""

import argparse
import csv
import io
from typing import Any

from joblib import Parallel, delayed

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.files.writing import replace_file
from lkgym.instances.catalog import resolve
from lkgym.instances.references import TABLES, public

COLUMNS = (
    "name",
    "digest",
    "cost",
    "runs",
)  # runs: budget/seed of each, then its portfolio and agent unless they are the defaults


def long_run(instance: Any, budget: float, seed: int, portfolio: str, agent: str | None) -> tuple[Any, int]:
    # Seeds that no evaluation uses by default, so that no agent repeats a reference run's first steps.
    result = lkgym.solve(
        instance,
        budget,
        seed=1_000_000 + seed,
        portfolio=portfolio,
        agent=agent,
        clock="work",
        progress=False,
    )
    if result.interrupted:
        raise KeyboardInterrupt
    return instance, result.cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problem")
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--budget", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--portfolio", default="default")
    parser.add_argument("--agent")
    parser.add_argument("--workers", type=int, default=-1)
    arguments = parser.parse_args()

    path, run = TABLES / f"{arguments.problem}-stored.csv", f"{arguments.budget:g}/{arguments.seed}"
    if (arguments.portfolio, arguments.agent) != ("default", None):
        run += f"/{arguments.portfolio}/{arguments.agent or 'own'}"
    rows = (
        {row["digest"]: row for row in csv.DictReader(path.read_text().splitlines())} if path.exists() else {}
    )
    known = {entry.digest for entry in public(arguments.problem).values()}
    known |= {digest for digest, row in rows.items() if run in row["runs"].split()}
    instances = [
        one for one in resolve(arguments.sets, get_problem(arguments.problem)) if one.digest not in known
    ]
    runs = (
        delayed(long_run)(instance, arguments.budget, arguments.seed, arguments.portfolio, arguments.agent)
        for instance in instances
    )
    for instance, cost in Parallel(arguments.workers, return_as="generator_unordered")(runs):
        row = rows.setdefault(
            instance.digest, {"name": instance.name, "digest": instance.digest, "cost": cost, "runs": ""}
        )
        row.update(cost=min(int(row["cost"]), cost), runs=f"{row['runs']} {run}".strip())
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(rows.values(), key=lambda row: row["name"]))
        replace_file(path, text.getvalue())


if __name__ == "__main__":
    main()
