"""Whether a run may go on. It may gain agents, instances and seeds, but change nothing else."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lkgym.core.record import Record
from lkgym.play.playing import EpisodeSpec
from lkgym.play.runner import Runner
from lkgym.store.episodes import Slot
from lkgym.store.plan import Plan

REPLAYS = 3  # stored episodes of each agent that are played again
_REPLAY_SECONDS = 10.0  # at most, for an agent whose hashes agree
_FIXED = {
    "problem": "the problem",
    "clock": "the clock",
    "shard": "the shard",
    "shards": "the number of shards",
}
_PATH = ("cost", "slice_member", "slice_end", "slice_cost", "trace_cost")


class Change(NamedTuple):
    what: str
    is_certain: bool = True  # False if only a hash of code shows it, or a revision that may not touch it


def is_foreign(old: Plan, new: Plan) -> bool:
    """Whether it was made by versions that hash the same code differently."""
    before, now = (plan.versions.get("python", "").split(".")[:2] for plan in (old, new))
    return before != now or old.versions.get("lkgym") != new.versions.get("lkgym")


def task_changes(old: Plan, new: Plan, plugins: set[str], may_lack: bool) -> Iterator[Change]:
    """`plugins` are the digests of portfolios that hold a user's code."""
    yield from (Change(what) for name, what in _FIXED.items() if getattr(old, name) != getattr(new, name))
    if old.revision != new.revision:
        yield Change("the solver revision", is_certain=False)
    for slot in (new if may_lack else old).slots():
        before, now = old.task_of(slot), new.task_of(slot)
        if not now:
            yield Change(_lacking(old, new, slot))
        elif before and before.budget is not None:
            if before.budget != now.budget:
                yield Change("the budget")
            if before.portfolio != now.portfolio:
                is_code = now.portfolio in plugins
                is_code &= old.portfolios[before.portfolio].members == new.portfolios[now.portfolio].members
                yield Change("the portfolio", is_certain=not is_code)


def _lacking(old: Plan, new: Plan, slot: Slot) -> str:
    label, instance, seed = slot
    if label not in new.entries:
        return f"the policy {label!r}"
    return f"the seed {seed}" if instance in new.instances else f"the instance {old.instances[instance]}"


def agent_changes(old: Plan, new: Plan) -> Iterator[Change]:
    for label in old.entries.keys() & new.entries.keys():
        before, now = old.entries[label], new.entries[label]
        if before.identity and (before.slices, before.sharing) != (now.slices, now.sharing):
            yield Change(f"the slices or sharing of {label!r}")
        elif (before.agent_id, before.action) != (now.agent_id, now.action):
            yield Change(f"the policy {label!r}", is_certain=False)


def replay(
    episodes: Sequence[EpisodeSpec], stored: Callable[[EpisodeSpec], Record], runner: Runner, is_proof: bool
) -> str | None:
    """Play a few stored episodes of each agent again, and say what is wrong if they do not repeat.

    If `is_proof`, nothing else ties the agents to these episodes. Otherwise it is a cheap second check on
    users' code, which may read what no hash covers, such as a file of weights.
    """
    by_agent: Mapping[str, list[EpisodeSpec]] = defaultdict(list)
    for episode in episodes:
        if is_proof or not episode.player.is_built_in:
            by_agent[episode.player.spec.identity].append(episode)
    chosen = {}
    for own in by_agent.values():
        count = REPLAYS if is_proof else min(REPLAYS, int(_REPLAY_SECONDS / own[0].budget))
        for episode in (own[part * (len(own) - 1) // (REPLAYS - 1)] for part in range(count)):
            if (record := stored(episode)).repeatable:
                chosen[episode.slot] = replace(episode, audit=False), record
            elif is_proof:
                return (
                    f"Another version of lkgym or Python began it, and the episodes of {record.agent!r} ran "
                    "on real time, so they cannot be replayed to show that nothing has changed"
                )
    for now in runner.play([episode for episode, _ in chosen.values()]):
        before = chosen[now.slot][1]
        if any(getattr(now, name) != getattr(before, name) for name in _PATH):
            outcome = f"fails ({now.error})" if now.error else "goes differently"
            return (
                f"The stored episode of {now.agent!r} on {now.instance}, seed {now.seed}, now {outcome}, "
                "so the policy, a member or the problem has changed"
            )
    return None
