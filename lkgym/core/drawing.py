"""Portfolios of anonymous configurations, which are drawn anew for each episode."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from lkgym.core.parameters import declared, value_at
from lkgym.core.portfolio import Portfolio, Recipe
from lkgym.errors import InputError, require_integer
from lkgym.hashing import digest

DRAWN = "drawn:"  # begins the name of such a portfolio
MAX_MEMBERS = 1000


@dataclass(frozen=True)
class DrawnPortfolio(Portfolio):
    """Its own members are one draw, which stands for all in their names and number."""

    sources: tuple[Recipe, ...] = ()

    @classmethod
    def of(cls, sources: Sequence[Recipe], count: object) -> DrawnPortfolio:
        number = require_integer("The number of drawn members", count, 1, MAX_MEMBERS)
        return cls(_draw(sources, number, 0), name=f"{DRAWN}{number}", sources=tuple(sources))

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        return self.sources

    @property
    def digest(self) -> str:
        spaces = [[declared(name, kind) for name, kind in source.space.items()] for source in self.sources]
        return digest(len(self.members), Portfolio(self.sources).digest, spaces)

    def require_steerable(self) -> None:
        raise InputError("Drawn members are separate searches, so they cannot have sharing=search.")

    def draw(self, seed: int) -> Portfolio:
        return Portfolio(_draw(self.sources, len(self.members), seed), self.sharing)


def _draw(sources: Sequence[Recipe], count: int, seed: int) -> tuple[Recipe, ...]:
    """A solver uniformly, and each parameter that it declares uniformly on its own scale."""
    uniform, members = Random(seed).random, []  # the one method whose numbers Python promises to keep
    for number in range(count):
        source = sources[int(uniform() * len(sources))]
        values = {name: value_at(kind, uniform()) for name, kind in source.space.items()}
        members.append(Recipe(f"m{number}", source.solver, {**source.parameters, **values}, source.speed))
    return tuple(members)
