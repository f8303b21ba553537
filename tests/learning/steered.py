"""A toy search whose best parameters change during a run."""

import math

import lkgym
from lkgym.core.parameters import position


class Dial:
    """Descends by up to 400 a second: with a high `heat` at first and a low one later, and a fixed `step`."""

    space = {"heat": lkgym.Real(1, 100, 10, log=True), "step": lkgym.Real(0, 1, 0.5)}
    live = ("heat", "step")

    def __init__(self, instance, rng, **parameters):
        self.time = 0.0
        self.steer(**parameters)

    def steer(self, heat, step):
        self.point = position(self.space["heat"], heat), step

    def offer(self, solution, value):
        self.place = solution

    def run(self, seconds):
        miss = math.dist(self.point, (0.9 if self.time + seconds / 2 < 0.5 else 0.1, 0.75))
        self.place, self.time = self.place - round(400 * max(1 - miss, 0) * seconds), self.time + seconds
        return lkgym.Found(self.place, work=seconds)


def dials(solver=Dial):
    return {f"heat{heat}": {"solver": solver, "heat": heat} for heat in (2, 10, 50)}
