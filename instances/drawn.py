"""Instances that a user's function draws from a random generator."""

import os
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path

import numpy as np

from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.errors import InputError, LkgymError
from lkgym.hashing import stream_seed
from lkgym.instances.catalog import InstanceFunction, InstancesSpec, resolve
from lkgym.instances.names import Names
from lkgym.usercode.faults import described
from lkgym.usercode.imports import locate

TRAINING_DRAWS = 100


def instance_function(spec: InstancesSpec, problem: Problem) -> InstanceFunction | None:
    """The function that `instances=` is or names, if any. A file or a set of the same name comes first."""
    if callable(spec):
        return spec
    if not isinstance(spec, str) or os.path.exists(os.path.expanduser(spec)) or spec in Names(problem):
        return None
    # A missing shop.txt should be reported as a missing file, even beside a shop.py.
    if not (".py:" in spec or _names_a_module(spec)):
        return None
    if not callable(function := locate(spec)):
        raise InputError(f"instances={spec} names {function!r:.60}, which is not a function.")
    return function


def draw_instance(
    function: InstanceFunction, problem: Problem, seed: int, stream: str = "instance"
) -> Instance:
    try:
        drawn = function(np.random.default_rng(stream_seed("", seed, stream)))
    except LkgymError:
        raise
    except Exception as error:
        raise InputError(f"The function that draws instances failed: {described(error)}") from error
    if not isinstance(drawn, Instance):
        raise InputError(
            f"The function that draws instances must return one instance, but it returned {drawn!r:.60}."
        )
    return resolve(drawn, problem)[0]


def training_instances(spec: InstancesSpec, problem: Problem) -> list[Instance]:
    """A function draws these from a stream of their own, which no evaluation uses."""
    if function := instance_function(spec, problem):
        spec = [draw_instance(function, problem, seed, "training") for seed in range(TRAINING_DRAWS)]
    return resolve(spec, problem)


def _names_a_module(text: str) -> bool:
    if not re.fullmatch(r"\w+([.:]\w+)+", text):
        return False
    return bool(PathFinder.find_spec(re.split("[.:]", text)[0], [*sys.path, str(Path.cwd())]))
