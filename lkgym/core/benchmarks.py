"""What a problem tells the scripts that calibrate, train and measure it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lkgym.core.collection import Shape


class Answer(NamedTuple):
    solution: Any  # None if there is none
    cpu: float  # seconds
    fault: str = "no solution in time"  # why there is none


class Peer(NamedTuple):
    """Another package's solver."""

    name: str
    package: str
    run: Callable[[Any, float, int], Answer]  # instance, CPU seconds, seed


class Niche(NamedTuple):
    """Where a member beats the others."""

    shape: Shape
    phases: str = "*"  # of equal length; + shares one, and * is the member's place
    measure: str = "cost"  # or "mean_cost", the best cost averaged over the budget


class Benchmarks(NamedTuple):
    """A script skips what a problem leaves out."""

    # calibrate.py and golden.py
    calibration: str = "sizes"  # a set
    golden: Mapping[str, int] = {"tiny": 3, "train": 3}  # how many instances of each set

    # benchmark_peers.py
    suites: Mapping[str, str] = {}  # names, with spaces between; none is in a training or tuning set
    budgets: Sequence[float] = (1.0, 5.0)
    peer: Peer | None = None
    file_rows: Callable[[Any], Iterable[Iterable[Any]]] | None = None  # an instance, as programs read it
    solution: Callable[[Any, np.ndarray], Any] = lambda instance, numbers: numbers  # from what they print

    # benchmark_control.py, benchmark_members.py, choose_agent.py and train_learned.py
    public: Sequence[str] = ()  # the suites that controllers are compared on
    niches: Mapping[str, Niche] = {}  # by member
    long_runs: Sequence[Shape] = ()  # of the library's sizes
    baseline: Any = "rl_double"  # the best agent that was found by hand for those
    training: Sequence[Shape] = ()  # other sizes and kinds than "train" has

    # benchmark_learning.py
    small_public: str = ""  # names, with spaces between: the public instances of the suite's training sizes

    # benchmark_speed.py
    large: Sequence[Shape] = ()  # ten times the usual size, and the largest
    overshoot: Sequence[str] = ()  # a small public instance and a large one
    hard: Sequence[str] = ()  # public instances that a second worker helps on
    rates: Mapping[str, str] = {}  # by solver, a counter whose rate on the first of those is of interest


def schedule(phases: str, **settings: Any) -> dict[str, Any]:
    """The agent that plays phases of equal length, such as "tabu tabu+lns"."""
    shares = [dict.fromkeys(phase.split("+"), 1) for phase in phases.split()]
    return {"name": "schedule", "phases": shares, **settings}


def patience(budget: float) -> float:
    """The wall time after which a peer is taken to hang."""
    return 10 * budget + 30
