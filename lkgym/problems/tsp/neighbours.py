"""The tables that all members share: each city's candidate edges, shortest first."""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger
from lkgym.kernels.rng import Rng, shuffle
from lkgym.problems.tsp.geometry import MATRIX, Geometry, Shared, distance, embedding, new_geometry
from lkgym.problems.tsp.instance import TSP
from lkgym.problems.tsp.kdtree import (
    ANYWHERE,
    Finder,
    Tree,
    flat_tree,
    nearest,
    new_finder,
    new_tree,
    quadrants,
)

NEAREST = 6
PER_QUADRANT = 2  # these reach across the gaps between clusters, which the nearest cities never do
WIDTH = 16
ENDLESS = 2**61  # the length that pads a row, so that any loop over short enough edges ends by itself


class Tables(Shared):
    geometry: Geometry
    tree: Tree
    neighbours: np.ndarray  # [city, WIDTH]
    lengths: np.ndarray  # [city, WIDTH]
    degrees: np.ndarray  # [city], the number of its neighbours


def new_tables(instance: TSP, ledger: Ledger, rng: Rng) -> Tables:
    size = instance.size
    if instance.coordinates is None:
        tree, labels = flat_tree(size), np.arange(size)
        shuffle(rng, labels)  # so that ties do not follow the file's order
    else:
        tree, labels = new_tree(embedding(instance), ledger)
    tables = Tables(
        geometry=new_geometry(instance, labels),
        tree=tree,
        neighbours=np.zeros((size, WIDTH), np.uint32),
        lengths=np.full((size, WIDTH), ENDLESS, np.int64),
        degrees=np.zeros(size, np.uint8),
    )
    _fill(tables, new_finder(tree, tables.geometry, ledger))
    return tables


@kernel
def _fill(tables: Tables, finder: Finder) -> None:
    points = tables.tree.points
    is_matrix = tables.geometry.kind == MATRIX
    for city in range(len(points)):
        count = nearest(finder, city, 2 * NEAREST if is_matrix else NEAREST, ANYWHERE)
        tally = 0  # four bits a quadrant
        for i in range(count):
            other = finder.found[i]
            _insert(tables, city, other)
            x, y = points[other, 0] - points[city, 0], points[other, 1] - points[city, 1]
            tally += quadrants(x, y, x, y) ** 4  # 2^q becomes 16^q
        for quadrant in range(0 if is_matrix else 4):
            if (tally >> 4 * quadrant) & 15 < PER_QUADRANT:
                for i in range(nearest(finder, city, PER_QUADRANT, 1 << quadrant)):
                    _insert(tables, city, finder.found[i])


@kernel
def _insert(tables: Tables, city: int, other: int) -> None:
    neighbours, lengths, slot = tables.neighbours, tables.lengths, np.int64(tables.degrees[city])
    known = False
    for i in range(slot):
        known |= neighbours[city, i] == other
    if known:
        return
    tables.degrees[city] += 1
    length = distance(tables.geometry, city, other)
    while slot > 0 and lengths[city, slot - 1] > length:
        neighbours[city, slot], lengths[city, slot] = neighbours[city, slot - 1], lengths[city, slot - 1]
        slot -= 1
    neighbours[city, slot], lengths[city, slot] = other, length
