"""Choosing among a training's networks on held-out instances, and its learning curve."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lkgym.agents.curve import MEASURE, log_gaps
from lkgym.agents.sb3 import moves
from lkgym.agents.sb3.network import Network
from lkgym.core.agent import EnvPool, Training

FINALISTS, FINAL_SEEDS = 3, 2


def split(count: int, held_out: float, rng: np.random.Generator) -> tuple[list[int], list[int]]:
    """The indices of the instances to learn on, and of those to choose on."""
    order = rng.permutation(count).tolist()
    size = min(max(round(held_out * count), 1), count - 1) if held_out else 0
    return order[size:], sorted(order[:size])


def returns_of(
    pool: EnvPool, network: Network, instances: Sequence[int], seeds: Sequence[int]
) -> list[float]:
    return pool.map(moves.play, [(network, instance, seed) for seed in seeds for instance in instances])


def finalists(checks: Sequence[dict[str, Any]], may_sample: bool) -> list[Network]:
    """The last network, which has seen most, and those that did best at their check."""
    ranked = sorted(checks[:-1], key=lambda check: (-np.mean(check["returns"]), -check["episodes"]))
    networks = [Network.from_json(check["network"]) for check in [checks[-1], *ranked][:FINALISTS]]
    return networks + [replace(networks[0], head="sampled")] * may_sample


def choose(
    pool: EnvPool, networks: Sequence[Network], instances: Sequence[int], advance: Callable[[], None]
) -> Network:
    """On new seeds, since a check's winner was partly lucky. The first wins a tie."""
    means = []
    for network in networks:
        means.append(np.mean(returns_of(pool, network, instances, range(1, 1 + FINAL_SEEDS))))
        advance()
    return networks[int(np.argmax(means))]


def log_curve(
    training: Training, played: Sequence[Sequence[float]], checks: Sequence[dict[str, Any]]
) -> None:
    """`played` has each training episode's instance and return."""
    log_gaps(training, *np.array(played).T)
    for check in checks:
        gap = np.max([each["returns"] for each in checks], axis=0) - check["returns"]
        training.log(check["episodes"], 100 * gap.mean(), MEASURE, "held out")
