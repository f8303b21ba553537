from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lkgym
from lkgym.experiment.statistics import references
from lkgym.experiment.statistics.oracles import family
from lkgym.experiment.statistics.summary import summarise
from lkgym.instances.references import Reference, public


def table_of(costs, labels=None, members=()):
    """From {agent: [instance][seed]}. None is an episode that did not finish."""
    rows = [
        {"agent": agent, "instance": labels[place] if labels else f"i{place}", "digest": f"d{place}"}
        | {"seed": seed, "cost": cost, "mean_cost": cost + 10.0, "problem": "toy"}
        | {f"time:{member}": 1.0 for member in members}
        for agent, instances in costs.items()
        for place, seeds in enumerate(instances)
        for seed, cost in enumerate(seeds)
        if cost is not None
    ]
    return pd.DataFrame(rows)


def ranked(*arguments, **options):
    return summarise(table_of(*arguments, **options)).set_index("agent")


def notes(summary):
    return " ".join(summary.attrs["notes"])


def test_worked_measures():
    summary = ranked({"b": [[110, 120], [200, 220]], "a": [[100, 110], [200, 200]]})
    assert list(summary.index) == ["a", "b"]
    assert list(summary["rank"]) == [1, 2]
    assert list(summary["mre"]) == pytest.approx([0.025, 0.1])
    assert list(summary["mfb"]) == [0.75, 0.25]
    assert list(summary["mean_deviation"]) == pytest.approx([2.5, 10])
    assert list(summary["best_deviation"]) == pytest.approx([0, 5])
    assert list(summary["anytime"]) == pytest.approx([0.1, 0.175])
    assert list(summary.loc["b", ["mre_low", "mre_high"]]) == pytest.approx([0.05, 0.15])
    assert list(summary["p_value"]) == [1, 0.5]
    assert summary.attrs["reference"] == "Reference: the best cost in this comparison."


def test_only_episodes_that_every_agent_finished_are_ranked():
    summary = ranked({"a": [[100, 900], [100, 100], [900]], "b": [[120, None], [100, 100], [None]]})
    assert list(summary["mre"]) == pytest.approx([0, 0.1])  # each instance weighs the same
    assert list(summary.loc["a", ["instances", "episodes"]]) == [2, 3]
    assert "leaves out 2 finished episodes" in notes(summary)


def test_a_zero_reference_is_scored_apart():
    summary = ranked({"steady": [[7]] + [[500]] * 19, "lucky": [[0]] + [[550]] * 19})
    assert summary["rank"].to_dict() == {"steady": 1, "lucky": 2}
    assert list(summary["mre"]) == pytest.approx([0, 0.1]) and set(summary["instances"]) == {19}
    assert (list(summary["zero_mre"]), list(summary["zero_mfb"])) == ([1, 0], [0, 1])
    assert "zero on i0" in notes(summary) and "scored apart. Mean cost there: lucky 0, steady 7." in notes(
        summary
    )


def test_a_float_sum_that_misses_zero_is_zero_but_a_huge_penalty_makes_nothing_zero():
    summary = ranked({"steady": [[0.7], [5.0]], "lucky": [[0.1 + 0.2 - 0.3], [5.5]]})
    assert summary["mre"].to_dict() == pytest.approx({"steady": 0, "lucky": 0.1})
    assert "zero" not in notes(ranked({"feasible": [[3.5], [2]], "penalised": [[1e18], [2]]}))


def test_where_every_reference_is_zero_costs_are_shares_of_the_worst():
    summary = ranked({"a": [[0], [0], [1000], [0]], "b": [[1], [2], [0], [0]], "c": [[2], [2], [500], [0]]})
    assert summary["mre"].to_dict() == pytest.approx({"a": 1 / 4, "b": 1.5 / 4, "c": 2.5 / 4})
    assert "zero on every instance" in notes(summary) and "worst cost" in summary.attrs["reference"]


def test_oracles_are_not_led_by_a_zero_reference():
    costs = {"single:x": [[9], [100], [100]], "single:y": [[0], [110], [110]]}
    summary = ranked(costs, members="xy")
    assert summary.loc["best-subset", "mre"] == 0 and summary.loc["single:x", "rank"] == 1


def test_costs_of_both_signs_get_a_caution():
    assert "both signs on i1" in notes(ranked({"a": [[-9], [-1]], "b": [[-8], [40]]}))


SETTINGS = {"budget": 0.5, "clock": "work", "revision": "1", "portfolio_digest": "abc", "slices": 32}


def played(costs, **settings):
    return table_of(costs).assign(**SETTINGS | settings)


@pytest.mark.parametrize(("name", "value"), [("budget", 2), ("clock", "wall"), ("revision", "2")])
def test_agents_under_different_settings_are_not_ranked(name, value):
    table = pd.concat([played({"a": [[5], [6]]}), played({"b": [[4], [4]]}, **{name: value})])
    with pytest.raises(lkgym.InputError, match=f"differ in their {name}: .*{value} for b"):
        summarise(table)


def test_the_budget_may_differ_from_task_to_task_and_the_portfolio_from_agent_to_agent():
    short = [played({"a": [[120]]}), played({"b": [[150]]}, portfolio_digest="def")]
    long = played({"a": [[100]], "b": [[110]]}, budget=2)
    summary = summarise(pd.concat([*short, long, played({"b": [[100]]}, budget=9)]))
    assert list(summary["mre"]) == pytest.approx([0.1, 0.3]) and list(summary["episodes"]) == [2, 2]
    assert "leaves out 1 finished episode" in notes(summary) and "9 for b" in notes(summary)


def test_an_agent_that_played_two_portfolios_is_paired_on_each():
    first, second = played({"a": [[100]], "b": [[110]]}), played({"a": [[130]]}, portfolio_digest="def")
    summary = summarise(pd.concat([first, second]))
    assert list(summary["mre"]) == pytest.approx([0, 0.1]) and "their portfolio" in notes(summary)


def test_one_label_for_two_settings_is_refused_by_the_settings_name():
    with pytest.raises(lkgym.InputError, match="mixes slices"):
        summarise(pd.concat([played({"a": [[5]]}), played({"a": [[6]]}, slices=8)]))


def test_a_table_that_went_through_csv_pairs_with_a_fresh_one(tmp_path):
    played({"a": [[5]]}, budget=0.001 + 0.0001 * 25).to_csv(tmp_path / "a.csv")
    fresh = played({"b": [[6]]}, budget=0.0035)
    assert list(summarise(pd.concat([pd.read_csv(tmp_path / "a.csv"), fresh]))["rank"]) == [1, 2]


def test_without_budgets_the_elapsed_times_betray_a_mixture():
    table = table_of({"a": [[5], [6]], "b": [[4], [4]]}).assign(optimal=False)
    with pytest.raises(lkgym.InputError, match=r"differ in their budget.*b took 3 s"):
        summarise(table.assign(elapsed=[1, 1.01, 3, 3]))
    assert "on 2 tasks the times differ" in notes(summarise(table.assign(elapsed=[1, 1, 2, 5])))  # overruns
    proved = table.assign(elapsed=[3, 3, 1, 1], optimal=[False, False, True, True])
    for fair in proved, table.assign(elapsed=[1, 1, 3, 3], budget=1):
        assert "budget" not in notes(summarise(fair))


def test_agents_that_failed_are_named():
    table = table_of({"a": [[5], [6]], "shaky": [[4], [None]]})
    table.attrs["failed"] = {"shaky": 1, "broken": 2}
    assert "3 episodes failed: 2 of broken, 1 of shaky." in notes(summarise(table))
    assert "Left out, with no finished episode: broken." in notes(summarise(table))
    with pytest.raises(lkgym.InputError, match="no finished episode: broken, shaky"):
        summarise(table[:0])


def test_an_episode_with_two_outcomes_counts_at_their_mean():
    first, again = (table_of({"a": [[100]], "b": [[cost]]}).assign(key=["k1", "k2"]) for cost in (110, 130))
    summary = summarise(pd.concat([first, again]))
    assert list(summary["mre"]) == pytest.approx([0, 0.2]) and "more than once" in notes(summary)


@st.composite
def tables(draw):
    """Few distinct costs, so that ties and zeros abound. Past 15 instances the t test samples."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    shape = 3, draw(st.sampled_from([1, 3, 7, 18, 30])), draw(st.integers(1, 3))
    costs = draw(st.sampled_from([-7, -1, 0, 3, 1000, 10**6])) + rng.integers(0, 4, shape)
    costs[2] = rng.permuted(costs[1], axis=1) if draw(st.booleans()) else costs[2]
    table = table_of(dict(zip(["single:x", "single:y", "mine"], costs, strict=True)), members="xy")
    table = table.assign(budget=table["seed"] % 2 + 1, seed=table["seed"] // 2)
    return table.drop(index=len(table) - 1) if len(table) > 3 and draw(st.booleans()) else table


@given(tables(), st.integers(0, 99))
def test_the_order_of_rows_plays_no_part(table, seed):
    expected, shuffled = summarise(table), summarise(table.sample(frac=1, random_state=seed))
    pd.testing.assert_frame_equal(shuffled, expected, check_exact=True)
    assert shuffled.attrs == expected.attrs


@given(tables(), st.sampled_from([7, 0.1, 1 / 3, 1e-15, 1e9 / 7]))
def test_the_unit_of_cost_plays_no_part(table, scale):
    scaled = table.assign(cost=scale * table["cost"], mean_cost=scale * table["mean_cost"])
    pd.testing.assert_frame_equal(summarise(scaled), summarise(table), rtol=1e-9, atol=1e-12)


def test_more_seeds_do_not_make_few_instances_significant():
    summary = ranked({"a": [[100] * 10] * 5, "b": [[110] * 10] * 5})
    assert summary.loc["b", "p_value"] == 2 / 32
    assert "Too few instances for significance at p ≤ 0.05: that takes 6" in notes(summary)
    assert list(summary["wilcoxon_rank"]) == [1, 1]
    assert list(summary["wilcoxon_by_run_rank"]) == [1, 2]


def test_p_values_are_corrected_for_all_pairs():
    summary = ranked({"a": [[100]] * 12, "b": [[110]] * 12, "c": [[120]] * 12})
    assert list(summary["p_uncorrected"]) == [1, 2 / 4096, 2 / 4096]
    assert list(summary["p_value"]) == [1, 6 / 4096, 6 / 4096]
    assert list(summary["wilcoxon_rank"]) == [1, 2, 3]
    assert not notes(summary)


def test_known_references_stay_when_mixed_or_beaten(monkeypatch):
    known = {"d0": Reference(100, "published"), "d1": Reference(200, "stored")}
    monkeypatch.setattr(references, "reference", lambda problem, digest: known.get(digest))
    summary = ranked({"a": [[130], [180], [50]], "b": [[130], [200], [60]]})
    assert list(summary["mre"]) == pytest.approx([0.2 / 3, 0.5 / 3])
    assert list(summary["mfb"]) == pytest.approx([2 / 3, 1 / 3])
    assert set(summary["reference"]) == {"published+stored+comparison"}
    assert "mixed kinds" in notes(summary)
    assert "beat the reference on i1." in notes(summary)


def test_a_public_instance_is_measured_against_its_published_cost():
    table = table_of({"a": [[1100]]}).assign(problem="jsp", digest=public("jsp")["ft10"].digest)
    summary = summarise(table)
    assert summary["mre"][0] == pytest.approx(170 / 930)
    assert "means little" not in notes(summary)
    assert "MRE means little" in notes(summarise(table.assign(digest="another")))


@pytest.mark.parametrize(
    ("best", "worse", "error"), [(-100, -90, 0.1), (-0.5, 0.5, 2), (2**60, 2**60 + 1, 2.0**-60)]
)
def test_awkward_costs_give_finite_errors_of_the_right_sign(best, worse, error):
    summary = ranked({"worse": [[worse]] * 3, "best": [[best]] * 3})
    assert list(summary.index) == ["best", "worse"]
    assert list(summary["mre"]) == pytest.approx([0, error], rel=1e-9, abs=0)
    assert list(summary["mfb"]) == [1, 0]
    assert np.isfinite(summary.select_dtypes("number").to_numpy(float)).all()


def test_oracles_pick_by_family_and_by_instance():
    costs = {
        "single:x": [[100, 140], [100, 100], [130, 130]],
        "single:y": [[110, 110], [150, 150], [100, 100]],
    }
    table = table_of(costs, labels=["mc-1", "mc-2", "jc-1"], members="xy")
    summary = summarise(table).set_index("agent")
    assert summary.loc["best-subset", "mre"] == pytest.approx(0.2 / 3)
    assert summary.loc["best-instance", "mre"] == pytest.approx(0.1 / 3)  # by the mean, not the luckiest seed
    assert list(summary["oracle"]) == list(summary["rank"].isna()) == [True, True, False, False]
    assert summary.loc["single:x", "rank"] == 1
    assert len(summarise(table, oracles=False)) == 2
    assert len(ranked(costs, members="xyz")) == 2


def test_families():
    labels = ["ta21", "jsp-mc-test-007", "tai20a", "shop", "42", "unnamed-ada41996"]
    assert [family(label) for label in labels] == ["ta", "jsp-mc-test", "tai", "shop", "other", "unnamed"]


def test_a_repeated_episode_counts_once():
    table = table_of({"a": [[1, 2]], "b": [[2, 2]]})
    pd.testing.assert_frame_equal(summarise(pd.concat([table, table[:1]])), summarise(table))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table: "runs/today", "Expected the table"),
        (lambda table: table.drop(columns="digest"), "lacks .* digest"),
        (lambda table: table[:0], "no episodes"),
        (lambda table: table.assign(cost=np.nan), "empty cells in: cost"),
        (lambda table: table.assign(cost=np.inf), "finite"),
        (lambda table: table.assign(problem=["qap", "tsp"]), "mixes problems"),
        (lambda table: table.assign(agent="a"), "'a' has different episodes on i0, seed 0"),
        (lambda table: table.assign(seed=[0, 1]), "cannot be ranked"),
    ],
)
def test_bad_tables_are_refused(spoil, cause):
    with pytest.raises(lkgym.InputError, match=cause):
        summarise(spoil(table_of({"a": [[1]], "b": [[2]]})))


class RandomCopy(lkgym.Agent):
    def __init__(self, stream):
        self.stream = stream

    def reset(self, members, budget, rng):
        self.count, self.rng = len(members), np.random.default_rng([self.stream, rng.integers(2**32)])

    def act(self, observation, info):
        return int(self.rng.integers(self.count))


def test_copies_of_a_random_policy_differ_no_more_often_than_the_level_allows():
    rng = np.random.default_rng(0)
    instances = [lkgym.QAP(*rng.integers(0, 50, (2, 40, 40))) for _ in range(12)]
    copies = {f"copy{stream}": RandomCopy(stream) for stream in range(20)}
    settings = {"portfolio": "paper", "budget": 0.004, "slices": 8}
    table = lkgym.evaluate(copies, "qap", instances=instances, seeds=1, workers=1, **settings)
    assert table.groupby("instance")["cost"].nunique().min() > 1  # or the test could not fail
    summaries = [summarise(table[table["agent"].isin(two)]) for two in combinations(copies, 2)]
    # The 190 pairs overlap, so the share of false alarms scatters more than a binomial one.
    assert np.mean([summary["p_value"][1] <= 0.05 for summary in summaries]) <= 0.1
    assert np.mean([summary["wilcoxon_rank"][1] == 2 for summary in summaries]) <= 0.1
    assert summarise(table)["p_value"].min() > 0.05


def test_false_alarms_keep_to_the_level_when_seeds_of_an_instance_are_alike():
    """Each agent has its own luck with each instance, which would fool a test that resampled seeds."""
    rng, alarms, trials = np.random.default_rng(1), np.zeros(2), 150
    for _ in range(trials):
        costs = 1000 + rng.exponential(50, (2, 10, 1)) + rng.exponential(5, (2, 10, 6))
        second = ranked(dict(zip("ab", costs, strict=True))).iloc[1]
        alarms += second["p_value"] <= 0.05, second["wilcoxon_by_run_rank"] == 2
    assert alarms[0] <= 14  # the 99th percentile at a rate of 5%
    assert alarms[1] > 30
