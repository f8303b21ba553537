"""`train` and `benchmark` as users run them."""

import math
import os
import resource
import signal
import sys
import time

import pandas as pd
import pytest
import yaml

from tests.commands.conftest import POLICY, PORTFOLIO, TOY, call

pytestmark = pytest.mark.usefixtures("home")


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
        assert list((tmp_path / name).rglob("report.html")) == [tmp_path / name / "report.html"]
    shell.succeed("lkgym", "report", "joblib/1")
    assert "pcost_min" in (tmp_path / "joblib/1/report.html").read_text(encoding="utf-8")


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
    assert "budget" in call("train", "resume=sweep", "budget=2", "workers=1")
    assert "budget=2" not in (tmp_path / "sweep/command.json").read_text()
    assert "already holds" in call("train", "-m", *TOY, "output=sweep")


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
        ("budget=soon", "budget"),
        ("budget=-1", "budget in seconds must be a number"),
        ("shards=two", "shards"),
        ("budget=${nothing}", "'nothing' not found"),
        ("budget.é=1", "Cannot read budget.é=1"),
        ("output=mine.py", "Cannot write mine.py"),
        ("instances=no/such.txt", "no/such.txt"),
        ("resume=nowhere", "Cannot resume nowhere"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_run(tmp_path, argument, cause):
    message = call("train", argument)
    assert cause in message and "\n" not in message
    assert not list(tmp_path.glob("runs/*"))


def test_a_first_run_shows_no_log_line_of_a_library(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLCONFIGDIR", str(tmp_path / "matplotlib"))
    done = shell.run("lkgym.train", "-m", *TOY, "agent=mine.Policy", "agent.patience=1,2", "workers=1")
    assert done.returncode == 0 and list(tmp_path.glob("matplotlib/fontlist*"))
    assert "font" not in (done.stdout + done.stderr).lower() and "Warning" not in done.stderr
    assert "Launching 2 jobs" in done.stdout and "mine.Policy(patience=2)" in done.stdout


LISTENER = """
from hydra.experimental.callback import Callback

values = []

class Listener(Callback):
    def on_job_end(self, config, job_return, **_):
        values.append(job_return.return_value)
"""


def values_of_jobs(home, *arguments):
    (home / "listener.py").write_text(LISTENER)
    sys.path.append(str(home))
    listen = "+hydra.callbacks.mine._target_=listener.Listener"
    call(*arguments, "-m", "workers=1", "output=sweep", listen, "hydra.callbacks.folders.report=false")
    return sys.modules["listener"].values


def test_a_job_s_value_is_its_mean_error(home):
    values = values_of_jobs(
        home, "train", "problem=qap", "instances=tai12a", "budget=0.00002,0.002", "seeds=2"
    )
    errors = [rows(home / "sweep" / job).cost.mean() / 224416 - 1 for job in "01"]
    assert values == pytest.approx(errors) and values[0] > values[1]


def test_values_compare_across_jobs_where_no_cost_is_known(home):
    (home / "toy.yaml").write_text(PORTFOLIO.replace("noise: 5", "noise: 0"))
    agents = "agents=[single:a],[single:b],[singles],[mine.fussy],[single:c]"
    values = values_of_jobs(home, "benchmark", *TOY, "instances=[test0,test1]", "slices=1", agents)
    slow = -(100 / 1000 + 100 / 1001) / 2
    assert values == pytest.approx([slow, 3 * slow, 2 * slow, math.inf, math.inf])
