"""One agent playing one episode."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lkgym.core.agent import Agent
from lkgym.core.clock import TICKS, timer
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.core.record import Record, Rollout
from lkgym.env.control import ControlEnv
from lkgym.env.settings import Settings
from lkgym.errors import InputError, LkgymError
from lkgym.hashing import digest
from lkgym.play.saved import card_of, load_model, needs_fit, revision, shipped_model
from lkgym.usercode.faults import described
from lkgym.usercode.identity import fingerprint

Step = tuple[np.ndarray, dict[str, Any], Any]  # observation, info, action


@dataclass(frozen=True)
class Player:
    """An agent with the settings that it plays under. Its `identity` covers both, and the problem."""

    label: str
    agent: Agent
    problem: Problem
    settings: Settings
    agent_id: str
    identity: str
    caveat: str = ""  # how the members differ from those that its model was trained with


def make_player(label: str, agent: Agent, problem: Problem, settings: Settings, agent_id: str = "") -> Player:
    """A learner gets the model that is shipped for this portfolio, if any. A model must suit the members."""
    player = plain_player(label, agent, problem, settings, agent_id)
    portfolio, home = player.settings.portfolio, getattr(agent, "shipped", None) if needs_fit(agent) else None
    if home and (folder := shipped_model(home, problem.name, portfolio, player.settings.budget)):
        agent = copy.deepcopy(agent)
        load_model(agent, folder, player.agent_id)
        player = plain_player(label, agent, problem, settings)
    if card := card_of(agent):
        card.require_usable(label, problem.name, portfolio)
        player = replace(player, caveat=card.caveat(revision(problem), portfolio))
    return player


def plain_player(
    label: str, agent: Agent, problem: Problem, settings: Settings, agent_id: str = ""
) -> Player:
    """The agent as it is. `settings` are the user's, before defaults, and its own requests come first."""
    slices = getattr(agent, "slices", None)
    if slices is None:
        slices = getattr(agent, "usual_slices", None) if settings.slices is None else settings.slices
    sharing = getattr(agent, "sharing", None) or settings.sharing or getattr(agent, "usual_sharing", None)
    own = replace(settings, action=getattr(agent, "action", "select"), slices=slices, sharing=sharing)
    own = own.resolved(problem)
    agent_id = agent_id or getattr(agent, "built_from", "") or fingerprint(agent)
    environment = own.portfolio.digest, own.budget, own.slices, own.action, own.sharing, own.clock
    return Player(
        label, agent, problem, own, agent_id, digest(agent_id, problem.name, revision(problem), environment)
    )


@dataclass(frozen=True)
class Task:
    player: Player
    instance: Instance
    seed: int
    audit: bool = False  # also check that the policy keeps nothing from one episode for the next
    observed: bool = False  # the record is a `Rollout`

    @property
    def key(self) -> str:
        return digest(self.player.identity, self.instance.digest, self.seed)

    def episode(self, steps: list[Step] | None = None) -> Episode:
        return play(self.player, make_env(self.player, self.instance), self.seed, steps=steps)

    def blank_record(self, error: str | None = None) -> Record:
        return Record(
            self.key, self.player.label, self.instance.label, self.instance.digest, self.seed, error
        )


def fresh_agent(player: Player, stream: int) -> Agent:
    return _started(copy.deepcopy(player.agent), player, stream)


def _started(agent: Agent, player: Player, stream: int) -> Agent:
    if hasattr(agent, "reset"):
        agent.reset(player.settings.portfolio.names, player.settings.budget, np.random.default_rng(stream))
    return agent


def make_env(player: Player, instance: Instance) -> ControlEnv:
    return ControlEnv(player.problem, [instance], **vars(player.settings))


def play(
    player: Player,
    env: ControlEnv,
    seed: int,
    before_step: Callable[[Episode], None] | None = None,
    steps: list[Step] | None = None,
) -> Episode:
    """Run an episode to its end. On a real clock, the agent's thinking is charged to it."""
    observation, info = env.reset(seed=seed)
    episode = env.episode
    agent, clock = copy.deepcopy(player.agent), timer(episode.clock)
    mark = clock() if clock else 0
    _started(agent, player, episode.stream("agent"))
    if clock:
        episode.charge(clock() - mark)
    ended = False
    while not ended:
        seen = (observation.copy(), info.copy()) if steps is not None else None
        mark = clock() if clock else 0
        action = agent.act(observation, info)
        if clock:
            episode.charge(clock() - mark)
        if steps is not None and seen is not None:
            steps.append((*seen, copy.deepcopy(action)))
        if before_step:
            before_step(episode)
        observation, _, ended, _, info = env.step(action)
    return episode


def run_task(task: Task, audits: list[Callable[[], None]] | None = None) -> Record:
    """The episode's record. A policy or member that raises loses this episode and no other.

    An audit is also added to `audits`, to be made again after later episodes.
    """
    mark = time.process_time()
    steps: list[Step] | None = [] if task.audit or task.observed else None
    try:
        episode = task.episode(steps)
    except LkgymError as error:
        return task.blank_record(str(error))
    except (Exception, SystemExit) as error:
        return task.blank_record(described(error))
    if steps and task.audit:
        audit = partial(_audit, task.player, episode.stream("agent"), steps)
        audit()
        if audits is not None:
            audits.append(audit)
    record = _filled(task.blank_record(), episode, time.process_time() - mark)
    if steps and task.observed:
        return Rollout(**vars(record), observations=np.array([seen for seen, _, _ in steps]))
    return record


def _audit(player: Player, stream: int, steps: list[Step]) -> None:
    """Show fresh copies the same observations. The odd step in between puts any counter out of phase."""
    for replay in (steps, steps[:1], steps):
        try:
            agent = fresh_agent(player, stream)
            same = all(_equal(agent.act(seen.copy(), info.copy()), action) for seen, info, action in replay)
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
