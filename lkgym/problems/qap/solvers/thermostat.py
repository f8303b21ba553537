"""A temperature that keeps uphill swaps at a given rate, so that it fits any scale of costs."""

from lkgym.kernels.compiler import kernel
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.lanes import BYTES
from lkgym.problems.qap.tables import Tables

MAX_RATE = 0.2


class Thermostat(Struct):
    rate: float  # the share of trials that should climb
    lag: int  # about how many trials it takes to follow a new rate
    temperature: float  # in units of delta
    age: float  # climbs that should have happened so far


def trial_seconds(tables: Tables) -> float:
    """Roughly what it takes to try one swap."""
    return (4 + 0.9 * tables.b[0].nbytes / BYTES) * 1e-9


@kernel
def regulate(thermostat: Thermostat, trials: int, climbed: bool) -> None:
    """Every trial warms a little and every climb cools. They balance at the rate."""
    rate = min(thermostat.rate, MAX_RATE)
    due = rate * trials
    thermostat.age += due
    # Quick while the scale is still unknown, and then just quick enough to follow the rate.
    gain = 1 / (20 + min(thermostat.age / 8, rate * thermostat.lag))
    thermostat.temperature = min(thermostat.temperature * (1 + gain * (due - climbed)), 2.0**62)
