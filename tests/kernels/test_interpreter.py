"""With NUMBA_DISABLE_JIT=1, every built-in member takes the path that it takes compiled."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import lkgym
from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.catalog.problems import get_problem
from lkgym.kernels.interpreter import interpreted

SHAPES = {"jsp": ("flow", 7, 6), "qap": ("sparse", 12), "tsp": ("clustered", 30)}
SEARCH = 5e-5  # seconds on the work clock


def solve(problem, portfolio, member, budget):
    instance = get_problem(problem).collection().make("stepped", SHAPES[problem])
    result = lkgym.solve(instance, budget, portfolio=portfolio, agent=f"single:{member}", clock="work")
    return [result.elapsed, result.cost, result.solution.tolist()]


def test_every_member_follows_its_compiled_path():
    members = {  # each configuration once
        (name, replace(recipe, speed=1).hashes()): (name, portfolio, recipe.name)
        for name in SHAPES
        for portfolio in portfolio_names(get_problem(name))
        for recipe in load_portfolio(portfolio, get_problem(name)).members
    }.values()
    runs = [(*member, solve(*member, 3e-4)[0] + SEARCH) for member in members]  # after its set-up
    code = f"from {Path(__file__).stem} import *; print(json.dumps([solve(*run) for run in {runs}]))"
    paths = os.pathsep.join([str(Path(__file__).parent), str(Path(__file__).parents[2])])
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": paths}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout) == [solve(*run) for run in runs]


def test_items_are_computed_in_64_bits_and_wrap_when_stored():
    @interpreted
    def square(values):
        values[1] = values[0] * values[0]
        return values[0] * values[0], sum(item > 0 for item in values)

    values = np.array([200, 0], np.uint8)
    assert square(values) == (40_000, 2) and values[1] == 40_000 % 256
