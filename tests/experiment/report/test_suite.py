"""Reports on a suite's task: scores, training seeds, drawn members and drawn budgets."""

from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

from lkgym.experiment.report.build import join
from lkgym.experiment.report.curves import mean_curves
from lkgym.experiment.statistics.summary import summarise
from tests.experiment.report.runs import entry, write_run
from tests.experiment.report.test_join import only, shown

ENDS = [replace(entry("dice", "dice"), role="random"), replace(entry("expert", "expert"), role="yardstick")]


def write_job(folder, seed, method="abc", **settings):
    """Random choice has an error of 20%, the expert none, and the learner 2% more with each seed."""
    curve = {"return": {"training": [[0, seed], [10, 10 + seed]]}}
    learner = entry(f"ppo(seed={seed})" if seed else "ppo", (seed, method))
    agents = [replace(learner, method=method, training_seed=seed, curve=curve), *ENDS]
    costs = 102 + 2 * seed, 120, 100
    return write_run(
        folder, agents, lambda a, *_: costs[a], instances=12, suite="Toy-Steer, test", **settings
    )


def exhibits(folder):
    (chapter,) = join(folder).chapters
    return {part.name: part for part in reversed(chapter.exhibits)}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    for seed in range(5):
        write_job(folder / str(seed), seed)
    return folder


def test_a_sweep_over_training_seeds_ends_in_one_scored_row(sweep):
    report = join(sweep)
    (section,), (chapter,) = report.sections, report.chapters
    ranking = section.comparison.ranking
    assert dict(zip(ranking["agent"], ranking["score"], strict=True)) == pytest.approx(
        {"expert": 1, "ppo": 0.7, "dice": 0}
    )
    pd.testing.assert_frame_equal(summarise(section.episodes.table), ranking)
    assert chapter.title.startswith("Toy-Steer, test: toy") and chapter.facts["Task"] == "Toy-Steer, test"
    assert chapter.verdicts[0].startswith(
        "ppo scores 0.70 [0.58, 0.82], where 0 is random choice and 1 is expert."
    )
    assert chapter.notes == []  # every job played the same two ends
    text = shown(sweep)
    assert "ppo (5 training seeds)" in text and "0=2.0 1=4.0 2=6.0 3=8.0 4=10.0" in text


def test_the_page_has_each_seed_every_pair_and_one_curve(sweep):
    parts = exhibits(sweep)
    assert list(parts["training-seeds"].exact["score"]) == pytest.approx([0.9, 0.8, 0.7, 0.6, 0.5])
    assert [cell.text for cell in parts["improvement"].rows[1]] == [
        "ppo",
        "0.00 [0.00, 0.00]",
        "",
        "1.00 [1.00, 1.00]",
    ]
    parts["learning"].draw(figure := Figure())
    (line,), (band,) = figure.axes[0].lines, figure.axes[0].collections
    assert list(line.get_ydata()) == [2, 12]
    assert sorted(set(band.get_paths()[0].vertices[:, 1])) == pytest.approx([0.8, 3.2, 10.8, 13.2])


def test_curves_are_averaged_where_every_seed_has_logged():
    logs = [[0, 0], [4, 4], [8, 8]], [[2, 10], [6, 10]]
    series = mean_curves({"return": {"training": log}} for log in logs)["return"]["training"]
    assert (list(series.episodes), list(series.values)) == ([2, 4, 6], [6, 7, 8])


def test_another_swept_value_makes_another_method_and_shards_join(tmp_path):
    for job in range(8):
        seed, shard, reward = job % 2, job // 2 % 2, "ab"[job // 4]
        write_job(tmp_path / str(job), seed, reward, overrides={"reward": reward}, shard=shard, shards=2)
    ranking = only(tmp_path).comparison.ranking.set_index("agent")
    assert ranking["episodes"].to_dict() == {
        "expert": 24,
        "ppo(reward=a)": 48,
        "ppo(reward=b)": 48,
        "dice": 24,
    }


def test_ends_that_do_not_repeat_are_noted(tmp_path):
    write_job(tmp_path / "0", 0)
    write_job(
        tmp_path / "1",
        1,
        change=lambda record: replace(record, cost=121) if record.agent == "dice" else record,
    )
    assert "Skipped 24 repeated episodes: the first counts. The cost differs in 24." in only(tmp_path).notes


@pytest.mark.parametrize("portfolio", ["default", "drawn:2"])
def test_drawn_members_have_no_shares_and_no_oracles(tmp_path, portfolio):
    agents = [entry(f"single:{member}", member=member) for member in ("hot", "cold")]
    section = only(write_run(tmp_path, [*agents, "rl"], portfolio=portfolio))
    present = [
        section.comparison.oracle.any(),
        summarise(section.episodes.table)["oracle"].any(),
        "shares of the time" in shown(tmp_path),
        *(name in exhibits(tmp_path) for name in ("allocation", "time-shares")),
    ]
    assert present == [portfolio == "default"] * 5


def test_runs_that_drew_the_same_budgets_are_one_comparison(tmp_path):
    for agent, seeds, scale in (("a", 2, 1 / 3), ("b", 3, 1 / 3), ("c", 3, 2)):
        write_run(tmp_path / agent, [agent], seeds=seeds, budget=lambda i, seed, k=scale: k * (1 + i + seed))
    joined, other = join(tmp_path).sections
    assert (joined.comparison.agents, other.comparison.agents) == (["a", "b"], ["c"])
    assert joined.facts()["Budget"] == "0.333 to 1.67 s" and list(joined.comparison.ranking["episodes"]) == [
        6,
        6,
    ]
