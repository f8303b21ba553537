"""How the job shop is measured."""

from contextlib import closing
from time import process_time
from typing import Any

import numpy as np

from lkgym.core.benchmarks import Answer, Benchmarks, Niche, Peer, patience, schedule
from lkgym.problems.jsp.instance import JobShop
lazy from lkgym.problems.jsp.solvers.cpsat import search


def _cpsat(instance: JobShop, budget: float, seed: int) -> Answer:
    """One worker, linearization_level=0, no hint. Its own limit is on wall time, so we stop it."""
    reports = search(instance, patience(budget), seed)
    began, best = process_time(), None
    with closing(reports):
        for found in reports:
            best = best if found.solution is None else found.solution
            if process_time() - began >= budget:
                break
    return Answer(best, process_time() - began)


def _file_rows(instance: JobShop) -> list[Any]:
    """OR-Library's layout."""
    pairs = np.stack([instance.machines, instance.durations], axis=-1)
    return [[len(pairs), instance.machines.max() + 1], *(job[job[:, 0] >= 0].ravel() for job in pairs)]


def _shapes(*sizes: tuple[int, int]) -> list[tuple[str, int, int]]:
    return [(kind, *size) for size in sizes for kind in ("rand", "flow")]


BENCHMARKS = Benchmarks(
    suites={
        "jsp-seven": "ta01 ta11 ta21 ta22 ta31 ta41 ta51",
        "ta01-50": "ta01-50",
        "jsp-other": "dmu16 dmu46 dmu66 swv06 swv11 yn1",
    },
    budgets=(1.0, 10.0),
    peer=Peer("cpsat", "ortools", _cpsat),
    file_rows=_file_rows,
    solution=lambda instance, starts: starts.reshape(instance.machines.shape),
    public=("jsp-seven", "jsp-other"),
    small_public=" ".join(f"ta{number:02}" for number in range(1, 31)),
    niches={
        "tabu": Niche(("rand", 20, 20), "* * *+lns"),
        "wide": Niche(("flow", 40, 30), "* * *+lns"),
        "memetic": Niche(("flow", 15, 12)),
        "lns": Niche(("rand", 30, 30), "wide wide tabu+*"),
    },
    long_runs=_shapes((20, 15), (20, 20), (20, 20), (30, 15), (30, 20), (30, 20), (40, 20), (50, 20)),
    baseline=schedule("tabu tabu lns memetic memetic memetic memetic lns", slices=64),
    training=_shapes((15, 15), (20, 10), (20, 15), (15, 20), (30, 15), (30, 20), (50, 15), (40, 30)),
    large=[("rand", 200, 20), ("rand", 1000, 100)],
    overshoot=("ta01", "ta41"),
    hard=("ta21", "ta41"),
    rates={"tsab": "iterations", "texture": "nodes", "settimes": "nodes"},
)
