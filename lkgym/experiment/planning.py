"""The plan that lists some episodes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from lkgym.agents.single import Single
from lkgym.experiment.methods import method_of
from lkgym.play.player import Player
from lkgym.play.playing import EpisodeSpec
from lkgym.store.plan import AgentEntry, Plan, PortfolioEntry, Task


def plan_of(episodes: Sequence[EpisodeSpec], base: Plan) -> Plan:
    """`base` has the fields that episodes do not show, such as the shard."""
    players = {id(episode.player): episode.player for episode in episodes}.values()
    first = episodes[0].player
    return replace(
        base,
        problem=first.problem.name,
        revision=first.revision,
        maximise=first.problem.maximise,
        clock=first.settings.clock,
        slices=base.slices or first.settings.slices,
        sharing=base.sharing or first.settings.sharing,
        instances={episode.instance.digest: episode.instance.label for episode in episodes},
        portfolios={player.portfolio_digest: _portfolio(player) for player in players},
        agents=list({player.label: _entry(player) for player in players}.values()),
        tasks=_tasks(episodes),
    )


def _tasks(episodes: Sequence[EpisodeSpec]) -> list[Task]:
    """Agents that play a task on the same seeds share a row."""
    seeds = defaultdict(list)
    for episode in episodes:
        player = episode.player
        task = episode.instance.digest, player.portfolio_digest, episode.budget
        seeds[task, player.label].append(episode.seed)
    agents = defaultdict(list)
    for (task, label), own in seeds.items():
        agents[task, tuple(own)].append(label)
    return [Task(*task, labels, list(own)) for (task, own), labels in agents.items()]


def _portfolio(player: Player) -> PortfolioEntry:
    portfolio = player.settings.portfolio
    return PortfolioEntry(portfolio.name, list(portfolio.names), portfolio.handicaps)


def _entry(player: Player) -> AgentEntry:
    spec, own = player.spec, player.settings
    method, training_seed = method_of(player)
    return AgentEntry(
        player.label,
        spec.identity,
        player.identity,
        own.action,
        own.slices,
        own.sharing,
        spec.agent.member or own.portfolio.names[0] if type(spec.agent) is Single else None,
        method=method,
        training_seed=training_seed,
        caveat=player.caveat,
        role=spec.role,
        curve=spec.card.curve if spec.card else {},
    )
