"""`lkgym solve` and `lkgym list`."""

import signal
import time

import pytest

import lkgym
from lkgym.commands.solve import _portfolio
from lkgym.problems.jsp.checker import makespan
from lkgym.problems.jsp.formats import read_solution

SHOP = "2 2\n0 2 1 5\n0 3 1 1\n"


def test_solve_stops_at_a_proof_and_replaces_only_the_file_named(shell, tmp_path):
    (tmp_path / "small.txt").write_text(SHOP)
    (tmp_path / "small.sol").write_text("precious")
    out = shell.succeed("lkgym", "solve", "small.txt", "--budget", 1000, "--picture", "gantt.svg")
    assert (
        "cost 8 (optimal)" in out and "small-1.sol" in out and "<svg" in (tmp_path / "gantt.svg").read_text()
    )
    assert (tmp_path / "small.sol").read_text() == "precious"
    shell.succeed("lkgym", "solve", "small.txt", "--output", "small.sol")
    instance = lkgym.load(tmp_path / "small.txt")
    assert makespan(instance, read_solution(tmp_path / "small.sol", instance)) == 8


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_a_signal_saves_the_best_so_far(shell, tmp_path, stop, workers):
    process = shell.start("lkgym", "solve", "ta41", "--budget", 10_000, "--workers", workers)
    while not process.stderr.readline().startswith("Solving") and process.poll() is None:
        pass
    time.sleep(0.3)
    process.send_signal(stop)
    out = process.communicate(timeout=60)[0]
    instance = lkgym.load("ta41")
    assert f"cost {makespan(instance, read_solution(tmp_path / 'ta41.sol', instance))} (stopped early)" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("ta41", "--output", "no/such/file.sol"), "Cannot write no/such/file.sol"),
        (("small.txt", "--output", "small.txt"), "is the instance itself"),
        (("ta41", "--picture", "a.docx"), "Unknown picture format"),
        (("taillard",), "Name one with --instance"),
    ],
)
def test_solve_refuses_before_it_searches(shell, tmp_path, arguments, cause):
    (tmp_path / "small.txt").write_text(SHOP)
    done = shell.run("lkgym", "solve", *arguments, "--budget", 10_000)
    assert done.returncode == 1 and cause in done.stderr


def test_list_shows_agents_portfolios_and_sets(shell):
    out = shell.succeed("lkgym", "list")
    assert all(word in out for word in ("rl_double", "portfolio=paper", "tsab", "taillard", "tsplib-test"))


def test_solve_takes_a_list_of_portfolios(tmp_path):
    assert _portfolio("default,mine.py:solver") == ["default", "mine.py:solver"]
    assert _portfolio("[default, cpsat]") == ["default", "cpsat"]
    assert _portfolio("default") == "default"  # which keeps its own agent
    (file := tmp_path / "a,b.yaml").touch()
    assert _portfolio(str(file)) == str(file)
