"""How the TSP is measured."""

from functools import lru_cache
from time import perf_counter, process_time
from typing import Any

import numpy as np
lazy from fast_tsp import find_tour

from lkgym.core.benchmarks import Answer, Benchmarks, Niche, Peer, schedule
from lkgym.problems.tsp.checker import edge_lengths
from lkgym.problems.tsp.instance import TSP

_KINDS = "uniform", "clustered", "drilling"
_MOST_CITIES = 20_000  # beyond this fast-tsp's matrix takes gigabytes


def _fast_tsp(instance: TSP, budget: float, seed: int) -> Answer:
    """One thread, with its matrix made off the clock. It takes no seed."""
    if instance.size > _MOST_CITIES:
        return Answer(None, 0.0, f"no matrix is made for over {_MOST_CITIES:,} cities")
    if (distances := _short_distances(instance)) is None:
        return Answer(None, 0.0, "it takes only whole distances of up to 16 bits")
    find = find_tour  # imports it off the clock
    began, wall = process_time(), perf_counter()
    tour = find(distances, budget, max_threads=1)
    cpu = process_time() - began
    if cpu < min(perf_counter() - wall, budget) - 0.1 * budget:  # its limit is on wall time
        return Answer(None, cpu, "a busy machine took over 10% of its time: use --retry on a quiet one")
    return Answer(tour, cpu)


@lru_cache(maxsize=1)
def _short_distances(instance: TSP) -> np.ndarray | None:
    """The matrix in 16 bits, if it fits."""
    matrix = np.zeros((instance.size, instance.size), np.uint16)
    for city in range(1, instance.size):
        row = edge_lengths(instance, np.full(city, city), np.arange(city))
        if row.dtype.kind == "f" or row.max() >= 2**16:
            return None
        matrix[city, :city] = matrix[:city, city] = row
    return matrix


def _file_rows(instance: TSP) -> list[Any]:
    """TSPLIB's layout."""
    header = ["NAME: instance", "TYPE: TSP", f"DIMENSION: {instance.size}"]
    header.append(f"EDGE_WEIGHT_TYPE: {instance.metric}")
    if instance.coordinates is None:
        header += ["EDGE_WEIGHT_FORMAT: FULL_MATRIX", "EDGE_WEIGHT_SECTION"]
        body = instance.distances.tolist()
    else:
        header.append("NODE_COORD_SECTION")
        body = [[city, *point] for city, point in enumerate(instance.coordinates.tolist(), 1)]
    return [*([line] for line in header), *body, ["EOF"]]


BENCHMARKS = Benchmarks(
    suites={
        "tsp-eight": "pr1002 fl1577 d2103 pcb3038 fl3795 fnl4461 rl5915 usa13509",
        "tsp-even": "kroA200 pcb442 rat783 pr1002 pr2392 fnl4461",
        "tsp-other": "d493 d657 vm1084 rl1304 u1432",
    },
    peer=Peer("fast-tsp", "fast-tsp", _fast_tsp),
    file_rows=_file_rows,
    public=("tsp-eight", "tsp-other"),
    small_public="ts225 tsp225 pr226 gil262 pr264 a280 pr299 lin318 rd400 fl417 pr439 pcb442",
    niches={
        "near": Niche(("uniform", 4000), measure="mean_cost"),
        "sketch": Niche(("clustered", 10_000)),
        "eax_quick": Niche(("clustered", 1000), measure="mean_cost"),
        "eax": Niche(("uniform", 1500)),
    },
    long_runs=[(kind, n) for kind in _KINDS for n in (1500, 3000, 5000, 9000, 15_000)],
    baseline=schedule("sketch eax eax eax eax eax eax eax", slices=64),
    training=[(kind, n) for n in (500, 700, 900, 12_000, 20_000) for kind in _KINDS],
    large=[("uniform", 20_000), ("uniform", 100_000)],
    overshoot=("pr1002", "usa13509"),
    hard=("pcb3038", "rl5915"),
)
