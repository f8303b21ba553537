from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import lkgym
from lkgym.core.clock import TICKS
from lkgym.errors import InputError
from lkgym.experiment.statistics import references
from lkgym.store.episodes import read_episodes
from lkgym.studies import headroom
from lkgym.studies.headroom.look_ahead import route_of
from lkgym.studies.headroom.stages import AHEAD, LABEL, TEST
from lkgym.studies.ratios import error_ratios
from tests.toys import Descent

TOY = {"problem": "tests.toys.Descent", "budget": 1.0, "seeds": 1, "slices": 8, "agents": ["simple_random"]}
SHOPS = {"instances": "tiny", "train_instances": ["ta71"], "budget": 0.003, "seeds": 2}
SEARCHES = {"tsab": "tsab", "tabu": "tabu", "twin": "tabu"}


def members(*names, **speeds):
    own = {name.lower(): {"_target_": f"tests.studies.members.{name}"} for name in names}
    return own | {name: {"_target_": "tests.toys.walker", "speed": speed} for name, speed in speeds.items()}


def costs(results):
    return results.section(TEST, AHEAD).episodes.table.pivot(index=["instance", "seed"], columns="agent")[
        "cost"
    ]


def test_the_look_ahead_waits_for_a_member_that_pays_late(study):
    results = study("headroom", **TOY | {"portfolio": members("early", "Late", slow=32), "agents": []})
    first = costs(results).loc["test0", 0]
    # After a quarter of `early`, `slow` is ahead for two phases, but ends on 876.
    assert first.to_dict() == {"single:early": 900, "single:late": 940, "single:slow": 968, LABEL: 840}
    assert next(results.records(AHEAD)).slice_member == [0] * 2 + [1] * 6

    findings = headroom.report(results)
    rows = findings.tables[0].exact.set_index("role")
    assert rows.agent["baseline"] == "single:early" and rows.gain["oracle"] == 0
    assert rows.gain["upper"] == pytest.approx(60 / 841, rel=1e-3) and rows.share_removed["upper"] == 1
    assert "not a fair agent" in findings.notes[0] and "lucky" in findings.notes[0]
    table = findings.exhibits[-1]
    bold = [head.text for head, cell in zip(table.header, table.rows[0], strict=True) if "best" in cell.style]
    assert bold == ["single:early"]


@pytest.mark.parametrize(
    "keys",
    [
        SHOPS | {"portfolio": "paper"},
        SHOPS | {"portfolio": {"members": SEARCHES, "sharing": "search", "speeds": {"tsab": 0.37}}},
        TOY | {"portfolio": members("timed", "early"), "budget": 0.05},
        TOY | {"portfolio": members("early", "Late"), "clock": "cpu", "sharing": "none"},
    ],
    ids=["kernels", "live searches and a handicap", "no work counted", "real clock"],
)
def test_the_look_ahead_is_never_worse_than_any_agent(study, keys):
    table = costs(study("headroom", **keys | {"agents": ["simple_random", "nl_double"]}))
    assert table.notna().all().all() and (table[LABEL] <= table.drop(columns=LABEL).min(axis=1)).all()


def test_the_baseline_is_chosen_in_training(study):
    findings = headroom.report(study("headroom", **TOY | {"portfolio": members("early", "specialist")}))
    assert "in training is single:specialist" in findings.verdicts[1]
    assert findings.tables[0].exact.set_index("agent").gain["single:early"] > 0.1
    assert "With no control at all, single:early gains" in findings.verdicts[1]


def test_the_verdict_says_whether_control_gains(study):
    results = study(
        "headroom", **TOY | {"portfolio": members("early", steady=120), "agents": ["round_robin"]}
    )
    findings = headroom.report(results)
    assert (
        "Control gains" in findings.verdicts[0]
        and "round_robin. That is not significant" in findings.verdicts[0]
    )

    results = study("headroom", "flat", **TOY | {"portfolio": members(fast=80, slow=8)})
    verdicts = headroom.report(results).verdicts
    assert verdicts[0].startswith("No fair controller") and "gains nothing" in verdicts[-1]


def test_a_member_that_cannot_be_copied_gets_a_note(study):
    findings = headroom.report(study("headroom", **TOY | {"portfolio": members("Locked", slow=8)}))
    assert findings.notes[0].startswith("There is no look-ahead. The state of the member 'locked' cannot be")
    assert set(findings.tables[0].exact.role) == {"baseline", "member", "control", "oracle"}


def test_resuming_adds_only_what_is_missing_and_a_refusal_changes_nothing(study, tmp_path):
    keys = TOY | {"portfolio": members("early", "Late")}
    study("headroom", **keys)
    with pytest.raises(InputError, match="already holds results"):
        study("headroom", **keys)
    with pytest.raises(InputError, match="the budget"):
        study("headroom", resume=True, **keys | {"budget": 2.0})
    assert '"budget": 1.0' in (tmp_path / "run" / "run.json").read_text()
    before = list(read_episodes(tmp_path / "run" / AHEAD))
    study("headroom", resume=True, **keys | {"seeds": 2})
    after = list(read_episodes(tmp_path / "run" / AHEAD))
    assert after[:3] == before and [record.seed for record in after[3:]] == [1] * 3


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"portfolio": members("early")}, "one member"),
        ({"instances": "train"}, "training instances"),
        ({"study": {"phases": 1}}, "study.phases"),
        ({"study": {"phase": 3}}, "Did you mean 'phases'"),
        ({"study": {"name": "job"}}, "Unknown study"),
    ],
)
def test_bad_keys_are_refused_and_leave_the_folder_free(study, tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        study("headroom", **TOY | {"portfolio": members("early", "Late")} | keys)
    assert not (tmp_path / "run" / "run.json").exists()


class Floored(Descent):
    def bound(self, instance):
        return 500


def with_expert(speed, **more):
    expert = {"_target_": "tests.toys.walker", "speed": speed}
    return TOY | {"portfolio": {"members": members("early", "specialist"), "expert": expert} | more}


def test_an_expert_is_the_yardstick_and_neither_a_controller_nor_a_route(study, monkeypatch):
    monkeypatch.setattr(references, "reference", lambda *_: SimpleNamespace(cost=500, kind="stored"))
    results = study("headroom", **with_expert(400) | {"agents": ["nl_double"]})
    first = costs(results).loc["test0", 0]
    assert first["expert"] == 600 and 880 < first[LABEL] <= first["simple_random"]
    findings = headroom.report(results)
    roles = findings.tables[0].exact.set_index("agent").role
    assert roles["expert"] == "expert" and "expert" not in findings.verdicts[0]
    assert "and the expert more" in findings.verdicts[3]

    rows = findings.tables[1].exact.set_index("agent")
    assert rows.choice.to_dict() == {
        "nl_double": "",
        "simple_random": "",
        "single:specialist": "best in training",
        "single:early": "best here",
    }
    assert rows.ratio["single:early"] == pytest.approx(401 / 101)
    assert (rows.ratio_low < rows.ratio).all() and (rows.ratio < rows.ratio_high).all()
    assert rows.p_value.tolist() == [1] * 4  # 2 of 8 sign flips, times 4 rows
    assert "Random choice has 3." in findings.verdicts[4]
    assert "best here, single:early, has 3.97 [3.94, 4.00] times" in findings.verdicts[4]


def test_the_look_ahead_ignores_an_expert_that_proves_its_result(study):
    results = study("headroom", **with_expert(504) | {"problem": f"{__name__}.Floored"})
    assert [record.optimal for record in results.records(TEST) if record.agent == "expert"] == [True] * 3
    assert (costs(results)[LABEL] > 880).all()
    findings = headroom.report(results)
    assert findings.tables[1].exact.ratio.isna().all() and "nan" not in findings.verdicts[-1]


def test_a_handicap_is_in_every_title_and_table(study):
    findings = headroom.report(study("headroom", **with_expert(400, speeds={"early": 0.5})))
    for part in findings, *findings.tables, *findings.exhibits:
        assert "at speeds early=0.5" in part.title
    assert all(set(table.exact.speeds) == {"early=0.5"} for table in findings.tables)


def test_a_route_repeats_an_episode_with_a_handicap(tmp_path):
    keys = {"portfolio": {"members": SEARCHES, "speeds": {"tsab": 0.37}}, "budget": 0.005}
    lkgym.evaluate("simple_random", instances="ta21", seeds=1, workers=0, output=tmp_path, **keys)
    (record,), env = read_episodes(tmp_path), lkgym.ControlEnv("jsp", "ta21", **keys)
    env.reset(seed=0)
    for member, deadline in route_of(record, env.settings.portfolio):
        env.episode.run(member, deadline)
    assert [end / TICKS for _, end, _ in env.episode.slices] == record.slice_end


def test_ratios_resample_pairs_and_need_an_error_to_divide_by():
    base = np.random.default_rng(0).uniform(1, 3, 40)
    noisy = base * np.random.default_rng(1).uniform(1, 2, 40)
    ratios = error_ratios(np.array([2 * base, noisy, -base]), base)
    assert ratios.loc[0].tolist() == pytest.approx([2, 2, 2]) and ratios.loc[2].isna().all()
    theirs = stats.bootstrap(
        (noisy, base), lambda a, b: a.mean() / b.mean(), paired=True, method="percentile", rng=0
    )
    assert ratios.loc[1].tolist()[1:] == pytest.approx(list(theirs.confidence_interval), abs=0.01)
    assert error_ratios(np.ones((1, 3)), np.array([0, 0, 1.0])).loc[0].tolist() == [3, 1, np.inf]
