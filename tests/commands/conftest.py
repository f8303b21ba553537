import logging
import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from lkgym import benchmark, doe, train
from lkgym.commands.application import launch

POLICY = """
import lkgym

class Policy(lkgym.Agent):
    def __init__(self, patience=2):
        self.patience = patience

    def act(self, observation, info):
        return (info["step"] // self.patience + self.rng.integers(2)) % len(self.members)

def fussy(observation, info):
    return 1 // (info["initial_cost"] != 1001)

def slow(observation, info, rng):
    __import__("time").sleep(0.002)
    return rng.integers(2)
"""
PORTFOLIO = """
members:
  a: {_target_: tests.toys.walker, speed: 100, noise: 5}
  b: {_target_: tests.toys.walker, speed: 300, noise: 5}
"""
TOY = ("problem=tests.toys.Descent", "portfolio=toy.yaml", "budget=1")


APPLICATIONS = {
    "train": (train.train, train.SCHEMA),
    "benchmark": (benchmark.benchmark, benchmark.SCHEMA),
    "doe": (doe.design, doe.SCHEMA),
}


class Shell:
    """Runs `python -m lkgym...` in a folder outside the checkout."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, module, *arguments, **options):
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "COLUMNS": "160"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, start_new_session=True, **pipes, **options
        )

    def run(self, module, *arguments, **options):
        process = self.start(module, *arguments, **options)
        out, err = process.communicate(timeout=300)
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def succeed(self, module, *arguments):
        done = self.run(module, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The current folder, with a user's policies and portfolio. What commands do to the process is undone."""
    (tmp_path / "mine.py").write_text(POLICY)
    (tmp_path / "toy.yaml").write_text(PORTFOLIO)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    monkeypatch.setattr(logging.root, "handlers", [])
    on_term = signal.getsignal(signal.SIGTERM)
    yield tmp_path
    signal.signal(signal.SIGTERM, on_term)
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") if hasattr(module, "__dict__") else "").startswith(str(tmp_path)):
            del sys.modules[name]


def call(name, *arguments, task=None):
    """Runs an application in this process. Returns the message of its failure, or None."""
    usual, schema = APPLICATIONS[name]
    try:
        launch(name, task or usual, schema, arguments)
    except SystemExit as end:
        return end.code or None
    return None


def jobs_of(name, *arguments):
    """The jobs that a command line makes, none of which is run."""
    jobs = []
    assert call(name, *arguments, task=jobs.append) is None
    return jobs
