"""The training loop: rounds of episodes, from coarse plans to fine ones, with a checkpoint after each."""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common import logger
from stable_baselines3.common.utils import set_random_seed

from lkgym.agents.sb3 import algorithms, moves, selection
from lkgym.agents.sb3.network import Network
from lkgym.agents.sb3.plan import Plan
from lkgym.agents.sb3.rounds import Rounds
from lkgym.agents.sb3.scaling import usual_limits
from lkgym.core.agent import EnvPool, Training
from lkgym.errors import InputError, LkgymError
from lkgym.hashing import stream_seed

CHECKPOINT_VERSION = 1


def train(plan: Plan, training: Training) -> Network:
    budget = plan.budget or training.budget
    with _own_globals(), training.env_pool(plan.parallel, budget=budget) as pool:
        with closing(_logger(plan.tensorboard)) as board:
            run = _Run(plan, training, pool, board)
            run.learn()
        return run.choice()


class _Run:
    def __init__(self, plan: Plan, training: Training, pool: EnvPool, board: logger.Logger) -> None:
        self.plan, self.training, self.pool, self.board = plan, training, pool, board
        self.stages = plan.decisions_by_round(pool.env.settings.slices)
        self.seen, self.held_out = selection.split(training.instance_count, plan.held_out, self._rng("split"))
        self.file = training.checkpoints / "state.pt"
        self.state = _read(self.file)  # the model's, the limits, the episodes played and the checks

    def learn(self) -> None:
        size, total, model = self.plan.parallel, len(self.stages), None
        first = len(self.state["played"]) // size
        due = {ceil(total * (check + 1) / self.plan.checks) for check in range(self.plan.checks)}
        with self.training.progress(f"Training {self.plan.algorithm}", total * size, first * size) as advance:
            for index, decisions in list(enumerate(self.stages))[first:]:
                same_stage = index > 0 and self.stages[index - 1] == decisions
                if model is None or not same_stage:
                    model = self._model(decisions, same_stage)
                self._round(model, index, advance)
                if index + 1 in due:
                    self._check(algorithms.network_of(model))
                self.board.dump(len(self.state["played"]))
                self.state["model"] = algorithms.state_of(model)
                _write(self.file, self.state)

    def choice(self) -> Network:
        checks = self.state["checks"]
        selection.log_curve(self.training, self.state["played"], checks if self.held_out else [])
        if not self.held_out:
            return Network.from_json(checks[-1]["network"])
        networks = selection.finalists(checks, self.plan.algorithm in ("ppo", "a2c"))
        with self.training.progress("Choosing on held-out instances", len(networks)) as advance:
            return selection.choose(self.pool, networks, self.held_out, advance)

    def _model(self, decisions: int, same_stage: bool) -> Any:
        set_random_seed(self._seed("weights"))
        plan = self.plan
        rounds = Rounds(self.pool, decisions, self._limits())
        model = algorithms.build(plan.algorithm, rounds, plan.hidden, plan.options)
        algorithms.network_of(model)  # one that cannot be saved is refused before it is trained
        model.set_logger(self.board)
        if self.state["model"]:
            algorithms.restore(model, self.state["model"], same_stage)
        return model

    def _limits(self) -> np.ndarray:
        if "limits" not in self.state:
            seen = self.pool.map(moves.survey, [self._start(group) for group in range(self.plan.parallel)])
            self.state["limits"] = usual_limits(np.concatenate(seen)).tolist()
        return np.array(self.state["limits"])

    def _round(self, model: Any, index: int, advance: Callable[[], None]) -> None:
        """All its randomness comes from its number, so a resumed training goes exactly as an unbroken one."""
        rounds, groups = model.get_env(), self.plan.parallel // self.plan.rivals
        rounds.plan = [self._start(index * groups + group) for group in range(groups)]
        set_random_seed(self._seed(f"round/{index}"))
        try:
            algorithms.learn_round(model, rounds, index / len(self.stages))
        except LkgymError:
            raise
        except (ValueError, TypeError, UnboundLocalError) as error:  # how SB3 meets NaN or a bad option
            cause = str(error).partition("\n")[0][:200]
            advice = "Check the options, or lower options.learning_rate."
            raise LkgymError(f"Training failed: {cause} {advice}") from error
        for place, value in enumerate(rounds.returns.tolist()):
            self.state["played"].append([rounds.plan[place // self.plan.rivals][0], value])
            advance()
        self.board.record("rollout/ep_rew_mean", rounds.returns.mean())
        self.board.record("rollout/decisions", rounds.decisions)

    def _start(self, group: int) -> tuple[int, int]:
        """Every instance has its turn before any has another."""
        lap, place = divmod(group, len(self.seen))
        return int(self._rng(f"lap/{lap}").permutation(self.seen)[place]), self._seed(f"group/{group}")

    def _check(self, network: Network) -> None:
        if not all(np.isfinite(weights).all() for weights, _ in network.layers):
            raise LkgymError("Training diverged. Lower options.learning_rate.")
        returns = selection.returns_of(self.pool, network, self.held_out, [0])
        check = {"episodes": len(self.state["played"]), "network": network.to_json(), "returns": returns}
        self.state["checks"].append(check)
        if returns:
            self.board.record("held_out/ep_rew_mean", np.mean(returns))

    def _seed(self, name: str) -> int:
        return stream_seed("sb3", self.plan.seed, name) % 2**32

    def _rng(self, name: str) -> np.random.Generator:
        return np.random.default_rng(self._seed(name))


def _read(file: Path) -> dict[str, Any]:
    if not file.exists():
        return {"version": CHECKPOINT_VERSION, "model": None, "played": [], "checks": []}
    try:
        state = torch.load(file, weights_only=True)  # which builds tensors and plain values, and nothing else
        if state["version"] == CHECKPOINT_VERSION:
            return state
    except pickle.UnpicklingError, RuntimeError, EOFError, KeyError, TypeError, OSError:
        pass
    raise InputError(f"{file} is not a checkpoint that this lkgym reads. Delete it to train afresh.")


def _write(file: Path, state: dict[str, Any]) -> None:
    partial = file.with_suffix(".partial")
    try:
        torch.save(state, partial)
        partial.replace(file)
    except (OSError, RuntimeError) as error:
        raise LkgymError(f"Cannot write {file}: {error}") from None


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
