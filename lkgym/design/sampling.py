"""Random configurations from the promising ranges, and the response surface through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from lkgym.core.parameters import Space
from lkgym.design.lab import Lab
from lkgym.design.space import Configuration, coded, latin_hypercube, levels, ordered, varying


@dataclass(frozen=True)
class Sample:
    configurations: list[Configuration]
    responses: np.ndarray  # [configuration, block]


def draw_sample(lab: Lab, ranges: Space, trials: int, replicates: int, rng: np.random.Generator) -> Sample:
    """Where the ranges hold few configurations, each gets more seeds on the same instances."""
    configurations = latin_hypercube(ranges, max(trials // replicates, 2), rng)
    if len(configurations) == 1:
        return Sample(configurations, np.zeros((1, 1)))
    blocks = lab.fresh_blocks(max(trials // len(configurations), 1), replicates)
    with lab.phase("Sampling", len(configurations) * len(blocks)):
        return Sample(configurations, lab.responses(configurations, blocks))


class Surface:
    """A quadratic through the sample's mean responses.

    There may be hardly more configurations than coefficients, so it is a ridge regression,
    with the penalty that best predicts each configuration from the others.
    """

    def __init__(self, ranges: Space, sample: Sample) -> None:
        self._ranges = ranges
        self._model = make_pipeline(PolynomialFeatures(2), RidgeCV(np.logspace(-4, 1, 11)))
        self._model.fit(self._features(sample.configurations), sample.responses.mean(axis=1))

    def predict(self, configurations: Sequence[Configuration]) -> np.ndarray:
        return self._model.predict(self._features(configurations))

    def _features(self, configurations: Sequence[Configuration]) -> np.ndarray:
        axes = ordered(self._ranges)
        choices = [(n, v) for n in varying(self._ranges) if n not in axes for v in levels(self._ranges[n], 2)]
        flags = [[one[name] == value for name, value in choices] for one in configurations]
        return np.hstack([coded(axes, configurations), np.array(flags, float)])
