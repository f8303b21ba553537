import itertools

import numpy as np
import pytest

from lkgym.problems.jsp.instance import JobShop
from lkgym.problems.jsp.solvers.tree.contention import better_order, demand, find_peak, new_peaks
from lkgym.problems.jsp.solvers.tree.decisions import precede
from tests.problems.jsp.solvers.tree.small import loaded, settle, windows

TIMES = np.arange(80)


def naive_demands(starts, ends, durations):
    """[operation, time]: the share of its starts that cover that time."""
    return np.array(
        [
            np.mean(
                [(start <= TIMES) & (start + duration > TIMES) for start in range(low, end - duration + 1)], 0
            )
            for low, end, duration in zip(starts, ends, durations, strict=True)
        ]
    )


def test_demand_is_the_share_of_starts_that_cover_a_time():
    for latest, duration in itertools.product((3, 5, 20), (0, 1, 4, 30)):
        found = [demand(3, latest, duration, np.float32(time)) for time in TIMES]
        assert found == pytest.approx(naive_demands([3], [latest + duration], [duration])[0])


def test_the_peak_its_pair_and_their_order_match_a_naive_curve():
    rng = np.random.default_rng(1)
    for _ in range(60):
        durations = rng.integers(4, 9, 4)
        margins = np.column_stack([rng.integers(0, 4, 4), rng.integers(30, 45, 4)])
        engine = loaded(JobShop(machines=[[0]] * 4, durations=durations[:, None]), 80, margins)
        peaks = new_peaks(engine)
        assert settle(engine) and find_peak(engine, peaks, 0)
        demands = naive_demands(*windows(engine), durations)
        curve = demands.sum(axis=0)
        assert peaks.height[0] == pytest.approx(curve.max())
        tops = demands[:, np.isclose(curve, curve.max())]
        assert np.isclose(tops[peaks.pair[0]].sum(axis=0), np.sort(tops, axis=0)[-2:].sum(axis=0)).any()

        heights = []
        for a, b in itertools.permutations(better_order(engine, peaks, 0)):
            starts, ends = windows(engine)
            starts[b], ends[a] = (
                max(starts[b], starts[a] + durations[a]),
                min(ends[a], ends[b] - durations[b]),
            )
            heights.append(naive_demands(starts, ends, durations).sum(axis=0).max())
        assert heights[0] <= heights[1] + 1e-6


def test_an_ordered_pair_is_passed_over():
    engine = loaded(JobShop(machines=[[0]] * 3, durations=[[9], [9], [1]]), 60)
    precede(engine, 0, 1)
    peaks = new_peaks(engine)
    assert settle(engine) and find_peak(engine, peaks, 0)
    assert 2 in peaks.pair[0]
