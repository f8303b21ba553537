"""How `learned` and `schedule` train: play randomised episodes, refit the network to all, trust it more."""

from itertools import batched, pairwise
from typing import NamedTuple

import numpy as np

from lkgym.core.agent import Training
from lkgym.core.ratios import relative_error
from lkgym.env.control import ControlEnv
from lkgym.learning.advantage import advantages, spreads
from lkgym.learning.episodes import hold
from lkgym.learning.network import Network, span
from lkgym.learning.regression import Decisions, fit, initial_parameters
from lkgym.learning.rounds import Played, State, log_curve, run_rounds

GROUP, ROUNDS = 6, 10
BETA = 5.0  # the inverse temperature of the last round
_EPSILON = 0.08
_CUTS = 1.5, 3.0  # the mean number in an episode, in the first round and in the last
_FIRST_SEED = 2_000_000  # of episodes; far from those of evaluations and of references


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


class Trial(NamedTuple):
    costs: list[float]  # the best cost before each slice, and at the end
    decisions: dict[int, tuple]  # by first slice: the first five fields of `Decisions`


def explore(
    env: ControlEnv, instance: int, seed: int, network: Network, beta: float, cuts: float, stream: int
) -> Trial:
    """Cut the budget at random. Draw each stretch's member from π = (1 − ε) softmax(β scores) + ε / members.

    One slice changes the result by far less than luck does, and a population pays off only if it is kept
    going. So a decision has to last to be worth measuring.
    """
    rng, slices = np.random.default_rng(stream), env.settings.slices
    density = 1 / (np.arange(1, slices) / slices + 0.1)  # an early cut leaves more to decide
    inner = np.flatnonzero(rng.random(slices - 1) * density.sum() < cuts * density) + 1
    observation, info = env.reset(seed=seed, options={"instance": instance})
    setup, costs, decisions = observation[0], [info["best_cost"]], {}
    for first, end in pairwise([0, *inner.tolist(), slices]):
        phases = span(first, end, slices)
        scores = network.scores(observation, setup, phases)
        probabilities = (1 - _EPSILON) * softmax(beta * scores) + _EPSILON / len(scores)
        member = int(probabilities.cumsum()[:-1].searchsorted(rng.random()))
        residual = (np.arange(len(scores)) == member) - probabilities
        decisions[first] = observation, setup, phases, (end - first) / slices, residual
        observation, _, ended, reached = hold(env, member, end)
        costs += reached
        if ended:
            break
    return Trial(costs + costs[-1:] * (slices + 1 - len(costs)), decisions)


def rewarded(group: tuple[Trial, ...], index: int) -> list[tuple]:
    """The rows of `Decisions` from a group of that round. One that ties shows nothing."""
    costs = np.array([trial.costs for trial in group], float).T  # [slice, episode]
    if not np.ptp(costs[-1]):
        return []
    spread, mean = spreads(costs[-1]), costs[-1].mean()
    ahead, relative = advantages(-costs, spread), relative_error(mean + spread.item(), mean)
    return [
        (*decision, ahead[first, episode].clip(-3, 3), ahead[-1, episode], relative, index)
        for episode, trial in enumerate(group)
        for first, decision in trial.decisions.items()
    ]


def train(training: Training, episodes: int, hidden: int, seed: int) -> Network:
    initial = initial_parameters(len(training.members), hidden, np.random.default_rng(seed))
    groups = max(episodes // (GROUP * ROUNDS), 1)
    # Each instance has its turn, in an order that mixes any kinds and sizes that a set lists in runs.
    order = np.random.default_rng(seed).permutation(training.instance_count).tolist()

    def play_round(index: int, state: State) -> Played:
        rng, progress = np.random.default_rng([seed, index]), index / (ROUNDS - 1)
        network = fit(initial, state.setdefault("decisions", []))
        policy = network, BETA * progress, _CUTS[0] + progress * (_CUTS[1] - _CUTS[0])
        asked = []
        for turn in range(index * groups, (index + 1) * groups):
            start = order[turn % len(order)], _FIRST_SEED + int(rng.integers(2**40))
            asked += [(*start, *policy, int(rng.integers(2**63))) for _ in range(GROUP)]
        trials = pool.map(explore, asked)
        if rows := [row for group in batched(trials, GROUP, strict=True) for row in rewarded(group, index)]:
            state["decisions"].append(Decisions(*map(np.array, zip(*rows, strict=True))))
        return [(one[0], float(trial.costs[-1])) for one, trial in zip(asked, trials, strict=True)]

    with training.env_pool(
        GROUP * training.workers, action="select", observation="plain", reward="improvement"
    ) as pool:
        state = run_rounds(training, ROUNDS, groups * GROUP, play_round)
    instances, costs = zip(*state["played"], strict=True)
    _, first, which = np.unique(instances, return_index=True, return_inverse=True)
    log_curve(training, instances, -relative_error(np.array(costs), np.array(costs)[first][which]))
    return fit(initial, state["decisions"])
