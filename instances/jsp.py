"""Job shops: the generated sets, Taillard's 80, and the names of the public families."""

from functools import partial

import numpy as np

from lkgym.core.collection import Collection, suite_sets
from lkgym.errors import require_choice, require_integer
from lkgym.instances.references import TABLES
from lkgym.instances.streams import Stream, TaillardStream
from lkgym.instances.taillard_seeds import SEEDS, SHAPES
from lkgym.problems.jsp.instance import JobShop, check_size

KINDS = ("rand", "mc", "jc", "flow")
SHORTEST, LONGEST = 1, 99


def generate(name: str, kind: str = "rand", jobs: int = 20, machines: int = 20) -> JobShop:
    """A shop in which every job visits every machine once. The name is its seed.

    Durations are uniform ("rand", "flow"), or normal about a mean for each machine ("mc") or job ("jc").
    Routes are random, but in "flow" every job visits the first half of the machines before the second.
    """
    require_choice("kind of shop", kind, KINDS)
    check_size(require_integer("jobs", jobs, 1, 2**31) * require_integer("machines", machines, 1, 2**31))
    stream = Stream(name)
    half = machines // 2 if kind == "flow" else 0
    routes = np.hstack([stream.permutations(jobs, half), half + stream.permutations(jobs, machines - half)])
    if kind == "mc":
        durations = _correlated(stream, routes)
    elif kind == "jc":
        durations = _correlated(stream, np.indices(routes.shape)[0])
    else:
        durations = stream.integers(SHORTEST, LONGEST, jobs, machines)
    return JobShop(machines=routes, durations=durations, name=name)


def _correlated(stream: Stream, group: np.ndarray) -> np.ndarray:
    """After Watson et al. (2002): the groups' means lie in a window half as wide as the whole range."""
    groups, width = group.max() + 1, (LONGEST - SHORTEST) / 2
    mean = SHORTEST + width * (stream.uniform(1) + stream.uniform(groups))
    spread = 1 + 4 * stream.uniform(groups)
    return np.rint(mean[group] + spread[group] * stream.normal(*group.shape)).clip(SHORTEST, LONGEST)


def taillard(name: str, jobs: int, machines: int, time_seed: int, machine_seed: int) -> JobShop:
    """The generator of Taillard (1993)."""
    times, swaps = TaillardStream(time_seed), TaillardStream(machine_seed)
    durations = [[times.draw(SHORTEST, LONGEST) for _ in range(machines)] for _ in range(jobs)]
    routes = [list(range(machines)) for _ in range(jobs)]
    for route in routes:
        for position in range(machines):
            other = swaps.draw(position, machines - 1)
            route[position], route[other] = route[other], route[position]
    return JobShop(machines=np.array(routes), durations=np.array(durations), name=name)


def _numbered(family: str, first: int, last: int, digits: int = 2) -> list[str]:
    return [f"{family}{number:0{digits}}" for number in range(first, last + 1)]


def _squares(*sides: int) -> list[tuple[str, int, int]]:
    return [(kind, side, side) for side in sides for kind in KINDS]


_MIXED_KINDS = ("rand", "flow", "mc", "rand", "flow", "jc")
_MIX = [(kind, 20, 20) for kind in _MIXED_KINDS]
_SMALL = [(kind, side, side) for side in range(12, 21, 2) for kind in _MIXED_KINDS]
_PAPER = {"train": 60, "test": 40}  # of each of the first three kinds

COLLECTION = Collection(
    "jsp",
    generate,
    generated={
        "train": _MIX * 10,
        "test": _MIX * 5,
        "small-train": _SMALL,
        "small-test": _SMALL,
        **suite_sets(_squares(14, 17, 20), _squares(28, 36)),
        "tiny": [("rand", 15, 15), ("flow", 15, 12), ("flow", 14, 14)],
        "sizes": [
            ("flow", 10, 10),
            ("rand", 15, 15),
            ("rand", 20, 20),
            ("jc", 20, 20),
            ("flow", 20, 20),
            ("rand", 30, 20),
            ("flow", 50, 15),
            ("rand", 40, 40),
            ("flow", 100, 20),
        ],
        **{f"{kind}-{split}": [(kind, 20, 20)] * _PAPER[split] for split in _PAPER for kind in KINDS[:3]},
    },
    classics={
        name: partial(taillard, name, *SHAPES[index // 10], *SEEDS[index])
        for index, name in enumerate(_numbered("ta", 1, 80))
    },
    listed={
        **{f"paper-{split}": [f"{kind}-{split}" for kind in KINDS[:3]] for split in _PAPER},
        "ft": ["ft06", "ft10", "ft20"],
        "la": _numbered("la", 1, 40),
        "abz": _numbered("abz", 5, 9, digits=1),
        "orb": _numbered("orb", 1, 10),
        "swv": _numbered("swv", 1, 20),
        "yn": _numbered("yn", 1, 4, digits=1),
        "taillard": _numbered("ta", 1, 80),
        "ta01-50": _numbered("ta", 1, 50),
        "dmu": _numbered("dmu", 1, 80),
        "dmu-train": _numbered("dmu", 1, 80)[0::2],
        "dmu-test": _numbered("dmu", 1, 80)[1::2],
    },
    library="jsplib",
    tables=TABLES,
)
