import copy
import pickle

import numpy as np
import pytest

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, new_ledger, record, running
from lkgym.kernels.rng import Rng, below, bits, exponential, shuffle, uniform
from lkgym.kernels.structs import Struct, zeros


class Walk(Struct):
    steps: int
    total: float
    done: bool
    visits: np.ndarray
    rng: Rng


@kernel
def walk(state, steps):
    for _ in range(steps):
        state.visits[below(state.rng, 3), below(state.rng, 5)] += 1
        state.total += 0.5
        state.steps += 1
    state.done = state.steps >= 20


def new_walk(dtype=np.int32):
    return Walk(visits=np.zeros((3, 5), dtype), rng=Rng(state=1))


@pytest.mark.parametrize("dtype", [np.int16, np.float64])
def test_python_sees_what_a_kernel_wrote(dtype):
    state = new_walk(dtype)
    walk(state, 200)
    assert (state.steps, state.total, state.done, state.visits.sum()) == (200, 100.0, True, 200)
    assert state.visits.min() > 0


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))])
def test_a_copy_goes_on_alike_and_alone(clone):
    state = new_walk()
    walk(state, 10)
    twin = clone(state)
    walk(state, 10)
    assert (twin.steps, twin.done, twin.visits.sum()) == (10, False, 10)
    walk(twin, 10)
    assert np.array_equal(twin.visits, state.visits)


def test_a_declared_array_starts_as_zeros_of_its_own():
    class Table(Struct):
        cells: np.ndarray = zeros(np.uint16, "row", 2)

    first, second = Table({"row": 3}), Table({"row": 3})
    first.cells[2, 1] = 7
    assert (second.cells.dtype, second.cells.tolist()) == (np.uint16, [[0, 0]] * 3)
    assert copy.deepcopy(first).cells.tolist() == [[0, 0], [0, 0], [0, 7]]


def test_a_strided_array_and_an_unknown_field_are_refused():
    with pytest.raises(TypeError, match="contiguous"):
        Walk(visits=np.zeros((3, 10))[:, ::2], rng=Rng())
    with pytest.raises(TypeError, match="no field sate"):
        Rng(sate=1)


def test_the_generator_is_splitmix64():
    rng = Rng(state=0)
    assert [bits(rng), bits(rng)] == [0xE220A8397B1DCDAF >> 1, 0x6E789E6AA1B965F4 >> 1]


def test_draws_have_the_right_means():
    rng = Rng(state=7)
    assert np.mean([uniform(rng) for _ in range(20000)]) == pytest.approx(0.5, abs=0.01)
    assert np.mean([exponential(rng) for _ in range(20000)]) == pytest.approx(1, abs=0.03)
    values = np.arange(30)
    shuffle(rng, values)
    assert sorted(values) == list(range(30)) != values.tolist()


def test_a_ledger_stops_at_its_deadline_and_at_its_bound():
    ledger = new_ledger([3, 5], bound=10)
    ledger.until = 20
    charge(ledger, 1, 3)
    record(ledger, 12)
    assert running(ledger) and (ledger.work, ledger.best, ledger.proved) == (15, 12, False)
    record(ledger, 10)
    assert ledger.proved and not running(ledger)
