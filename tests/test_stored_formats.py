"""Files that format version 1 wrote, frozen. Every later release must open them whole."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.experiment.report.build import write_report
from lkgym.play.parsing import parse_agent
from lkgym.store.episodes import read_episodes
from lkgym.store.folder import Destination
from lkgym.store.plan import read_plan
from lkgym.studies.job import run_study
from tests.toys import Descent, walkers

V1 = Path(__file__).parent / "stored" / "v1"


def test_a_run_opens_and_reports(tmp_path):
    plan, records = read_plan(V1 / "run"), list(read_episodes(V1 / "run"))
    assert [entry.label for entry in plan.agents] == ["rl_double", "pcost_min"]
    assert [(record.instance, record.seed) for record in records] == [("tai10a", 0)] * 2
    for record in records:
        assert (
            sorted(record.solution) == list(range(10))
            and record.slice_cost[-1] == record.trace_cost[-1] == record.cost
        )
    report = write_report([shutil.copytree(V1 / "run", tmp_path / "run")])
    assert (report.failed, report.missing) == (0, 0) and "pcost_min" in report.path.read_text()


def test_a_portfolio_and_a_model_open():
    portfolio = load_portfolio(V1 / "portfolio.yaml", get_problem("qap"))
    assert portfolio.names == ("hot", "cool") and portfolio.members[1].parameters["temperature"] == 500
    agent = parse_agent("pcost_min").agent
    agent.load(V1 / "model")
    agent.reset(portfolio.names, 1.0, np.random.default_rng(0))
    assert sorted(agent.model["order"]) == [0, 1] and agent.model["looks"] >= 1


def test_a_model_with_a_card_opens_and_plays():
    spec = parse_agent(V1 / "ppo")
    agent, card = spec.agent, spec.card
    assert (card.agent["name"], card.members, len(card.instances)) == ("ppo", ["hot", "cool"], 2)
    agent.reset(card.members, 1.0, np.random.default_rng(0))
    assert agent.act(np.zeros(len(card.observation)), {"step": 0, "slices": card.slices}) in (0, 1)


def test_a_model_of_a_user_s_problem_plays_without_a_false_caveat(tmp_path):
    (model,) = V1.glob("shards/models/*/")
    lkgym.evaluate(model, Descent, portfolio=walkers(100, 300, noise=5), budget=1.0, seeds=1, output=tmp_path)
    assert read_plan(tmp_path).agents[0].caveat == ""


def test_a_study_resumes_and_keeps_its_episodes(tmp_path):
    folder = shutil.copytree(V1 / "study", tmp_path / "study")
    before = list(read_episodes(folder / "test"))
    run_study(read_plan(folder).config | {"seeds": 2}, Destination(folder, resume=True))
    after = list(read_episodes(folder / "test"))
    assert after[: len(before)] == before and len(after) == 2 * len(before)
    assert write_report(folder).chapters[0].facts["Seeds"] == "2"


def test_a_design_of_an_earlier_solver_revision_is_refused_and_left_whole(tmp_path):
    folder = shutil.copytree(V1 / "design", tmp_path / "design")
    held = {"temperature": 1000, "alpha": 0.9, "tabu_length": [5, 7], "limit": 0.01}
    options = read_plan(folder).config["options"] | {"parameters": held}
    instance = next(read_episodes(folder / "trials")).instance
    with pytest.raises(lkgym.InputError, match=r"Cannot resume .*now goes differently"):
        lkgym.design_portfolio("qap", resume=folder, instances=instance, **options)
    for file in (V1 / "design").rglob("*.*"):
        assert (folder / file.relative_to(V1 / "design")).read_bytes() == file.read_bytes()
    assert write_report(folder).chapters[0].facts["Members"] == "3"
