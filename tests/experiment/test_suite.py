"""`evaluate` on the suite's ids."""

import numpy as np
import pytest

import lkgym
from lkgym.store.plan import read_plan
from tests.toys import Descent, walkers

SMALL = {"instances": "tiny", "budget": 0.002, "seeds": 1, "workers": 0}


def shape_of(size):
    def policy(observation, info):
        assert observation.shape == (size,)
        return 0

    return policy


def test_a_task_brings_its_settings_and_the_ends_of_its_score():
    table = lkgym.evaluate({"mine": shape_of(17)}, "lkgym/QAP-Steer-v0", seeds=1, workers=0)
    assert set(table.instance) == {one.name for one in lkgym.load("suite-test", "qap")}
    assert set(zip(table.budget, table.slices, table.portfolio, strict=True)) == {(0.01, 16, "steer")}
    scores = lkgym.summarise(table).set_index("agent")["score"]
    assert (scores["simple_random"], scores["expert"]) == (0, 1) and scores["mine"] < 0  # it never cools


def test_a_given_reference_is_not_played_twice_and_a_namesake_is_not_taken_for_one():
    table = lkgym.evaluate({"luck": "simple_random", "expert": "ucb"}, "QAP-Steer", **SMALL)
    assert dict(zip(table.agent, table.role, strict=True)) == {
        "luck": "random",
        "expert": "",
        "expert'": "yardstick",
    }


def test_a_learner_is_fitted_on_train_at_its_budget_whatever_is_evaluated(tmp_path):
    class Notes(lkgym.Agent):
        def fit(self, training):
            assert (training.budget, training.instance_count) == (0.01, 120)

        def act(self, observation, info):
            assert info["budget"] == 0.2
            return 0

        save = load = lambda self, folder: None

    one = lkgym.QAP(np.ones((2, 2), int), np.ones((2, 2), int))
    lkgym.evaluate(Notes(), "QAP-Steer", split="large", instances=one, seeds=1, workers=0, output=tmp_path)
    assert read_plan(tmp_path).suite == "QAP-Steer, large, with other instances"


def test_hindsight_finds_the_best_member_on_other_luck_than_it_plays():
    task = {"budget": 1.0, "slices": 1, "seeds": 20, "workers": 0}
    table = lkgym.evaluate("hindsight", Descent, portfolio=walkers(1, 20, 5, 90, 40, noise=3), **task)
    assert table["time:m3"].min() == 1
    table = lkgym.evaluate("hindsight", Descent, portfolio=walkers(*[0] * 8, noise=100), **task)
    assert 40 < (table.initial_cost - table.cost).mean() < 60  # the luckiest of eight would gain 89
    with pytest.raises(lkgym.InputError, match="solve cannot use it"):
        lkgym.solve("tai10a", agent="hindsight")


@pytest.mark.parametrize(
    ("env", "split", "cause"),
    [
        ("lkgym/QAP-Wide-v0", "big", "Unknown split 'big'"),
        ("qap", "test", "Only the suite's tasks have splits"),
    ],
)
def test_an_unknown_split_is_named(env, split, cause):
    with pytest.raises(lkgym.InputError, match=cause):
        lkgym.evaluate("ucb", env, split=split)


def test_models_that_were_trained_under_other_conditions_are_other_methods(tmp_path):
    task = {"portfolio": walkers(100, 300), "budget": 1.0, "slices": 2, "workers": 0}
    changes = [{}, {}, {"reward": "anytime"}, {"observation": "centred"}, {"budget": (0.5, 2)}]
    folders = [
        lkgym.train_model(
            {"name": "schedule", "episodes": 1, "seed": seed}, Descent, tmp_path / f"m{seed}", **task | change
        )
        for seed, change in enumerate(changes)
    ]
    ranking = lkgym.summarise(lkgym.evaluate(folders, Descent, seeds=1, **task))
    assert sorted(ranking.training_seeds) == [1, 1, 1, 2]
