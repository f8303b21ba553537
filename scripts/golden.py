"""Golden trajectories: one short episode for each built-in portfolio, hashed.

python scripts/golden.py           # print them
python scripts/golden.py --write   # store them for the tests, after raising the problem's revision
"""

import json
import sys
from pathlib import Path
from typing import Any

from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.catalog.problems import get_problem, problem_names
from lkgym.core.episode import Episode
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve

FILE = Path(__file__).parent.parent / "tests" / "golden.json"


def trajectories(name: str) -> dict[str, Any]:
    problem = get_problem(name)
    found: dict[str, Any] = {"revision": problem.revision}
    counts = problem.benchmarks().golden
    instances = [instance for title in counts for instance in resolve(title, problem)[: counts[title]]]
    for portfolio in (load_portfolio(each, problem) for each in portfolio_names(problem)):
        stories = []
        for instance in instances:
            episode = Episode(problem, instance, portfolio, 0, 0.06, portfolio.sharing, "work")
            slices = 3 * len(portfolio.members)
            for step in range(slices):
                if not episode.done:
                    episode.run(step % len(portfolio.members), episode.budget * (step + 1) // slices)
            stories.append([episode.slices, episode.trace, episode.verified_solution()])
        found[portfolio.name] = digest(stories)
    return found


def main() -> None:
    names = [name for name in sys.argv[1:] if name != "--write"] or problem_names()
    new = {name: trajectories(name) for name in names}
    print(json.dumps(new))
    if "--write" in sys.argv:
        old = json.loads(FILE.read_text()) if FILE.exists() else {}
        for name in new.keys() & old.keys():
            has_changed = not old[name].items() <= new[name].items()  # a new portfolio changes no old one
            if has_changed and new[name]["revision"] <= old[name]["revision"]:
                sys.exit(f"The episodes of {name} have changed, so raise its revision first.")
        FILE.write_text(json.dumps(old | new, indent=2) + "\n")


if __name__ == "__main__":
    main()
