"""Drawn tasks and the suite's tasks on the command line."""

import pandas as pd
import pytest

import lkgym
from tests.commands.conftest import call

pytestmark = pytest.mark.usefixtures("home")

DRAWS = """
from lkgym.instances.qap import generate

def grids(rng):
    return generate(f"grid{rng.integers(2**40)}", "grid", int(rng.integers(12, 20)))
"""


def test_drawn_tasks_are_those_of_evaluate_and_can_be_resumed(home):
    (home / "draws.py").write_text(DRAWS)
    keys = "problem=qap instances=draws.grids budget=[0.001,0.004] portfolio=drawn:3 workers=0"
    assert call("train", *keys.split(), "seeds=2", "output=run") is None
    assert call("train", "resume=run", "seeds=3") is None
    task = {"instances": "draws.py:grids", "budget": (0.001, 0.004), "portfolio": "drawn:3", "workers": 0}
    columns, stored = ["instance", "budget", "cost"], pd.read_csv("run/results.csv")
    assert stored[columns].equals(lkgym.evaluate("rl_double", "qap", **task)[columns]) and len(stored) == 3


def test_a_sweep_over_training_seeds_on_a_task_ends_in_one_scored_row(home):
    keys = "task=QAP-Steer instances=tiny budget=0.001 seeds=2 workers=0 agent=schedule agent.episodes=1"
    assert call("train", "-m", *keys.split(), "agent.seed=0,1", "output=sweep") is None
    ranking = pd.read_csv("sweep/report/ranking.csv").set_index("agent")
    assert ranking.training_seeds.to_dict() == {"schedule(episodes=1)": 2, "expert": 1, "simple_random": 1}
    assert (
        "score" in ranking
        and "QAP-Steer, test, with other instances and budget" in (home / "sweep/report.html").read_text()
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train task=QAP-Steer split=tset", "Did you mean 'test'"),
        ("train task=QAP-steer", "Did you mean 'QAP-Steer'"),
        ("train split=test", "Only the suite's tasks have splits"),
        ("train task=QAP-Steer problem=tsp", "is of the problem qap, not tsp"),
        ("train problem=lkgym/QAP-Steer-v0", "task=QAP-Steer"),
        ("train budget=[2,1]", "reversed"),
        ("train instances=mine.missing", "Cannot load 'mine.missing'"),
        ("benchmark experiment=headroom task=QAP-Steer", "takes no task="),
        ("benchmark experiment=headroom portfolio=drawn:3", "cannot be drawn"),
    ],
)
def test_bad_input_is_named(line, cause):
    assert cause in call(*line.split())
