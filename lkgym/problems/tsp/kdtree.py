"""A k-d tree that finds the nearest cities, among all, in one quadrant, or among those still open.

Cities are numbered in the order of its leaves, so a node is a range of cities. Node 1 is the root, and
node i has the children 2i and 2i + 1. For a distance matrix the tree is one leaf.
"""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import BOXES, POINTS, SORTS
from lkgym.problems.tsp.geometry import MATRIX, Geometry, Shared

ANYWHERE = 15  # as a set of quadrants: all four, and the city's own place
_LEAF = 12


class Tree(Shared):
    points: np.ndarray = zeros(np.float64, "city", 3)
    ranges: np.ndarray = zeros(np.int64, "node", 2)  # its first city, and one past its last
    boxes: np.ndarray = zeros(np.float64, "node", 6)  # the lowest and then the highest coordinates
    leaves: np.ndarray  # [city]


class Finder(Struct):
    """One user's view of a tree: the cities that are open, and the last query's answer."""

    tree: Tree
    geometry: Geometry
    ledger: Ledger
    is_open: np.ndarray  # [city]
    open_below: np.ndarray  # [node], the number of open cities
    found: np.ndarray = zeros(np.int64, 32)  # nearest first
    squares: np.ndarray = zeros(np.float64, 32)  # their squared distances
    stack: np.ndarray = zeros(np.int64, 64)


def new_tree(points: np.ndarray, ledger: Ledger) -> tuple[Tree, np.ndarray]:
    """The tree, and the row of `points` that each of its cities is. The rows' order has no effect on it."""
    size = len(points)
    rows = np.lexsort(points.T)
    axes = 3 if points[:, 2].any() else 2
    by_axis = np.stack([rows[np.argsort(points[rows, axis], kind="stable")] for axis in range(axes)])
    levels = ((size - 1) // _LEAF).bit_length()
    tree = _empty_tree(size, 2 << levels)
    _split(tree, points, by_axis, np.empty(size, np.int64), np.empty(size, np.int64))
    tree.points[:] = points.take(by_axis[0], axis=0)
    charge(ledger, SORTS, size * (levels + 1))
    return tree, by_axis[0]


def flat_tree(size: int) -> Tree:
    tree = _empty_tree(size, 2)
    tree.ranges[1] = 0, size
    return tree


def _empty_tree(size: int, nodes: int) -> Tree:
    return Tree({"city": size, "node": nodes}, leaves=np.ones(size, np.uint32))


def new_finder(tree: Tree, geometry: Geometry, ledger: Ledger) -> Finder:
    is_open, open_below = np.ones(len(tree.leaves), np.bool_), tree.ranges[:, 1] - tree.ranges[:, 0]
    return Finder(tree=tree, geometry=geometry, ledger=ledger, is_open=is_open, open_below=open_below)


@kernel
def _split(tree: Tree, points: np.ndarray, by_axis: np.ndarray, side: np.ndarray, spare: np.ndarray) -> None:
    """Halve each node across its widest axis. Each axis's list stays sorted within every node."""
    nodes = len(tree.ranges)
    tree.ranges[1, 1] = len(points)
    for node in range(1, nodes):
        start, stop = tree.ranges[node, 0], tree.ranges[node, 1]
        widest, width = 0, -1.0
        for axis in range(len(by_axis)):
            low, high = points[by_axis[axis, start], axis], points[by_axis[axis, stop - 1], axis]
            tree.boxes[node, axis], tree.boxes[node, 3 + axis] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if 2 * node >= nodes:
            for city in range(start, stop):
                tree.leaves[city] = node
            continue
        middle = (start + stop) // 2
        tree.ranges[2 * node, 0], tree.ranges[2 * node, 1] = start, middle
        tree.ranges[2 * node + 1, 0], tree.ranges[2 * node + 1, 1] = middle, stop
        for i in range(start, stop):
            side[by_axis[widest, i]] = i >= middle
        for axis in range(len(by_axis)):
            if axis == widest:
                continue
            left, right = start, 0
            for i in range(start, stop):
                row = by_axis[axis, i]
                by_axis[axis, left] = spare[right] = row  # both, to save a branch
                left, right = left + 1 - side[row], right + side[row]
            for i in range(right):
                by_axis[axis, middle + i] = spare[i]


@kernel
def quadrants(left: float, low: float, right: float, high: float) -> int:
    """The set of quadrants around the origin that a box meets. Each owns one half-axis."""
    return (
        ((right > 0) & (high >= 0))
        + 2 * ((left <= 0) & (high > 0))
        + 4 * ((left < 0) & (low <= 0))
        + 8 * ((right >= 0) & (low < 0))
    )


@kernel
def nearest(finder: Finder, city: int, wanted: int, where: int) -> int:
    """Put up to `wanted` other open cities, in the quadrants `where`, into `found`. Returns how many."""
    tree, geometry, found, squares = finder.tree, finder.geometry, finder.found, finder.squares
    points, boxes, stack = tree.points, tree.boxes, finder.stack
    x, y, z = points[city, 0], points[city, 1], points[city, 2]
    count, radius, visited, measured = 0, np.inf, 0, 0
    # Search the city's own leaf, and then the sibling of each node on the way up.
    climb = np.int64(tree.leaves[city])
    stack[0], height = climb, 1
    while height > 0 or climb > 1:
        if height > 0:
            height -= 1
            node = np.uint32(stack[height])
        else:
            node = np.uint32(climb ^ 1)
            climb >>= 1
        visited += 1
        left, low, right, high = (
            boxes[node, 0] - x,
            boxes[node, 1] - y,
            boxes[node, 3] - x,
            boxes[node, 4] - y,
        )
        dx, dy = max(left, -right, 0.0), max(low, -high, 0.0)
        dz = max(boxes[node, 2] - z, z - boxes[node, 5], 0.0)
        if dx * dx + dy * dy + dz * dz >= radius or finder.open_below[node] == 0:
            continue
        if where != ANYWHERE and not quadrants(left, low, right, high) & where:
            continue
        if 2 * node < len(boxes):
            first, second = 2 * node, 2 * node + 1
            lean = 0.0  # positive if the city lies towards the second child, which then goes on top
            for axis in range(3):
                gap = boxes[second, axis] - boxes[first, 3 + axis]
                if gap >= 0:
                    lean += points[city, axis] - boxes[second, axis] + 0.5 * gap
            stack[height], stack[height + 1] = second - (lean > 0), first + (lean > 0)
            height += 2
            continue
        measured += tree.ranges[node, 1] - tree.ranges[node, 0]
        for other in range(np.uint32(tree.ranges[node, 0]), np.uint32(tree.ranges[node, 1])):
            dx, dy, dz = points[other, 0] - x, points[other, 1] - y, points[other, 2] - z
            square = dx * dx + dy * dy + dz * dz
            if geometry.kind == MATRIX:
                square = float(geometry.matrix[geometry.labels[city], geometry.labels[other]])
            inside = where == ANYWHERE or (quadrants(dx, dy, dx, dy) & where) != 0
            if not ((square < radius) & inside & finder.is_open[other] & (other != city)):
                continue
            count = min(count + 1, wanted)
            slot = count - 1
            while slot > 0 and squares[slot - 1] > square:
                squares[slot], found[slot] = squares[slot - 1], found[slot - 1]
                slot -= 1
            squares[slot], found[slot] = square, other
            if count == wanted:
                radius = squares[count - 1]
    charge(finder.ledger, BOXES, visited)
    charge(finder.ledger, POINTS, measured)
    return count


@kernel
def close(finder: Finder, city: int) -> None:
    finder.is_open[city] = False
    node = np.int64(finder.tree.leaves[city])
    while node > 0:
        finder.open_below[node] -= 1
        node >>= 1


@kernel
def open_all(finder: Finder) -> None:
    for city in range(len(finder.is_open)):
        finder.is_open[city] = True
    for node in range(len(finder.open_below)):
        finder.open_below[node] = finder.tree.ranges[node, 1] - finder.tree.ranges[node, 0]
