import numpy as np
import pytest

import lkgym
from lkgym.agents.learned import SHIPPED
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.learning import exploration
from lkgym.play.card import find_model, read_card, revision
from lkgym.play.parsing import parse_agent
from lkgym.training.models import train_model
from tests.toys import Descent, Hill, walkers

TOY = {"budget": 1.0, "slices": 8, "workers": 1}


def digger(instance, solution, seconds, rng, below):
    """Descends only above or only below a height, whose place in the budget depends on the hill."""
    speed = (1600 if instance.height % 2 else 500) if not below else 600
    room = solution[0] if below else solution[0] - (instance.height - 400)
    works = (solution[0] <= instance.height - 400) == below
    return lkgym.Found(solution - min(round(speed * seconds), room) * works, work=seconds)


DIGGERS = {"low": {"solver": digger, "below": True}, "high": {"solver": digger, "below": False}}


def test_a_schedule_learns_an_order_and_the_network_also_when_to_switch():
    """Switching after 2 slices on odd hills and 7 on even ones gives 850 + 475. One time gives 975."""
    agents = [{"name": "learned", "episodes": 600}, {"name": "schedule", "episodes": 600}, "singles"]
    agents = dict(zip(("learned", "schedule", "singles"), agents, strict=True))
    hills = [Hill(1000), Hill(1001)]
    table = lkgym.evaluate(agents, Descent, instances=hills, portfolio=DIGGERS, seeds=1, **TOY)
    falls = (table.initial_cost - table.cost).groupby(table.agent).sum()
    assert falls["single:high"] == 800
    assert 940 <= falls["schedule"] <= 975 and 1200 <= falls["learned"] <= 850 + 475


def test_training_goes_on_from_its_last_round_to_the_same_model(tmp_path, monkeypatch):
    agent, settings = {"name": "learned", "episodes": 60}, {"portfolio": walkers(10, 90, noise=2), **TOY}
    whole = train_model(agent, Descent, tmp_path / "whole", **settings)
    played, rewarded = [], exploration.rewarded

    def stop_once(group, index):
        played.append(index)
        if len(played) == 4:
            raise KeyboardInterrupt
        return rewarded(group, index)

    monkeypatch.setattr(exploration, "rewarded", stop_once)
    with pytest.raises(KeyboardInterrupt):
        train_model(agent, Descent, tmp_path / "parts", **settings)
    parts = train_model(agent, Descent, tmp_path / "parts", **settings)
    assert played == [0, 1, 2, 3, 3, 4, 5, 6, 7, 8, 9]
    assert (parts / "model.json").read_bytes() == (whole / "model.json").read_bytes()
    assert (
        lkgym.solve(
            Hill(1000), 1.0, problem=Descent, portfolio=settings["portfolio"], agent=parts, clock="work"
        ).cost
        <= 915
    )


@pytest.mark.parametrize(
    "changes", [{}, {"env": "jsp", "portfolio": "paper", "budget": 0.001, "instances": ["ta51", "ta52"]}]
)
def test_processes_and_threads_train_the_same_model_as_one_core(changes, tmp_path):
    agent = {"name": "learned", "episodes": 60}
    settings = {"env": Descent, "portfolio": walkers(10, 90, noise=2), **TOY} | changes
    one, two = (train_model(agent, output=tmp_path / str(n), **settings | {"workers": n}) for n in (1, 2))
    assert (one / "model.json").read_bytes() == (two / "model.json").read_bytes()


@pytest.mark.parametrize("name", ["learned", "schedule"])
def test_members_that_all_do_the_same_still_give_a_model(name):
    table = lkgym.evaluate({"name": name, "episodes": 60}, Descent, portfolio=walkers(80, 80), seeds=1, **TOY)
    assert set(table.initial_cost - table.cost) == {80}


@pytest.mark.parametrize("name", ["jsp", "qap", "tsp"])
def test_the_shipped_models_fit_the_solvers_and_never_saw_a_test_instance(name):
    problem, card = get_problem(name), read_card(SHIPPED / name)
    portfolio = load_portfolio("default", problem)
    card.require_usable("learned", portfolio)
    assert card.caveat(name, revision(problem), portfolio) == ""
    assert not {instance.digest for instance in lkgym.load("test", name)} & set(card.instances)
    assert lkgym.solve(lkgym.load("tiny", name)[0], 0.005, agent="learned", clock="work").agent == "learned"


def test_a_training_key_asks_for_a_new_network():
    assert parse_agent("learned").agent.shipped == SHIPPED
    for key, value in ("seed", 1), ("hidden", 4), ("episodes", 60), ("pretrained", False):
        assert parse_agent({"name": "learned", key: value}).agent.shipped is None


def test_trials_are_played_under_the_agent_s_own_sharing(monkeypatch):
    seen, fit = [], exploration.fit
    monkeypatch.setattr(
        exploration, "fit", lambda initial, rounds: seen.extend(rounds) or fit(initial, rounds)
    )
    agent = {"name": "schedule", "episodes": 60, "sharing": "none"}
    lkgym.evaluate(agent, Descent, portfolio=walkers(80, 80), seeds=1, **TOY)
    assert seen  # with sharing, equal members would always tie


def test_a_training_that_was_stopped_is_resumed_and_a_refusal_comes_first(tmp_path, monkeypatch):
    agent, settings = {"name": "schedule", "episodes": 120}, {"portfolio": walkers(10, 90), "seeds": 1, **TOY}

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lkgym.experiment.evaluation.write_run_report", lambda _: None)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(exploration, "log_curve", stop)
        lkgym.evaluate(agent, Descent, output=tmp_path, **settings)
    [file] = tmp_path.rglob("checkpoint.npz")
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(lkgym.InputError, match="is damaged"):
        lkgym.evaluate(agent, Descent, resume=tmp_path, **settings)
    for former in "round-0.npz", "state.pt":  # an older lkgym's checkpoints are passed over
        file.with_name(former).write_bytes(b"")
    file.unlink()
    assert len(lkgym.evaluate(agent, Descent, resume=tmp_path, **settings)) == 3
    [curve] = read_card(find_model(tmp_path)).curve.values()
    gaps = [gap for _, gap in curve["training, exploring"]]
    assert np.mean(gaps[-8:]) < np.mean(gaps[:8])
    monkeypatch.setattr(exploration, "run_rounds", stop)
    with pytest.raises(lkgym.InputError, match="the budget"):
        lkgym.evaluate(agent, Descent, resume=tmp_path, **settings | {"budget": 2})
