"""ParamILS in its FocusedILS form (Hutter, Hoos, Leyton-Brown and Stützle 2009).

A search is a generator: it yields the trials that it needs and is sent their costs.
So several searches can share the workers, though each takes one step at a time.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np

from lkgym.core.parameters import Space
from lkgym.core.ratios import relative_error
from lkgym.design.lab import Lab, Trial
from lkgym.design.space import Configuration, defaults, levels

LEVELS = 7  # ParamILS needs a finite set of values for each parameter; the default is added to them
RANDOM_STARTS = 10
PERTURBATION = 3
RESTART = 0.01

Point = tuple[Any, ...]
type Asking[T] = Generator[list[Trial], list[float], T]


def param_ils(
    lab: Lab, space: Space, trials: int, rng: np.random.Generator, runs: int = 1
) -> list[Configuration]:
    """The incumbents of independent runs that share the trials equally."""
    shares = [(trials + run) // runs for run in range(runs)]
    searches = [
        FocusedILS(space, lab.fresh_blocks(share), share, stream)
        for share, stream in zip(shares, rng.spawn(runs), strict=True)
    ]
    answers: dict[Asking[None], Any] = {search.search(): None for search in searches}
    with lab.phase("ParamILS", trials):
        while answers:
            questions = {}
            for search, answer in answers.items():
                try:
                    questions[search] = search.send(answer)
                except StopIteration, _OutOfTrialsError:
                    continue
            lab.run([trial for question in questions.values() for trial in question])
            answers = {search: lab.run(question) for search, question in questions.items()}
    return [search.configuration(search.incumbent) for search in searches]


class _OutOfTrialsError(Exception):
    pass


class FocusedILS:
    def __init__(self, space: Space, blocks: Sequence[int], trials: int, rng: np.random.Generator) -> None:
        self._names, self._blocks, self._left, self._rng = list(space), blocks, trials, rng
        self._values = [list(dict.fromkeys([*levels(k, LEVELS), k.default])) for k in space.values()]
        self.incumbent: Point = tuple(defaults(space).values())  # it always has the most runs
        self.runs: dict[Point, list[float]] = defaultdict(list)  # on the blocks, in their order
        self._references: dict[int, float] = {}  # each block's first cost, which sets its scale
        self._bonus = 0

    def configuration(self, point: Point) -> Configuration:
        return dict(zip(self._names, point, strict=True))

    def search(self) -> Asking[None]:
        current = self.incumbent
        if not self._neighbours(current):
            return
        for _ in range(RANDOM_STARTS):
            if (yield from self.better(point := self._random(), current)):
                current = point
        current = yield from self._descend(current)
        while True:
            point = current
            for _ in range(PERTURBATION):
                point = self._neighbours(point)[0]
            point = yield from self._descend(point)
            if (yield from self.better(point, current)):
                current = point
            if self._rng.random() < RESTART:
                current = self._random()

    def better(self, first: Point, second: Point) -> Asking[bool]:
        """Add runs until one dominates. If `first` does, it earns a run for each since the last success."""
        if first == second:
            return True
        fewer, more = sorted((first, second), key=lambda point: len(self.runs[point]))
        self._bonus += 1 + (len(self.runs[fewer]) == len(self.runs[more]))
        while True:
            yield from self._extend([more, fewer], len(self.runs[fewer]) + 1)
            if self._dominates(first, second):
                bonus, self._bonus = self._bonus, 0
                yield from self._extend([first], len(self.runs[first]) + bonus)
                return True
            if self._dominates(second, first):
                return False

    def _dominates(self, first: Point, second: Point) -> bool:
        count = len(self.runs[second])
        return len(self.runs[first]) >= count and sum(self.runs[first][:count]) <= sum(self.runs[second])

    def _extend(self, points: list[Point], count: int) -> Asking[None]:
        """Bring these points up to `count` runs, and the incumbent with them."""
        points = list(dict.fromkeys([self.incumbent, *points]))
        start = min(len(self.runs[point]) for point in points)
        needed = [
            (point, run) for run in range(start, count) for point in points if run >= len(self.runs[point])
        ]
        wanted = needed[: self._left]
        self._left -= len(wanted)
        costs = yield [(self.configuration(point), self._blocks[run]) for point, run in wanted]
        for (point, run), cost in zip(wanted, costs, strict=True):
            self.runs[point].append(relative_error(cost, self._references.setdefault(run, cost)))
        for point in points:
            if self._dominates(point, self.incumbent) and not self._dominates(self.incumbent, point):
                self.incumbent = point
        if len(wanted) < len(needed):
            raise _OutOfTrialsError

    def _descend(self, point: Point) -> Asking[Point]:
        """First improvement, over changes of one parameter in random order."""
        while True:
            for neighbour in self._neighbours(point):
                if (yield from self.better(neighbour, point)):
                    point = neighbour
                    break
            else:
                return point

    def _neighbours(self, point: Point) -> list[Point]:
        found = [
            (*point[:axis], value, *point[axis + 1 :])
            for axis, values in enumerate(self._values)
            for value in values
            if value != point[axis]
        ]
        return [found[index] for index in self._rng.permutation(len(found))]

    def _random(self) -> Point:
        return tuple(values[self._rng.integers(len(values))] for values in self._values)
