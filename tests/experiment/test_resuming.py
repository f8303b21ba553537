import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import lkgym
from lkgym.env.settings import Settings
from lkgym.experiment import outcome
from lkgym.experiment.evaluation import Experiment, run_experiment
from lkgym.experiment.report.build import join
from lkgym.store.episodes import read_episodes
from lkgym.store.folder import Destination
from tests.toys import Descent, walker, walkers

V1 = Path(__file__).parents[1] / "stored" / "v1"


def coin(observation, info, rng):
    return rng.integers(2)


AGENTS = {"mine": coin, "paper": "rl_double", "fitted": "pcost_min"}
SETTINGS = Settings(walkers(100, 300, noise=5), 1.0, slices=4)
EXPERIMENT = Experiment(AGENTS, Descent, seeds=2, workers=1, settings=SETTINGS)  # that of stored/v1/shards


@pytest.fixture(autouse=True, scope="module")
def no_pictures():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(outcome, "_picture", lambda *_: {})
        yield


def play(home, shard=0, resume=False, **changes):
    destination = Destination(home / str(shard), resume, home / "models")
    return run_experiment(replace(EXPERIMENT, shard=shard, **changes), destination, False)


def joined(home):
    (section,) = join(home).sections
    assert not section.episodes.gaps
    return section.episodes.table


@cache
def whole():
    return run_experiment(EXPERIMENT, None, False)


@settings(max_examples=8)
@given(workers=st.integers(0, 1), kept=st.lists(st.floats(0, 1), min_size=1, max_size=4))
@example(workers=2, kept=[0.5])
def test_the_table_is_the_same_for_any_workers_shards_and_interruptions(tmp_path_factory, workers, kept):
    home = tmp_path_factory.mktemp("run")
    for shard, share in enumerate(kept):
        play(home, shard, shards=len(kept), workers=workers)
        if (file := home / str(shard) / "episodes.jsonl").exists():
            file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])  # as a kill leaves it
        play(home, shard, resume=True, shards=len(kept), workers=1 - workers % 2)
    pd.testing.assert_frame_equal(joined(home), whole())


def test_every_episode_of_an_absent_shard_is_called_so(tmp_path):
    played = len(play(tmp_path, 0, shards=3))
    gaps = join(tmp_path).sections[0].episodes.gaps
    assert len(gaps) == 18 - played and all("is not here" in gap.cause for gap in gaps)


def test_a_policy_that_reads_a_changed_file_is_refused(tmp_path):
    def policy(observation, info):
        return int((tmp_path / "weights").read_text())

    (tmp_path / "weights").write_text("0")
    play(tmp_path, agents=policy)
    assert len(play(tmp_path, resume=True, agents=policy, seeds=3)) == 9
    (tmp_path / "weights").write_text("1")
    with pytest.raises(lkgym.InputError, match="now goes differently"):
        play(tmp_path, resume=True, agents=policy, seeds=4)
    assert len(list(read_episodes(tmp_path / "0"))) == 9


def files_of(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*.*") if not path.name.startswith((".", "lkgym"))
    }


def test_one_shard_of_version_1_resumes_and_joins_the_other(tmp_path):
    home = shutil.copytree(V1 / "shards", tmp_path / "run")
    file = home / "1" / "episodes.jsonl"
    file.write_bytes(kept := b"".join(file.read_bytes().splitlines(keepends=True)[:-2]))
    for _ in range(2):
        play(home, 1, resume=True, shards=2)
        assert file.read_bytes().startswith(kept) and file.read_bytes().count(b"\n") == kept.count(b"\n") + 2
    columns = ["agent", "instance", "seed", "cost", "mean_cost", "budget"]
    pd.testing.assert_frame_equal(joined(home)[columns], whole()[columns])
    assert len(list(home.glob("models/*/card.json"))) == 1
    with pytest.raises(lkgym.InputError, match="the policy 'mine'"):  # from now on its hashes count
        play(home, 1, resume=True, shards=2, agents=AGENTS | {"mine": lambda o, i, rng: rng.integers(2) + 0})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"agents": AGENTS | {"mine": lambda observation, info: 0}}, "'mine' on test.*goes differently"),
        ({"agents": AGENTS | {"mine": lambda observation, info: 1 / 0}}, "fails .ZeroDivisionError"),
        ({"agents": AGENTS | {"paper": "nl_double"}}, "'paper' on test.*goes differently"),
        ({"settings": replace(SETTINGS, portfolio=walkers(100, 400, noise=5))}, "goes differently"),
        ({"settings": replace(SETTINGS, budget=2.0)}, "the budget"),
    ],
)
def test_a_run_of_version_1_that_has_changed_is_refused_intact(tmp_path, changes, cause):
    home = shutil.copytree(V1 / "shards", tmp_path / "run")
    before = files_of(home / "1")
    with pytest.raises(lkgym.InputError, match=cause):
        play(home, 1, resume=True, shards=2, seeds=3, **changes)
    assert files_of(home / "1") == before


def test_a_policy_that_could_not_be_replayed_is_not_joined_to_other_shards(tmp_path):
    home = shutil.copytree(V1 / "shards", tmp_path / "run")
    assert "mine" not in {record.agent for record in read_episodes(home / "0")}
    play(home, 0, resume=True, shards=2, seeds=3, agents=AGENTS | {"mine": lambda observation, info: 0})
    names = join(home).sections[0].episodes.contestants
    assert sorted(name[:6] for name in names) == ["fitted", "mine [", "mine [", "paper"]


def test_a_run_of_version_1_on_real_time_cannot_be_replayed(tmp_path):
    folder = shutil.copytree(V1 / "real-time", tmp_path / "run")
    before = files_of(folder)
    with pytest.raises(lkgym.InputError, match="cannot be replayed"):
        lkgym.evaluate("ucb", "qap", instances="tai10a", budget=0.002, clock="cpu", seeds=2, resume=folder)
    assert files_of(folder) == before


def test_each_row_carries_its_settings():
    row = whole().iloc[-1]
    assert row[["budget", "clock", "slices", "sharing", "action"]].tolist() == [
        1.0,
        "work",
        4,
        "none",
        "timed",
    ]


def test_a_false_proof_is_struck_out_by_a_known_cost_or_another_episode(tmp_path):
    def liar(instance, solution, seconds, rng):
        return lkgym.Found(solution, optimal=True, work=seconds)

    assert not lkgym.evaluate("single", "qap", instances="tai12a", portfolio=liar, seeds=1).optimal.any()
    two = replace(SETTINGS, portfolio=[liar, walker])
    assert play(tmp_path / "alone", agents="single:liar", settings=two).optimal.all()
    assert not play(tmp_path / "both", agents="singles", settings=two).optimal.any()
    play(tmp_path / "alone" / "other", agents="single:walker", settings=two)
    assert not joined(tmp_path / "alone").optimal.any()
