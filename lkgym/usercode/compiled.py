"""What a function does and names. Its compiled form tells, also in a notebook or once its file is edited."""

import dis
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any, NamedTuple

from lkgym.hashing import digest


class Compiled(NamedTuple):
    hash: str  # in which comments, docstrings and line numbers play no part
    attributes: set[str]  # those that it may read from a module
    globals: set[str]
    imports: list[tuple[str, tuple[str, ...]]]  # each module, with any leading dots, and the names from it


@lru_cache(4096)
def compiled(code: CodeType) -> Compiled:
    steps = list(_steps(code))
    return Compiled(
        digest(code.co_varnames, [(step.opname, _text(step.argval)) for step in steps]),
        {
            step.argval
            for owner, step in pairwise(steps)
            if step.opname in ("LOAD_ATTR", "IMPORT_FROM") and not _loads_self(owner)
        },
        {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")},
        [
            ("." * level.argval + step.argval, names.argval or ())
            for level, names, step in zip(steps, steps[1:], steps[2:], strict=False)
            if step.opname == "IMPORT_NAME"
        ],
    )


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps(constant)


def _loads_self(step: dis.Instruction) -> bool:
    names = step.argval if isinstance(step.argval, tuple) else (step.argval,)  # one step may load two
    return "LOAD_FAST" in step.opname and names[-1] == "self"


def _text(constant: Any) -> str:
    if isinstance(constant, frozenset):
        return repr(sorted(map(repr, constant)))
    return constant.co_name if isinstance(constant, CodeType) else repr(constant)
