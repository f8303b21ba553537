import json
import shutil

import pandas as pd
import pytest

import lkgym
from lkgym.play.card import read_card
from lkgym.play.parsing import parse_agent
from lkgym.store.plan import read_plan
from tests.toys import Descent, Hill, walkers

TOY = {"portfolio": walkers(100, 300), "budget": 1.0, "workers": 1}


def run(agents, **changes):
    return lkgym.evaluate(agents, Descent, **{"seeds": 1} | TOY | changes)


def solve(agent, **changes):
    return lkgym.solve(Hill(1000), agent=agent, problem=Descent, clock="work", **TOY | changes)


class Fastest(lkgym.Agent):
    """Learns which member ends best."""

    member = None

    def __init__(self, shipped=None, needs_fit=True):
        self.shipped, self.needs_fit = shipped, needs_fit

    def fit(self, training):
        records = training.run({name: f"single:{name}" for name in training.members})
        self.member = training.members.index(min(records, key=lambda record: record.cost).agent)
        training.log(len(records), 3.5, "<b>gain", "held out")

    def save(self, folder):
        (folder / "member").write_text(str(self.member))

    def load(self, folder):
        self.member = int((folder / "member").read_text())

    def act(self, observation, info):
        return self.member or 0


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return lkgym.train_model("pcost_min", Descent, tmp_path_factory.mktemp("home") / "first", **TOY)


def edited(model, folder, **changes):
    shutil.copytree(model, folder)
    (folder / "card.json").write_text(json.dumps(json.loads((model / "card.json").read_text()) | changes))
    return folder


def test_a_run_s_folder_is_an_agent_that_plays_as_the_run_did(tmp_path):
    first = run(["bayes", "ucb"], output=tmp_path / "first")
    again = run(str(tmp_path / "first"), train_instances="there are none")
    assert set(again.agent) == {"bayes@first"}
    pd.testing.assert_frame_equal(again.drop(columns="agent"), first[:3].drop(columns="agent"))
    assert solve(tmp_path / "first").cost == first.cost[0]

    (model,) = tmp_path.glob("first/models/*/card.json")
    model.unlink()
    pd.testing.assert_frame_equal(run(["bayes", "ucb"], resume=tmp_path / "first"), first)


@pytest.mark.parametrize(
    ("card", "changes", "cause"),
    [
        ({}, {"portfolio": walkers(1, 2, 3)}, "with the members m0, m1, not m0, m1, m2"),
        ({}, {"instances": Hill(2001, name="disguised")}, "such as disguised, are training instances of"),
        ({"observation": ["elapsed", "luck"]}, {}, "another observation layout"),
        ({"agent": {"name": "os.getcwd"}}, {}, "not of a built-in agent"),
        ({"agent": {"name": "pcost_min", "_target_": "os.getcwd"}}, {}, "not of a built-in agent"),
        ({"version": 3}, {}, "card.json: Its format version is 3"),
        ({"members": 7}, {}, "card.json: .*members is damaged"),
    ],
)
def test_a_model_that_does_not_suit_is_refused(trained, tmp_path, card, changes, cause):
    with pytest.raises(lkgym.InputError, match=cause):
        run(edited(trained, tmp_path / "model", **card), **changes)


@pytest.mark.parametrize(
    ("card", "members", "label"),
    [
        ({"problem": "qap"}, ["m0", "m1"], "transferred from the problem qap"),
        ({}, "ab", "with other members"),
    ],
)
def test_a_model_whose_spaces_fit_plays_with_a_label(trained, tmp_path, card, members, label):
    portfolio = dict(zip(members, walkers(1, 2).values(), strict=True))
    run(edited(trained, tmp_path / "model", **card), portfolio=portfolio, output=tmp_path / "run")
    assert label in (tmp_path / "run/report.html").read_text()


def test_a_folder_without_one_whole_model_is_refused(trained, tmp_path):
    for name in "ab":
        shutil.copytree(trained, tmp_path / "models" / name)
    (tmp_path / "models/a/model.json").write_text("{")
    causes = {"": "holds 2 models", "none": "not a folder", "models": "no model in", "models/a": "damaged"}
    for name, cause in causes.items():
        with pytest.raises(lkgym.InputError, match=cause):
            run(str(tmp_path / name))


def test_a_model_from_other_solvers_is_labelled(trained, tmp_path):
    old = edited(trained, tmp_path / "old", revision="0")
    run([old, trained], output=tmp_path / "run")
    assert [bool(entry.caveat) for entry in read_plan(tmp_path / "run").agents] == [True, False]
    assert "trained on solver revision 0" in (tmp_path / "run/report.html").read_text()
    with pytest.warns(UserWarning, match="'pcost_min@first' was trained with other member parameters"):
        solve(trained, portfolio=walkers(100, 301))


def test_a_user_s_model_needs_its_class_named(trained, tmp_path):
    model = lkgym.train_model(Fastest, Descent, tmp_path / "mine", slices=5, **TOY)
    assert read_card(model).curve == {"<b>gain": {"held out": [[8, 3.5]]}}
    with pytest.raises(lkgym.InputError, match=r"Name its class, '.*Fastest', yourself"):
        run(model)
    agent = {"_target_": Fastest, "model": model}
    assert run(agent)[["agent", "cost"]].iloc[0].tolist() == ["Fastest@mine", 700]
    assert parse_agent(agent).traits.usual_slices == 5
    with pytest.raises(lkgym.InputError, match=r"is of pcost_min, not of .*Fastest"):
        run(agent | {"model": trained})


def test_a_shipped_model_stands_in_for_fitting_on_its_own_portfolio(tmp_path):
    contrary = Fastest()
    contrary.member = 0
    lkgym.save_model(contrary, Descent, tmp_path / "toy", portfolio=TOY["portfolio"], slices=4)
    agent, other = Fastest(shipped=tmp_path), walkers(100, 400)
    assert run(agent, train_instances="there are none").cost[0] == solve(agent).cost == 900
    assert run(agent, portfolio=other, slices=4).cost[0] == 600
    with pytest.raises(lkgym.InputError, match=r"no model for this portfolio.*lkgym.train"):
        solve(agent, portfolio=other)
    with pytest.raises(lkgym.InputError, match="already holds something"):
        lkgym.save_model(contrary, Descent, tmp_path / "toy")


def test_a_learner_that_needs_no_fit_gets_none():
    assert run(Fastest(needs_fit=False), slices=4).cost[0] == 900
