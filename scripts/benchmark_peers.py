"""Run lkgym and its peers side by side, and print Markdown tables. Run it on a quiet machine.

    python scripts/benchmark_peers.py jsp-seven jsp-other --member paper:texture --member paper:settimes
    python scripts/benchmark_peers.py tai50a --budgets 1 5 --peer mine='./mine {instance} {budget} {seed}'

Solvers take turns, on one core each, with the same budget of CPU time, set-up included. Each result is added
to a file at once, so the same command carries on after an interruption. The library peers are CP-SAT for the
job shop, SciPy's FAQ for the QAP, and fast-tsp.

A --peer is a command, run without a shell. {instance} is a file in OR-Library's, QAPLIB's or TSPLIB's layout,
and {budget} is in CPU seconds from the end of reading. Its last line of output is its solution, as integers
from 0: the start times job by job, the permutation, or the order of the cities. It prints nothing if it has
none. The CPU time shown for it includes starting and reading. A late answer counts, and shows as an overrun.
"""

import argparse
import itertools
import json
import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import peers
from joblib import Parallel, delayed

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.commands.exits import one_message
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.core.ratios import relative_error
from lkgym.env.settings import Settings
from lkgym.errors import InputError, require_choice, require_integer, require_number
from lkgym.files.writing import writing
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve
from lkgym.instances.references import reference
from lkgym.play.runner import available_cores

SUITES = {  # for measuring only: none of these is in a training or tuning set
    "jsp-seven": "ta01 ta11 ta21 ta22 ta31 ta41 ta51",
    "ta01-50": "ta01-50",
    "jsp-other": "dmu16 dmu46 dmu66 swv06 swv11 yn1",
    "qap-eight": "nug30 kra32 ste36a tai50a sko64 sko100a tai100a tho150",
    "qap-other": "bur26a lipa60a lipa80b tai50b tai100b tai150b",
    "tsp-eight": "pr1002 fl1577 d2103 pcb3038 fl3795 fnl4461 rl5915 usa13509",
    "tsp-even": "kroA200 pcb442 rat783 pr1002 pr2392 fnl4461",
    "tsp-other": "d493 d657 vm1084 rl1304 u1432",
}
BUDGETS = {"jsp": [1.0, 10.0], "qap": [1.0, 5.0], "tsp": [1.0, 5.0]}
OURS = "lkgym"
SLACK, SLACK_SECONDS = 0.02, 0.005  # a run overruns if it passes its budget by more than both

Run = tuple[Instance, float, int, peers.Entrant]  # with its budget and seed


def key(run: Run) -> str:
    instance, budget, seed, entrant = run
    return digest(instance.digest, budget, seed, entrant.identity)


def describe(run: Run) -> dict[str, Any]:
    instance, budget, seed, entrant = run
    return {"solver": entrant.name, "instance": instance.label, "budget": budget, "seed": seed}


def measure(problem: Problem, run: Run) -> dict[str, Any]:
    instance, budget, seed, entrant = run
    answer = entrant.run(instance, budget, seed)
    cost, fault = None, answer.fault
    if answer.solution is not None:
        try:
            cost, fault = problem.cost(instance, answer.solution), ""
        except InputError as error:
            fault = f"infeasible: {error}"
    return {"key": key(run), **describe(run), "cost": cost, "cpu": round(answer.cpu, 4), "fault": fault}


def read_results(path: Path) -> dict[str, dict[str, Any]]:
    results = {}
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else []:
        with suppress(json.JSONDecodeError):  # a line that a crash tore: its run is repeated
            result = json.loads(line)
            results[result["key"]] = result
    return results


def run_missing(problem: Problem, runs: list[Run], path: Path, retry: bool, workers: int) -> None:
    done = {key for key, result in read_results(path).items() if not (retry and result["fault"])}
    todo = {key(run): run for run in runs if key(run) not in done}
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a", encoding="utf-8")
    with file:
        if file.tell() and not path.read_bytes().endswith(b"\n"):
            print(file=file)
        parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
        for number, result in enumerate(parallel(delayed(measure)(problem, run) for run in todo.values()), 1):
            print(json.dumps(result), file=file, flush=True)
            line = "{solver} on {instance}, {budget:g} s, seed {seed}: {0} ({cpu:.2f} CPU s)"
            outcome = result["fault"] or result["cost"]
            print(f"{number}/{len(todo)}", line.format(outcome, **result), file=sys.stderr)


def markdown(title: str, header: list[str], rows: Iterable[Iterable[Any]]) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return "–" if math.isnan(value) else f"{value:.3f}"
        return str(value).replace("|", r"\|")

    lines = ("| " + " | ".join(map(cell, row)) + " |" for row in [header, ["---"] * len(header), *rows])
    return "\n".join([title, "", *lines])


def mean_gap(gaps: pd.Series) -> str:
    """With the number of instances, if some have no answer."""
    if not gaps.count():
        return "–"
    return f"{gaps.mean():.3f}" + (f" ({gaps.count()} of {len(gaps)})" if gaps.hasnans else "")


def ratio(ours: float, theirs: float) -> float:
    return ours / theirs if theirs > 0 else math.inf if ours > theirs else 1.0


def comparisons(gaps: pd.DataFrame, rivals: list[str]) -> list[list[Any]]:
    """Ours against each peer, on the instances that both answered. The peer that does best comes first."""
    rows: list[list[Any]] = []
    for rival in rivals:
        both = gaps[[OURS, rival]].dropna()
        if len(both):
            ours, theirs = both.mean()
            wins = ", ".join(both.index[both[rival] < both[OURS]]) or "none"
            rows.append([rival, len(both), ours, theirs, ratio(ours, theirs), wins])
    rows.sort(key=lambda row: (-row[4], row[3]))
    for row in rows[:1]:
        row[0] += " (best peer)"
    return rows


def tables(problem: Problem, runs: list[Run], results: dict[str, dict[str, Any]]) -> Iterator[str]:
    finished = [results[key(run)] | describe(run) for run in runs if key(run) in results]
    yield f"{len(finished)} of {len(runs)} runs."
    if not finished:
        return
    table = pd.DataFrame(finished).astype({"cost": float})
    known = {run[0].label: reference(problem.name, run[0].digest) for run in runs}
    best = table.instance.map({label: found.cost if found else math.nan for label, found in known.items()})
    table["gap"] = 100 * relative_error(
        table.cost, best.fillna(table.groupby("instance").cost.transform("min"))
    )
    if unknown := [label for label, found in known.items() if not found]:
        yield f"No best-known cost, so measured against the best of these runs: {', '.join(unknown)}."
    entrants = {run[3].name: run[3] for run in runs}
    gaps = {
        f"{budget:g} s": part.groupby(["instance", "solver"])
        .gap.mean()
        .unstack()
        .reindex(index=list(known), columns=list(entrants))
        for budget, part in table.groupby("budget")
    }
    yield markdown(
        "Mean gap to the best-known cost, in %:",
        ["Solver", *gaps],
        ([name, *(mean_gap(part[name]) for part in gaps.values())] for name in entrants),
    )
    rivals = [name for name, entrant in entrants.items() if not entrant.ours]
    if rivals and OURS in entrants:
        yield markdown(
            "Our gap over each peer's, on the instances that both answered:",
            ["Budget", "Peer", "Instances", "Our gap", "Its gap", "Ratio", "The peer wins on"],
            ([budget, *row] for budget, part in gaps.items() for row in comparisons(part, rivals)),
        )
    for budget, part in gaps.items():
        yield markdown(f"Gap by instance at {budget}:", ["Instance", *entrants], part.itertuples())
    table["late"] = table.cpu - table.budget > (SLACK * table.budget).clip(lower=SLACK_SECONDS)
    yield markdown(
        f"CPU seconds used. An overrun is over {SLACK:.0%} and {1000 * SLACK_SECONDS:g} ms:",
        ["Budget", "Solver", "Runs", "Least", "Mean", "Most", "Overruns", "No answer"],
        (
            [
                f"{budget:g} s",
                name,
                len(part),
                *part.cpu.agg(["min", "mean", "max"]),
                part.late.sum(),
                missing,
            ]
            for (budget, name), part in table.groupby(["budget", "solver"])
            for missing in [part.cost.isna().sum()]
        ),
    )
    if len(faults := table[table.cost.isna()].groupby(["solver", "budget", "instance", "fault"]).size()):
        yield markdown(
            "Missing answers:",
            ["Solver", "Budget", "Instance", "Cause", "Runs"],
            ([name, f"{budget:g} s", *rest, count] for (name, budget, *rest), count in faults.items()),
        )


def load_suites(sources: list[str]) -> tuple[Problem, dict[str, list[Instance]]]:
    """Each named suite gets tables of its own, and all other instances share theirs."""
    suites = {source: SUITES[source].split() for source in sources if source in SUITES}
    if others := [source for source in sources if source not in SUITES]:
        suites[", ".join(others)] = others
    first = lkgym.load(next(iter(suites.values()))[0])
    name = (first[0] if isinstance(first, list) else first).problem
    problem = get_problem(require_choice("problem", name, BUDGETS))
    return problem, {title: resolve(names, problem) for title, names in suites.items()}


def choose_entrants(problem: Problem, arguments: argparse.Namespace) -> list[peers.Entrant]:
    library = peers.LIBRARIES[problem.name][0]
    skipped = [require_choice("solver to skip", name, [OURS, library]) for name in arguments.skip]
    entrants = [] if OURS in skipped else [peers.ours(OURS, problem)]
    entrants += [peers.ours(f"{OURS} {name}", problem, name) for name in arguments.portfolio]
    for text in arguments.member:
        portfolio, _, member = text.rpartition(":")
        settings = Settings(portfolio or Settings.portfolio)
        require_choice("member", member, settings.resolved(problem).portfolio.names)
        entrants.append(peers.ours(f"{OURS} {text}", problem, settings.portfolio, f"single:{member}"))
    entrants += [] if library in skipped else [peers.library_peer(problem)]
    entrants += [peers.command_peer(text) for text in arguments.peer]
    if len({entrant.name for entrant in entrants} | {OURS}) < len(entrants) + (OURS in skipped):
        raise InputError(f"Each solver needs a name of its own, and {OURS} is ours.")
    return entrants


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("instances", nargs="+", help=f"of one problem: names, sets, files, or the suites {', '.join(SUITES)}")
    add("--budgets", nargs="+", type=float, help="CPU seconds (1 and 10 for job shops, else 1 and 5)")
    add("--seeds", type=int, default=3, help="how many (%(default)s)")
    add("--peer", action="append", default=[], metavar="NAME=COMMAND", help="also run this command")
    add("--portfolio", action="append", default=[], help="also run this portfolio of ours")
    add("--member", action="append", default=[], metavar="[PORTFOLIO:]NAME", help="also run this one alone")
    add("--skip", action="append", default=[], metavar="NAME", help=f"leave out {OURS} or the library peer")
    add("--results", type=Path, default=Path("runs/peers.jsonl"), help="the file of results (%(default)s)")
    add("--workers", type=int, default=1, help="runs at a time, each of which needs a core to itself")
    add("--retry", action="store_true", help="repeat the stored runs that gave no answer")
    add("--tables-only", action="store_true", help="run nothing, and show the stored results")
    arguments = parser.parse_args(argv)

    problem, suites = load_suites(arguments.instances)
    budgets = {
        require_number("A budget", each, 1e-3, 1e5) for each in arguments.budgets or BUDGETS[problem.name]
    }
    seeds = range(require_integer("--seeds", arguments.seeds, 1, 10_000))
    workers = require_integer("--workers", arguments.workers, 1, available_cores())
    entrants = choose_entrants(problem, arguments)
    for title, instances in suites.items():
        # The solver changes fastest, so that a drift in the machine's speed falls on all alike.
        runs = list(itertools.product(instances, sorted(budgets), seeds, entrants))
        if not arguments.tables_only:
            run_missing(problem, runs, arguments.results, arguments.retry, workers)
        parts = tables(problem, runs, read_results(arguments.results))
        print(f"## {title}", *parts, sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    with one_message():
        main()
