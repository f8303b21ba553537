"""Members for the toy problem, whose best order is known."""

import threading

import lkgym


def early(instance, solution, seconds, rng):
    """Falls 400 a second, but only the first 100."""
    return lkgym.Found(
        [min(solution[0], max(solution[0] - round(400 * seconds), instance.height - 100))], work=seconds
    )


class Late:
    """Shows nothing for 0.7 s, and then falls 60 at once."""

    def __init__(self, instance, rng):
        self.left = 0.7

    def offer(self, solution, value):
        self.solution = solution

    def run(self, seconds):
        before, self.left = self.left, self.left - seconds
        self.solution = self.solution - 60 * (before > 0 >= self.left)
        return lkgym.Found(self.solution, work=seconds)


class Locked(Late):
    def __init__(self, instance, rng):
        super().__init__(instance, rng)
        self.lock = threading.Lock()


def timed(instance, solution, seconds, rng):
    """Counts no work, so it is charged real time."""
    return solution - rng.integers(5)


def specialist(instance, solution, seconds, rng):
    """Fast on the training hills, and slow on the others."""
    return lkgym.Found(solution - round((800 if instance.height >= 2000 else 8) * seconds), work=seconds)
