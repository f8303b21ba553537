"""`train` and `benchmark` as users run them."""

import json
import os
import resource
import signal
import time

import pandas as pd
import pytest
import yaml
from omegaconf import OmegaConf

from lkgym.commands.application import SweepStart
from lkgym.commands.arguments import checked, resumed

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


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "mine.py").write_text(POLICY)
    (tmp_path / "toy.yaml").write_text(PORTFOLIO)


def rows(folder):
    table = pd.concat(filter(len, map(pd.read_csv, folder.rglob("results.csv"))))
    return table.sort_values("key").reset_index(drop=True)


def test_the_main_job_writes_a_run_folder_and_prints_its_figures(shell, tmp_path):
    out = shell.succeed(
        "lkgym.train", "agent=rl_double", "portfolio=paper", "instances=[ta01,ta02]", "budget=0.01"
    )
    assert all(word in out for word in ("MRE", "MFB", "tsab", "texture", "settimes", "published"))
    (folder,) = (tmp_path / "runs").iterdir()
    assert {"config.yaml", "run.json", "episodes.jsonl", "report.html"} <= set(os.listdir(folder))
    assert yaml.safe_load((folder / "config.yaml").read_text())["agent"]["alpha"] == 0.5
    assert rows(folder).agent.tolist() == ["rl_double"] * 6


def test_serial_joblib_and_sharded_runs_give_the_same_rows(shell, tmp_path):
    agents = "agents=[mine.Policy,pcost_min,single:b]"
    shell.succeed("lkgym.benchmark", *TOY, agents, "workers=1", "output=serial é (1)")
    out = shell.succeed(
        "lkgym.train",
        "-m",
        *TOY,
        "agent=mine.Policy,pcost_min,single:b",
        "hydra/launcher=joblib",
        "output=joblib",
    )
    assert all(label in out for label in ("mine.Policy", "pcost_min", "single:b"))
    launcher = "hydra/launcher=submitit_local"
    shell.succeed("lkgym.benchmark", "-m", *TOY, agents, "shards=2", "shard=0,1", launcher, "output=shards")
    serial = rows(tmp_path / "serial é (1)")
    assert len(serial) == 27 and len(list(tmp_path.glob("shards/**/model.json"))) == 1
    for name in "joblib", "shards":
        pd.testing.assert_frame_equal(rows(tmp_path / name), serial)
        assert (tmp_path / name / "report.html").exists()


def test_a_sweep_outlives_its_failed_jobs_and_resumes(shell, tmp_path):
    done = shell.run("lkgym.train", "-m", *TOY, "agent=mine.fussy,single:c,./mine.py:Policy", "output=sweep")
    assert (
        done.returncode == 1
        and "3 of 9 episodes failed" in done.stderr
        and "Unknown member 'c'" in done.stderr
    )
    assert len(rows(tmp_path / "sweep")) == 15 and "mine.py:Policy" in done.stdout
    lines = (tmp_path / "sweep/2/episodes.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "sweep/2/episodes.jsonl").write_text("".join(lines[:4]))
    assert shell.run("lkgym.train", "resume=sweep", "seeds=4").returncode == 1
    assert (tmp_path / "sweep/2/episodes.jsonl").read_text().count("\n") == 12
    assert "seeds=4" in (tmp_path / "sweep/command.json").read_text()
    assert "already holds results" in shell.run("lkgym.train", "-m", *TOY, "output=sweep").stderr


def test_no_way_of_stopping_loses_an_episode(shell, tmp_path):
    command = ("lkgym.train", *TOY, "agent=mine.slow", "seeds=25")
    episodes = tmp_path / "broken" / "episodes.jsonl"

    def count():
        return episodes.read_bytes().count(b"\n") if episodes.exists() else 0

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    done = shell.run(*command, "output=broken", "workers=1", preexec_fn=full_disk)
    assert done.returncode == 1 and "Cannot write" in done.stderr and count() > 0
    for stop, workers in (signal.SIGINT, 2), (signal.SIGKILL, 1):
        before, process = count(), shell.start("lkgym.train", "resume=broken", f"workers={workers}")
        while count() < before + 3 and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, stop)
        err = process.communicate()[1]
        assert before + 3 <= count() < 75 and "Traceback" not in err
        assert stop == signal.SIGKILL or (process.returncode == 130 and "resume=" in err)
    shell.succeed("lkgym.train", "resume=broken", "workers=1")
    shell.succeed(*command, "output=whole", "workers=1")
    assert (tmp_path / "broken/results.csv").read_text() == (tmp_path / "whole/results.csv").read_text()
    (tmp_path / "mine.py").write_text(POLICY.replace("0.002", "0.001"))
    assert "the policy 'mine.slow'" in shell.run("lkgym.train", "resume=broken").stderr


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("agent=rl_dubble", "Did you mean 'rl_double'"),
        ("+budgt=3", "Unknown key 'budgt'"),
        ("agent.alfa=3", "'alfa'"),
        ("budget=soon", "budget in seconds must be a number"),
        ("instances=no/such.txt", "no/such.txt"),
        ("resume=nowhere", "Cannot resume nowhere"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_run(shell, tmp_path, argument, cause):
    done = shell.run("lkgym.train", argument)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.glob("runs/*"))


def test_only_what_hydra_cannot_read_is_quoted():
    given = ["-m", "budget=1,2", "instances=données/a (1).txt", "output=007", "output=a,b"]
    quoted = ["-m", "budget=1,2", "instances='données/a (1).txt'", "output='007'", "output='a,b'"]
    assert checked(given, ["budget", "instances", "output"]) == quoted
    assert checked(["instances=[é.txt, b]"], ["instances"]) == ["instances=['é.txt','b']"]


def test_a_stored_command_cannot_reach_hydra_s_own_settings(tmp_path):
    stored = [
        "seeds=2",
        "budget=1",
        "+hydra.callbacks.x._target_=os.abort",
        "+agent@hydra.callbacks.y=custom",
        "-cd=.",
    ]
    document = {"version": 1, "application": "train", "sweep": False, "overrides": stored}
    (tmp_path / "command.json").write_text(json.dumps(document))
    assert resumed("train", ["seeds=5"], tmp_path, ["seeds", "budget", "agent"]) == ["seeds=5", "budget=1"]


def test_a_resumed_sweep_keeps_its_jobs_numbers(tmp_path):
    document = {"version": 1, "application": "train", "sweep": True, "overrides": ["agent=a,b", "budget=1,2"]}
    (tmp_path / "command.json").write_text(json.dumps(document))
    keys = ["seeds", "budget", "agent"]
    expected = ["agent=a,b", "budget=1,2", "seeds=5", "--multirun"]
    assert resumed("train", ["budget=1,2", "seeds=5"], tmp_path, keys) == expected
    for change in "budget=1,2,3", "budget=1", "seeds=1,2":
        with pytest.raises(ValueError, match="other swept values"):
            resumed("train", [change], tmp_path, keys)


@pytest.mark.parametrize("name", ["run.json", "study.json", "design.json"])
@pytest.mark.parametrize("job", ["", "0"])
def test_a_new_sweep_keeps_the_command_of_what_is_there(tmp_path, job, name):
    (tmp_path / "0").mkdir()
    (tmp_path / job / name).touch()
    (tmp_path / "command.json").write_text("old")
    config = OmegaConf.create({"resume": None, "hydra": {"sweep": {"dir": str(tmp_path)}}})
    with pytest.raises(SystemExit, match="already holds results"):
        SweepStart().on_multirun_start(config)
    assert (tmp_path / "command.json").read_text() == "old"
