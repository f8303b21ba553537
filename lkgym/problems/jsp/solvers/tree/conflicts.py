"""Branching for proofs: order the overlapping pair with the least slack and the most past failures."""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.solvers.tree.engine import CHOICES, Engine
from lkgym.problems.jsp.solvers.tree.sets import sort_ends

MEMORY = 0.7  # the share of an operation's failures that counts in the next window
REACH = 32  # overlapping partners to look at


class Conflicts(Struct):
    failures: np.ndarray = zeros(np.float64, "operation")  # of the shop
    score: np.ndarray = zeros(np.float64, "machine")  # infinite if all can start at their earliest
    pair: np.ndarray = zeros(np.uint32, "machine", 2)  # in the order that leaves more slack


@kernel
def fade(conflicts: Conflicts, e: Engine) -> None:
    for operation in e.operation[: e.size]:
        failures = conflicts.failures[operation] * MEMORY
        conflicts.failures[operation] = failures if failures > 0.01 else 0.0  # subnormal numbers are slow


@kernel
def worst_machine(conflicts: Conflicts, e: Engine) -> int:
    """The machine whose pair to branch on, or -1 if the earliest starts are a schedule."""
    least, chosen = np.inf, -1
    for machine in range(e.machines):
        if e.changed[machine]:
            e.changed[machine] = False
            _score(conflicts, e, machine)
        if conflicts.score[machine] < least:
            least, chosen = conflicts.score[machine], machine
    charge(e.ledger, CHOICES, e.machines // 8)
    return chosen


@kernel
def _score(conflicts: Conflicts, e: Engine, machine: int) -> None:
    bound, failures, least, high = e.bound, conflicts.failures, np.inf, signed(e.first[machine + 1])
    while not sort_ends(e, machine, 0):
        pass
    steps = high - signed(e.first[machine])
    for k in range(e.first[machine], high - 1):
        a = e.order[0, k] // 2
        finish = bound[2 * a] + e.duration[a]
        for later in range(k + 1, min(high, k + REACH)):
            b = e.order[0, later] // 2
            if bound[2 * b] >= finish:
                break
            steps += 1
            if bound[2 * b] + e.duration[b] > bound[2 * a]:
                forward = 1 - (finish + e.duration[b] + bound[2 * b + 1])
                backward = 1 - (bound[2 * b] + e.duration[b] + e.duration[a] + bound[2 * a + 1])
                weight = 2 + failures[e.operation[a]] + failures[e.operation[b]]
                score = float(forward) * float(backward) / (weight * weight)
                if score < least:
                    least = score
                    conflicts.pair[machine, 0] = a if forward >= backward else b
                    conflicts.pair[machine, 1] = b if forward >= backward else a
    conflicts.score[machine] = least
    charge(e.ledger, CHOICES, steps)
