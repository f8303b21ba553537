"""The texture measure: how much a machine's operations compete for each moment."""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.solvers.tree.engine import CHOICES, POINTS, SET_LIMIT, STEPS, Engine
from lkgym.problems.jsp.solvers.tree.sets import LATEST, LENGTH, START, precedes, sort_ends, tabulate

TRIES = 8  # points of a machine at which to look for an unordered pair
FLAT = 1e-9  # the height of a machine that has an overlap but no known peak


class Peaks(Struct):
    height: np.ndarray = zeros(np.float64, "machine")  # 0 if all can start at their earliest
    pair: np.ndarray = zeros(np.uint32, "machine", 2)  # the unordered two that add most to the peak
    points: np.ndarray = zeros(np.float32, "point")  # scratch: times
    curve: np.ndarray = zeros(np.float32, "point")  # scratch: the contention at those times
    share: np.ndarray = zeros(np.float32, "rank")  # scratch: demands at one time
    owner: np.ndarray = zeros(np.uint32, "rank")  # scratch: their ranks


def new_peaks(e: Engine) -> Peaks:
    ranks = e.table.shape[1]
    return Peaks({"machine": e.machines, "point": 2 * ranks + 16, "rank": ranks})


@kernel
def demand(earliest: int, latest: int, duration: int, time: np.float32) -> np.float32:
    """The share of the starts from `earliest` to `latest` that cover `time`: a trapezium in time."""
    starts = latest - earliest + 1
    rise, fall = time - np.float32(earliest - 1), np.float32(latest + duration) - time
    top, zero = np.float32(min(duration, starts)), np.float32(0)
    # These forms of min and max are single vector instructions.
    covering = rise if rise < fall else fall
    covering = covering if covering < top else top
    return (covering if covering > zero else zero) * (np.float32(1) / np.float32(starts))


@kernel
def _window(e: Engine, i: int) -> tuple[int, int, int]:
    return e.bound[2 * i], -e.bound[2 * i + 1] - e.duration[i], e.duration[i]


@kernel
def _trace(e: Engine, peaks: Peaks, machine: int) -> int:
    """Sum the demands at the corners of the trapezia's tops, where any peak must be. Returns how many."""
    low, high = signed(e.first[machine]), signed(e.first[machine + 1])
    points, curve, count = peaks.points, peaks.curve, 2 * (high - low)
    padded = (count + 7) & -8  # whole vectors
    for k in range(high - low):
        earliest, latest, duration = _window(e, low + k)
        points[2 * k], points[2 * k + 1] = earliest + duration - 1, latest
    for k in range(padded):
        curve[k] = 0
    for i in range(low, high):
        earliest, latest, duration = _window(e, i)
        for k in range(padded):
            curve[k] += demand(earliest, latest, duration, points[k])
    charge(e.ledger, POINTS, padded * (high - low))
    return count


@kernel
def find_peak(e: Engine, peaks: Peaks, machine: int) -> bool:
    """Find the machine's highest point at which two operations are unordered. False if not done yet."""
    low, high = signed(e.first[machine]), signed(e.first[machine + 1])
    charge(e.ledger, STEPS, 2 * (high - low))
    if not sort_ends(e, machine, 0):
        return False
    overlap = _find_overlap(e, peaks, machine)
    peaks.height[machine] = FLAT if overlap else 0.0
    if not overlap or high - low > SET_LIMIT:
        return True
    charge(e.ledger, CHOICES, high - low)
    tabulate(e, e.order[0, low:high])
    count, curve = _trace(e, peaks, machine), peaks.curve
    for _ in range(TRIES):
        top, height = 0, curve[0]
        for k in range(1, count):
            if curve[k] > height:
                top, height = k, curve[k]
        if _find_pair(e, peaks, machine, peaks.points[top]):
            peaks.height[machine] = height
            break
        curve[top] = 0
    return True


@kernel
def _find_overlap(e: Engine, peaks: Peaks, machine: int) -> bool:
    """Look for two operations that overlap at their earliest starts. Such a pair is unordered."""
    busy, holder = 0, 0
    for k in range(e.first[machine], e.first[machine + 1]):
        i = e.order[0, k] // 2
        start, finish = e.bound[2 * i], e.bound[2 * i] + e.duration[i]
        if start < busy and finish > e.bound[2 * holder]:
            peaks.pair[machine, 0], peaks.pair[machine, 1] = holder, i
            return True
        if finish > busy:
            busy, holder = finish, i
    return False


@kernel
def _find_pair(e: Engine, peaks: Peaks, machine: int, time: np.float32) -> bool:
    """Find the unordered pair of the tabulated machine with the greatest demand at this time."""
    ends = e.order[0, e.first[machine] : e.first[machine + 1]]
    start, length, latest = e.table[START], e.table[LENGTH], e.table[LATEST]
    share, owner, count = peaks.share, peaks.owner, 0
    for k in range(len(ends)):
        share[count], owner[count] = demand(start[k], latest[k], length[k], time), k
        count += share[count] > 0
    most = top = np.float32(0)
    steps = 4 * len(ends)
    for later in range(count):
        b = owner[later]
        if share[later] + top > most:
            steps += later
            for sooner in range(later):
                a = owner[sooner]
                if share[sooner] + share[later] > most and not precedes(e, a, b):
                    i, j = ends[a] // 2, ends[b] // 2
                    free = start[a] + length[a] <= latest[b] and start[b] + length[b] <= latest[a]
                    if free and e.job[i] != e.job[j]:
                        most = share[sooner] + share[later]
                        peaks.pair[machine, 0], peaks.pair[machine, 1] = i, j
        top = max(top, share[later])
    charge(e.ledger, STEPS, steps)
    return bool(most > 0)


@kernel
def _peak_if(e: Engine, peaks: Peaks, a: int, b: int) -> float:
    """The highest point of the machine's curve, were a to precede b."""
    bound = e.bound
    mirror, start = bound[2 * a + 1], bound[2 * b]
    bound[2 * a + 1] = max(mirror, bound[2 * b + 1] + e.duration[b])
    bound[2 * b] = max(start, bound[2 * a] + e.duration[a])
    peak = 0.0
    for k in range(_trace(e, peaks, e.machine[a])):
        peak = max(peak, peaks.curve[k])
    bound[2 * a + 1], bound[2 * b] = mirror, start
    return peak


@kernel
def better_order(e: Engine, peaks: Peaks, machine: int) -> tuple[int, int]:
    """The machine's pair, in the order that leaves the lower peak, or else the more slack."""
    a, b = signed(peaks.pair[machine, 0]), signed(peaks.pair[machine, 1])
    forward = e.bound[2 * a] + e.bound[2 * b + 1] <= e.bound[2 * b] + e.bound[2 * a + 1]
    if peaks.height[machine] > FLAT:
        difference = _peak_if(e, peaks, b, a) - _peak_if(e, peaks, a, b)
        forward = forward if difference == 0 else difference > 0
    return (a, b) if forward else (b, a)
