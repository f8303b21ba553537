import numpy as np
import pandas as pd
import pytest

from lkgym.errors import InputError
from lkgym.problems.jsp.instance import JobShop


def test_ragged_lists_and_padded_arrays_are_one_instance():
    ragged = JobShop(machines=[[0, 1], [1]], durations=[[3, 0], [4]])
    padded = JobShop(
        machines=np.array([[0, 1, -1], [1, -1, -1]], np.int8), durations=np.array([[3.0, 0, 0], [4, 0, 0]])
    )
    assert ragged.machines.tolist() == [[0, 1], [1, -1]] and ragged.durations.tolist() == [[3, 0], [4, 0]]
    assert ragged.digest == padded.digest != JobShop(machines=[[0, 1], [1]], durations=[[3, 1], [4]]).digest


def test_data_frames_are_read_by_row():
    shop = JobShop(
        machines=pd.DataFrame({"cut": [0, 1], "weld": [1, 0]}), durations=pd.DataFrame([[3, 2], [4, 1]])
    )
    assert shop.machines.tolist() == [[0, 1], [1, 0]] and shop.durations.tolist() == [[3, 2], [4, 1]]


def test_a_name_must_be_text():
    with pytest.raises(InputError, match="name must be text, not 7"):
        JobShop(machines=[[0]], durations=[[1]], name=7)


@pytest.mark.parametrize(
    ("machines", "durations", "cause"),
    [
        ([], [], "no operations"),
        ([[0], []], [[1], []], "Job 1 .* no operations"),
        ([[-1]], [[0]], "Job 0 .* no operations"),
        ([0, 1], [1, 1], "one row for each job"),
        ([[[0]]], [[[1]]], r"\[job, position\]"),
        ([[0, 1], [0]], [[1], [1, 1]], "differ in shape"),
        ([[0, 1]], [[1, -1]], "Operation 1 of job 0 .* negative duration"),
        ([[0]], [[1.5]], "1.5"),
        ([[0]], [[np.nan]], "nan"),
        ([["a"]], [[1]], "whole numbers"),
        ([[-2]], [[0]], "machine outside"),
        ([[10**12]], [[1]], "machine outside"),
        ([[0, -1]], [[1, 1]], "no machine"),
        ([[0, -1, 1]], [[1, 0, 1]], "ends a job"),
        ([[0, 1]], [[2**62, 2**62]], "overflow"),
        (np.zeros((2001, 100)), np.zeros((2001, 100)), "200,100 operations"),
        ([[0] * 5000] + [[0]] * 5000, [[0] * 5000] + [[0]] * 5000, "cells"),
    ],
)
def test_a_bad_shop_is_refused_with_its_cause(machines, durations, cause):
    with pytest.raises(InputError, match=cause):
        JobShop(machines=machines, durations=durations)


def test_the_tables_cannot_be_swapped_by_position():
    with pytest.raises(TypeError, match="positional"):
        JobShop([[3, 2]], [[0, 1]])
