"""One agent playing one episode."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

import gymnasium
import numpy as np

from lkgym.agents.hindsight import Hindsight
from lkgym.core.clock import TICKS, timer
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.core.record import Record, Rollout
from lkgym.env.control import ControlEnv
from lkgym.env.tasks import draw_budget
from lkgym.errors import InputError, LkgymError
from lkgym.play.player import Player
from lkgym.play.workers import show_life
from lkgym.store.plan import episode_key
from lkgym.usercode.faults import described

type Step = tuple[np.ndarray, dict[str, Any], Any]  # observation, info, action


@dataclass(frozen=True)
class EpisodeSpec:
    """An episode to play."""

    player: Player
    instance: Instance
    seed: int
    audit: bool = False  # also check that the policy keeps nothing from one episode for the next
    observed: bool = False  # the record is a `Rollout`

    @property
    def slot(self) -> tuple[str, str, int]:
        return self.player.label, self.instance.digest, self.seed

    @property
    def budget(self) -> float:
        return draw_budget(self.player.settings.budget, self.instance, self.seed)

    @property
    def key(self) -> str:
        player = self.player
        return episode_key(player.identity, player.portfolio_digest, self.budget, *self.slot[1:])

    def run(self) -> Record:
        """Its record, without a key. A policy or member that raises loses this episode and no other."""
        mark = time.process_time()
        steps: list[Step] | None = [] if self.audit or self.observed else None
        try:
            episode = self.episode(steps)
        except LkgymError as error:
            return self.blank_record(str(error))
        except (Exception, SystemExit) as error:
            return self.blank_record(described(error))
        record = _filled(self.blank_record(), episode, time.process_time() - mark)
        if self.player.expert:
            idle = [0.0] * len(self.player.settings.portfolio.members)
            record = replace(record, member_time=idle, slice_member=[], slice_end=[], slice_cost=[])
        if steps and self.audit:
            _audit(self.player, episode.stream("agent"), steps)
        if steps and self.observed:
            return Rollout(**vars(record), observations=np.array([seen for seen, _, _ in steps]))
        return record

    def episode(self, steps: list[Step] | None = None) -> Episode:
        return play(self.player, self.player.make_env(self.instance), self.seed, steps=steps)

    def blank_record(self, error: str | None = None) -> Record:
        return Record("", self.player.label, self.instance.label, self.instance.digest, self.seed, error)


def play(
    player: Player,
    env: gymnasium.Env[np.ndarray, Any],
    seed: int,
    before_step: Callable[[Episode], None] | None = None,
    steps: list[Step] | None = None,
) -> Episode:
    """Run an episode to its end. On a real clock, the agent's thinking is charged to it."""
    observation, info = env.reset(seed=seed)
    episode = cast(ControlEnv, env.unwrapped).episode
    agent, clock = copy.deepcopy(player.spec.agent), timer(episode.clock)
    if isinstance(agent, Hindsight):
        agent.choose(episode, show_life)
    mark = clock() if clock else 0
    player.started(agent, info["budget"], episode.stream("agent"))
    if clock:
        episode.charge(clock() - mark)
    ended = False
    while not ended:
        show_life()
        seen = (observation.copy(), info.copy()) if steps is not None else None
        mark = clock() if clock else 0
        action = agent.act(observation, info)
        if clock:
            episode.charge(clock() - mark)
        if steps is not None and seen is not None:
            steps.append((*seen, copy.deepcopy(action)))
        show_life()
        if before_step:
            before_step(episode)
        observation, _, ended, _, info = env.step(action)
    return episode


def _audit(player: Player, stream: int, steps: list[Step]) -> None:
    """Show fresh copies the same observations. The odd step in between puts any counter out of phase."""
    for replay in (steps, steps[:1], steps):
        try:
            agent, same = (
                player.started(copy.deepcopy(player.spec.agent), steps[0][1]["budget"], stream),
                True,
            )
            for seen, info, action in replay:
                show_life()
                same = same and _equal(agent.act(seen.copy(), info.copy()), action)
        except Exception:
            same = False
        if not same:
            raise InputError(  # not one episode's failure: none of this policy's results can be trusted
                f"The policy {player.label!r} acts differently when shown the same episode again, so its "
                "results would depend on the number of workers. Keep its state in a class, set it in "
                "reset(), and draw random numbers only from the rng that it is given."
            )


def _equal(first: Any, second: Any) -> bool:
    if isinstance(first, dict):
        return all(np.array_equal(value, second[key]) for key, value in first.items())
    return np.array_equal(first, second)


def _filled(record: Record, episode: Episode, cpu_time: float) -> Record:
    return replace(
        record,
        cost=episode.best_cost,
        initial_cost=episode.initial_cost,
        mean_cost=episode.mean_cost,
        elapsed=episode.elapsed / TICKS,
        optimal=episode.optimal,
        repeatable=episode.repeatable,
        solution=episode.best_solution,
        member_time=[ticks / TICKS for ticks in episode.member_time],
        trace_time=[ticks / TICKS for ticks, _ in episode.trace],
        trace_cost=[cost for _, cost in episode.trace],
        slice_member=[member for member, _, _ in episode.slices],
        slice_end=[ticks / TICKS for _, ticks, _ in episode.slices],
        slice_cost=[cost for _, _, cost in episode.slices],
        cpu_time=cpu_time,
    )
