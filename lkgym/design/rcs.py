"""Randomised convex search: the best configuration is sought inside the hull of the best few so far."""

import numpy as np

from lkgym.core.parameters import Real, Space, position, value_at
from lkgym.design.lab import Lab
from lkgym.design.space import Configuration, defaults, distinct, latin_hypercube

ELITES = 5
_BATCH = 4  # new configurations between two choices of the elites
_DRAWS = 100  # for a batch: rounding makes many combinations equal


def convex_search(
    lab: Lab, space: Space, trials: int, replicates: int, rng: np.random.Generator
) -> Configuration:
    """A third of the trials go to the default and a random sample, and the rest to combinations."""
    blocks, total = lab.fresh_blocks(replicates), trials // replicates
    points = distinct([defaults(space), *latin_hypercube(space, max(total // 3, ELITES), rng)])[:total]
    with lab.phase("RCS", trials):
        while True:
            order = np.argsort(lab.responses(points, blocks).mean(axis=1), kind="stable")
            elites = [points[index] for index in order[:ELITES]]
            combinations = [combine(space, elites, rng) for _ in range(_DRAWS)]
            # Once the hull holds nothing new, random points keep the search going.
            more = distinct([*points, *combinations, *latin_hypercube(space, _DRAWS, rng)])
            if len(points) in (len(more), total):
                return elites[0]
            points = more[: min(len(points) + _BATCH, total)]


def combine(space: Space, elites: list[Configuration], rng: np.random.Generator) -> Configuration:
    """A uniform draw of weights. A category comes from one elite, chosen by its weight."""
    weights = rng.dirichlet(np.ones(len(elites)))
    return {
        name: value_at(kind, float(weights @ [position(kind, elite[name]) for elite in elites]))
        if isinstance(kind, Real)
        else elites[rng.choice(len(elites), p=weights)][name]
        for name, kind in space.items()
    }
