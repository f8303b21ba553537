import io
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from rich.console import Console

from lkgym import InputError
from lkgym.core.record import Record
from lkgym.experiment.report.build import join
from lkgym.store.episodes import read_episodes
from tests.experiment.report.runs import entry, write_run


def only(folders):
    (section,) = join(folders).sections
    return section


def shown(folders):
    text = io.StringIO()
    join(folders).show(Console(file=text, width=80, soft_wrap=True))
    return text.getvalue()


def failed(record):
    return Record(record.key, record.agent, record.instance, record.digest, record.seed, "ValueError: no")


@pytest.mark.parametrize(
    "other",
    [
        {"problem": "qap"},
        {"revision": "2"},
        {"portfolio_digest": "123"},
        {"budget": 2.0},
        {"clock": "wall"},
        {"suite": "Toy-Steer, large"},
    ],
)
def test_what_is_not_comparable_is_kept_apart(tmp_path, other):
    write_run(tmp_path / "0", ["a"])
    write_run(tmp_path / "1", ["b"])
    write_run(tmp_path / "2", ["c"], **other)
    sections = join(tmp_path).sections
    assert sorted(section.comparison.agents for section in sections) == [["a", "b"], ["c"]]
    assert sections[0].title != sections[1].title


def test_a_repeated_episode_counts_once(tmp_path):
    first = write_run(tmp_path / "0", ["a", "b"])
    write_run(tmp_path / "1", ["a"], cost=lambda a, i, seed: 100 - (i == 0))
    section = only([tmp_path, first, first / ".." / "0"])
    assert section.finished == 12
    assert list(section.comparison.ranking["mre"]) == pytest.approx([0, 0.1])
    assert "Skipped 6 repeated episodes: the first counts. The cost differs in 2." in section.notes


def test_one_policy_under_two_labels_is_two_agents(tmp_path):
    assert only(write_run(tmp_path / "0", [entry("a"), entry("b")])).comparison.agents == ["a", "b"]


def test_namesakes_are_labelled_by_swept_values(tmp_path):
    for job, (alpha, slices) in enumerate([("0.1", 8), ("0.1", 64), ("0.9", 8), ("0.9", 64)]):
        overrides = {"agent": "rl", "+agent.alpha": alpha, "slices": str(slices), "workers": str(job)}
        agents = [entry("rl", alpha, slices), entry("own", slices=1000, sharing="none")]
        write_run(tmp_path / str(job), agents, overrides=overrides, slices=slices)
    section = only(tmp_path)
    assert {agent: section.remarks(agent) for agent in section.comparison.agents} == {
        "rl(alpha=0.1, slices=8)": [],
        "rl(alpha=0.1, slices=64)": [],
        "rl(alpha=0.9, slices=8)": [],
        "rl(alpha=0.9, slices=64)": [],
        "own": ["slices=1000, sharing=none"],
    }


def test_swept_values_join_a_labels_own_arguments(tmp_path):
    for sharing in ("best", "none"):
        write_run(tmp_path / sharing, [entry("rl(alpha=1)", sharing=sharing)], sharing=sharing)
    assert only(tmp_path).comparison.agents == ["rl(alpha=1, sharing=best)", "rl(alpha=1, sharing=none)"]


def test_namesakes_that_nothing_else_tells_apart_get_their_hashes(tmp_path):
    entries = [entry("mine", version) for version in range(2)]
    for place, agent in enumerate(entries):
        write_run(tmp_path / str(place), [agent], instances=["x"])
    write_run(tmp_path / "2", entries[:1], instances=["y"], change=lambda record: None)
    assert set(only(tmp_path).comparison.agents) == {f"mine [{agent.identity[:8]}]" for agent in entries}


def test_shards_join_to_the_whole_run(tmp_path):
    plan = {
        "agents": ["a", "b"],
        "cost": lambda a, i, seed: 100 + (7 * a + 3 * i + seed) % 5,
        "instances": 20,
    }
    whole = only(write_run(tmp_path / "whole", **plan))
    shards = [write_run(tmp_path / "sweep" / str(n), **plan, shard=n, shards=3) for n in range(3)]
    joined = only(tmp_path / "sweep")
    pd.testing.assert_frame_equal(joined.comparison.ranking, whole.comparison.ranking, check_exact=True)
    assert (joined.missing, joined.notes) == (0, [])
    partial = only(shards[:2])
    assert {gap.key for gap in partial.episodes.gaps} == {r.key for r in read_episodes(shards[2])}
    assert {gap.cause for gap in partial.episodes.gaps} == {"The folder of shard 2 is not here."}


def test_failed_and_missing_episodes_are_listed_and_not_ranked(tmp_path):
    def change(record):
        if record.agent == "b" and record.seed == 1:
            return {"toy0": failed(record), "toy1": None, "toy2": record}[record.instance]
        return record

    folder = write_run(tmp_path / "0", ["a", "b"], change=change)
    report = join(folder)
    assert (report.failed, report.missing, report.path) == (1, 1, None)
    assert [gap[:4] for gap in report.sections[0].episodes.gaps] == [
        ("failed", "b", "toy0", 1),
        ("missing", "b", "toy1", 1),
    ]
    assert list(report.sections[0].comparison.ranking["episodes"]) == [4, 4]
    assert "10 finished, 1 failed, 1 missing" in shown(folder)
    assert "b on toy0, seed 1: ValueError: no" in shown(folder)
    write_run(tmp_path / "1", ["b"])
    assert not only(tmp_path).episodes.gaps  # a later success makes up for both


def test_an_agent_that_always_fails_leaves_the_others_ranked(tmp_path):
    section = only(write_run(tmp_path / "0", ["a", "b"], change=lambda r: failed(r) if r.agent == "a" else r))
    assert section.comparison.agents == ["b"]
    assert "Left out, with no finished episode: a." in section.notes


def test_agents_without_a_common_episode_are_not_ranked(tmp_path):
    write_run(tmp_path / "0", ["a"], instances=["x"])
    write_run(tmp_path / "1", ["b"], instances=["y"])
    assert "There is no ranking" in shown(tmp_path)


def test_real_time_and_overruns_are_marked(tmp_path):
    changes = {"a": {"elapsed": 1.01}, "b": {"elapsed": 1.5}, "c": {"repeatable": False}}
    section = only(write_run(tmp_path / "0", list(changes), change=lambda r: replace(r, **changes[r.agent])))
    assert [section.remarks(agent) for agent in "abc"] == [[], ["over budget"], ["not repeatable"]]
    assert "the worst by 50%: b." in " ".join(section.notes)


def test_oracles_need_every_single_member(tmp_path):
    write_run(tmp_path / "0", [entry("first", member="hot"), "rl"])
    assert not only(tmp_path).comparison.oracle.any()
    write_run(tmp_path / "1", [entry("second", member="cold")], cost=lambda a, i, seed: (50, 200, 200)[i])
    ranking = only(tmp_path).comparison.ranking.set_index("agent")
    assert ranking.loc[ranking["oracle"], "mre"].to_dict() == {"best-instance": 0, "best-subset": 1 / 3}


def test_an_episode_of_another_plan_is_not_counted(tmp_path):
    folder = write_run(tmp_path / "0", ["a"], change=lambda r: replace(r, key="0") if r.seed else r)
    section = only(folder)
    assert (section.finished, section.missing) == (3, 3)
    assert "Skipped 3 episodes outside the folder's plan." in section.notes


@pytest.mark.parametrize(
    "damage", [{"cost": None}, {"trace_cost": []}, {"slice_member": [0, 7]}, {"member_time": [1.0]}]
)
def test_a_damaged_episode_names_its_file(tmp_path, damage):
    with pytest.raises(InputError, match=r"episodes\.jsonl.*damaged"):
        join(write_run(tmp_path / "0", ["a"], change=lambda record: replace(record, **damage)))


def test_bad_folders_are_refused(tmp_path):
    for folders, cause in [([], "at least one"), (tmp_path / "no", "not a folder"), (tmp_path, "no run")]:
        with pytest.raises(InputError, match=cause):
            join(folders)


@pytest.mark.parametrize("count", [1, 27])
def test_the_terminal_shows_every_member_within_80_columns(tmp_path, count):
    members = [f"member_{place:02}" for place in range(count)]
    text = shown(write_run(tmp_path / "0", ["a" * 70, "b"], members=members))
    assert max(map(len, text.splitlines())) <= 80
    assert all(text.count(f"{member}={1 / count:.0%}") == 2 for member in members)
    assert "[10.0, 10.0]" in text
    assert "Reference: the best cost in this comparison." in text
    assert "…" not in text


def test_names_stay_text_in_the_terminal(tmp_path):
    text = shown(write_run(tmp_path / "0", ["[red]x[/red]", ":smile:", "\x1b[2J"], members=["[/]"]))
    assert all(name in text for name in ("[red]x[/red]", ":smile:", r"\x1b[2J", "[/]=100%"))
    assert "\x1b" not in text


def test_joining_writes_nothing_and_needs_no_matplotlib(tmp_path):
    folder = write_run(tmp_path / "0", ["a", "b"])
    code = (
        "import sys; from lkgym.experiment.report.build import join; join(sys.argv[1]).show();"
        "sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, folder], check=True, capture_output=True)
    assert {path.name for path in folder.iterdir()} == {"run.json", "episodes.jsonl"}
