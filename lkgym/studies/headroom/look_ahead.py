"""The look-ahead reference. It is no agent: it tries futures on snapshots, and pays for only one of them."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lkgym.core.cost import Cost
from lkgym.core.episode import Episode
from lkgym.env.actions import Plan, Select
from lkgym.errors import SolverError
from lkgym.play.playing import Task, make_env


@dataclass(frozen=True)
class LookAhead(Task):
    """An episode to improve on, given by its slices and its cost."""

    plan: Plan = field(default_factory=list)
    cost: Cost = 0
    phases: int = 1

    def episode(self, steps: Any = None) -> Episode:
        env = make_env(self.player, self.instance)
        env.reset(seed=self.seed)
        best = improve(env.episode, self.plan, self.cost, self.phases, env.settings.slices)
        best.verified_solution()
        return best


def improve(episode: Episode, plan: Plan, cost: Cost, phases: int, slices: int) -> Episode:
    """Follow a plan that ends on `cost`. After each phase, try handing all the rest to each member.

    A trial that ends lower becomes the plan. Trials are judged at the end of the budget, so a member that
    pays off late loses nothing. The best trial is returned, even if the first plan was better still.
    """
    count = len(episode.portfolio.members)
    form, best = Select(count, slices), None
    for step in sorted({phase * slices // phases for phase in range(1, phases)} - {0}):
        ((_, boundary),) = form.decode(0, episode, step)
        _follow(episode, plan, boundary)
        planned = {member for member, end in plan if end > episode.elapsed}
        for member in range(count):
            if episode.done or planned == {member}:  # the plan is this trial, and its end is known
                continue
            rest = [form.decode(member, episode, later)[0] for later in range(step + 1, slices + 1)]
            trial = _follow(_snapshot(episode), rest, episode.budget)
            if best is None or trial.best_cost < best.best_cost:
                best = trial
            if trial.best_cost < cost:
                plan, cost = rest, trial.best_cost
            if trial.optimal:
                return trial
    return best or _follow(episode, plan, episode.budget)


def _follow(episode: Episode, plan: Sequence[tuple[int, int]], until: int) -> Episode:
    # On real time a plan may run out early, and then its last member goes on.
    for member, end in [*plan, (plan[-1][0], until)]:
        if not episode.done and episode.elapsed < (deadline := min(end, until)):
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
