"""An episode's clock and its best cost over time, which members move on as they work."""

from lkgym.core.cost import Cost

TRACE_BINS = 240  # the trace keeps the last new best of each; prediction looks at every second edge


class Timeline:
    """All times are in ticks, and costs are in the user's units."""

    def __init__(self, budget: int, started: int, cost: Cost, bound: Cost | None) -> None:
        self.budget = budget
        self.elapsed = self.started = started  # when the first solution was ready
        self.initial_cost = self.best_cost = cost
        self.optimal = bound is not None and bool(cost <= bound)
        self.stopped = False  # another thread or a signal handler may set it
        self.drops_late_finds = True  # those of a plug-in that runs well past the budget
        self.trace = [(min(started, budget), cost)]
        self.early_gain = 0.0  # each fall in best cost, times the share of the budget that was left
        self._bound, self._last_bin = bound, -1

    @property
    def done(self) -> bool:
        return self.elapsed >= self.budget or self.optimal or self.stopped

    @property
    def mean_cost(self) -> float:
        """The best cost so far, averaged over the whole budget if it falls no further."""
        return self.initial_cost - self.early_gain

    def charge(self, ticks: int) -> None:
        """Count time spent outside the members, such as the agent's."""
        self.elapsed += ticks

    def record(self, time: int, cost: Cost) -> None:
        """Note a cost that was reached, if it is a new best."""
        if cost >= self.best_cost:
            return
        time = min(time, self.budget)
        self.early_gain += (self.best_cost - cost) * (1 - time / self.budget)
        self.best_cost = cost
        self.optimal = self._bound is not None and bool(cost <= self._bound)
        place = -(-time * TRACE_BINS // self.budget)
        if place == self._last_bin:
            self.trace.pop()
        self.trace.append((time, cost))
        self._last_bin = place
