import numpy as np
import pytest

from lkgym.kernels.compiler import kernel
from lkgym.problems.qap.lanes import (
    aligned,
    any_below,
    lanes,
    load,
    load_four,
    lowest,
    minimum,
    products,
    spread,
    store,
    total,
    totals,
)


def use_everything(numbers, narrow, wide):
    step = lanes(numbers)
    x, y, z = load(numbers, 1), load(numbers, step + 2), spread(numbers, -7)
    store(narrow, 0, (x - y) * z + (x & y))
    store(narrow, step, minimum(x, y))
    store(wide, 0, totals(products(x, y), products(x, z), products(y, z), products(x, x)))
    store(wide, 4, load_four(numbers, 3))
    wide[8], wide[9], wide[10], wide[11] = total(products(x, y)), lowest(x), any_below(x, y), any_below(x, x)


@pytest.mark.parametrize("dtype", [np.int16, np.int32, np.int64])
def test_compiled_vectors_wrap_like_numpy(dtype):
    limits = np.iinfo(dtype)
    numbers = np.random.default_rng(0).integers(limits.min, limits.max, 40, dtype)
    results = []
    for function in use_everything, kernel(use_everything):
        narrow, wide = np.zeros(32, dtype), np.zeros(12, np.int64)
        function(numbers, narrow, wide)
        results.append(narrow.tolist() + wide.tolist())
    assert results[0] == results[1]


def test_aligned_arrays_start_on_a_cache_line():
    assert [aligned((3, k), np.int16).ctypes.data % 64 for k in range(1, 9)] == [0] * 8
