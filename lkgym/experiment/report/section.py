"""One comparison in a report: runs with the same problem, revision, portfolio, budget and clock."""

from collections import Counter
from functools import cached_property

import numpy as np

from lkgym.experiment.report.collecting import Episodes
from lkgym.experiment.report.folders import Runs
from lkgym.experiment.report.labels import Contestant, printable
from lkgym.experiment.statistics.cautions import cautions, counted, some
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.pairing import pair
from lkgym.experiment.statistics.training_seeds import methods_of
from lkgym.store.plan import is_drawn

OVERRUN = 1.05  # a member stops within one small unit of work, so a little more than the budget is usual


class Section:
    """`comparison` is None where no instance and seed was finished by every agent."""

    def __init__(self, runs: Runs, pools_seeds: bool = True) -> None:
        self.runs = runs
        self.plan = plan = next(iter(runs.values()))
        self.episodes = Episodes(runs)
        self.member_names = self.episodes.members
        self.members = [printable(name) for name in self.member_names]
        self.portfolios = some([f"{entry.name} ({key[:8]})" for key, entry in plan.portfolios.items()])
        self.is_drawn = any(is_drawn(entry.name) for entry in plan.portfolios.values())
        self.budgets = _span({task.budget for each in runs.values() for task in each.tasks if task.budget})
        names = some(list(dict.fromkeys(entry.title for entry in plan.portfolios.values())))
        setting = f"{plan.problem}, portfolio {names}, {self.budgets} s of {plan.clock} time"
        self.title = printable(f"{plan.suite}: {setting}" if plan.suite else setting)
        table = self.episodes.table
        statuses = Counter(gap.status for gap in self.episodes.gaps)
        self.finished, self.failed, self.missing = len(table), statuses["failed"], statuses["missing"]
        self._unrepeatable = Counter(table["agent"][~table["repeatable"].astype(bool)])
        self._overruns = Counter(table["agent"][table["elapsed"] > OVERRUN * table["budget"].astype(float)])
        self._methods, self._unpooled = methods_of(table) if pools_seeds else ({}, [])
        self.comparison = self._compare()

    def tally(self) -> str:
        return f"Episodes: {self.finished:,} finished, {self.failed:,} failed, {self.missing:,} missing."

    def facts(self) -> dict[str, str]:
        plan, plans = self.plan, self.runs.values()
        facts = {"Task": plan.suite} if plan.suite else {}
        facts |= {
            "Problem": plan.problem + (", maximised" if plan.maximise else ""),
            "Portfolio": self.portfolios,
            "Members": str(len(self.members)),
            "Budget": f"{self.budgets} s",
            "Clock": plan.clock,
            "Slices": ", ".join(dict.fromkeys(str(each.slices) for each in plans)),
            "Sharing": ", ".join(dict.fromkeys(each.sharing for each in plans)),
            "Revision": plan.revision,
            "Instances": f"{len({key for each in plans for key in each.instances}):,}",
            "Seeds": f"{len({seed for each in plans for task in each.tasks for seed in task.seeds}):,}",
        }
        return {name: printable(value) for name, value in facts.items()}

    def contestants(self, agent: str) -> list[Contestant]:
        """Those behind one row of the ranking: one for each training seed, and none for an oracle."""
        assert self.comparison
        known = self.episodes.contestants
        return [known[name] for name in self.comparison.models[agent] if name in known]

    def remarks(self, agent: str) -> list[str]:
        """What sets one row of the ranking apart."""
        if not (contestants := self.contestants(agent)):
            return ["oracle"]
        remarks = [f"{len(contestants)} training seeds"] if len(contestants) > 1 else []
        flags = {"not repeatable": self._unrepeatable, "over budget": self._overruns}
        for each in contestants:
            remarks += [
                printable(each.role) * (each.role != agent),
                each.own_settings(),
                printable(each.entry.caveat),
            ]
            remarks += [flag for flag, agents in flags.items() if each.name in agents]
        return list(dict.fromkeys(filter(None, remarks)))

    def time_shares(self) -> np.ndarray:
        """[agent, member] in the ranking's order: the share of the members' time on the ranked episodes."""
        assert self.comparison
        times = np.array([self.comparison.column(f"time:{name}").sum(axis=1) for name in self.member_names]).T
        totals = times.sum(axis=1, keepdims=True)
        return times / np.where(totals > 0, totals, 1)

    @cached_property
    def notes(self) -> list[str]:
        episodes, notes = self.episodes, []
        if not self.comparison:
            notes.append("There is no ranking: no instance and seed was finished by every agent.")
        idle = [name for name in episodes.contestants if name not in episodes.allocations]
        if idle and self.finished:
            notes.append(f"Left out, with no finished episode: {some(idle)}.")
        if self.comparison:
            notes += self._unpooled + cautions(self.comparison)
        if self._unrepeatable:
            notes.append(
                f"{counted(self._unrepeatable.total(), 'episode')} ran on real time, and may end otherwise "
                f"when run again: {some(list(self._unrepeatable))}."
            )
        if self._overruns:
            worst = (episodes.table["elapsed"] / episodes.table["budget"]).max() - 1
            notes.append(
                f"{counted(self._overruns.total(), 'episode')} overran the budget by more than "
                f"{OVERRUN - 1:.0%}, the worst by {worst:,.0%}: {some(list(self._overruns))}."
            )
        if episodes.repeats:
            differing = f" The cost differs in {episodes.conflicts:,}." if episodes.conflicts else ""
            notes.append(
                f"Skipped {counted(episodes.repeats, 'repeated episode')}: the first counts.{differing}"
            )
        if episodes.strays:
            notes.append(f"Skipped {counted(episodes.strays, 'episode')} outside the folder's plan.")
        return notes

    def _compare(self) -> Comparison | None:
        if not self.finished or not (pairing := pair(self.episodes.table)).instances:
            return None
        singles = {self.episodes.contestants[name].entry.member: name for name in reversed(pairing.agents)}
        own = [singles[name] for name in self.member_names] if singles.keys() >= {*self.member_names} else []
        return Comparison(self.episodes.table, pairing, [] if self.is_drawn else own, self._methods)


def _span(budgets: set[float]) -> str:
    """Drawn budgets have more digits than anyone wants to read."""
    if len(budgets) > 1:
        return " to ".join(f"{float(f'{end:.3g}'):g}" for end in (min(budgets), max(budgets)))
    return f"{min(budgets):g}" if budgets else "some"


def make_sections(groups: list[Runs]) -> list[Section]:
    """Sections that would share a title also name what keeps them apart."""
    sections = [Section(runs) for runs in groups]
    uses = Counter(section.title for section in sections)
    for section in sections:
        if uses[section.title] > 1:
            digest = next(iter(section.plan.portfolios))
            section.title += printable(f" (revision {section.plan.revision}, digest {digest[:8]})")
    return sections
