"""Design portfolios for one problem, then compare them on test instances with ParamILS and the centre.

python scripts/benchmark_design.py qap runs/design-qap      # run it again to resume
"""

import time
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import command_line, evaluate, into, show

import lkgym
from lkgym.commands.exits import one_message
from lkgym.design.options import Options
from lkgym.design.portfolios import AGENT
from lkgym.design.space import centre

SELECTORS = {"automaton": AGENT, "simple random": AGENT | {"name": "simple_random"}}


def contestants(problem: str, folder: Path, options: dict[str, Any]) -> dict[str, tuple[Any, dict[str, Any]]]:
    """By name, a portfolio and the agents that play it."""
    start, place = time.perf_counter(), into(folder / "design")
    design = lkgym.design_portfolio(problem, **place, **options)
    if "output" in place:  # a resumed design's time would mislead
        timing = f"{sum(design.study.trials.values())} trials in {time.perf_counter() - start:.0f} s"
        (folder / "timing.txt").write_text(timing, encoding="utf-8")
    tuned = lkgym.design_portfolio(problem, resume=folder / "design", method="paramils", **options)
    found: dict[str, tuple[Any, dict[str, Any]]] = {}
    for name, portfolio in design.portfolios.items():
        size = len(portfolio["members"])
        found[name] = portfolio, {f"{name} ({size}), {rule}": agent for rule, agent in SELECTORS.items()}
    (member,) = tuned.portfolio["members"].values()
    found["paramils"] = tuned.portfolio, {"ParamILS": "single"}
    found["centre"] = {"centre": member | centre(design.study.space)}, {"centre of the ranges": "single"}
    return found


def main() -> None:
    parser = command_line(__doc__, problems=1, folder=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--train", default=Options.instances)
    parser.add_argument("--test", default="test")
    parser.add_argument("--budget", type=float, default=Options.budget)
    parser.add_argument("--trials", type=int)
    parser.add_argument("--replicates", type=int, default=Options.replicates)
    parser.add_argument("--response", default=Options.response)
    parser.add_argument("--seeds", type=int, default=1, help="on each test instance")
    given = parser.parse_args()
    [problem] = given.problems

    common = {"budget": given.budget, "workers": given.workers, "progress": True}
    options = {name: getattr(given, name) for name in ("trials", "replicates", "response")}
    found = contestants(problem, given.folder, common | options | {"instances": given.train})
    common |= {"instances": given.test, "seeds": given.seeds}
    tables = [
        evaluate(agents, problem, given.folder / name, portfolio=portfolio, **common)
        for name, (portfolio, agents) in found.items()
    ]
    ranking = lkgym.summarise(pd.concat(tables, ignore_index=True), oracles=False)
    rows = []
    for rank, row in enumerate(ranking.itertuples()):
        interval = f"{100 * row.mre_low:.3f} to {100 * row.mre_high:.3f}"
        rows.append([row.agent, 100 * row.mre, interval, row.p_value if rank else "–"])
    header = ["Portfolio (members), selection", "Mean error, %", "95% interval", "p against the best"]
    show(" ".join([ranking.attrs["reference"], *ranking.attrs["notes"]]), header, rows)
    if (timing := given.folder / "timing.txt").exists():
        print(f"The design took {timing.read_text(encoding='utf-8')}.")


if __name__ == "__main__":
    with one_message():
        main()
