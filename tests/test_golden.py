"""Episodes are the same on every machine, until the solver revision changes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lkgym.env.registration import BUILT_IN
from scripts.golden import FILE, trajectories

ROOT = Path(__file__).parent.parent
STRICT = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": "1"}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], env=STRICT, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("problem", BUILT_IN)
def test_search_paths_are_those_of_the_revision(problem):
    expected = json.loads(FILE.read_text())[problem]
    assert trajectories(problem) == expected, "raise the revision, then run scripts/golden.py --write"


@pytest.mark.parametrize("problem", BUILT_IN)
def test_they_hold_on_a_generic_cpu_with_bounds_checking(problem):
    done = python("scripts/golden.py", problem)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)[problem] == json.loads(FILE.read_text())[problem]
    done = python(
        "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/env/test_degenerate.py", "-k", problem
    )
    assert done.returncode == 0, done.stdout


def test_bounds_checking_does_catch_a_kernel_out_of_bounds():
    code = "from tests.kernels.test_structs import *; walk(Walk(visits=np.zeros((1, 1)), rng=Rng()), 9)"
    assert "IndexError" in python("-c", code).stderr
