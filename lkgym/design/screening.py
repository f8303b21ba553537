"""Screening (section 3.1): which parameters matter, from a replicated 2^k factorial."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import stats

from lkgym.core.parameters import Parameter, Space
from lkgym.design.lab import Lab
from lkgym.design.regression import Fit, contrasts, regress_blocked
from lkgym.design.space import Configuration, around, centre, grid, levels, only, ordered, varying


@dataclass(frozen=True)
class Screening:
    fit: Fit
    runs: int
    important: list[str]  # the largest effect first
    space: Space  # what is left to explore
    middles: list[str]  # the unimportant parameters that were fixed in the middle
    flat: bool  # no block told any two configurations apart
    kept: float = 1.0  # the share of an important parameter's range that is left


def factorial_terms(space: Space, runs: Sequence[Configuration]) -> dict[str, np.ndarray]:
    """The main effects and all interactions. A parameter with more than two choices takes them all."""
    main = {}
    for name in varying(space):
        values = levels(space[name], 2)
        main[name] = contrasts(len(values))[[values.index(run[name]) for run in runs]]
    return {
        " × ".join(names): reduce(_crossed, (main[name] for name in names))
        for order in range(1, len(main) + 1)
        for names in itertools.combinations(main, order)
    }


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def screen(lab: Lab, space: Space, replicates: int, significance: float) -> Screening:
    corners, blocks = grid(space, 2), lab.fresh_blocks(replicates)
    with lab.phase("Screening", len(corners) * replicates):
        responses = lab.responses(corners, blocks)
    fit = regress_blocked(factorial_terms(space, corners), responses)
    means = {}  # for each parameter, at each of its levels
    for name in varying(space):
        values = fit.terms[name].coefficients
        means[name] = contrasts(len(values) + 1) @ values
    important = [name for name in means if fit.terms[name].p <= significance]
    important.sort(key=lambda name: -np.ptp(means[name]))
    if not important:  # there is no ground for narrowing anything
        return Screening(fit, responses.size, [], space, [], not np.ptp(responses, axis=0).any())

    left, kept, axes = dict(space), 1.0 if lab.procedure == 1 else 0.5, ordered(space)
    for name, at_levels in means.items():
        if name not in important:
            left[name] = _best_levels(space[name], at_levels, None)
        elif name not in axes:
            # Categories have no slope to follow: keep those within the least significant difference.
            error = np.sqrt(2 * fit.variance * len(at_levels) / responses.size)
            margin = stats.t.isf(significance / 2, fit.freedom) * error
            left[name] = _best_levels(space[name], at_levels, margin)
        elif kept < 1:
            left[name] = around(axes[name], float(at_levels.argmin()), kept)  # from the better end
    middles = _better_in_the_middle(lab, space, left, blocks, significance)
    left |= {name: only(centre(space)[name]) for name in middles}
    return Screening(fit, responses.size, important, left, middles, False, kept)


def _best_levels(kind: Parameter, means: np.ndarray, margin: float | None) -> Parameter:
    """The best level, then those within the margin of it."""
    order = np.argsort(means.round(9), kind="stable")
    kept = order[:1] if margin is None else order[means[order] <= means.min() + margin + 1e-9]
    return only(*(levels(kind, 2)[index] for index in kept))


def _better_in_the_middle(
    lab: Lab, space: Space, left: Mapping[str, Parameter], blocks: Sequence[int], significance: float
) -> list[str]:
    """Two equally bad ends show no effect. So try the middle of each parameter that is fixed at an end."""
    names = [name for name in ordered(space) if name not in ordered(left)]
    if not names:
        return []
    base = centre(left)
    configurations = [base, *(base | {name: centre(space)[name]} for name in names)]
    with lab.phase("Middles of the fixed parameters", len(configurations) * len(blocks)):
        responses = lab.responses(configurations, blocks)
    fit = regress_blocked(dict(zip(names, np.eye(len(configurations))[1:], strict=True)), responses)
    return [name for name in names if fit.terms[name].p <= significance and fit.terms[name].coefficient < 0]
