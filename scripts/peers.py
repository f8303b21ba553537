"""The solvers that benchmark_peers.py compares: ours, a library's, and any command."""

import hashlib
import os
import resource
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.core.benchmarks import Answer, Peer, patience
from lkgym.core.problem import Problem
from lkgym.errors import InputError, require_choice
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve


@dataclass(frozen=True)
class Entrant:
    name: str
    identity: str  # a stored result is reused only while this stays the same
    run: Callable[[Any, float, int], Answer]  # instance, budget, seed
    ours: bool = False


def ours(name: str, problem: Problem, portfolio: str = "default", member: str = "") -> Entrant:
    """`lkgym.solve` on the CPU clock."""
    loaded = load_portfolio(portfolio, problem)
    agent = f"single:{require_choice('member', member, loaded.names)}" if member else loaded.agent
    solve = partial(lkgym.solve, agent=agent, portfolio=loaded, clock="cpu")

    def run(instance: Any, budget: float, seed: int) -> Answer:
        solve(instance, 0.001)  # compiles
        began = process_time()
        solution = solve(instance, budget, seed=seed).solution
        return Answer(solution, process_time() - began)

    # An episode's key covers the solver revision, the portfolio and the agent.
    tiny = resolve("tiny", problem)[0]
    table = lkgym.evaluate({name: agent}, problem, instances=tiny, portfolio=loaded, budget=0.001, seeds=1)
    return Entrant(name, digest(table.key[0], problem.weights), run, ours=True)


def library_peer(peer: Peer) -> Entrant:
    name, package, run = peer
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
        return Answer(get_problem(instance.problem).benchmarks().solution(instance, numbers), cpu)
    except (ValueError, OverflowError) as error:
        return Answer(None, cpu, f"its last line is not a solution: {error!s:.200}")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _last_line(text: str) -> str:
    return text.rstrip().rpartition("\n")[2]


def instance_text(instance: Any) -> str:
    """The instance in the plainest layout of its library, without its name."""
    if (rows := get_problem(instance.problem).benchmarks().file_rows) is None:
        raise InputError(f"The problem {instance.problem!r} has no layout for other programs.")
    return "".join(" ".join(map(str, row)) + "\n" for row in rows(instance))
