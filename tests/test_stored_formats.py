"""Files that format version 1 wrote, frozen. Every later release must open them whole."""

import shutil
from pathlib import Path

import numpy as np

from lkgym.agents.catalog import make_agent
from lkgym.commands.arguments import resumed
from lkgym.core.portfolio_file import load_portfolio
from lkgym.core.registry import get_problem
from lkgym.experiment.report.build import write_report
from lkgym.experiment.store import read_episodes, read_manifest

V1 = Path(__file__).parent / "stored" / "v1"


def test_a_run_opens_and_reports(tmp_path):
    manifest, records = read_manifest(V1 / "run"), list(read_episodes(V1 / "run"))
    assert [entry.label for entry in manifest.agents] == ["rl_double", "pcost_min"]
    assert [(record.instance, record.seed) for record in records] == [("tai10a", 0)] * 2
    for record in records:
        assert (
            sorted(record.solution) == list(range(10))
            and record.slice_cost[-1] == record.trace_cost[-1] == record.cost
        )
    report = write_report([shutil.copytree(V1 / "run", tmp_path / "run")])
    assert (report.failed, report.missing) == (0, 0) and "pcost_min" in report.path.read_text()
    assert resumed("benchmark", [], V1 / "run", ["problem"]) == ["problem=qap"]


def test_a_portfolio_and_a_model_open():
    portfolio = load_portfolio(V1 / "portfolio.yaml", get_problem("qap"))
    assert portfolio.names == ("hot", "cool") and portfolio.members[1].parameters["temperature"] == 500
    agent = make_agent("pcost_min")
    agent.load(V1 / "model")
    agent.reset(portfolio.names, 1.0, np.random.default_rng(0))
    assert sorted(agent.model["order"]) == [0, 1] and agent.model["looks"] >= 1


def test_a_model_with_a_card_opens_and_plays():
    agent = make_agent(V1 / "ppo")
    card = agent.model_card
    assert (card.agent["name"], card.members, len(card.instances)) == ("ppo", ["hot", "cool"], 2)
    agent.reset(card.members, 1.0, np.random.default_rng(0))
    assert agent.act(np.zeros(len(card.observation)), {"step": 0, "slices": card.slices}) in (0, 1)
