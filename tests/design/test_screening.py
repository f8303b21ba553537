import numpy as np
import pytest
from scipy.stats import binom

from lkgym import Categorical, Integer
from lkgym.design.lab import RESPONSES
from lkgym.design.screening import screen
from lkgym.design.space import only, position
from tests.design.synthetic import SPACE, bowl, synthetic_lab


def planted(one):
    return 2 * position(SPACE["heat"], one["heat"]) - position(SPACE["rate"], one["rate"])


@pytest.mark.parametrize("response", RESPONSES)
def test_it_finds_planted_parameters_and_holds_its_false_positive_rate(response):
    found = [
        screen(synthetic_lab(planted, 1.0, seed, response, spread=0.5), SPACE, 8, 0.05).important
        for seed in range(200)
    ]
    assert sum({"heat", "rate"} <= set(names) for names in found) >= 196
    assert sum(names[0] == "heat" for names in found) >= 196
    low, high = binom.interval(0.99, 400, 0.05)
    assert low <= sum(("depth" in names) + ("kick" in names) for names in found) <= high


def test_effects_have_their_planted_sizes():
    def height(one):
        return planted(one) + 0.8 * (one["depth"] == 40) * (one["kick"] == "bridge")

    terms = screen(synthetic_lab(height, 0.01, response="deviation"), SPACE, 8, 0.05).fit.terms
    expected = {"heat": 2, "rate": -1, "depth": 0.4, "kick": 0.4, "depth × kick": 0.4, "heat × rate": 0}
    assert {name: terms[name].effect for name in expected} == pytest.approx(expected, abs=0.03)


def test_without_noise_rounding_errors_are_not_effects():
    for seed in range(10):
        assert screen(synthetic_lab(planted, 0, seed, "standardised"), SPACE, 3, 0.05).important == [
            "heat",
            "rate",
        ]


def test_an_unimportant_parameter_is_fixed_at_the_end_that_its_effect_favours():
    for seed in range(10):
        found = screen(synthetic_lab(planted, 0.3, seed), SPACE, 8, 1e-6)
        assert found.space["depth"] == only(1 if found.fit.terms["depth"].effect > 0 else 40)
        assert found.space["kick"] == only("swap" if found.fit.terms["kick"].effect > 0 else "bridge")


def test_an_important_parameter_keeps_the_half_that_its_effect_favours():
    def height(one):
        return planted(one) - one["depth"] / 40

    left = screen(synthetic_lab(height, 0.1), SPACE, 8, 0.01).space
    ends = {name: (left[name].low, left[name].high) for name in ("heat", "rate", "depth")}
    assert ends == {"heat": (100, 3550), "rate": (0.01, 1), "depth": (20, 40)}


def test_two_equally_bad_ends_leave_a_parameter_in_the_middle():
    found = screen(synthetic_lab(bowl({"heat": 0.1, "depth": 0.5}), 0.3), SPACE, 8, 0.01)
    assert (found.important, found.middles, found.space["depth"]) == (["heat"], ["depth"], only(20))


def test_every_choice_is_screened_and_the_good_ones_stay():
    space = {"move": Categorical(("a", "b", "c", "d"), "a"), "flag": Integer(0, 1, 0)}
    heights = {"a": 3, "b": 0, "c": 0.01, "d": 3}
    found = screen(synthetic_lab(lambda one: heights[one["move"]] - one["flag"], 0.3), space, 8, 0.01)
    assert (found.runs, found.important) == (64, ["move", "flag"])
    assert (set(found.space["move"].choices), found.space["flag"]) == ({"b", "c"}, only(1))


@pytest.mark.parametrize("scale", RESPONSES.values())
def test_responses_keep_the_order_of_negative_zero_and_equal_costs(scale):
    responses = scale(np.array([[-20.0, 0, 5], [-10, 3, 5]]))
    assert np.isfinite(responses).all()
    assert np.sign(responses[1] - responses[0]).tolist() == [1, 1, 0]
