import numpy as np
import pytest

from lkgym.design.exploration import explore
from lkgym.design.space import only, position
from tests.design.synthetic import SPACE, bowl, synthetic_lab

TWO = SPACE | {"depth": only(8), "kick": only("swap")}


def explored(height, space=TWO, noise=0.0, seed=0, trials=160, width=0.4, significance=0.05):
    lab = synthetic_lab(height, noise, seed, "deviation")
    found = explore(lab, space, trials, 8, significance, width)
    assert lab.spent <= trials
    return found


def holds(found, optimum):
    ends = {n: [position(SPACE[n], v) for v in (found.ranges[n].low, found.ranges[n].high)] for n in optimum}
    return all(low <= optimum[name] <= high and high - low < 0.46 for name, (low, high) in ends.items())


@pytest.mark.parametrize("names", [["rate"], ["heat", "depth"], ["heat", "rate", "depth"]])
@pytest.mark.parametrize(("noise", "least"), [(0.0, 40), (0.1, 39), (0.3, 34)])
def test_the_range_contains_a_planted_optimum(names, noise, least):
    space = {name: SPACE[name] for name in names}
    rng, hits = np.random.default_rng(1), 0
    for seed in range(40):
        optimum = {name: rng.uniform() for name in names}
        height = bowl(optimum, {name: rng.uniform(5, 20) for name in names})
        hits += holds(explored(height, space, noise, seed), optimum)
    assert hits >= least


def test_it_walks_while_the_plane_holds_and_stops_at_the_curvature():
    def valley(one):
        return 10 * abs(position(SPACE["heat"], one["heat"]) - 0.83)

    found = explored(valley, {"heat": SPACE["heat"]}, noise=0.05, width=0.2)
    first, last = found.rounds
    assert first.curvature > 0.05 > last.curvature and first.interaction is None
    assert [one["heat"] for one in first.path] == [3550, 4240, 4930, 5620, 6310, 7000]
    assert "curvature" in found.ending and holds(found, {"heat": 0.83})


def test_the_path_is_the_steepest_and_ends_on_the_bounds():
    def plane(one):
        return 4 * position(SPACE["heat"], one["heat"]) - position(SPACE["rate"], one["rate"])

    found = explored(plane, trials=300)
    step = found.rounds[0].path[1]
    assert [position(SPACE[name], step[name]) for name in ("heat", "rate")] == pytest.approx(
        [0.3, 0.55], abs=1e-3
    )
    assert (found.ranges["heat"].low, found.ranges["rate"].high) == (100, 1.0)
    assert "bounds" in found.ending


def test_an_interaction_alone_stops_it():
    def saddle(one):
        return 10 * position(SPACE["heat"], one["heat"]) * position(SPACE["rate"], one["rate"])

    found = explored(saddle)
    assert len(found.rounds) == 1 and found.ending == "The plane fails the interaction test."


def test_it_says_when_the_trials_run_out():
    found = explored(lambda one: one["heat"] / 1000, trials=70)
    assert len(found.rounds) == 1 and "ran out" in found.ending and found.ranges["heat"].low == 100
