"""The solvers that benchmark_peers.py compares: ours, three from libraries, and any command."""

import hashlib
import os
import resource
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib import metadata
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np

import lkgym
from lkgym.core.problem import Problem
from lkgym.env.settings import Settings
from lkgym.errors import InputError
from lkgym.hashing import digest
from lkgym.play.playing import make_player
from lkgym.play.spec import make_agent
from lkgym.problems.tsp.checker import edge_lengths

FAST_TSP_CITIES = 20_000  # beyond this its matrix takes gigabytes


@dataclass(frozen=True)
class Answer:
    solution: Any  # None if there is none
    cpu: float  # seconds
    fault: str = "no solution in time"  # why there is none


@dataclass(frozen=True)
class Entrant:
    name: str
    identity: str  # a stored result is reused only while this stays the same
    run: Callable[[Any, float, int], Answer]  # instance, budget, seed
    ours: bool = False


def ours(name: str, problem: Problem, portfolio: str = Settings.portfolio, agent: Any = None) -> Entrant:
    """`lkgym.solve` on the CPU clock."""
    settings = Settings(portfolio, clock="cpu")
    loaded = settings.resolved(problem).portfolio
    player = make_player(name, make_agent(loaded.agent if agent is None else agent), problem, settings)
    solve = partial(lkgym.solve, agent=agent, portfolio=loaded, clock="cpu")

    def run(instance: Any, budget: float, seed: int) -> Answer:
        solve(instance, 0.001)  # compiles
        began = process_time()
        solution = solve(instance, budget, seed=seed).solution
        return Answer(solution, process_time() - began)

    # A player's identity covers the solver revision, the portfolio's digest and the agent.
    return Entrant(name, digest(player.identity, problem.weights), run, ours=True)


def patience(budget: float) -> float:
    """The wall time after which a peer is taken to hang."""
    return 10 * budget + 30


def _cpsat(instance: Any, budget: float, seed: int) -> Answer:
    """One worker, linearization_level=0, no hint. Its own limit is on wall time, so we stop it."""
    from lkgym.problems.jsp.solvers.cpsat import search

    began, best = process_time(), None
    with closing(search(instance, patience(budget), seed)) as reports:
        for found in reports:
            best = best if found.solution is None else found.solution
            if process_time() - began >= budget:
                break
    return Answer(best, process_time() - began)


def _faq(instance: Any, budget: float, seed: int) -> Answer:
    """From the barycentre and then from random points. The restart under way at the end still counts."""
    from scipy.optimize import quadratic_assignment
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        began, rng = process_time(), np.random.default_rng(seed)
        faq = partial(quadratic_assignment, instance.a.astype(float), instance.b.astype(float), "faq")
        best = faq({"rng": rng})
        while process_time() - began < budget:
            best = min(best, faq({"rng": rng, "P0": "randomized"}), key=lambda result: result.fun)
        return Answer(best.col_ind, process_time() - began)


def _fast_tsp(instance: Any, budget: float, seed: int) -> Answer:
    """One thread, with its matrix made off the clock. It takes no seed."""
    import fast_tsp

    if instance.size > FAST_TSP_CITIES:
        return Answer(None, 0.0, f"no matrix is made for over {FAST_TSP_CITIES:,} cities")
    if (distances := _short_distances(instance)) is None:
        return Answer(None, 0.0, "it refuses distances of over 16 bits")
    began, wall = process_time(), perf_counter()
    tour = fast_tsp.find_tour(distances, budget, max_threads=1)
    cpu = process_time() - began
    if cpu < min(perf_counter() - wall, budget) - 0.1 * budget:  # its limit is on wall time
        return Answer(None, cpu, "a busy machine took over 10% of its time: use --retry on a quiet one")
    return Answer(tour, cpu)


@lru_cache(maxsize=1)
def _short_distances(instance: Any) -> np.ndarray | None:
    """The matrix in 16 bits, if it fits."""
    matrix = np.zeros((instance.size, instance.size), np.uint16)
    for city in range(1, instance.size):
        row = edge_lengths(instance, np.full(city, city), np.arange(city))
        if row.max() >= 2**16:
            return None
        matrix[city, :city] = matrix[:city, city] = row
    return matrix


LIBRARIES = {  # problem -> name, package, runner
    "jsp": ("cpsat", "ortools", _cpsat),
    "qap": ("faq", "scipy", _faq),
    "tsp": ("fast-tsp", "fast-tsp", _fast_tsp),
}


def library_peer(problem: Problem) -> Entrant:
    name, package, run = LIBRARIES[problem.name]
    try:
        return Entrant(name, digest(name, metadata.version(package)), run)
    except metadata.PackageNotFoundError:
        raise InputError(
            f'The peer {name} needs {package}. Install it with pip install ".[peers]", or pass --skip {name}.'
        ) from None


def command_peer(text: str) -> Entrant:
    """From NAME=COMMAND. Its identity covers the files that the command names, such as its program."""
    name, _, command = text.partition("=")
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"Cannot split the command of {name}: {error}.") from None
    if not name or "{instance}" not in command:
        raise InputError(f"Expected a peer as NAME='COMMAND {{instance}} {{budget}} {{seed}}', not {text!r}.")
    if (program := shutil.which(words[0])) is None:
        raise InputError(f"The peer {name} needs the program {words[0]!r}, which was not found.")
    files = [Path(word) for word in (program, *words[1:]) if os.path.isfile(word)]
    contents = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return Entrant(name, digest(words, contents), partial(_run_command, words))


def _run_command(words: list[str], instance: Any, budget: float, seed: int) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"instance.{instance.problem}")
        path.write_text(instance_text(instance), encoding="utf-8")
        for field, value in {"{budget}": f"{budget:g}", "{seed}": seed, "{instance}": path}.items():
            words = [word.replace(field, str(value)) for word in words]
        began = _children_cpu()
        with subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(timeout=patience(budget))
            except subprocess.TimeoutExpired:
                output, errors = "", f"It did not end within {patience(budget):g} s."
            finally:
                with suppress(ProcessLookupError):  # what it left running would slow the next solver
                    os.killpg(process.pid, signal.SIGKILL)
        cpu = _children_cpu() - began
    if process.returncode:
        return Answer(None, cpu, f"exit status {process.returncode}: {_last_line(errors):.200}")
    try:
        numbers = np.array([int(word) for word in _last_line(output).split()], np.int64)
        if not numbers.size:
            return Answer(None, cpu)
        return Answer(numbers.reshape(instance.machines.shape if instance.problem == "jsp" else -1), cpu)
    except (ValueError, OverflowError) as error:
        return Answer(None, cpu, f"its last line is not a solution: {error!s:.200}")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _last_line(text: str) -> str:
    return text.rstrip().rpartition("\n")[2]


def instance_text(instance: Any) -> str:
    """The instance in the plainest layout of its library, without its name."""
    rows: list[Any]
    if instance.problem == "qap":
        rows = [[instance.n], *instance.a.tolist(), *instance.b.tolist()]
    elif instance.problem == "jsp":
        pairs = np.stack([instance.machines, instance.durations], axis=-1)
        rows = [[len(pairs), instance.machines.max() + 1], *(job[job[:, 0] >= 0].ravel() for job in pairs)]
    else:
        header = ["NAME: instance", "TYPE: TSP", f"DIMENSION: {instance.size}"]
        header.append(f"EDGE_WEIGHT_TYPE: {instance.metric}")
        if instance.coordinates is None:
            header += ["EDGE_WEIGHT_FORMAT: FULL_MATRIX", "EDGE_WEIGHT_SECTION"]
            body = instance.distances.tolist()
        else:
            header.append("NODE_COORD_SECTION")
            body = [[city, *point] for city, point in enumerate(instance.coordinates.tolist(), 1)]
        rows = [*([line] for line in header), *body, ["EOF"]]
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
