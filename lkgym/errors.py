"""The errors that users meet. The command line prints each as one message, without a traceback."""

import difflib
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

_WHOLE, _NUMBERS = (int, Integral), (float, int, Real)  # the plain types first, which are quick to test


class LkgymError(Exception):
    """The base of lkgym's own errors."""

    result: Any = None  # from `solve`: the best that was found before the failure


class InputError(LkgymError, ValueError):
    """Bad input. The message names the cause, and the file and line if there is one."""


class SolverError(LkgymError, RuntimeError):
    """A member raised, or returned an infeasible solution or a false cost. The message names it."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest match."""
    names = list(known)
    close = difflib.get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {listed or 'none'}.")


def require_choice(kind: str, value: Any, choices: Iterable[str]) -> str:
    names = list(choices)
    if not isinstance(value, str) or value not in names:
        raise unknown(kind, value, names)
    return value


def require_integer(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, _WHOLE) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def require_number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, _NUMBERS) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)
