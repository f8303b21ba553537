import numpy as np
import pytest

from lkgym.learning.advantage import advantages, spreads
from lkgym.learning.exploration import Trial, explore, rewarded
from lkgym.learning.regression import fit, initial_parameters
from tests.toys import toy_env


def test_advantages_on_worked_values():
    returns, spread = np.array([[8.0, 9.0, 13.0], [0.1, 0.1, 0.1]]), (14 / 3) ** 0.5
    assert advantages(returns, spreads(returns)) == pytest.approx(np.array([[-2, -1, 3], [0, 0, 0]]) / spread)
    pooled = spreads(returns, 0.25)
    assert pooled.ravel() / spread == pytest.approx([0.75 + 0.25 * 0.5**0.5, 0.25 * 0.5**0.5])
    assert not advantages(returns, pooled)[1].any()


def test_a_group_is_measured_against_its_own_mean_and_spread():
    group = Trial([200, 150, 90], {0: ("a",), 1: ("b",)}), Trial([200, 110, 110], {0: ("c",)})
    assert rewarded(group, 7) == [("a", 0, 1, 0.1, 7), ("b", -2, 1, 0.1, 7), ("c", 0, -1, 0.1, 7)]
    assert rewarded(group[:1] * 2, 7) == []


def test_members_are_drawn_with_the_probabilities_that_are_recorded():
    env, parameters = toy_env(100, 200, slices=1), initial_parameters(2, 0, np.random.default_rng(0))
    parameters["phases"][0, 1] = np.log(3) / 2
    trials = [explore(env, 0, 0, fit(parameters, []), 2.0, 0, stream) for stream in range(600)]
    second = np.array([trial.costs == [1000, 800] for trial in trials])
    probability = 0.92 * 0.75 + 0.08 / 2
    assert second.mean() == pytest.approx(probability, abs=0.05)
    assert [trial.decisions[0][-1][1] for trial in trials] == pytest.approx(second - probability)
