"""`lkgym solve | report | fetch | list`."""

import argparse
import gc
from pathlib import Path

from lkgym.commands.exits import one_message
from lkgym.instances.library import downloads, fetch, libraries
from lkgym.solving import DEFAULT_BUDGET
from lkgym.version import __version__
lazy from lkgym.commands.compiling import dying_at_once
lazy from lkgym.commands.listing import list_everything
lazy from lkgym.commands.report import show_report
lazy from lkgym.commands.solve import solve
lazy from lkgym.play.display import counting


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "lkgym",
        epilog="Experiments have commands of their own: python -m lkgym.train, lkgym.benchmark, lkgym.doe.",
    )
    main.add_argument("--version", action="version", version=__version__)
    commands = main.add_subparsers(dest="command", required=True)

    solve = commands.add_parser("solve", help="solve one instance and write the solution")
    solve.add_argument("source", metavar="FILE_OR_NAME")
    solve.add_argument("--budget", type=float, default=DEFAULT_BUDGET, help="seconds (default: %(default)g)")
    solve.add_argument(
        "--output", type=Path, help="the solution file, replaced if it exists (default: a new one)"
    )
    solve.add_argument("--picture", type=Path, help="also draw the solution, as .png, .svg or .pdf")
    solve.add_argument("--workers", type=int, default=1, help="searches on threads (default: 1)")
    solve.add_argument("--seed", type=int, default=0)
    solve.add_argument("--agent", help="a name or a model's folder (default: the portfolio's own)")
    solve.add_argument("--portfolio", default="default", help="a name, a file or a solver, or several: a,b")
    solve.add_argument("--clock", default="wall", help="wall (the default), cpu or work")
    solve.add_argument("--problem", help="jsp, qap, tsp or module.Class, where the file does not say")
    solve.add_argument("--instance", metavar="NAME", help="which one, in a file of several")

    report = commands.add_parser("report", help="join runs and sweeps into one page")
    report.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    report.add_argument("--output", type=Path, metavar="DIR")

    fetch = commands.add_parser("fetch", help="download public instances into LKGYM_DATA")
    fetch.add_argument("libraries", metavar="|".join(libraries()), choices=libraries(), nargs="+")
    fetch.add_argument("--mirror", metavar="ADDRESS", help="a served copy of the data folder")

    commands.add_parser("list", help="show the agents, portfolios and sets")
    return main


def fetch_library(library: str, mirror: str | None) -> None:
    with counting(library, len(downloads(library)), show=True) as advance:
        fetched = fetch(library, mirror=mirror, progress=lambda *_: advance())
    print(f"{fetched.folder}: {fetched.downloaded} files downloaded, {fetched.kept} already there.")


def main() -> None:
    gc.set_threshold(100_000)  # loading libraries makes so many objects that collecting would take a fifth
    arguments = parser().parse_args()
    with one_message():
        # Each command imports only what it needs: the report's libraries take seconds to load.
        if arguments.command == "solve":
            with dying_at_once():
                solve(arguments)
        elif arguments.command == "report":
            show_report(arguments.folders, arguments.output)
        elif arguments.command == "fetch":
            for library in arguments.libraries:
                fetch_library(library, arguments.mirror)
        else:
            list_everything()
    gc.freeze()  # and so would a last collection at exit


if __name__ == "__main__":
    main()
