import json
from dataclasses import replace

import numpy as np
import pytest

import lkgym
from lkgym.agents import improvement
from lkgym.agents.learned import SHIPPED
from lkgym.agents.network import Inputs, Network, backward, forward, span
from lkgym.agents.trials import Explorer, compare_group
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.core.record import Rollout
from lkgym.play.card import find_model, read_card, revision
from lkgym.play.spec import make_agent
from lkgym.training.fitting import train_model
from tests.toys import Descent, Hill, walkers

TOY = {"budget": 1.0, "slices": 8, "workers": 1}


def random_network(members, seed=0):
    rng = np.random.default_rng(seed)
    blank = Network.blank(members, 3, rng)
    weights = {name: rng.normal(0, 0.5, array.shape) for name, array in blank.weights.items()}
    inputs = Inputs(rng.random((6, 5 + 7 * members)), rng.random(6), rng.random((6, 8)) / 8)
    return replace(blank, weights=weights).scaled_to(inputs), inputs


def test_a_span_is_cut_at_the_phases():
    assert span(3, 9, 32) * 32 == pytest.approx([1, 4, 1, 0, 0, 0, 0, 0])
    assert span(0, 1, 3) * 24 == pytest.approx([3, 3, 2, 0, 0, 0, 0, 0])


def test_the_gradient_matches_finite_differences():
    network, inputs = random_network(3)
    prepared, slopes = network.prepared(inputs), np.random.default_rng(1).normal(size=(6, 3))
    scores, hidden = forward(network.weights, prepared)
    for name, gradient in backward(network.weights, prepared, hidden, slopes).items():
        for place in np.ndindex(gradient.shape):
            moved = network.weights[name].copy()
            moved[place] += 1e-7
            change = forward(network.weights | {name: moved}, prepared)[0] - scores
            assert (change * slopes).sum() / 1e-7 == pytest.approx(gradient[place], abs=1e-5)


def test_reordering_the_members_reorders_the_scores():
    network, inputs = random_network(4)
    order, weights = [2, 0, 3, 1], network.weights
    moved = {name: weights[name][order] for name in ("mix", "bias", "output")}
    other = replace(network, weights=weights | moved | {"phases": weights["phases"][:, order]})
    blocks = inputs.observations[:, 5:].reshape(6, 4, 7)[:, order].reshape(6, -1)
    seen = replace(inputs, observations=np.hstack([inputs.observations[:, :5], blocks]))
    assert other.scores(seen) == pytest.approx(network.scores(inputs)[:, order])


def test_an_explorer_draws_by_the_chances_that_it_reports():
    network, inputs = random_network(3)
    seen, info = inputs.observations[0], {"step": 0, "slices": 4}
    drawn = np.bincount([Explorer(network, 1.0, 0, seed).act(seen, info) for seed in range(2000)]) / 2000
    assert drawn == pytest.approx(
        Explorer(network, 1.0, 0, 0).consider(seen, seen[0], span(0, 4, 4)), abs=0.03
    )


def test_a_group_is_measured_against_its_own_mean_and_spread():
    explorers = [Explorer(Network.blank(2, 0, np.random.default_rng(0)), 0.0, 0, seed) for seed in range(2)]
    episode = Rollout("", "", "", "", 0, initial_cost=200, observations=np.zeros((2, 19), np.float32))
    rollouts = [
        replace(episode, cost=90, slice_cost=[150, 90], slice_member=[1, 1]),
        replace(episode, cost=110, slice_cost=[110], slice_member=[0]),
    ]
    choices = compare_group(explorers, rollouts, 2, 0)
    assert (choices.gains.tolist(), choices.spreads.tolist()) == ([1, -1], [0.1, 0.1])
    assert choices.surprises.tolist() == [[-0.5, 0.5], [0.5, -0.5]]
    assert compare_group(explorers, [rollouts[0]] * 2, 2, 0) is None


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
    played, play = [], improvement._play_round

    def stop_once(*arguments):
        played.append(arguments[4])
        if len(played) == 4:
            raise KeyboardInterrupt
        return play(*arguments)

    monkeypatch.setattr(improvement, "_play_round", stop_once)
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


@pytest.mark.parametrize("name", ["learned", "schedule"])
def test_members_that_all_do_the_same_still_give_a_model(name):
    table = lkgym.evaluate({"name": name, "episodes": 60}, Descent, portfolio=walkers(80, 80), seeds=1, **TOY)
    assert set(table.initial_cost - table.cost) == {80}


@pytest.mark.parametrize("name", ["jsp", "qap", "tsp"])
def test_the_shipped_models_fit_the_solvers_and_never_saw_a_test_instance(name):
    problem, card = get_problem(name), read_card(SHIPPED / name)
    portfolio = load_portfolio("default", problem)
    card.require_usable("learned", name, portfolio)
    assert card.caveat(revision(problem), portfolio) == ""
    assert not {instance.digest for instance in lkgym.load("test", name)} & set(card.instances)
    assert lkgym.solve(lkgym.load("tiny", name)[0], 0.005, agent="learned", clock="work").agent == "learned"


def test_a_network_of_the_wrong_shape_is_refused(tmp_path):
    saved = json.loads((SHIPPED / "qap" / "model.json").read_bytes())
    saved["weights"]["own"].pop()
    (tmp_path / "model.json").write_text(json.dumps(saved))
    with pytest.raises(lkgym.InputError, match="damaged"):
        make_agent("learned").load(tmp_path)


def test_a_training_key_asks_for_a_new_network():
    assert make_agent("learned").shipped == SHIPPED
    for key, value in ("seed", 1), ("hidden", 4), ("episodes", 60), ("pretrained", False):
        assert make_agent({"name": "learned", key: value}).shipped is None


def test_trials_are_played_under_the_agent_s_own_sharing(monkeypatch):
    spreads, fit = [], improvement.fit
    monkeypatch.setattr(improvement, "fit", lambda blank, seen: spreads.append(seen) or fit(blank, seen))
    agent = {"name": "schedule", "episodes": 60, "sharing": "none"}
    lkgym.evaluate(agent, Descent, portfolio=walkers(80, 80), seeds=1, **TOY)
    assert spreads  # with sharing, equal members would always tie


def test_a_training_that_was_stopped_is_resumed_and_a_refusal_comes_first(tmp_path, monkeypatch):
    agent, settings = {"name": "schedule", "episodes": 120}, {"portfolio": walkers(10, 90), "seeds": 1, **TOY}

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lkgym.experiment.evaluation.write_run_report", lambda _: None)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(improvement, "fit", stop)
        lkgym.evaluate(agent, Descent, output=tmp_path, **settings)
    [file] = tmp_path.rglob("round-0.npz")
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(lkgym.InputError, match="is damaged"):
        lkgym.evaluate(agent, Descent, resume=tmp_path, **settings)
    file.unlink()
    assert len(lkgym.evaluate(agent, Descent, resume=tmp_path, **settings)) == 3
    [curve] = read_card(find_model(tmp_path)).curve.values()
    gaps = [gap for _, gap in curve["training, exploring"]]
    assert np.mean(gaps[-8:]) < np.mean(gaps[:8])
    monkeypatch.setattr(improvement, "_play_round", stop)
    with pytest.raises(lkgym.InputError, match="the budget"):
        lkgym.evaluate(agent, Descent, resume=tmp_path, **settings | {"budget": 2})
