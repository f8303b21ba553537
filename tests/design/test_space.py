import numpy as np
import pytest

from lkgym import Integer, Real
from lkgym.core.parameters import position, value_at
from lkgym.design.space import around, centre, latin_hypercube, levels
from tests.design.synthetic import SPACE, inside

KINDS = [
    Real(-3, 7, 0),
    Real(1e-9, 1e-3, 1e-5, log=True),
    Real(0.999, 0.99999, 0.9999, log=True),
    Real(0.123456789, 0.123456799, 0.12345679),
    Integer(0, 2, 1),
    Integer(-5, 10, 1),
    Integer(1, 100_000, 1, log=True),
]


def test_the_centre_is_on_each_parameters_own_scale():
    assert centre(SPACE) == {"heat": 3550.0, "rate": 0.01, "depth": 20, "kick": "swap"}
    assert levels(SPACE["rate"], 5) == [1e-4, 1e-3, 1e-2, 1e-1, 1.0]
    assert levels(Integer(1, 3, 1), 7) == [1, 2, 3]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [0.05, 0.4, 1.0])
def test_a_box_is_legal_holds_its_point_and_has_a_middle(kind, width):
    for place in np.linspace(0, 1, 41).tolist():
        value = value_at(kind, place)
        box = around(kind, position(kind, value), width)
        assert kind.low <= box.low <= kind.check("x", value) <= box.high <= kind.high
        assert box.low < value_at(box, 0.5) < box.high
        if not isinstance(kind, Integer):
            assert position(kind, value) == pytest.approx(place, abs=1e-3)
            assert position(kind, box.high) - position(kind, box.low) == pytest.approx(width, abs=2e-3)


def test_a_sample_covers_every_kind_of_parameter():
    sample = latin_hypercube(SPACE, 40, np.random.default_rng(0))
    assert len(sample) == 40 and all(inside(SPACE, one) for one in sample)
    assert sum(one["rate"] < 0.01 for one in sample) == sum(one["kick"] == "swap" for one in sample) == 20
