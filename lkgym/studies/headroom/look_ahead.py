"""The look-ahead reference. It is no agent: it tries futures on snapshots, and pays for only one of them."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lkgym.core.clock import TICKS
from lkgym.core.cost import Cost
from lkgym.core.episode import Episode
from lkgym.core.portfolio import Portfolio
from lkgym.core.record import Record
from lkgym.env.actions import Select
from lkgym.errors import SolverError
from lkgym.play.playing import EpisodeSpec
from lkgym.play.workers import show_life

type Slices = list[tuple[int, int]]  # members, each with its deadline


@dataclass(frozen=True, kw_only=True)
class LookAhead(EpisodeSpec):
    start: Record  # the episode to improve on
    sharing: str  # which it was played with
    phases: int

    def run(self) -> Record:
        known = replace(self.start, agent=self.player.label)
        if known.optimal or not known.slice_member:
            return known
        found = super().run()
        return found if found.error or found.trace_cost[-1] < known.trace_cost[-1] else known

    def episode(self, steps: Any = None) -> Episode:
        settings, start = replace(self.player.settings, sharing=self.sharing), self.start
        env = replace(self.player, settings=settings).make_env(self.instance)
        env.reset(seed=self.seed)
        route = route_of(start, settings.portfolio)
        best = improve(env.episode, route, start.trace_cost[-1], self.phases, settings.slices)
        best.verified_solution()
        return best


def route_of(record: Record, portfolio: Portfolio) -> Slices:
    """Deadlines that play the episode again.

    A handicapped member's own time is rounded up, so it gets a tick less, or it might make one more move.
    """
    return [
        (member, round(end * TICKS) - (portfolio.members[member].speed != 1))
        for member, end in zip(record.slice_member, record.slice_end, strict=True)
    ]


def improve(episode: Episode, route: Slices, cost: Cost, phases: int, slices: int) -> Episode:
    """Follow a route that ends on `cost`. After each phase, try handing all the rest to each member.

    A trial that ends lower becomes the route. Trials are judged at the end of the budget, so a member that
    pays off late loses nothing. The best trial is returned, even if the first route was better still.
    """
    count = len(episode.portfolio.members)
    form, best = Select(count, slices), None
    for step in sorted({phase * slices // phases for phase in range(1, phases)} - {0}):
        ((_, boundary),) = form.decode(0, episode, step)
        _follow(episode, route, boundary)
        ahead = {member for member, end in route if end > episode.elapsed}
        for member in range(count):
            if episode.done or ahead == {member}:  # the route is this trial, and its end is known
                continue
            rest = [form.decode(member, episode, later)[0] for later in range(step + 1, slices + 1)]
            trial = _follow(_snapshot(episode), rest, episode.budget)
            if best is None or trial.best_cost < best.best_cost:
                best = trial
            if trial.best_cost < cost:
                route, cost = rest, trial.best_cost
            if trial.optimal:
                return trial
    return best or _follow(episode, route, episode.budget)


def _follow(episode: Episode, route: Sequence[tuple[int, int]], until: int) -> Episode:
    # On real time a route may run out early, and then its last member goes on.
    for member, end in [*route, (route[-1][0], until)]:
        if not episode.done and episode.elapsed < (deadline := min(end, until)):
            show_life()
            episode.run(member, deadline)
    return episode


def _snapshot(episode: Episode) -> Episode:
    try:
        return copy.deepcopy(episode)
    except Exception as error:  # a user's object may raise anything
        members = zip(episode.portfolio.members, episode.member_calls, strict=True)
        names = " or ".join(repr(recipe.name) for recipe, calls in members if calls and not recipe.is_kernel)
        raise SolverError(
            f"The state of {f'the member {names}' if names else 'the problem'} cannot be copied ({error}), "
            "so there are no snapshots. Give its class a __deepcopy__ method."
        ) from None
