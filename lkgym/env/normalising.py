"""The normalised reward, which measures an instance's costs against those that random play ends on."""

from collections import OrderedDict
from dataclasses import dataclass
from functools import cache
from math import asinh
from random import Random
from statistics import fmean, stdev

from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.env.actions import Select
from lkgym.env.rewards import Info
from lkgym.env.settings import ResolvedSettings
from lkgym.hashing import digest

STORED_EPISODES, EPISODES, DRAWN_EPISODES = 32, 8, 4  # of random play: a drawn instance is met only once
_REMEMBERED = 10_000  # instances
_SEEDS_FROM = 2_000_000  # no evaluation uses these by default


@dataclass(frozen=True)
class Normalised:
    """A step pays the rise of Φ = τ asinh((mean − best cost) / deviation).

    τ is the share of the budget used. Without it, the luck of the first slices would swamp the reward.
    """

    mean: float  # of the final costs of random play
    deviation: float

    def __call__(self, before: Info, after: Info) -> float:
        return self._potential(after) - self._potential(before)

    def _potential(self, info: Info) -> float:
        if not info["step"]:
            return 0.0
        share = 1.0 if info["optimal"] else min(info["elapsed"] / info["budget"], 1.0)
        return share * asinh((self.mean - info["best_cost"]) / self.deviation)


_measured: OrderedDict[tuple[object, ...], Normalised] = OrderedDict()  # which a process's environments share


class Normaliser:
    """Gives each instance's reward under some settings. It depends on no episode that an agent has played."""

    def __init__(self, problem: Problem, settings: ResolvedSettings, is_drawn: bool) -> None:
        self._problem, self._settings, self._is_drawn = problem, settings, is_drawn
        self.key = digest(
            problem.revision,
            settings.portfolio.digest,
            settings.budget,
            settings.slices,
            settings.sharing,
            settings.clock,
        )

    def reward(self, instance: Instance) -> Normalised:
        if stored := _stored(self._problem).get((self.key, instance.digest)):
            return stored
        key = self._problem, self.key, instance.digest, self._is_drawn
        if not (reward := _measured.get(key)):
            reward = _measured[key] = self.measure(instance, DRAWN_EPISODES if self._is_drawn else EPISODES)
            if len(_measured) > _REMEMBERED:
                _measured.popitem(last=False)
        return reward

    def measure(self, instance: Instance, episodes: int) -> Normalised:
        firsts, costs = zip(
            *(self._random_play(instance, _SEEDS_FROM + n) for n in range(episodes)), strict=True
        )
        # Where random play always ends alike, a small part of the way there stands in.
        least = (fmean(firsts) - fmean(costs)) / 2000 or abs(fmean(costs)) / 100 or 1.0
        return Normalised(fmean(costs), max(stdev(costs), least))

    def _random_play(self, instance: Instance, seed: int) -> tuple[float, float]:
        episode, uniform = self._settings.episode(self._problem, instance, seed), Random(seed).random
        form = Select(len(episode.portfolio.members), self._settings.slices)
        for step in range(form.slices):
            if not episode.done:
                episode.run(*form.decode(int(uniform() * form.members), episode, step + 1)[0])
        return float(episode.initial_cost), float(episode.best_cost)


@cache
def _stored(problem: Problem) -> dict[tuple[str, str], Normalised]:
    collection = problem.collection()
    rows = collection.rows(collection.random_play) if collection.problem == problem.name else []
    return {
        (row["settings"], row["digest"]): Normalised(float(row["mean"]), float(row["deviation"]))
        for row in rows
    }
