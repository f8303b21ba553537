import importlib
import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import lkgym
from lkgym.catalog.problems import all_problems, get_problem
from lkgym.problems.tsp.instance import TSP

# Seed 0 gives the identity, seed 1 an infeasible answer, seed 2 a crash, and seed 3 nothing.
PEER = """
import sys
size, seed = int(open(sys.argv[1]).readline()), int(sys.argv[3])
if seed == 2:
    sys.exit("out of luck")
if seed < 2:
    print("searching")
    print(*([0] * size if seed else range(size)))
"""


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    return importlib.import_module("benchmark_peers")


def test_a_command_is_checked_compared_and_resumed(script, tmp_path, capsys, monkeypatch):
    peer, results = tmp_path / "my peer.py", tmp_path / "results.jsonl"
    peer.write_text(PEER)
    command = shlex.join([sys.executable, str(peer), "{instance}", "{budget}", "{seed}"])

    def run():
        """The solvers that ran, and the tables."""
        options = ["--budgets", "0.01", "--seeds", "4", "--results", str(results)]
        script.main(["tai12a", *options, "--peer", f"mine={command}"])
        tables, progress = capsys.readouterr()
        return [line.split()[1] for line in progress.splitlines()], tables

    ran, tables = run()
    assert ran == ["lkgym", "faq", "mine"] * 4
    instance = lkgym.load("tai12a")
    cost = int((instance.a * instance.b).sum())
    stored = [json.loads(line) for line in results.read_text().splitlines()]
    assert [row["cost"] for row in stored[2::3]] == [cost, None, None, None]
    ours, theirs = (
        100 * (each / 224416 - 1) for each in (np.mean([row["cost"] for row in stored[::3]]), cost)
    )
    assert f"| mine | 1 | {ours:.3f} | {theirs:.3f} | {ours / theirs:.3f} | none |" in tables
    assert all(cause in tables for cause in ("not a permutation", "out of luck", "no solution in time"))

    assert run() == ([], tables)
    results.write_text(results.read_text()[:-20])
    assert run()[0] == ["mine"]
    peer.write_text(PEER + "# rebuilt")
    assert run()[0] == ["mine"] * 4
    problem = get_problem("qap")
    monkeypatch.setattr(type(problem), "revision", problem.revision + 1)
    assert run()[0] == ["lkgym"] * 4


def test_a_command_gets_the_same_instance(script, tmp_path):
    explicit = TSP(distances=[[0, 1, 2], [1, 0, 3], [2, 3, 0]])
    for instance in lkgym.load("ta01"), lkgym.load("tai12a"), lkgym.load("tsp-tiny-000"), explicit:
        path = tmp_path / "instance.txt"
        path.write_text(script.peers.instance_text(instance))
        assert lkgym.load(path, instance.problem).digest == instance.digest


def test_no_suite_holds_a_training_instance(script):
    sets = [each for problem in all_problems() for each in problem.collection().sets.items()]
    seen = {name for title, names in sets if title.endswith(("train", "tuning")) for name in names}
    assert not seen & {name for names in script.SUITES.values() for name in names.split()}
