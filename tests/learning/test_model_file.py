"""actions.npz holds steps of episodes, and what the release that wrote each model chose at them."""

import json
from pathlib import Path

import numpy as np
import pytest

from lkgym.agents.bayes import Bayes
from lkgym.agents.learned import SHIPPED, Learned
from lkgym.agents.sb3 import SB3Learner
from lkgym.agents.schedule import Schedule
from lkgym.agents.simple_prediction import SimplePrediction

V1 = Path(__file__).parents[1] / "stored" / "v1" / "models"
AGENTS = {
    "learned": Learned,
    "schedule": Schedule,
    "bayes": Bayes,
    "pextrap": lambda: SimplePrediction("extrapolation", "median"),
    **dict.fromkeys(["ppo", "ppo-sampled", "a2c", "dqn", "sac"], SB3Learner),
    **dict.fromkeys(["shipped-jsp", "shipped-qap", "shipped-tsp"], Learned),
}


@pytest.mark.parametrize("name", AGENTS)
def test_a_model_of_version_1_chooses_as_it_did_and_again_once_saved_anew(name, tmp_path):
    folder = SHIPPED / name.removeprefix("shipped-") if name.startswith("shipped") else V1 / name
    card = json.loads((folder / "card.json").read_bytes())
    with np.load(V1 / "actions.npz") as saved:
        columns = {key.partition("/")[2]: saved[key] for key in saved if key.startswith(f"{name}/")}
    assert len(np.unique(columns["action"], axis=0)) > 1
    for source in folder, tmp_path:
        agent, actions = AGENTS[name](), []
        agent.load(source)
        for row in zip(*columns.values(), strict=True):
            info = dict(zip(columns, row, strict=True), slices=card["slices"])
            if info["step"] == 0:
                agent.reset(card["members"], card["budget"], np.random.default_rng(0))
            action = agent.act(info.get("observation"), info)
            actions.append(list(action.values()) if isinstance(action, dict) else action)
        assert agent.action == card["action"] and np.array_equal(actions, columns["action"])
        agent.save(tmp_path)
