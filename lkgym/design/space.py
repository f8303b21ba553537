"""Moving about a parameter space. A range is a parameter with narrower bounds, or with fewer choices."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import qmc

from lkgym.core.parameters import Categorical, Integer, Parameter, Real, Space, position, unrounded, value_at

Configuration = dict[str, Any]  # a value for each parameter, in the space's order


def only(*values: Any) -> Categorical:
    return Categorical(values, values[0])


def between(kind: Real, low: Any, high: Any) -> Real:
    return replace(kind, low=low, high=high, default=min(max(kind.default, low), high))


def varying(space: Space) -> list[str]:
    return [name for name, kind in space.items() if isinstance(kind, Real) or len(kind.choices) > 1]


def ordered(space: Space) -> dict[str, Real]:
    """The parameters that have a middle: not categories, and not two neighbouring integers."""
    return {
        name: kind
        for name, kind in space.items()
        if isinstance(kind, Real) and not (isinstance(kind, Integer) and kind.high - kind.low < 2)
    }


def coded(axes: Mapping[str, Real], configurations: Sequence[Configuration]) -> np.ndarray:
    """[configuration, axis], from −1 at the low end to 1 at the high end."""
    return np.array([[2 * position(k, one[name]) - 1 for name, k in axes.items()] for one in configurations])


def around(kind: Real, place: float, width: float) -> Real:
    """A range with this share of the parameter's, centred as near to `place` as the bounds allow."""
    start = min(max(place - width / 2, 0.0), 1 - width)
    if not isinstance(kind, Integer):
        return between(kind, value_at(kind, start), value_at(kind, round(start + width, 12)))
    low = max(math.floor(unrounded(kind, start) + 1e-9), kind.low)
    high = min(max(math.ceil(unrounded(kind, start + width) - 1e-9), low + 2), kind.high)
    return between(kind, min(low, high - 2), high)  # three values at least, so that it has a middle


def levels(kind: Parameter, count: int) -> list[Any]:
    """Up to `count` evenly spaced values, with both ends. Categories are always listed in full."""
    if isinstance(kind, Categorical):
        return list(kind.choices)
    return list(dict.fromkeys(value_at(kind, step / (count - 1)) for step in range(count)))


def grid(space: Space, count: int) -> list[Configuration]:
    rows = itertools.product(*(levels(kind, count) for kind in space.values()))
    return [dict(zip(space, row, strict=True)) for row in rows]


def grid_size(space: Space, count: int) -> int:
    return math.prod(len(levels(kind, count)) for kind in space.values())


def defaults(space: Space) -> Configuration:
    return {name: kind.default for name, kind in space.items()}


def centre(space: Space) -> Configuration:
    """The middle of each range. A parameter without one takes its default."""
    return defaults(space) | {name: value_at(kind, 0.5) for name, kind in ordered(space).items()}


def latin_hypercube(space: Space, count: int, rng: np.random.Generator) -> list[Configuration]:
    """Up to `count` configurations: a small space of integers and categories has fewer."""
    rows = qmc.LatinHypercube(len(space), rng=rng).random(count).tolist()
    return distinct(
        {name: value_at(kind, place) for (name, kind), place in zip(space.items(), row, strict=True)}
        for row in rows
    )


def distinct(configurations: Iterable[Configuration]) -> list[Configuration]:
    return list({tuple(one.values()): one for one in configurations}.values())


def describe(configuration: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in configuration.items())


def describe_range(kind: Parameter) -> str:
    if isinstance(kind, Categorical):
        return " or ".join(map(str, kind.choices))
    return f"{kind.low} to {kind.high}" + (" (log)" if kind.log else "")
