"""The options of a design. Python and the command line both take their defaults from here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lkgym.core.parameters import Space
from lkgym.core.portfolio import SHARING
from lkgym.design.lab import RESPONSES
from lkgym.design.space import grid_size, varying
from lkgym.env.control import MAX_SEED
from lkgym.env.settings import BUDGET, Settings
from lkgym.errors import InputError, require_choice, require_integer, require_number
from lkgym.instances.catalog import InstancesSpec

BUILDERS = ("constant", "contour", "cluster")
TUNERS = ("paramils", "rcs", "paramils_portfolio")
USUAL_TRIALS = 480
MAX_TRIALS = 1_000_000
MAX_CORNERS = 1024
MAX_REPLICATES = 100
MAX_SCREENING = 20_000  # the regression holds a number for each trial and corner


@dataclass(frozen=True)
class Options:
    """The options of a design.

    Args:
        solver: A name, `module.name`, `file.py:name` or the solver. By default the first in the problem's
            `paper` portfolio that declares a space.
        parameters: By name: a value to hold, or a list of two bounds or of choices.
        instances: What the trials run on.
        method: "constant", "contour", "cluster", "paramils", "rcs" or "paramils_portfolio".
        comparators: Tuners to run after the method, in the same design.
        trials: The tuning budget. By default 480, or as many as the screening calls for.
        budget: Seconds a trial.
        growth: More seconds for each entry of an instance's solution.
        clock: "work", "cpu" or "wall".
        replicates: Trials of each configuration, and so the most instances that DOE sees.
        significance: The level of every test.
        response: What a block's costs become: "deviation", "standardised" or "rank".
        width: Of a promising range, as a share of the initial one. It lies within one half of that.
        size: Members from the contour plot, and runs for the ParamILS portfolio.
        run_trials: For each of those runs. By default they share `trials`.
        steps: Values a parameter in the constant-step grid.
        ranges: What ParamILS and RCS search: "doe" or "initial".
        sharing: Of the portfolios. By default "search", unless members differ in what is not live.
        seed: Fixes the whole design, on the work clock.
        workers: How many processes play. The default is one a core.
    """

    solver: str | Callable[..., Any] | None = None
    parameters: Mapping[str, Any] | None = None
    instances: InstancesSpec = "train"
    method: str = "contour"
    comparators: Sequence[str] = ()
    trials: int | None = None
    budget: float = BUDGET
    growth: float | None = None
    clock: str = Settings.clock
    replicates: int = 8
    significance: float = 0.05
    response: str = "deviation"
    width: float = 0.4
    size: int = 5
    run_trials: int | None = None
    steps: int | None = None
    ranges: str = "doe"
    sharing: str | None = None
    seed: int = 0
    workers: int | None = None

    def changed(self, changes: Mapping[str, Any]) -> Options:
        for name in changes:
            require_choice("option", name, vars(self))
        return replace(self, **changes)

    def resolved(self, space: Space) -> Options:
        """These options, checked, with the number of trials settled."""
        require_choice("method", self.method, BUILDERS + TUNERS)
        if not isinstance(self.comparators, list | tuple):
            raise InputError(f"comparators must be a list, such as [paramils,rcs], not {self.comparators!r}.")
        comparators = [require_choice("comparator", name, TUNERS) for name in self.comparators]
        require_choice("response", self.response, RESPONSES)
        require_choice("choice of ranges", self.ranges, ("doe", "initial"))
        if self.sharing is not None:
            require_choice("sharing mode", self.sharing, SHARING)
        plain: dict[str, Any] = {  # NumPy's numbers pass the checks, but cannot be written to the plan
            "budget": require_number("The budget in seconds", self.budget, 1e-6, 1e6),
            "significance": require_number("significance", self.significance, 1e-9, 0.5),
            "width": require_number("width", self.width, 0.05, 1),
            "size": require_integer("size", self.size, 1, 100),
            "seed": require_integer("seed", self.seed, 0, MAX_SEED),
            "comparators": [name for name in TUNERS if name in comparators and name != self.method],
        }
        if self.growth is not None:
            plain["growth"] = require_number("growth", self.growth, 0, 1e3)
        for name, low, high in ("steps", 2, 100), ("run_trials", 2, MAX_TRIALS):
            if (value := getattr(self, name)) is not None:
                plain[name] = require_integer(name, value, low, high)
        replicates = require_integer("replicates", self.replicates, 2, MAX_REPLICATES)
        corners = grid_size(space, 2) if self.screens else 0
        if corners > MAX_CORNERS or corners * replicates > MAX_SCREENING:
            raise InputError(
                f"Screening {len(varying(space))} parameters takes {corners:,} corners and "
                f"{corners * replicates:,} trials, and the limits are {MAX_CORNERS:,} and {MAX_SCREENING:,}. "
                "Hold some at one value with `parameters`, or use fewer replicates."
            )
        least = (3 * corners + 10) * replicates
        trials = max(USUAL_TRIALS, least) if self.trials is None else self.trials
        if require_integer("trials", trials, 1, MAX_TRIALS) < least:
            raise InputError(
                f"trials={trials} is too few: with {replicates} replicates this design needs {least}. "
                "Allow more trials, use fewer replicates, or hold some parameters with `parameters`."
            )
        return replace(self, trials=int(trials), replicates=replicates, **plain)

    def trials_of(self, tuner: str) -> int:
        return (
            self.size * self.run_trials if tuner == "paramils_portfolio" and self.run_trials else self.total
        )

    @property
    def total(self) -> int:
        """The tuning budget, once it is settled."""
        return self.trials or USUAL_TRIALS

    def describe_budget(self) -> str:
        return f"{self.budget:g} s" + (f" + {self.growth:g} s × n" if self.growth else "")

    @property
    def screens(self) -> bool:
        return self.method in BUILDERS or self.ranges == "doe"
