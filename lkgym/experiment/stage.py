"""Playing a plan. Every run, and every stage of a study, is sharded, resumed and stored here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from lkgym.core.record import Record
from lkgym.errors import InputError
from lkgym.experiment import resuming
from lkgym.play.display import counting
from lkgym.play.playing import EpisodeSpec
from lkgym.play.runner import Runner
from lkgym.store.episodes import Slot, append_episode, read_with_offsets
from lkgym.store.folder import RunFolder
from lkgym.store.plan import Plan

_AUDITS = 3  # of each user's policy: the very first episode may be over in one step


class Stage:
    """Without a folder nothing is stored. A plan that `grows` begins with less than its last one held."""

    def __init__(self, folder: RunFolder | None, runner: Runner, grows: bool = False) -> None:
        self.folder, self.runner, self._grows = folder, runner, grows
        self.old = folder.old if folder else None
        self._stored: dict[Slot, tuple[str, int]] = {}  # each finished episode's key and place in the file
        self._replayed = False
        for offset, record in read_with_offsets(folder.path) if folder else ():
            if record.error is None:
                self._stored[record.slot] = record.key, offset

    def __len__(self) -> int:
        return len(self._stored)

    def require_same_tasks(self, plan: Plan, episodes: Sequence[EpisodeSpec]) -> None:
        """This much can be checked before the agents are fitted."""
        if not self.old:
            return
        players = (episode.player for episode in episodes)
        plugins = {one.portfolio_digest for one in players if one.settings.portfolio.has_plugins}
        self._refuse(plan, resuming.task_changes(self.old, plan, plugins, self._grows))

    def accepted(self, plan: Plan, episodes: Sequence[EpisodeSpec]) -> Plan:
        """The plan of these episodes, tied to what the folder holds. A changed policy or task is refused."""
        if not (old := self.old):
            return plan
        self.require_same_tasks(plan, episodes)
        self._refuse(plan, resuming.agent_changes(old, plan))
        is_foreign = resuming.is_foreign(old, plan)
        finished = [episode for episode in episodes if self._has(episode.slot, old)]
        if finished and not self._replayed:
            if cause := resuming.replay(finished, self._read, self.runner, is_foreign):
                revised = f": the solver revision was {old.revision}" if old.revision != plan.revision else ""
                raise self._refusal(cause + revised)
            self._replayed = True
        # An agent with no episode here has shown nothing, and other shards may hold another policy's.
        labels = {one.player.label for one in finished} if is_foreign else ()
        pairs = [(plan.entries[label].identity, old.entries[label].identity) for label in labels]
        pairs = [pair for pair in (*pairs, (plan.solvers, old.solvers)) if labels and pair[1]]
        formerly = old.formerly | {now: old.formerly.get(before, before) for now, before in pairs}
        return replace(plan, inherited=self._held if is_foreign else old.inherited, formerly=formerly)

    def play(self, plan: Plan, episodes: Sequence[EpisodeSpec], title: str | None = None) -> Iterator[Record]:
        """The records of this shard: those that are stored, then the others as they finish, failed or not.

        With a `title`, it shows progress.
        """
        missing = []
        for episode in episodes:
            if self._has(episode.slot, plan):
                yield self._read(episode)
            elif plan.shard_of(episode.slot) == plan.shard:
                missing.append(episode)
        with counting(title or "", len(missing), show=bool(title)) as advance:
            for record in self.runner.play(list(_with_audits(missing))):
                if self.folder:
                    append_episode(self.folder.path, record)
                advance()
                yield record

    @cached_property
    def _held(self) -> list[str]:
        return [key for slot, (key, _) in self._stored.items() if self.old and self.old.holds(slot, key)]

    def _has(self, slot: Slot, plan: Plan) -> bool:
        return slot in self._stored and plan.holds(slot, self._stored[slot][0])

    def _read(self, episode: EpisodeSpec) -> Record:
        assert self.folder
        return next(read_with_offsets(self.folder.path, self._stored[episode.slot][1]))[1]

    def _refuse(self, plan: Plan, changes: Iterable[resuming.Change]) -> None:
        """After an upgrade, what only a hash or a revision shows is left for a replay to decide."""
        is_foreign = self.old and resuming.is_foreign(self.old, plan)
        if refused := list(dict.fromkeys(one.what for one in changes if one.is_certain or not is_foreign)):
            raise self._refusal(f"Changed or gone since it began: {', '.join(refused[:5])}")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"Cannot resume {self.folder and self.folder.path}. {cause}.")


def _with_audits(episodes: Iterable[EpisodeSpec]) -> Iterator[EpisodeSpec]:
    seen: Counter[str] = Counter()
    for episode in episodes:
        seen[episode.player.label] += 1
        is_due = seen[episode.player.label] <= _AUDITS and not episode.player.has_built_in_agent
        yield replace(episode, audit=True) if is_due else episode
