"""The paper's claims, each with a verdict computed from the test instances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import LEVEL, flips_for, least_p, paired_t_test
from lkgym.studies.gunawan.groups import GroupResults, entrants, percentages
from lkgym.studies.gunawan.methods import PORTFOLIOS, SELECTORS, WATCHED
from lkgym.studies.gunawan.published import IMPORTANT

HELD, REVERSED, NOT_SHOWN = "held", "reversed", "not shown"
LOCKED = 0.9  # with this share of the late slices, one member has taken over
_DESIGNED = ("Cs", "Ct", "Cl")


@dataclass(frozen=True)
class Claim:
    """That the first method of each pair tends to end lower than the second."""

    text: str
    pairs: list[tuple[str, str]]

    def is_tested(self, groups: Sequence[GroupResults]) -> bool:
        return entrants(groups) >= {label for pair in self.pairs for label in pair}


def _beat(firsts: Sequence[str], seconds: Sequence[str]) -> list[tuple[str, str]]:
    """Portfolios are compared under the same selector."""
    return [(f"{s}-{first}", f"{s}-{second}") for s in SELECTORS for first in firsts for second in seconds]


CLAIMS = [
    Claim("DOE portfolios under LA beat ParamILS", [(f"LA-{short}", "P") for short in _DESIGNED]),
    Claim("DOE portfolios under SR beat ParamILS", [(f"SR-{short}", "P") for short in _DESIGNED]),
    Claim("DOE portfolios beat RCS", [(f"{s}-{short}", "RCS") for s in SELECTORS for short in _DESIGNED]),
    Claim("LA beats SR", [(f"LA-{short}", f"SR-{short}") for short in PORTFOLIOS]),
    Claim("Contour beats the other DOE portfolios", _beat(["Ct"], ["Cs", "Cl"])),
    Claim("Contour and clusters beat the constant step", _beat(["Ct", "Cl"], ["Cs"])),
    Claim("Contour and clusters beat ParamILS's portfolio", _beat(["Ct", "Cl"], ["P"])),
    Claim("Sharing the solution helps", [("LA-Ct", "LA-Ct-apart")]),
]
# Not the paper's: if this holds, switching has a cost that any portfolio must first win back.
CONTROL = Claim("Control: one configuration beats SR among its copies", [("P", "SR-copies")])


@dataclass(frozen=True)
class Evidence:
    first: float  # the mean deviation of the side that should win, in percent
    second: float
    lead: float  # its wins less its losses, as a share of the paired runs
    p: float
    by_run: bool  # there were too few instances for a test over them

    @property
    def verdict(self) -> str:
        """The mean deviation, which the paper reports, has to agree with the wins."""
        if self.p > LEVEL or self.lead * (self.second - self.first) <= 0:
            return NOT_SHOWN
        return HELD if self.lead > 0 else REVERSED


def weigh(claim: Claim, comparisons: Sequence[Comparison]) -> Evidence:
    """Wins are tested, not deviations: a few instances with large deviations would drown the others."""
    firsts, seconds = zip(*claim.pairs, strict=True)
    runs, instances = [], []
    for comparison in comparisons:
        first, second = percentages(comparison, firsts), percentages(comparison, seconds)
        runs.append(np.stack([first, second, np.sign(second - first)]).mean(axis=1))
        instances.append(comparison.pairing.mean(runs[-1]))
    by_instance = np.hstack(instances)
    by_run = least_p(by_instance.shape[1], 1) > LEVEL
    leads = np.hstack(runs)[2] if by_run else by_instance[2]
    (p,) = paired_t_test(np.stack([leads, 0 * leads]), np.array([0]), np.array([1]), flips_for(1))
    first_mean, second_mean, lead = by_instance.mean(axis=1).tolist()
    return Evidence(first_mean, second_mean, lead, float(p), by_run)


def control_notes(groups: Sequence[GroupResults]) -> list[str]:
    if not CONTROL.is_tested(groups):
        return []
    found = weigh(CONTROL, [group.test for group in groups])
    note = (
        f"Switching alone raises the mean deviation from {found.first:.3f}% (P) to {found.second:.3f}% "
        "(SR-copies), which counts against every portfolio. Each member keeps its own temperature and "
        "counters, and each switch is charged, so a longer budget may change the verdicts."
    )
    return [note] if found.verdict == HELD else []


def screening_verdict(group: GroupResults) -> str:
    screening = group.design.study.screening
    important = screening.important if screening else []
    verdict = HELD if set(important) == set(IMPORTANT) else "did not hold"
    return (
        f"Only {' and '.join(IMPORTANT)} matter in Group {group.name} (Figure 1): {verdict}. "
        f"Significant here: {', '.join(important) or 'none'}."
    )


def variety_verdict(groups: Sequence[GroupResults]) -> str:
    shares = np.array([share for group in groups for share in group.favourite_shares])
    locked = int((shares >= LOCKED).sum())
    verdict = HELD if 2 * locked < len(shares) else "did not hold"
    return (
        f"LA uses several configurations throughout (Figure 3): {verdict}. In {locked} of {len(shares)} test "
        f"episodes of {WATCHED}, one member had at least {LOCKED:.0%} of the second half's slices."
    )
