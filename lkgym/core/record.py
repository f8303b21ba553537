"""A finished episode, as it is stored and reported."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from lkgym.core.cost import Cost


@dataclass
class Record:
    """Times are in seconds on the episode's clock. A failed episode has an `error` and no cost."""

    key: str  # a hash of the agent, the instance's content, the seed and the settings
    agent: str  # the label
    instance: str  # the label
    digest: str  # of the instance's content
    seed: int
    error: str | None = None
    cost: Cost | None = None
    initial_cost: Cost | None = None
    mean_cost: float | None = None  # the best cost so far, averaged over the budget
    elapsed: float = 0.0
    optimal: bool = False
    repeatable: bool = True
    solution: Any = None
    member_time: list[float] = field(default_factory=list)
    trace_time: list[float] = field(default_factory=list)  # the first entry is the constructed solution
    trace_cost: list[Cost] = field(default_factory=list)
    slice_member: list[int] = field(default_factory=list)
    slice_end: list[float] = field(default_factory=list)
    slice_cost: list[Cost] = field(default_factory=list)  # the best cost when the slice ended
    cpu_time: float = 0.0  # measured, and so never the same twice

    @property
    def slot(self) -> tuple[str, str, int]:
        """Its place in a plan."""
        return self.agent, self.digest, self.seed

    def cost_at(self, time: float) -> Cost:
        """The best cost at a time. It is exact at each 240th of the budget."""
        return self.trace_cost[max(bisect_right(self.trace_time, time * (1 + 1e-12)) - 1, 0)]


@dataclass
class Rollout(Record):
    """A training episode, with what the agent saw before each of its actions. It is never stored."""

    observations: Any = None  # [step, field]
