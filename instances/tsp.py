"""Generated travelling salesman instances, and the named sets of generated and TSPLIB ones."""

from itertools import product
from math import isqrt, sqrt

import numpy as np

from lkgym.core.collection import Collection, suite_sets
from lkgym.errors import require_choice, require_integer
from lkgym.instances.references import TABLES
from lkgym.instances.streams import Stream
from lkgym.problems.tsp.instance import TSP, check_size

_SIDE = 1_000_000


def _uniform(stream: Stream, n: int) -> np.ndarray:
    return stream.integers(0, _SIDE - 1, n, 2)


def _clustered(stream: Stream, n: int) -> np.ndarray:
    """Normal clouds of different widths, with 20 to 100 cities each on average."""
    count = max(2, n // int(stream.integers(20, 100, 1)[0]))
    centres, widths = _uniform(stream, count), (0.3 + stream.uniform(count, 1)) * _SIDE / sqrt(n)
    cloud = stream.integers(0, count - 1, n)
    return centres[cloud] + np.rint(stream.normal(n, 2) * widths[cloud])


def _drilling(stream: Stream, n: int) -> np.ndarray:
    """A circuit board: blocks and rows of holes on a lattice, in the cells of a coarse grid."""
    cells, cell, pitch = isqrt(n // 20) + 2, 48, 25
    holes: dict[tuple[int, int], None] = {}
    while len(holes) < n:
        left, top = (stream.integers(0, cells - 1, 2) * cell + stream.integers(0, cell // 2, 2)).tolist()
        across, down = stream.integers(1, 6, 1)[0], stream.integers(4, 20, 1)[0]
        x, y = np.divmod(np.arange(across * down), down)
        block = np.column_stack([x * stream.integers(1, 5, 1), y * stream.integers(1, 2, 1)])
        if stream.uniform(1)[0] < 0.5:
            block = block[:, ::-1]
        drilled = block[stream.uniform(len(block)) < 0.9]
        holes |= dict.fromkeys((left + x, top + y) for x, y in drilled.tolist())
    return np.array(list(holes)[:n])[stream.permutations(n)] * pitch


_KINDS = {"uniform": _uniform, "clustered": _clustered, "drilling": _drilling}


def generate(name: str, kind: str, size: int) -> TSP:
    """A "uniform", "clustered" or "drilling" instance. The name seeds it."""
    check_size(require_integer("size", size, 1, 2**31))
    return TSP(_KINDS[require_choice("kind", kind, _KINDS)](Stream(name), size), "EUC_2D", name=name)


def _mixed(count: int, fewest: int = 1000, most: int = 8000) -> list[tuple[str, int]]:
    """The kinds in turn, with sizes rising evenly. At the default budget fewer cities are too easy."""
    return [(list(_KINDS)[i % 3], fewest + (most - fewest) * i // (count - 1)) for i in range(count)]


_GENERATED = {
    "train": _mixed(60),
    "test": _mixed(30),
    "small-train": _mixed(30, 250, 400),
    "small-test": _mixed(30, 250, 400),
    **suite_sets([*product(_KINDS, (250, 325, 400))], [*product(_KINDS, (600, 800))]),
    "tiny": list(zip(_KINDS, (150, 200, 250), strict=True)),
    "sizes": list(
        zip(list(_KINDS) * 3, (200, 400, 700, 1000, 2000, 3500, 6000, 10_000, 20_000), strict=True)
    ),
}

_TSPLIB = {
    "tsplib-train": (
        "eil51 berlin52 eil76 pr76 kroA100 kroB100 kroD100 kroE100 eil101 lin105 pr124 bier127 pr136"
        " pr144 kroA150 kroB150 u159 rat195 d198 kroB200 tsp225 pr226 pr264 a280 lin318 rd400 fl417 pr439"
        " att532 ali535 rat575 p654 gr666 u724 dsj1000 u1060 pcb1173 d1291 rl1323 nrw1379 fl1400 d1655"
        " vm1748 u1817 rl1889 u2152 u2319"
    ),
    "tsplib-test": (
        "st70 rat99 kroC100 rd100 pr107 ch130 ch150 pr152 kroA200 ts225 gil262 pr299 pcb442 d493 u574"
        " d657 rat783 pr1002 vm1084 rl1304 u1432 fl1577 pr2392"
    ),
    "tsplib-tuning": (
        "u1060 pcb1173 d1291 rl1323 nrw1379 fl1400 d1655 vm1748 u1817 rl1889 u2152 u2319 rl5934 pla7397"
        " rl11849 brd14051 d15112"
    ),
}
_LISTED = {name: members.split() for name, members in _TSPLIB.items()}

COLLECTION = Collection("tsp", generate, _GENERATED, listed=_LISTED, library="tsplib", tables=TABLES)
