import io

import numpy as np
import pandas as pd
import pytest

from lkgym.experiment.statistics import comparison, references
from lkgym.experiment.statistics.score import stratum_scales
from lkgym.experiment.statistics.summary import summarise
from lkgym.instances.references import Reference
from tests.experiment.statistics.test_summary import notes, table_of

ROLES = {"dice": "random", "expert": "yardstick"}
SCORE, RATIO = ([name, f"{name}_low", f"{name}_high"] for name in ("score", "error_ratio"))


@pytest.fixture(autouse=True)
def known_instances(monkeypatch):
    """Every reference is 100. The first two instances have one shape, and the others none."""
    shapes = {"d0": ("grid", 20), "d1": ("grid", 20)}
    monkeypatch.setattr(references, "reference", lambda *_: Reference(100, "stored"))
    monkeypatch.setattr(comparison, "shapes", lambda _, digests: list(map(shapes.get, digests)))


def with_roles(roles=ROLES, **percent):
    table = table_of({agent: [[100 + error] for error in errors] for agent, errors in percent.items()})
    return table.assign(role=table["agent"].map(roles))


def scored(**percent):
    return summarise(with_roles(**percent)).set_index("agent")


def test_worked_score():
    # The scales are 2, 2 and 20, so E is 3/2 for random choice, 1/2 for the expert and 2/3 for "mine".
    summary = scored(dice=[2, 4, 30], expert=[1, 1, 10], mine=[0, 1, 30])
    assert summary["score"].to_dict() == pytest.approx({"expert": 1, "mine": 5 / 6, "dice": 0})
    assert list(summary["error_ratio"]) == pytest.approx([1, 4 / 3, 3])
    assert list(summary.loc["mine", SCORE[1:]]) == pytest.approx([0, 2])  # one instance, drawn three times
    assert list(summary.loc["dice", SCORE]) == [0, 0, 0] and list(summary.loc["expert", SCORE]) == [1, 1, 1]


def test_the_interval_is_paired():
    dice, expert = np.random.default_rng(0).uniform([[5], [0]], [[50], [4]], (2, 12))
    summary = scored(dice=dice, expert=expert, halfway=(dice + expert) / 2, double=2 * expert)
    assert list(summary.loc["halfway", SCORE]) == pytest.approx([0.5] * 3)
    assert list(summary.loc["double", RATIO]) == pytest.approx([2] * 3)
    assert "score" not in notes(summary).lower()


def test_a_scale_is_at_least_a_tenth_of_the_mean_over_the_strata():
    assert stratum_scales(np.array([5.0, 9, 0, -1]), list("aabc")) == pytest.approx([7, 7, 0.2, 0.2])


def test_errors_stay_as_they_are_where_the_ends_beat_the_references():
    summary = scored(dice=[0, 0, -1], expert=[-1, -1, -3], mine=[-1, 0, -1])
    assert summary.loc["mine", "score"] == pytest.approx(0.25) and summary[RATIO].isna().all(axis=None)
    assert "not normalised" in notes(summary)


@pytest.mark.parametrize("expert", [[2, 4, 30], [3, 5, 31]])
def test_a_yardstick_that_is_no_better_than_random_gives_no_score(expert):
    summary = scored(dice=[2, 4, 30], expert=expert, mine=[0, 1, 30])
    assert summary[SCORE].isna().all(axis=None)
    assert "no score: the yardstick, expert, is not better than random choice, dice, in" in notes(summary)


def test_a_doubtful_yardstick_leaves_the_interval_open():
    summary = scored(dice=[2, 9, 10], expert=[4, 1, 10], mine=[1, 1, 10])
    assert list(summary.loc["mine", SCORE]) == pytest.approx([1.5, -np.inf, np.inf])
    assert "is not significantly better than random choice" in notes(summary)


def test_roles_survive_joining_and_csv():
    table = with_roles(dice=[2, 4, 30], expert=[1, 1, 10], mine=[0, 1, 30])
    joined = pd.concat([table.drop(columns="role"), table[table["agent"] != "mine"]])
    summary = summarise(pd.read_csv(io.StringIO(joined.to_csv(index=False))))
    pd.testing.assert_frame_equal(summary, summarise(table))
    assert summary.attrs == summarise(table).attrs and "score" not in summarise(table.drop(columns="role"))


def test_a_role_needs_one_agent_or_copies_of_one():
    roles, ends = ROLES | {"other": "yardstick"}, {"dice": [2, 4, 30], "expert": [1, 1, 10]}
    assert list(summarise(with_roles(roles, **ends, other=[1, 1, 10]))["score"]) == [1, 1, 0]
    summary = summarise(with_roles(roles, **ends, other=[1, 2, 10]))
    assert "score" not in summary and "(random: dice; yardstick: expert, other)" in notes(summary)
    assert "yardstick: none" in notes(scored(dice=[2], mine=[1]))


def test_the_interquartile_score_keeps_both_ends(monkeypatch):
    monkeypatch.setattr(comparison, "shapes", lambda _, digests: [("grid", 20)] * len(digests))
    table = with_roles(dice=[4, 5, 5, 90], expert=[0, 1, 1, 9], a=[0, 1, 2, 3], b=[2, 3, 50, 1])
    summary = summarise(table.assign(method=table["agent"].map({"a": "m", "b": "m"}))).set_index("agent")
    assert summary["score_iqm"].to_dict() == pytest.approx({"expert": 1, "m": (5 - 2) / (5 - 1), "dice": 0})
    assert summary["improvement_over"].to_dict() == {"expert": "m", "m": "expert", "dice": "expert"}
