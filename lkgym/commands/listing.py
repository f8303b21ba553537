"""`lkgym list`."""

import textwrap
from importlib import resources

from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.catalog.problems import get_problem
from lkgym.env.registration import BUILT_IN
from lkgym.env.suite import task_names
from lkgym.instances.catalog import set_names
from lkgym.instances.library import data_folder, libraries
from lkgym.play.parsing import built_in_agents


def list_everything() -> None:
    print("Agents")
    for name in built_in_agents():
        text = resources.files("lkgym.conf").joinpath("agent", f"{name}.yaml").read_text(encoding="utf-8")
        _row(name, text.splitlines()[0].removeprefix("# "))
    for name, (env_id, _) in BUILT_IN.items():
        problem = get_problem(name)
        print(f"\nproblem={name}, {env_id}")
        for portfolio in portfolio_names(problem):
            loaded = load_portfolio(portfolio, problem)
            speeds = loaded.handicaps and f", at speeds {loaded.handicaps}"
            _row(f"portfolio={portfolio}", ", ".join(loaded.names) + speeds)
        _row("solvers", ", ".join(problem.solvers))
        _row("sets", ", ".join(set_names(problem)))
    print("\nThe suite's tasks, for task= and lkgym/<task>-v0")
    _row("", ", ".join(task_names()))
    print(f"\nPublic libraries, in {data_folder()}")
    for library in libraries():
        fetched = (data_folder() / library).is_dir()
        _row(library, "on disk" if fetched else f"get it with: lkgym fetch {library}")


def _row(name: str, text: str) -> None:
    first, rest = f"  {name:<19}", " " * 21
    print(textwrap.fill(text, 100, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False))
