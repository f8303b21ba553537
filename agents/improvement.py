"""Offline learning by rounds: run randomised trials, refit the scores to all of them, and trust them more."""

from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
lazy from scipy.optimize import minimize
lazy from threadpoolctl import threadpool_limits

from lkgym.agents.curve import log_gaps
from lkgym.agents.network import Network, backward, forward
from lkgym.agents.trials import Choices, Explorer, compare_group
from lkgym.core.agent import Training
from lkgym.core.ratios import relative_error
from lkgym.errors import InputError

GROUP = 6  # episodes on one instance and seed
ROUNDS = 10
SHARPNESS = 5.0  # of the last round's draws
_FIRST_SEED = 2_000_000  # of episodes; far from those of evaluations and of references
_CUTS = 1.5, 3.0  # the mean number in an episode, in the first round and in the last
_DECAY = 10.0  # of the weights, against a sum of squares in which a typical choice counts 1


def improve(training: Training, episodes: int, hidden: int, seed: int) -> Network:
    blank = Network.blank(len(training.members), hidden, np.random.default_rng(seed))
    groups = max(episodes // (GROUP * ROUNDS), 1)
    slices = training.make_env().unwrapped.settings.slices  # type: ignore[attr-defined]
    network, parts, played = blank, [], []
    with training.progress("Training rounds", ROUNDS) as advance:
        for number in range(ROUNDS):
            file = training.checkpoints / f"round-{number}.npz"
            if not file.exists():
                _save(file, _play_round(training, network, slices, groups, number, seed))
            arrays = _load(file)
            played.append(arrays.pop("played"))
            if arrays:
                parts.append(Choices(**arrays))
                network = fit(blank, Choices.joined(parts))
            advance()
    instances, costs = np.concatenate(played).T
    _, first, which = np.unique(instances, return_index=True, return_inverse=True)
    log_gaps(training, instances, -relative_error(costs, costs[first][which]))
    return network


def _play_round(
    training: Training, network: Network, slices: int, groups: int, number: int, seed: int
) -> dict[str, np.ndarray]:
    rng, progress = np.random.default_rng([seed, number]), number / (ROUNDS - 1)
    sharpness, cuts = SHARPNESS * progress, _CUTS[0] + progress * (_CUTS[1] - _CUTS[0])
    # Each instance has its turn, in an order that mixes any kinds and sizes that a set lists in runs.
    order = np.random.default_rng(seed).permutation(training.instance_count)
    episodes = []
    for turn in range(number * groups, (number + 1) * groups):
        case = int(order[turn % len(order)]), _FIRST_SEED + int(rng.integers(2**40))
        episodes += [
            (Explorer(network, sharpness, cuts, int(rng.integers(2**63))), *case) for _ in range(GROUP)
        ]
    rollouts = training.play(episodes)
    explorers = [explorer for explorer, _, _ in episodes]
    compared = [
        compare_group(explorers[first : first + GROUP], rollouts[first : first + GROUP], slices, number)
        for first in range(0, len(episodes), GROUP)
    ]
    parts = [part for part in compared if part]
    played = [(index, rollout.cost) for (_, index, _), rollout in zip(episodes, rollouts, strict=True)]
    return {"played": np.array(played), **(vars(Choices.joined(parts)) if parts else {})}


def _save(file: Path, arrays: dict[str, np.ndarray]) -> None:
    partial = file.with_suffix(".partial.npz")
    np.savez(partial, **arrays)  # type: ignore[arg-type]
    partial.replace(file)


def _load(file: Path) -> dict[str, np.ndarray]:
    try:
        with file.open("rb") as opened, np.load(opened) as saved:
            return dict(saved)
    except BadZipFile, ValueError, EOFError:
        raise InputError(f"{file} is damaged. Delete it, and that round is played again.") from None


def fit(blank: Network, choices: Choices, decay: float = _DECAY) -> Network:
    """Least squares of gain ≈ the drawn member's score less the mean score under the chances that it had.

    The draw was random, so that difference has no part in how good the state was already.
    """
    network = blank.scaled_to(choices.inputs)
    prepared = tuple(part.astype(np.float32) for part in network.prepared(choices.inputs))
    # Later rounds are nearer to the final policy, and instances with a wider spread matter more to the mean.
    importance = (1 + choices.rounds) * np.sqrt(choices.spreads / np.median(choices.spreads)).clip(1 / 3, 3)
    importance, gains = importance / importance.mean(), choices.unexplained_gains()
    ends = np.cumsum([array.size for array in blank.weights.values()])

    def unpacked(vector: np.ndarray) -> dict[str, np.ndarray]:
        pieces = zip(blank.weights.items(), np.split(vector, ends[:-1]), strict=True)
        return {name: piece.reshape(like.shape) for (name, like), piece in pieces}

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        weights = unpacked(vector.astype(np.float32))
        scores, hidden = forward(weights, prepared)
        misses = (scores * choices.surprises).sum(axis=1) - gains
        slopes = ((importance * misses)[:, None] * choices.surprises).astype(np.float32)
        gradient = backward(weights, prepared, hidden, slopes)
        flat = np.concatenate([gradient[name].ravel() for name in weights])
        return (importance @ misses**2 + decay * vector @ vector) / 2, flat + decay * vector

    start = np.concatenate([array.ravel() for array in blank.weights.values()])
    with threadpool_limits(1):  # more threads only spin on such small matrices
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return replace(network, weights=unpacked(found.x.round(5)))
