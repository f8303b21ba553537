"""What `resume=` takes from a stored command, and what it will not."""

import json
import runpy
import shlex
from pathlib import Path

import pytest

from tests.commands.conftest import TOY, call, jobs_of

pytestmark = pytest.mark.usefixtures("home")

PLANTED = "open('ran', 'w').close()\ndef f(observation, info):\n    return 0\n"


def store(*overrides, application="train", sweep=False, folder="run"):
    """As 0.1.0 wrote it."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    document = {"version": 1, "application": application, "sweep": sweep, "overrides": overrides}
    Path(folder, "command.json").write_text(json.dumps(document))


def test_given_keys_replace_stored_ones():
    store("agent='./mine.py:Policy'", "++agent.patience=3", "seeds=2", *TOY)
    (job,) = jobs_of("train", "resume=run", "seeds=5", "agent.patience=4")
    assert job.config["agent"] == {"_target_": "./mine.py:Policy", "name": "./mine.py:Policy", "patience": 4}
    assert (job.config["seeds"], job.config["budget"], job.destination.resume) == (5, 1, True)
    assert "python -m lkgym.train" in call("benchmark", "resume=run")


def test_a_stored_command_cannot_reach_hydra_s_own_settings(home):
    (home / "planted.py").write_text(PLANTED)
    hydra = (
        "+hydra.callbacks.x._target_=planted.f",
        "+agent@hydra.callbacks.y=custom",
        "hydra/launcher=joblib",
    )
    store("budget=1", *hydra, "-cd=.", "output=elsewhere")
    (job,) = jobs_of("train", "resume=run")
    assert job.destination.overrides == {"budget": "1"} and job.destination.folder == home / "run"
    assert not (home / "ran").exists()


def test_a_resumed_sweep_keeps_its_jobs_numbers():
    jobs_of("train", "-m", "agent=ucb,./mine.py:Policy", "budget=1,2", "output=run")
    jobs = jobs_of("train", "budget=1,2", "seeds=5", "agent=ucb,./mine.py:Policy", "resume=run")
    found = [(job.destination.folder.name, job.config["budget"], job.config["seeds"]) for job in jobs]
    assert found == [("0", 1, 5), ("1", 2, 5), ("2", 1, 5), ("3", 2, 5)]
    for change in "budget=1,2,3", "budget=1", "seeds=1,2":
        assert "other swept values" in call("train", "resume=run", change)


@pytest.mark.parametrize(
    ("application", "override"),
    [
        ("train", "agent=run/planted.py:f"),
        ("train", "agent=run.planted.f"),
        ("train", "agent=run.planted:f"),
        ("train", "agent=link/planted.py:f"),
        ("train", "agent=alias.f"),
        ("train", "agent=run/outward.py:Policy"),
        ("train", "++agent._target_=run/planted.py:f"),
        ("train", "agent._target_=alias"),
        ("train", "agent._target_=${oc.env:PLANTED}"),
        ("train", "problem=run/planted.py:f"),
        ("train", "reward=run/planted.py:f"),
        ("train", "portfolio=run/planted.py:f"),
        ("train", "portfolio=run/members.yaml"),
        ("train", "portfolio=[paper,run/members]"),
        ("train", "portfolio.0=run/members.yaml"),
        ("train", "portfolio=inward.yaml"),
        ("train", "portfolio={a:{_target_:run/planted.py:f}}"),
        ("train", "agent=runpy.run_path"),
        ("train", "agent._target_=builtins:exec"),
        ("train", "agent=numpy.load"),
        ("train", f"agent={runpy.run_path.__globals__['__file__']}:run_path"),
        ("train", "agent=mine.lkgym.evaluate"),
        ("benchmark", "agents=[ucb,{name:run/planted.py:f}]"),
        ("benchmark", "agents={good:run.planted.f}"),
        ("benchmark", "experiment=../../run/members"),
        ("benchmark", "+study.design.solver=run/planted.py:f"),
        ("doe", "solver=run/planted.py:f"),
    ],
)
def test_a_stored_command_names_no_code_of_its_own_choosing(home, monkeypatch, application, override):
    store(override, application=application)
    (home / "run/planted.py").write_text(PLANTED)
    for name in "run/members.yaml", "run/members":
        (home / name).write_text("members: {a: {_target_: planted.f}}")
    (home / "inward.yaml").write_text("members: {a: {_target_: 'run/planted.py:f'}}")
    (home / "link").symlink_to("run")
    (home / "alias.py").symlink_to("run/planted.py")
    (home / "run/outward.py").symlink_to("../mine.py")
    monkeypatch.setenv("PLANTED", "run/planted.py:f")
    assert call(application, "resume=run").endswith(f"add this to resume=: {shlex.quote(override)}")
    assert not (home / "ran").exists()


def test_a_sweep_s_job_runs_no_code_from_the_sweep_s_folder(home):
    jobs_of("train", "-m", "output=run")
    (home / "run/planted.py").write_text(PLANTED)
    store("agent=run/planted.py:f", folder="run/0")
    assert "could run code" in call("train", "resume=run/0") and not (home / "ran").exists()


def test_a_run_among_the_user_s_code_resumes_once_that_is_named_again(home):
    assert call("train", *TOY, "agent=mine.Policy", "seeds=1", "workers=1", "output=.") is None
    again = shlex.split(call("train", "resume=.").rpartition("resume=: ")[2])
    assert again == [*TOY[:2], "agent=mine.Policy"]
    assert call("train", "resume=.", *again, "seeds=2") is None
    assert (home / "episodes.jsonl").read_text().count("\n") == 6


def test_data_in_the_folder_needs_no_consent():
    store("agent=single:tsab", "instances=[run/shop.txt,test,json.dat]", "portfolio=paper", "budget=0.5")
    Path("run/shop.txt").touch()
    Path("json.dat").touch()
    assert len(jobs_of("train", "resume=run")) == 1
