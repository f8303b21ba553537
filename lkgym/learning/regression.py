"""Fitting a network's scores to the advantages of randomly drawn members, by least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize
lazy from threadpoolctl import threadpool_limits

from lkgym.env.observation import GLOBAL_FIELDS, MEMBER_FIELDS
from lkgym.learning.network import PHASES, Network, member_features
from lkgym.learning.scaling import Scaling

_FEATURES = len(GLOBAL_FIELDS) + 1 + len(MEMBER_FIELDS)
_DECAY = 10.0  # λ, against a sum of squares in which a typical decision counts 1
# [phase, feature]: the whole budget, its halves, quarters and eighths. So near phases share what they learn.
_NESTED = np.hstack([np.eye(n, dtype=np.float32).repeat(PHASES // n, axis=0) for n in (1, 2, 4, PHASES)])

type Parameters = dict[str, np.ndarray]


class Decisions(NamedTuple):
    """Every field has a row for each stretch that a member was drawn for."""

    observations: np.ndarray
    setups: np.ndarray
    spans: np.ndarray
    lengths: np.ndarray  # shares of the budget
    residuals: np.ndarray  # [decision, member]: 1 for the one drawn, less the probability that each had
    leads: np.ndarray  # the episode's advantage when it decided
    advantages: np.ndarray  # and when it ended
    spreads: np.ndarray  # of its group's final costs, relative to their mean
    rounds: np.ndarray


def initial_parameters(members: int, hidden: int, rng: np.random.Generator) -> Parameters:
    """They score all members 0. Without hidden units the network is a table of phases."""
    return {
        "input": np.vstack([rng.normal(0, 0.3, (_FEATURES, hidden)), np.zeros((members, hidden))]),
        "bias": np.zeros((members, hidden)),
        "common": np.zeros(hidden),  # the part of the output weights that all members share
        "output": np.zeros((members, hidden)),
        "phases": np.zeros((_NESTED.shape[1], members)),
    }


def network_of(parameters: Parameters, scaling: Scaling) -> Network:
    output = (parameters["common"] + parameters["output"])[:, :, None]
    layers = [(parameters["input"], parameters["bias"]), (output, np.zeros(1, output.dtype))]
    return Network(scaling, layers, phases=_NESTED @ parameters["phases"])


def gradient(
    parameters: Parameters, inputs: np.ndarray, spans: np.ndarray, hidden: np.ndarray, slopes: np.ndarray
) -> Parameters:
    """Of the sum of slopes × scores."""
    output = np.einsum("cm,cmu->mu", slopes, hidden)
    inner = slopes[:, :, None] * (parameters["common"] + parameters["output"]) * (1 - hidden * hidden)
    return {
        "input": np.tensordot(inputs, inner, ([0, 1], [0, 1])),
        "bias": inner.sum(axis=0),
        "common": output.sum(axis=0),
        "output": output,
        "phases": _NESTED.T @ (spans.T @ slopes),
    }


def fit(initial: Parameters, rounds: Sequence[Sequence[np.ndarray]]) -> Network:
    """Minimise Σ w (√length (q_a − Σ π_m q_m) − A)² + λ |θ|² over the `Decisions` of all rounds.

    q are the scores, a is the member drawn with the probabilities π, and A is the advantage. The draw was
    random, so the bracket has no part in how good the state was already. Under the root, a longer stretch
    matters more, but with diminishing returns.
    """
    if not rounds:
        return network_of(initial, Scaling.measured(np.zeros((1, _FEATURES))))
    seen = Decisions(*map(np.concatenate, zip(*rounds, strict=True)))
    begun = seen.observations[:, len(GLOBAL_FIELDS) :].any(axis=1)  # blank ones would swamp the spreads
    scaling = Scaling.measured(member_features(seen.observations, seen.setups)[begun | (not begun.any())])
    inputs = network_of(initial, scaling).inputs(seen.observations, seen.setups).astype(np.float32)
    spans, factors = seen.spans.astype(np.float32), np.sqrt(seen.lengths)[:, None] * seen.residuals
    # Later rounds are nearer to the final policy, and instances with a wider spread matter more to the mean.
    importance = (1 + seen.rounds) * np.sqrt(seen.spreads / np.median(seen.spreads)).clip(1 / 3, 3)
    importance, targets = importance / importance.mean(), _less_the_lead(seen)
    ends = np.cumsum([array.size for array in initial.values()])

    def unpacked(vector: np.ndarray) -> Parameters:
        pieces = zip(initial.items(), np.split(vector, ends[:-1]), strict=True)
        return {name: piece.reshape(like.shape) for (name, like), piece in pieces}

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = unpacked(vector.astype(np.float32))
        scores, hidden = network_of(parameters, scaling).forward(inputs, spans)
        errors = (scores * factors).sum(axis=1) - targets
        slopes = ((importance * errors)[:, None] * factors).astype(np.float32)
        flat = np.concatenate([*gradient(parameters, inputs, spans, hidden, slopes).values()], axis=None)
        return (importance @ errors**2 + _DECAY * vector @ vector) / 2, flat + _DECAY * vector

    start = np.concatenate([*initial.values()], axis=None)
    with threadpool_limits(1):  # more threads only spin on such small matrices
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return network_of(unpacked(found.x.round(5)), scaling)


def _less_the_lead(seen: Decisions) -> np.ndarray:
    """Luck before a decision is not its merit. Take out what the lead explains, phase by phase."""
    phases, targets = (seen.spans > 0).argmax(axis=1), seen.advantages.copy()
    for chosen in (phases == phase for phase in range(PHASES)):
        leads = seen.leads[chosen]
        targets[chosen] -= leads * (leads @ targets[chosen]) / (leads @ leads + 1)
    return targets
