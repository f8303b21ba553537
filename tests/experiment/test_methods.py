from types import SimpleNamespace

import pytest

import lkgym
from lkgym.store.methods import method_names
from tests.toys import Descent, walkers

SETTINGS = {"portfolio": walkers(100, 300, noise=5), "budget": 1.0, "slices": 2, "seeds": 1, "workers": 0}


class Guess:
    def __init__(self, rate=0.1, seed=0):
        self.rate, self.seed, self.member = rate, seed, None

    def fit(self, training):
        self.member = self.seed % 2

    def act(self, observation, info):
        return self.member

    def save(self, folder):
        (folder / "member").write_text(str(self.member))

    def load(self, folder):
        self.member = int((folder / "member").read_text())


def rows(agents, **settings):
    summary = lkgym.summarise(lkgym.evaluate(agents, Descent, **SETTINGS | settings))
    return dict(zip(summary["agent"], summary["training_seeds"], strict=True))


def test_a_users_learners_are_one_method_if_only_their_seeds_differ():
    agents = {"slow-0": Guess(), "slow-1": {"_target_": Guess, "seed": 1}, "fast": Guess(0.5, seed=2)}
    own_slices = {"coarse": {"_target_": Guess, "seed": 3, "slices": 1}}
    assert rows(agents | own_slices) == {"slow": 2, "fast": 1, "coarse": 1}


def test_saved_models_are_one_method_if_they_were_trained_alike(tmp_path):
    for seed, budget in enumerate([1.0, 1.0, 2.0]):
        agent, settings = {"name": "schedule", "episodes": 4, "seed": seed}, {"budget": budget, "workers": 0}
        lkgym.train_model(agent, Descent, tmp_path / f"m{seed}", portfolio=SETTINGS["portfolio"], **settings)
    assert rows(sorted(tmp_path.iterdir())) == {
        "schedule(episodes=4)": 2,
        "schedule(episodes=4, seed=2)@m2": 1,
    }


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["ppo", "ppo(seed=1)"], "ppo"),
        (["ppo(seed=3, lr=1)", "ppo(lr=1, seed=4)"], "ppo(lr=1)"),
        (["ppo(seed=1)@sweep/1", "ppo(seed=2)@sweep/2"], "ppo"),
        (["mine_seed0", "mine_seed1"], "mine"),
        (["one", "another"], "another+one"),
        (["0", "1"], "0+1"),
    ],
)
def test_a_method_is_named_by_what_its_labels_share(labels, name):
    agents = {label: SimpleNamespace(method="abc", training_seed=seed) for seed, label in enumerate(labels)}
    assert method_names(agents) == dict.fromkeys(labels, name)


def test_a_model_under_two_labels_joins_its_method_once():
    seeds = {"ppo": 0, "ppo(seed=1)": 1, "copy": 1}
    agents = {label: SimpleNamespace(method="abc", training_seed=seed) for label, seed in seeds.items()}
    assert method_names(agents) == {"ppo": "ppo", "ppo(seed=1)": "ppo", "copy": "copy"}
