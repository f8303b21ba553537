"""The simple prediction rules (Carchrae and Beck 2005, section 5.1)."""

import numpy as np

from lkgym.agents.prediction import Model, Predictor
from lkgym.errors import require_choice


class SimplePrediction(Predictor):
    """Picks by the minimum, mean or median of what each member showed.

    `cost`: of its costs. `slope`: of its changes in cost from look to look, so the minimum is the steepest.
    `extrapolation`: its last cost, plus that slope for each look that the chosen member will have left.
    """

    def __init__(self, rule: str = "cost", by: str = "min", limit: float = 1.0, seeds: int = 1) -> None:
        super().__init__(limit, seeds)
        self.rule = require_choice("rule", rule, ("cost", "slope", "extrapolation"))
        self.by = require_choice("statistic", by, ("min", "mean", "median"))

    def scores(self, costs: np.ndarray, model: Model) -> np.ndarray:
        summarise = getattr(np, self.by)
        if self.rule == "cost":
            return summarise(costs[:, :, 1:], axis=2)
        slope = summarise(np.diff(costs, axis=2), axis=2)
        return slope if self.rule == "slope" else costs[:, :, -1] + slope * model["left"]
