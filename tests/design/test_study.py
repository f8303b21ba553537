import pytest

from lkgym import Categorical, InputError, Integer, Real
from lkgym.design.lab import UNITS
from lkgym.design.options import BUILDERS, TUNERS, Options
from lkgym.design.report import design_findings, draw
from lkgym.design.space import defaults, describe, value_at
from lkgym.experiment.report.document import compose
from tests.design.synthetic import SPACE, bowl, inside, study

OPTIMUM = {"heat": 0.15, "rate": 0.8}


def assert_valid(found, space=SPACE):
    for members in found.members.values():
        assert 0 < len(members) == len({describe(one) for one in members})
        assert all(inside(space, one) and inside(found.ranges, one) for one in members)


def page(found, **options):
    return compose([design_findings("pit", "digger", 5, Options(**options), found, "")])[0]


def test_the_whole_design_keeps_to_its_budget_and_closes_in_on_the_optimum():
    for seed in range(5):
        found = study(bowl(OPTIMUM), noise=0.2, seed=seed)
        assert_valid(found)
        assert 460 <= sum(found.trials.values()) <= 480
        for name, place in OPTIMUM.items():
            assert found.ranges[name].low <= value_at(SPACE[name], place) <= found.ranges[name].high
        assert max(map(bowl(OPTIMUM), found.members["contour"])) < 0.4  # the centre has 2.1
    assert list(draw(found, UNITS["rank"])) == ["descent", "contour", "clusters"]


@pytest.mark.parametrize("k", [1, 3, 5])
def test_the_least_budget_is_enough_when_everything_matters(k):
    space = {f"x{i}": Real(0, 1, 0.5) for i in range(k)}
    trials = (3 * 2**k + 10) * 2
    found = study(bowl(dict.fromkeys(space, 0.1), space=space), space, 0.01, replicates=2, trials=trials)
    assert_valid(found, space)
    assert len(found.screening.important) == k and sum(found.trials.values()) <= trials


@pytest.mark.parametrize("method", TUNERS)
@pytest.mark.parametrize("ranges", ["doe", "initial"])
def test_each_tuner_gets_the_budget_of_doe(method, ranges):
    found = study(bowl(OPTIMUM), noise=0.2, method=method, ranges=ranges)
    assert_valid(found)
    assert found.trials["tuning"] == 480
    assert (found.ranges == SPACE) == (ranges == "initial")
    assert (len(found.members[method]) > 1) == (method == "paramils_portfolio")


def test_nothing_significant():
    found = study(lambda one: 0, noise=1, significance=0.001)
    assert_valid(found)
    assert found.ranges == SPACE and len(found.members["contour"]) == 5
    assert "No parameter is significant" in page(found)


def test_a_single_parameter_with_its_optimum_on_a_bound():
    space = {"depth": SPACE["depth"]}
    found = study(lambda one: -one["depth"] / 10, space, noise=0.05)
    assert_valid(found, space)
    assert found.ranges["depth"].high == 40 and {"depth": 40} in found.members["contour"]
    assert "The range of depth ends on its bound, 40." in page(found)


@pytest.mark.parametrize("method", ["contour", "paramils"])
def test_zero_variance(method):
    found = study(lambda one: 0, method=method)
    assert found.members[method] == [defaults(SPACE)] and found.trials == {"screening": 128}
    assert "every trial is optimal" in page(found, method=method)


def test_ranges_that_hold_one_configuration():
    space = {"move": Categorical(("a", "<b>", "c"), "a")}
    found = study(lambda one: one["move"] != "<b>", space, noise=0.1)
    assert [[one["move"] for one in found.members[name]] for name in BUILDERS] == [["<b>"]] * 3
    text = page(found)
    assert "a single configuration" in text and "&lt;b&gt;" in text and "<b>" not in text


def test_one_important_choice_does_not_fix_every_other_parameter():
    found = study(lambda one: one["kick"] == "swap")
    assert_valid(found)
    assert [one["kick"] for one in found.members["contour"]] == ["bridge"] * 5
    assert found.ranges["heat"] == SPACE["heat"] and "keep their initial ranges" in page(found)


def test_only_categories_are_left():
    space = {"move": Categorical("abcd", "a")}
    found = study(lambda one: one["move"] == "a", space)
    assert sorted(one["move"] for one in found.members["contour"]) == list("bcd")
    assert "to form two clusters" in page(found)


def test_identical_results_of_paramils_count_once():
    space = {"x": Integer(0, 3, 3)}
    found = study(lambda one: one["x"], space, method="paramils_portfolio", ranges="initial")
    assert found.members == {"paramils_portfolio": [{"x": 0}]}
    assert "identical configurations" in page(found, method="paramils_portfolio")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "contuor"}, "Did you mean 'contour'"),
        ({"replicates": 1}, "replicates must be a whole number from 2"),
        ({"trials": 100}, "trials=100 is too few: with 8 replicates this design needs 464"),
        ({"significance": 5}, "significance must be a number"),
        ({"width": 0}, "width must be a number"),
        ({"seed": -1}, "seed must be"),
        ({"steps": 1}, "steps must be"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Options(**options).resolved(SPACE)


def test_too_many_parameters_are_refused_unless_nothing_is_screened():
    space = {f"x{i}": Real(0, 1, 0) for i in range(40)}
    with pytest.raises(InputError, match="Screening 40 parameters takes 1,099,511,627,776 corners"):
        Options().resolved(space)
    assert Options(method="paramils", ranges="initial").resolved(space).trials == 480
