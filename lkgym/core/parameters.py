"""A solver's declared parameter space: what a portfolio may set, and what portfolio design explores."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lkgym.errors import InputError, require_integer, require_number, unknown


@dataclass(frozen=True)
class Real:
    """A parameter that is any number in a range.

    Args:
        low: The least value.
        high: The greatest value.
        default: The value where a portfolio sets none.
        log: Whether portfolio design explores it on a log scale.
    """

    low: float
    high: float
    default: float
    log: bool = False

    def __post_init__(self) -> None:
        if not self.low < self.high or (self.log and self.low <= 0):
            raise InputError(f"{self} needs low < high, and a positive low on a log scale.")
        self.check("The default", self.default)

    def check(self, name: str, value: object) -> float:
        return require_number(name, value, self.low, self.high)


@dataclass(frozen=True)
class Integer(Real):
    """A parameter that is a whole number in a range.

    Args:
        low: The least value.
        high: The greatest value.
        default: The value where a portfolio sets none.
        log: Whether portfolio design explores it on a log scale.
    """

    low: int
    high: int
    default: int

    def check(self, name: str, value: object) -> int:
        return require_integer(name, value, self.low, self.high)


@dataclass(frozen=True)
class Categorical:
    """A parameter that is one of several values.

    Args:
        choices: The values, as a list or a tuple.
        default: The value where a portfolio sets none.
    """

    choices: Sequence[Any]
    default: Any

    def __post_init__(self) -> None:
        if not isinstance(self.choices, Sequence):
            raise InputError(f"The choices must be a list or a tuple, not {self.choices!r:.60}.")
        self.check("The default", self.default)

    def check(self, name: str, value: object) -> Any:
        if value not in self.choices:
            raise InputError(f"{name} must be one of {list(self.choices)}, not {value!r}.")
        return self.choices[self.choices.index(value)]


Parameter = Real | Integer | Categorical
Space = Mapping[str, Parameter]


def complete(space: Space, values: Mapping[str, Any]) -> dict[str, Any]:
    """A checked value for every parameter of the space, with defaults for those not given."""
    for name in values:
        if name not in space:
            raise unknown("parameter", name, space)
    return {name: kind.check(name, values.get(name, kind.default)) for name, kind in space.items()}


def value_at(kind: Parameter, place: float) -> Any:
    """At a position. A real value keeps about four digits, so that it is the same on every machine."""
    if isinstance(kind, Categorical):
        return kind.choices[min(int(place * len(kind.choices)), len(kind.choices) - 1)]
    exact = unrounded(kind, place)
    if isinstance(kind, Integer):
        return min(max(round(exact), kind.low), kind.high)
    if not 0 < place < 1:
        return float(kind.low if place <= 0 else kind.high)
    width = kind.high - kind.low
    digits = 3 - math.floor(math.log10(min(width, exact) if kind.log else width))
    return float(min(max(round(exact, digits), kind.low), kind.high))


def unrounded(kind: Real, place: float) -> float:
    if kind.log:
        return float(kind.low * (kind.high / kind.low) ** place)
    return float(kind.low + place * (kind.high - kind.low))


def position(kind: Parameter, value: Any) -> float:
    """From 0 at the low end to 1 at the high end, on the parameter's own scale. Choices get equal parts."""
    if isinstance(kind, Categorical):
        return (kind.choices.index(value) + 0.5) / len(kind.choices)
    if kind.log:
        return math.log(value / kind.low) / math.log(kind.high / kind.low)
    return (value - kind.low) / (kind.high - kind.low)


def declared(name: str, kind: Parameter) -> str:
    """A parameter's name, with what its positions from 0 to 1 stand for."""
    if isinstance(kind, Categorical):
        return re.sub(r" at 0x\w+", "", f"{name} {list(kind.choices)}")
    return f"{name} ({type(kind).__name__} {kind.low:g} to {kind.high:g}{', log' * kind.log})"


def same_value(first: Any, second: Any) -> bool:
    """A plug-in's parameter may be an array."""
    return first is second or bool(np.array_equal(np.asarray(first, object), np.asarray(second, object)))
