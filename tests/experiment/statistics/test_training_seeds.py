import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lkgym.experiment.statistics.resampling import Bootstrap, percentiles
from lkgym.experiment.statistics.summary import summarise
from lkgym.experiment.statistics.training_seeds import seed_test
from tests.experiment.statistics.test_summary import notes, table_of

PAIR = np.array([0]), np.array([1])


def trained(method, models, rule):
    """As a user joins models that were evaluated one at a time, all under one label."""
    tables = [
        table_of({"PPO": [[cost] for cost in costs]}).assign(method=method, training_seed=seed)
        for seed, costs in enumerate(models)
    ]
    return pd.concat([*tables, table_of({"rule": [[cost] for cost in rule]})])


def test_worked_measures_of_a_method():
    table = trained("ppo", [[100, 100, 110, 100], [120, 104, 102, 180]], [120, 108, 100, 200])
    summary = summarise(table).set_index("agent")
    assert list(summary.index) == ["ppo", "rule"]
    ppo = summary.loc["ppo"]
    assert list(ppo[["mre", "mfb", "iqm"]]) == pytest.approx([1.16 / 8, 3 / 8, 0.16 / 4])
    assert list(ppo[["training_seeds", "episodes", "improvement_over"]]) == [2, 8, "rule"]
    assert list(summary["improvement"]) == [5.5 / 8, 2.5 / 8]
    assert "under 5 training seeds tend to be too narrow: ppo." in notes(summary)
    shuffled = pd.read_csv(io.StringIO(table.sample(frac=1, random_state=0).to_csv(index=False)))
    pd.testing.assert_frame_equal(summarise(shuffled), summarise(table))


def test_the_spread_of_the_seeds_widens_intervals_and_tempers_tests():
    steady, erratic = (
        summarise(trained("ppo", [[cost] * 12 for cost in costs], [112] * 12)).set_index("agent")
        for costs in ([100, 101, 102], [100, 101, 130])
    )
    assert steady.loc["rule", "p_value"] < 0.005 and list(steady["wilcoxon_rank"]) == [1, 2]
    assert erratic.loc["rule", "p_value"] == pytest.approx(stats.ttest_1samp([100, 101, 130], 112).pvalue)
    assert list(erratic["wilcoxon_rank"]) == list(erratic["wilcoxon_by_run_rank"]) == [1, 1]
    assert list(erratic.loc["ppo", ["mre_low", "mre_high"]]) == pytest.approx([0, 0.3])


def test_the_seed_test_is_welchs_where_instances_do_not_differ():
    one, other = np.random.default_rng(0).normal([[0], [2]], [[1], [3]], (2, 6))
    samples = [np.tile(seeds[:, None], 7) for seeds in (one, other[:4])]
    assert seed_test(samples, *PAIR) == pytest.approx(stats.ttest_ind(one, other[:4], equal_var=False).pvalue)


def test_the_seed_test_keeps_its_level_where_seeds_and_instances_both_differ():
    rng = np.random.default_rng(1)
    noise = [
        rng.normal(0, spread, (600, *shape)) for spread, shape in ((1, (5, 1)), (3, (1, 40)), (1, (5, 40)))
    ]
    p_values = seed_test([np.zeros((1, 40)), *sum(noise)], np.zeros(600, int), np.arange(1, 601))
    assert 0.025 < np.mean(p_values <= 0.05) < 0.075


def test_resampled_statistics_are_those_of_a_naive_bootstrap():
    rng = np.random.default_rng(2)
    samples = [rng.exponential(size=(k, 9)) + rng.normal(size=(k, 1)) + np.arange(9) / 4 for k in (5, 3)]
    instances = rng.integers(9, size=(4000, 1, 9))
    one, other = (each[rng.integers(len(each), size=(4000, len(each), 1)), instances] for each in samples)
    bootstrap = Bootstrap(samples)
    for estimate, naive in (
        (bootstrap.means(samples), one.mean(axis=(1, 2))),
        (bootstrap.interquartile_means(samples), stats.trim_mean(one.reshape(4000, -1), 0.25, axis=1)),
        (bootstrap.improvements(samples, *PAIR), (one[:, :, None] < other[:, None]).mean(axis=(1, 2, 3))),
    ):
        ends = np.array(percentiles(estimate.resampled))[:, 0]
        assert ends == pytest.approx(np.quantile(naive, [0.025, 0.975]), abs=0.2 * naive.std())


def test_one_training_seed_keeps_its_label():
    summary = summarise(trained("ppo", [[100, 100]], [110, 110]))
    assert list(summary["agent"]) == ["PPO", "rule"] and "iqm" not in summary


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"training_seed": 3}, "some have the same training seed"),
        ({"slices": [8, 16]}, "they differ in slices"),
    ],
)
def test_agents_that_are_not_seeds_of_one_method_stay_apart(columns, cause):
    summary = summarise(table_of({"a": [[100]], "b": [[110]]}).assign(method="m", **columns))
    assert list(summary["agent"]) == ["a", "b"] and f"The agents of m stay apart: {cause}." in notes(summary)


def test_a_method_does_not_take_another_agents_name():
    assert list(summarise(trained("rule", [[100], [102]], [110]))["agent"]) == ["rule'", "rule"]
