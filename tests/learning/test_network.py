import json
from dataclasses import asdict

import numpy as np
import pytest

import lkgym
from lkgym.agents.learned import SHIPPED, Learned
from lkgym.learning.network import Network, member_features, span
from lkgym.learning.regression import gradient, initial_parameters, network_of
from lkgym.learning.scaling import Scaling


def random_case(members):
    """Parameters, a scaling, and the observations, set-ups and spans of six decisions."""
    rng = np.random.default_rng(0)
    blank = initial_parameters(members, 3, rng)
    observations, setups = rng.random((6, 5 + 7 * members)), rng.random(6)
    parameters = {name: rng.normal(0, 0.5, array.shape) for name, array in blank.items()}
    scaling = Scaling.measured(member_features(observations, setups))
    return parameters, scaling, observations, setups, rng.dirichlet(np.ones(8), 6)


def forward(parameters, scaling, observations, setups, spans):
    network = network_of(parameters, scaling)
    return network.forward(network.inputs(observations, setups), spans)


def test_a_span_is_cut_at_the_phases():
    assert span(3, 9, 32) * 6 == pytest.approx([1, 4, 1, 0, 0, 0, 0, 0])
    assert span(0, 1, 3) * 8 == pytest.approx([3, 3, 2, 0, 0, 0, 0, 0])


def test_the_gradient_matches_finite_differences():
    parameters, scaling, observations, setups, spans = case = random_case(3)
    slopes, (scores, hidden) = np.random.default_rng(1).normal(size=(6, 3)), forward(*case)
    inputs = network_of(parameters, scaling).inputs(observations, setups)
    found = gradient(parameters, inputs, spans, hidden, slopes)
    assert list(found) == list(parameters)
    for name, values in found.items():
        for place in np.ndindex(values.shape):
            moved = parameters[name].copy()
            moved[place] += 1e-7
            change = forward(parameters | {name: moved}, *case[1:])[0] - scores
            assert (change * slopes).sum() / 1e-7 == pytest.approx(values[place], abs=1e-5)


def test_reordering_the_members_reorders_the_scores():
    parameters, scaling, observations, *rest = case = random_case(4)
    order = [2, 0, 3, 1]
    moved = parameters | {name: parameters[name][order] for name in ("bias", "output")}
    moved["phases"] = parameters["phases"][:, order]
    moved["input"] = np.vstack([parameters["input"][:-4], parameters["input"][-4:][order]])
    blocks = observations[:, 5:].reshape(6, 4, 7)[:, order].reshape(6, -1)
    scores = forward(moved, scaling, np.hstack([observations[:, :5], blocks]), *rest)[0]
    assert scores == pytest.approx(forward(*case)[0][:, order])


def test_a_field_that_varies_little_is_stretched_as_wide_as_any():
    scaling = Scaling.measured(np.array([[0.21, 0.89], [0.79, 0.91]]), np.array([4, 1]))
    assert [scaling.low, scaling.high] == pytest.approx(np.array([[-0.25, 0.85], [1.25, 0.95]]))
    assert scaling(np.array([[0.875, 0.875], [9, 0]])) == pytest.approx(np.array([[2, -0.5], [4, -1]]))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"scaling": {"low": [0] * 2, "high": [1] * 2, "scale": [1] * 2}}, "do not fit together"),
        ({"scaling": {"low": [1] * 12, "high": [0] * 12, "scale": [1] * 12}}, "reversed"),
        ({"layers": [[[[1]] * 12, [0]], [[[1]] * 12, [0]]]}, "do not fit together"),
        ({"layers": [[[[1, 1]] * 12, [0]]]}, "do not fit together"),
        ({"layers": []}, "do not fit together"),
        ({"layers": [[[[float("nan")]] * 12, [0]]]}, "not all finite"),
        ({"head": "eval"}, "Unknown head"),
    ],
)
def test_a_damaged_network_is_refused(damage, cause):
    ones = np.ones(12)
    whole = asdict(Network(Scaling(0 * ones, ones, 2 * ones), [(ones[:, None], np.array([0.5]))]))
    assert Network.from_dict(whole).scores(3 * ones, 0, span(0, 1, 1)) == [12.5]
    with pytest.raises(lkgym.InputError, match=cause):
        Network.from_dict(whole | damage)


def test_positions_are_clipped_or_squashed_into_the_box():
    ones, scores = np.ones(12), np.array([-3, 0, 0.5])
    network = asdict(Network(Scaling(0 * ones, ones, ones), [(np.zeros((12, 3)), scores)]))
    for head, expected in {"clipped": [0, 0.5, 0.75], "squashed": [0.0025, 0.5, 0.7311]}.items():
        loaded = Network.from_dict(network | {"head": f"{head}_positions"})
        assert loaded.members == 1 and loaded.action(scores, None) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(lkgym.InputError, match="do not fit together"):
        Network.from_dict(network)  # one member cannot have three scores


def test_a_network_plays_only_the_number_of_members_that_it_knows(tmp_path):
    agent, rng = Learned(), np.random.default_rng(0)
    with pytest.raises(lkgym.InputError, match="has not been fitted"):
        agent.reset("abcd", 1.0, rng)
    agent.load(SHIPPED / "qap")
    with pytest.raises(lkgym.InputError, match="to the members a, b"):
        agent.reset("ab", 1.0, rng)
    agent.save(tmp_path)
    saved, shipped = (json.loads((home / "model.json").read_bytes()) for home in (tmp_path, SHIPPED / "qap"))
    assert saved == {"observation": "plain", "pooled": False} | shipped
