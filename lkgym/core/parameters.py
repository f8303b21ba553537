"""A solver's declared parameter space: what a portfolio may set, and what portfolio design explores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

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
