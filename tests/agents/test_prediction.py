import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB

import lkgym
from lkgym.play.parsing import parse_agent
from tests.toys import Descent, Hill

COSTS = np.array([[[100, 60, 58, 57], [100, 90, 70, 59], [100, 80, 80, 56]]], float)


@pytest.mark.parametrize(
    ("name", "by", "scores"),
    [
        ("pcost", "min", [57, 59, 56]),
        ("pcost", "mean", [175 / 3, 73, 72]),
        ("pcost", "median", [58, 70, 80]),
        ("pslope", "min", [-40, -20, -24]),
        ("pslope", "median", [-2, -11, -20]),
        ("pextrap", "median", [53, 37, 16]),
    ],
)
def test_simple_rules_have_their_worked_scores(name, by, scores):
    assert parse_agent({"name": name, "by": by}).agent.scores(COSTS, {"left": 2})[0] == pytest.approx(scores)


def test_ties_go_to_the_member_that_was_best_in_training():
    assert parse_agent("pcost_min").agent.pick(np.ones((1, 3, 2)), {"order": [2, 0, 1]}) == [2]


def test_bayes_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    costs, final = rng.integers(3, size=(40, 3, 4)), rng.integers(3, size=(40, 3))
    agent = parse_agent("bayes").agent
    features = (costs[:, :, 1:] == costs[:, :, 1:].min(axis=1, keepdims=True)).reshape(40, -1)
    wins = final[:, 1] == final.min(axis=1)
    share = (wins.sum() + 1) / 42
    expected = BernoulliNB(class_prior=[1 - share, share]).fit(features, wins).predict_log_proba(features)
    assert agent.log_odds(costs, agent.train(costs, final))[:, 1] == pytest.approx(
        expected[:, 1] - expected[:, 0], abs=1e-6
    )


class Runner:
    """The winner on an instance is behind for its first 4.5 looks, and then far ahead."""

    def __init__(self, instance, rng, parity):
        self.height, self.wins, self.time = instance.height, instance.height % 2 == parity, 0.0

    def offer(self, solution, value):
        pass

    def run(self, seconds):
        start = self.time
        for step in range(1, 1 + max(round(seconds), 1)):
            self.time = start + step
            yield lkgym.Found([self.height - (500 * (self.time > 4.5) if self.wins else 10)], work=step)


def test_the_prediction_time_is_chosen_on_the_training_instances(tmp_path):
    portfolio = {"even": {"solver": Runner, "parity": 0}, "odd": {"solver": Runner, "parity": 1}}
    table = lkgym.evaluate(
        ["pcost_min", "bayes"], Descent, portfolio=portfolio, budget=120, seeds=1, workers=1, output=tmp_path
    )
    assert (table.initial_cost - table.cost == 500).all()
    # The cost shows the winner after 5 looks. The classifier learns that the first leader loses.
    looks = table[["time:even", "time:odd"]].min(axis=1)
    assert looks.tolist() == [5, 5, 5, 1, 1, 1]
    assert len(list(tmp_path.glob("models/*/model.json"))) == 2


def test_training_instances_may_not_be_evaluated_even_under_another_name():
    with pytest.raises(lkgym.InputError, match="such as disguised, are training instances"):
        lkgym.evaluate(
            "bayes",
            Descent,
            portfolio={"a": {"solver": Runner, "parity": 0}},
            instances=Hill(2001, name="disguised"),
        )
