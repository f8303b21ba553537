"""Generated quadratic assignment instances, and the named sets of generated and QAPLIB ones."""

from functools import partial
from math import isqrt

import numpy as np

from lkgym.core.collection import Collection, suite_sets
from lkgym.errors import require_choice, require_integer
from lkgym.instances.references import TABLES
from lkgym.instances.streams import Stream, TaillardStream
from lkgym.problems.qap.instance import QAP, check_size

Matrices = tuple[np.ndarray, np.ndarray]


def _mirror(matrix: np.ndarray) -> np.ndarray:
    upper = np.triu(matrix, 1)
    return upper + upper.T


def _uniform(stream: Stream, n: int) -> Matrices:
    """No structure at all, like tai*a."""
    return _mirror(stream.integers(0, 99, n, n)), _mirror(stream.integers(0, 99, n, n))


def _grid(stream: Stream, n: int) -> Matrices:
    """Manhattan distances on a grid, with small flows like sko's or fewer and larger ones like tho's."""
    columns = isqrt(n) + int(stream.integers(0, 4, 1)[0])
    y, x = np.divmod(np.arange(n), columns)
    distances = np.abs(x[:, None] - x) + np.abs(y[:, None] - y)
    if stream.uniform(1)[0] < 0.5:
        flows = np.array([0, 0, 0, 1, 2, 2, 3, 5, 5, 10])[stream.integers(0, 9, n, n)]
    else:
        flows = stream.integers(1, 250, n, n) * (stream.uniform(n, n) < 0.4)
    return distances, _mirror(flows)


def _distances(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return np.rint(np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)).astype(np.int64)


def _heavy_tailed(stream: Stream, n: int, doublings: int) -> np.ndarray:
    """Positive numbers, spread evenly over the orders of magnitude below 2 ** doublings."""
    floor = 1 << stream.integers(0, doublings - 1, n, n)
    return floor + (floor * stream.uniform(n, n)).astype(np.int64)


def _sparse(stream: Stream, n: int) -> Matrices:
    """Points in a square, and a few flows of very unequal size for each facility, like ste's."""
    degree = stream.integers(4, 10, 1)[0]
    flows = _heavy_tailed(stream, n, 8) * (stream.uniform(n, n) < degree / n)
    return _distances(stream.integers(0, 99, n, 2)), _mirror(flows)


def _clustered(stream: Stream, n: int) -> Matrices:
    """Clustered points and heavy-tailed, asymmetric flows, like tai*b."""
    centres = stream.integers(0, 1000, isqrt(n), 2)
    points = centres[stream.integers(0, len(centres) - 1, n)] + stream.integers(-70, 70, n, 2)
    flows = _heavy_tailed(stream, n, 13) * (stream.uniform(n, n) < 0.45)
    np.fill_diagonal(flows, 0)
    return _distances(points), flows


def _asymmetric(stream: Stream, n: int) -> Matrices:
    """Both matrices asymmetric, with diagonals, like bur."""
    return stream.integers(30, 90, n, n), _heavy_tailed(stream, n, 10) * (stream.uniform(n, n) < 0.8)


KINDS = {
    "uniform": _uniform,
    "grid": _grid,
    "sparse": _sparse,
    "clustered": _clustered,
    "asymmetric": _asymmetric,
}


def generate(name: str, kind: str, n: int) -> QAP:
    """An instance of one of the `KINDS`. Its name is its seed."""
    check_size(require_integer("n", n, 1, 2**31))
    return QAP(*KINDS[require_choice("kind", kind, KINDS)](Stream(name), n), name=name)


def taillard(n: int) -> QAP:
    """QAPLIB's tai<n>a, from Taillard's generator."""
    check_size(require_integer("n", n, 1, 2**31))
    stream = TaillardStream(123456789)
    first, second = np.zeros((2, n, n), np.int64)
    for matrix in first, second:
        matrix[np.triu_indices(n, 1)] = [stream.draw(0, 99) for _ in range(n * (n - 1) // 2)]
    a, b = (first, second) if n in (50, 100) else (second, first)  # the order in the published files
    return QAP(_mirror(a), _mirror(b), name=f"tai{n}a")


def _mixed(count: int, low: int, high: int) -> list[tuple[str, int]]:
    """The first three kinds in turn, each at sizes spread evenly from `low` to `high`."""
    sizes = [low + (high - low) * k // (count // 3 - 1) for k in range(count // 3)]
    return [(kind, n) for n in sizes for kind in list(KINDS)[:3]]


def _four_kinds(*sizes: int) -> list[tuple[str, int]]:
    return [(kind, n) for n in sizes for kind in list(KINDS)[:4]]


_GENERATED = {
    "train": _mixed(60, 50, 100),
    "test": _mixed(30, 50, 100),
    "small-train": _mixed(30, 28, 63),
    "small-test": _mixed(30, 28, 63),
    **suite_sets(_four_kinds(32, 48, 64), _four_kinds(80, 112)),
    "tiny": [("uniform", 16), ("grid", 20), ("sparse", 24)],
    "sizes": [
        ("uniform", 20),
        ("asymmetric", 26),
        ("grid", 36),
        ("uniform", 50),
        ("sparse", 64),
        ("clustered", 80),
        ("uniform", 100),
        ("grid", 100),
        ("clustered", 150),
        ("grid", 256),
    ],
}
_TAILLARD = {f"tai{n}a": partial(taillard, n) for n in (10, 12, 15, 17, 20, 25, 30, 35, 40, 50, 60, 80, 100)}

# For each group of QAPLIB: its training split, its test split, and the rest.
_GROUPS = {
    "group1": (
        "rou12 rou20 tai10a tai12a tai15a tai17a tai25a tai30a tai40a tai60a tai80a",
        "rou15 tai20a tai35a tai50a tai100a",
        " ".join(f"lipa{n}a lipa{n}b" for n in range(20, 100, 10)),
    ),
    "group2": (
        "nug12 nug14 nug16a nug16b nug17 nug20 nug21 nug22 nug24 nug27 nug28 scr12 scr20"
        " sko42 sko56 sko72 sko81 sko90 sko100b sko100c sko100d sko100f tho40 wil100",
        "nug15 nug18 nug25 nug30 scr15 sko49 sko64 sko100a tho30 tho150 wil50",
        "sko100e",
    ),
    "group3": (
        "chr12a chr15b chr18a chr20a chr22a chr25a els19 esc32a esc64a had14 had20 kra30a ste36b tai64c",
        "chr20b chr22b esc128 had18 kra30b kra32 ste36a",
        "bur26a bur26b bur26c bur26d bur26e bur26f bur26g bur26h chr12b chr12c chr15a chr15c chr18b chr20c"
        " esc16a esc16b esc16c esc16d esc16e esc16f esc16g esc16h esc16i esc16j"
        " esc32b esc32c esc32d esc32e esc32g esc32h had12 had16 ste36c tai256c",
    ),
    "group4": (
        "tai10b tai12b tai15b tai25b tai30b tai40b tai60b tai80b",
        "tai20b tai35b tai50b tai100b tai150b",
        "",
    ),
}

_LISTED = {"taia": list(_TAILLARD)}
for _group, (_train, _test, _rest) in _GROUPS.items():
    _LISTED[_group] = sorted(f"{_train} {_test} {_rest}".split())
    _LISTED[f"{_group}-train"], _LISTED[f"{_group}-test"] = _train.split(), _test.split()

COLLECTION = Collection("qap", generate, _GENERATED, _TAILLARD, _LISTED, library="qaplib", tables=TABLES)
