"""Run lkgym and its peers side by side, and print Markdown tables. Run it on a quiet machine.

    python scripts/benchmark_peers.py jsp-seven jsp-other --member paper:texture --member paper:settimes
    python scripts/benchmark_peers.py tai50a --budgets 1 5 --peer mine='./mine {instance} {budget} {seed}'

Solvers take turns, on one core each, with the same budget of CPU time, set-up included. Each result is added
to a file at once, so the same command carries on after an interruption. Each problem has suites of
instances and a library peer.

A --peer is a command, run without a shell. {instance} is a file in the layout of the problem's public
library, and {budget} is in CPU seconds from the end of reading. Its last line of output is its solution, row
by row, as integers from 0. It prints nothing if it has none. The CPU time shown for it includes starting and
reading. A late answer counts, and shows as an overrun.
"""

import argparse
import itertools
import json
import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import peers
from joblib import Parallel, cpu_count, delayed
from measuring import best_costs, gaps, show

import lkgym
from lkgym.catalog.problems import all_problems, get_problem
from lkgym.commands.exits import one_message
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.errors import InputError, require_choice, require_integer, require_number
from lkgym.experiment.table import known_costs
from lkgym.files.writing import make_folder
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve
from lkgym.store.episodes import append_line

SUITES = {name: names for each in all_problems() for name, names in each.benchmarks().suites.items()}
OURS = "lkgym"
SLACK, SLACK_SECONDS = 0.02, 0.005  # a run overruns if it passes its budget by more than both


class Run(NamedTuple):
    instance: Instance
    budget: float
    seed: int
    entrant: peers.Entrant

    @property
    def key(self) -> str:
        return digest(self.instance.digest, self.budget, self.seed, self.entrant.identity)

    def measure(self, problem: Problem) -> dict[str, Any]:
        answer = self.entrant.run(self.instance, self.budget, self.seed)
        cost, fault = None, answer.fault
        if answer.solution is not None:
            try:
                cost, fault = problem.cost(self.instance, answer.solution), ""
            except InputError as error:
                fault = f"infeasible: {error}"
        task = {"solver": self.entrant.name, "instance": self.instance.label, "budget": self.budget}
        outcome = {"cost": cost, "cpu": round(answer.cpu, 4), "fault": fault}
        return {"key": self.key, **task, "seed": self.seed, **outcome}


def read_results(path: Path) -> dict[str, dict[str, Any]]:
    results = {}
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else []:
        with suppress(json.JSONDecodeError):  # a line that a crash tore: its run is repeated
            result = json.loads(line)
            results[result["key"]] = result
    return results


def run_missing(problem: Problem, runs: list[Run], path: Path, retry: bool, workers: int) -> None:
    done = {key for key, result in read_results(path).items() if not (retry and result["fault"])}
    todo = {run.key: run for run in runs if run.key not in done}
    make_folder(path.parent)
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
    for number, result in enumerate(parallel(delayed(run.measure)(problem) for run in todo.values()), 1):
        append_line(path, json.dumps(result).encode())
        line = "{solver} on {instance}, {budget:g} s, seed {seed}: {0} ({cpu:.2f} CPU s)"
        outcome = result["fault"] or result["cost"]
        print(f"{number}/{len(todo)}", line.format(outcome, **result), file=sys.stderr)


def mean_gap(errors: pd.Series) -> str:
    """With the number of instances, if some have no answer."""
    if not errors.count():
        return "–"
    return f"{errors.mean():.3f}" + (f" ({errors.count()} of {len(errors)})" if errors.hasnans else "")


def comparisons(errors: pd.DataFrame, others: list[str]) -> list[list[Any]]:
    """Ours against each peer, on the instances that both answered. The peer that does best comes first."""
    rows: list[list[Any]] = []
    for peer in others:
        both = errors[[OURS, peer]].dropna()
        if len(both):
            ours, theirs = both.mean()
            ratio = ours / theirs if theirs > 0 else math.inf if ours > theirs else 1.0
            wins = ", ".join(both.index[both[peer] < both[OURS]]) or "none"
            rows.append([peer, len(both), ours, theirs, ratio, wins])
    rows.sort(key=lambda row: (-row[4], row[3]))
    for row in rows[:1]:
        row[0] += " (best peer)"
    return rows


def show_gaps(table: pd.DataFrame, entrants: list[peers.Entrant]) -> None:
    known, names = known_costs(table), [entrant.name for entrant in entrants]
    if unknown := ", ".join(table.instance[known.isna()].unique()):
        print(f"No best-known cost, so measured against the best of these runs: {unknown}.\n")
    references, layout = known.fillna(best_costs(table)), {"index": table.instance.unique(), "columns": names}
    by_budget = {
        f"{time:g} s": gaps(rows, references).T.reindex(**layout) for time, rows in table.groupby("budget")
    }
    means = ([name, *(mean_gap(errors[name]) for errors in by_budget.values())] for name in names)
    show("Mean gap to the best-known cost, in %:", ["Solver", *by_budget], means)
    if OURS in names and (others := [entrant.name for entrant in entrants if not entrant.ours]):
        header = ["Budget", "Peer", "Instances", "Our gap", "Its gap", "Ratio", "The peer wins on"]
        rows = ([budget, *row] for budget, errors in by_budget.items() for row in comparisons(errors, others))
        show("Our gap over each peer's, on the instances that both answered:", header, rows)
    for budget, errors in by_budget.items():
        show(f"Gap by instance at {budget}:", ["Instance", *names], errors.itertuples())


def show_faults(table: pd.DataFrame) -> None:
    late = table.cpu - table.budget > (SLACK * table.budget).clip(lower=SLACK_SECONDS)
    groups = table.assign(late=late, missing=table.cost.isna()).groupby(["budget", "agent"])
    figures = groups.cpu.agg(["size", "min", "mean", "max"]).join(groups[["late", "missing"]].sum())
    rows = ([f"{budget:g} s", name, *rest] for (budget, name), *rest in figures.itertuples())
    header = ["Budget", "Solver", "Runs", "Least", "Mean", "Most", "Overruns", "No answer"]
    show(f"CPU seconds used. An overrun is over {SLACK:.0%} and {1000 * SLACK_SECONDS:g} ms:", header, rows)
    if len(faults := table[table.cost.isna()].groupby(["agent", "budget", "instance", "fault"]).size()):
        rows = ([name, f"{budget:g} s", *rest, count] for (name, budget, *rest), count in faults.items())
        show("Missing answers:", ["Solver", "Budget", "Instance", "Cause", "Runs"], rows)


def load_suites(sources: list[str]) -> tuple[Problem, dict[str, list[Instance]]]:
    """Each named suite gets tables of its own, and all other instances share theirs."""
    suites = {source: SUITES[source].split() for source in sources if source in SUITES}
    if others := [source for source in sources if source not in SUITES]:
        suites[", ".join(others)] = others
    first = lkgym.load(next(iter(suites.values()))[0])
    problem = get_problem((first[0] if isinstance(first, list) else first).problem)
    return problem, {title: resolve(names, problem) for title, names in suites.items()}


def choose_entrants(problem: Problem, arguments: argparse.Namespace) -> list[peers.Entrant]:
    library = problem.benchmarks().peer
    usual = [OURS, library.name] if library else [OURS]
    skipped = [require_choice("solver to skip", name, usual) for name in arguments.skip]
    entrants = [] if OURS in skipped else [peers.ours(OURS, problem)]
    entrants += [peers.ours(f"{OURS} {name}", problem, name) for name in arguments.portfolio]
    for text in arguments.member:
        portfolio, _, member = text.rpartition(":")
        entrants.append(peers.ours(f"{OURS} {text}", problem, portfolio or "default", member))
    entrants += [peers.library_peer(library)] if library and library.name not in skipped else []
    entrants += [peers.command_peer(text) for text in arguments.peer]
    if len({entrant.name for entrant in entrants} | {OURS}) < len(entrants) + (OURS in skipped):
        raise InputError(f"Each solver needs a name of its own, and {OURS} is ours.")
    return entrants


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("instances", nargs="+", help=f"of one problem: names, sets, files, or the suites {', '.join(SUITES)}")
    add("--budgets", nargs="+", type=float, help="CPU seconds (the problem's own)")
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
    given = arguments.budgets or problem.benchmarks().budgets
    budgets = sorted({require_number("A budget", each, 1e-3, 1e5) for each in given})
    seeds = range(require_integer("--seeds", arguments.seeds, 1, 10_000))
    workers = require_integer("--workers", arguments.workers, 1, cpu_count())
    entrants = choose_entrants(problem, arguments)
    for title, instances in suites.items():
        # The solver changes fastest, so that a drift in the machine's speed falls on all alike.
        runs = [Run(*run) for run in itertools.product(instances, budgets, seeds, entrants)]
        if not arguments.tables_only:
            run_missing(problem, runs, arguments.results, arguments.retry, workers)
        results = read_results(arguments.results)
        finished = [
            results[run.key]
            | {"agent": run.entrant.name, "instance": run.instance.label, "digest": run.instance.digest}
            for run in runs
            if run.key in results
        ]
        print(f"## {title}\n\n{len(finished)} of {len(runs)} runs.\n")
        if finished:
            table = pd.DataFrame(finished).astype({"cost": float}).assign(problem=problem.name)
            show_gaps(table, entrants)
            show_faults(table)


if __name__ == "__main__":
    with one_message():
        main()
