"""Exploration (section 3.2): steepest descent of a box, to a promising range for each important parameter."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from lkgym.core.parameters import Real, Space, position, value_at
from lkgym.design.lab import Lab
from lkgym.design.regression import Fit, regress_blocked
from lkgym.design.space import Configuration, around, centre, coded, distinct, grid, ordered

MAX_ROUNDS = 10
_USUAL_STEPS = 3  # of a path, for sharing out the trials
_REACH = 2.0  # how far the quadratic is trusted, in half-widths of its box

Box = dict[str, Real]


@dataclass
class Round:
    box: Box
    slopes: np.ndarray  # the plane's coefficients, in coded units
    interaction: float | None  # the test's p value; one parameter has none
    curvature: float
    path: list[Configuration] = field(default_factory=list)  # from the centre of the box
    path_responses: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Exploration:
    rounds: list[Round]
    ranges: Space
    ending: str  # why it stopped
    replicates: int


def plane_terms(x: np.ndarray) -> dict[str, np.ndarray]:
    """For corners and centre points in coded units: the plane, and the two ways in which it can fail."""
    terms = {"plane": x, "curvature": (np.abs(x) < 1 - 1e-9).all(axis=1).astype(float)}
    if pairs := list(itertools.combinations(x.T, 2)):
        terms["interaction"] = np.column_stack([first * second for first, second in pairs])
    return terms


def explore(
    lab: Lab, space: Space, trials: int, replicates: int, significance: float, width: float
) -> Exploration:
    """Spend about `trials` at most. The first round runs whatever it takes."""
    axes = ordered(space)
    if not axes:
        return Exploration([], space, "No important parameter has a range to descend in.", 0)
    corners, faces = 2 ** len(axes) + 1, 2 * len(axes)
    if lab.procedure == 1:
        replicates = min(max(trials // (2 * (corners + _USUAL_STEPS) + faces), 2), replicates)
    descent = _Descent(lab, space, lab.fresh_blocks(replicates), width)
    last_start = lab.spent + trials - replicates * (corners + faces + _USUAL_STEPS)
    rounds: list[Round] = []
    box = descent.box_at(centre(space))
    with lab.phase("Exploration", trials):
        while True:
            rounds.append(this := descent.test(box))
            failed = [
                name
                for name, p in (("interaction", this.interaction), ("curvature", this.curvature))
                if p is not None and p <= significance
            ]
            this.path = descent.to_quadratic_minimum(box) if failed else descent.steepest(this)
            this.path_responses = lab.responses(this.path, descent.blocks).mean(axis=1).tolist()
            if best := int(np.argmin(this.path_responses)):
                box = descent.box_at(this.path[best])
            if failed:
                ending = f"The plane fails the {' and the '.join(failed)} test."
            elif len(this.path) == 1:
                ending = "The slope leads out of the bounds, or there is none."
            elif any(box == earlier.box for earlier in rounds):
                ending = "No step down the slope finds a better box."
            elif lab.spent > last_start or len(rounds) == MAX_ROUNDS:
                ending = "The trials for exploration ran out while the plane still held."
            else:
                continue
            return Exploration(rounds, {**space, **box}, ending, replicates)


class _Descent:
    def __init__(self, lab: Lab, space: Space, blocks: Sequence[int], width: float) -> None:
        self.lab, self.blocks, self.width = lab, blocks, width
        self.axes, self.base = ordered(space), centre(space)

    def box_at(self, point: Configuration) -> Box:
        return {name: around(k, position(k, point[name]), self.width) for name, k in self.axes.items()}

    def test(self, box: Box) -> Round:
        points = self._design(box)
        fit: Fit = regress_blocked(plane_terms(coded(box, points)), self.lab.responses(points, self.blocks))
        interaction = fit.terms["interaction"].p if len(box) > 1 else None
        return Round(box, fit.terms["plane"].coefficients, interaction, fit.terms["curvature"].p)

    def steepest(self, this: Round) -> list[Configuration]:
        """Steps of half a box in the steepest parameter, until that one meets its bound."""
        low, high = self._limits(this.box)
        direction = -this.slopes.round(9)
        direction[((direction < 0) & (low > -1 - 1e-9)) | ((direction > 0) & (high < 1 + 1e-9))] = 0
        if not direction.any():
            return self._points(this.box, [])
        lead = np.abs(direction).argmax()
        room = high[lead] if direction[lead] > 0 else -low[lead]
        steps = range(1, int(np.ceil(room - 1e-9)) + 1)
        return self._points(this.box, [direction * step / abs(direction[lead]) for step in steps])

    def to_quadratic_minimum(self, box: Box) -> list[Configuration]:
        """A bowl is curved everywhere, so a box in which the plane fails need not hold the bottom.

        The centres of its faces complete a central composite design, whose quadratic says where that lies.
        """
        middle = self.base | centre(box)
        faces = [middle | {name: end} for name, kind in box.items() for end in (kind.low, kind.high)]
        points = distinct([*self._design(box), *faces])
        model = make_pipeline(PolynomialFeatures(2), LinearRegression())
        model.fit(coded(box, points), self.lab.responses(points, self.blocks).mean(axis=1))
        powers, regression = model[0].powers_, model[1]
        weights = regression.coef_ / (np.abs(regression.coef_).max() or 1)  # the tolerances assume this size
        bounds = np.clip(self._limits(box), -_REACH, _REACH).T
        lowest = minimize(lambda x: weights @ (x**powers).prod(axis=1), np.zeros(len(box)), bounds=bounds).x
        return self._points(box, [lowest.round(2) / 2, lowest.round(2)])

    def _design(self, box: Box) -> list[Configuration]:
        return [self.base | point for point in (*grid(box, 2), centre(box))]

    def _limits(self, box: Box) -> np.ndarray:
        """The low and high bounds of the parameters, in the box's coded units."""
        lows, highs = ({n: getattr(k, end) for n, k in self.axes.items()} for end in ("low", "high"))
        return coded(box, [lows, highs])

    def _points(self, box: Box, offsets: Sequence[np.ndarray]) -> list[Configuration]:
        """The centre of the box, then the points at these coded offsets, held inside the bounds."""
        points = [self.base | centre(box)]
        for offset in offsets:
            point = dict(self.base)
            for (name, kind), x in zip(self.axes.items(), offset, strict=True):
                low, high = position(kind, box[name].low), position(kind, box[name].high)
                point[name] = value_at(kind, min(max(low + (x + 1) / 2 * (high - low), 0), 1))
            points.append(point)
        return distinct(points)
