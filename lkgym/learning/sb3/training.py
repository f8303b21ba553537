"""How an SB3 agent trains: from few decisions an episode to many, with checks on held-out instances."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from math import ceil
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from stable_baselines3.common import logger
from stable_baselines3.common.utils import set_random_seed

from lkgym.core.agent import EnvPool, Training
from lkgym.env.control import ControlEnv
from lkgym.env.observers import centred_form
from lkgym.env.rewards import NORMALISED
from lkgym.errors import InputError, LkgymError
from lkgym.hashing import stream_seed
from lkgym.learning import episodes
from lkgym.learning.agent import NetworkAgent
from lkgym.learning.network import Network
from lkgym.learning.rounds import MEASURE, Played, State, log_curve, log_means, run_rounds
from lkgym.learning.sb3 import algorithms
from lkgym.learning.sb3.groups import Groups
from lkgym.learning.sb3.hyperparameters import Hyperparameters

FINALISTS = 3
RETURN = "return, in standard deviations of random play"
_EPISODES_A_SEED = 1000  # a longer training chooses its model on more seeds


def train(training: Training, arguments: Mapping[str, Any]) -> Network:
    """The plain observation gives way to a centred one."""
    own = cast(ControlEnv, training.make_env()).settings
    hyper = Hyperparameters.for_task(arguments, own)
    form = centred_form(own.sharing) if own.observation == "plain" else own.observation
    with (
        _own_globals(),
        closing(_logger(hyper.tensorboard)) as board,
        training.env_pool(hyper.parallel, budget=hyper.budget or own.budget, observation=form) as pool,
    ):
        hyper = replace(hyper, action=pool.env.settings.action)  # which refuses a form that it cannot speak
        run = _Run(training, hyper, pool, board)
        state = run_rounds(training, len(run.stages), hyper.parallel, run.play_round)
        instances, returns = zip(*state["played"], strict=True)
        if run.is_normalised:
            log_means(training, np.array(returns), RETURN)
        else:
            log_curve(training, instances, np.array(returns))
        return run.choose(state["checks"])


def split(count: int, held_out: float, seed: int) -> tuple[list[int], list[int]]:
    """The indices of the instances to learn on, and of those to choose on."""
    order = np.random.default_rng(seed).permutation(count).tolist()
    size = min(max(round(held_out * count), 1), count - 1) if held_out else 0
    return order[size:], sorted(order[:size])


class _Run:
    def __init__(
        self, training: Training, hyper: Hyperparameters, pool: EnvPool, board: logger.Logger
    ) -> None:
        self.training, self.hyper, self.pool, self.board = training, hyper, pool, board
        self.stages = hyper.decisions_by_round(pool.env.settings.slices)
        self.checked = {ceil(len(self.stages) * (check + 1) / hyper.checks) for check in range(hyper.checks)}
        self.seen, self.held_out = split(training.instance_count, hyper.held_out, self._seed("split"))
        self.is_normalised = pool.env.settings.reward == NORMALISED
        self.env: Groups | None = None

    def play_round(self, index: int, state: State) -> Played:
        if self.env is None or self.env.decisions != self.stages[index]:
            self.env, self.model = self._stage(index, state)
        env, groups = self.env, self.hyper.parallel // self.hyper.rivals
        env.starts = [self._start(index * groups + group) for group in range(groups)]
        try:
            algorithms.learn_round(self.model, env, index / len(self.stages), self._seed(f"round/{index}"))
        except LkgymError:
            raise
        except (ValueError, TypeError, UnboundLocalError) as error:  # how SB3 meets NaN or a bad option
            cause = str(error).partition("\n")[0][:200]
            advice = "Check the options, or lower options.learning_rate."
            raise LkgymError(f"Training failed: {cause} {advice}") from error
        done = (index + 1) * self.hyper.parallel
        if index + 1 in self.checked:
            state.setdefault("checks", []).append(self._check(algorithms.network_of(self.model, env), done))
        self.board.record("rollout/ep_rew_mean", env.returns.mean())
        self.board.record("rollout/decisions", env.decisions)
        self.board.dump(done)
        state["model"] = algorithms.state_of(self.model)
        return [(env.starts[place // self.hyper.rivals][0], one) for place, one in enumerate(env.returns)]

    def choose(self, checks: Sequence[State]) -> Network:
        """The last network, which has seen most, meets those that did best at their check.

        They play new seeds, since a check's winner was partly lucky. The first wins a tie.
        """
        if not self.held_out:
            return Network.from_dict(checks[-1]["network"])
        best = np.max([check["returns"] for check in checks], axis=0)
        for check in checks:
            mean, gap = np.mean(check["returns"]), 100 * np.mean(best - check["returns"])
            value, measure = (mean, RETURN) if self.is_normalised else (gap, MEASURE)
            self.training.log(check["episodes"], value, measure, "held out")
        ranked = sorted(checks[:-1], key=lambda check: (-np.mean(check["returns"]), -check["episodes"]))
        networks = [Network.from_dict(check["network"]) for check in [checks[-1], *ranked][:FINALISTS]]
        if self.hyper.algorithm in ("ppo", "a2c") and self.hyper.action == "select":
            networks.append(replace(networks[0], head="sampled"))
        if len(networks) == 1:
            return networks[0]
        means, seeds = [], range(1000, 1000 + max(self.hyper.episodes // _EPISODES_A_SEED, 2))
        with self.training.progress("Choosing on held-out instances", len(networks)) as advance:
            for network in networks:
                means.append(np.mean(self._returns(network, seeds)))
                advance()
        return networks[int(np.argmax(means))]

    def _stage(self, index: int, state: State) -> tuple[Groups, algorithms.Model]:
        hyper, decisions = self.hyper, self.stages[index]
        env = Groups(self.pool, decisions)
        set_random_seed(self._seed("weights"))
        model = algorithms.build(hyper.algorithm, env, hyper.hidden, hyper.options, hyper.anneal)
        algorithms.network_of(model, env)  # one that cannot be saved is refused before it is trained
        model.set_logger(self.board)
        if index:
            algorithms.restore(model, state["model"], self.stages[index - 1] == decisions)
        return env, model

    def _start(self, group: int) -> tuple[int, int]:
        """Every instance has its turn before any has another."""
        lap, place = divmod(group, len(self.seen))
        order = np.random.default_rng(self._seed(f"lap/{lap}")).permutation(self.seen)
        return int(order[place]), self._seed(f"group/{group}")

    def _check(self, network: Network, done: int) -> State:
        if not all(np.isfinite(weights).all() for weights, _ in network.layers):
            raise LkgymError("Training diverged. Lower options.learning_rate.")
        if returns := self._returns(network, range(max(self.hyper.episodes // _EPISODES_A_SEED // 4, 1))):
            self.board.record("held_out/ep_rew_mean", np.mean(returns))
        return {"episodes": done, "network": asdict(network), "returns": returns}

    def _returns(self, network: Network, seeds: Sequence[int]) -> list[float]:
        agent = NetworkAgent()
        agent.use(network)
        return self.pool.map(episodes.play, [(agent, one, seed) for seed in seeds for one in self.held_out])

    def _seed(self, name: str) -> int:
        return stream_seed("sb3", self.hyper.seed, name) % 2**32


def _logger(folder: str | None) -> logger.Logger:
    if folder is None:
        return logger.Logger(None, [])
    if logger.SummaryWriter is None:
        raise InputError("The option tensorboard needs TensorBoard. Install it with: pip install tensorboard")
    return logger.Logger(None, [logger.TensorBoardOutputFormat(str(Path(folder).expanduser()))])


@contextmanager
def _own_globals() -> Iterator[None]:
    """SB3 draws from the global random streams. The solvers need the cores more than a small network does."""
    threads, python, numpy = torch.get_num_threads(), random.getstate(), np.random.get_state()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
        random.setstate(python)
        np.random.set_state(numpy)
