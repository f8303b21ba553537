"""Prediction (Carchrae and Beck 2005, section 5): try each member alone, then give one all the rest."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lkgym.core.agent import Agent, Training
from lkgym.core.ratios import relative_error
from lkgym.env.rewards import Info
from lkgym.errors import InputError, require_integer, require_number
from lkgym.learning.model_file import read_model, write_model

LOOKS = 120  # in a budget: the paper looks at the cost every 10 s of 1,200

type Model = dict[str, Any]  # members, order, looks and left, and what `train` adds


class Predictor(Agent):
    """`fit` chooses how many looks each member gets, by replaying single runs on the training instances.

    It chooses them for a run that stops at the share `limit` of the budget.
    """

    action = "timed"
    sharing = "none"

    def __init__(self, limit: float = 1.0, seeds: int = 1) -> None:
        self.limit = require_number("limit", limit, 1 / LOOKS, 1)
        self.seeds = require_integer("seeds", seeds, 1, 1000)
        self.model: Model = {}

    @abstractmethod
    def scores(self, costs: np.ndarray, model: Model) -> np.ndarray:
        """From costs [run, member, look], where look 0 is the start, to [run, member]. Least is best."""

    def train(self, costs: np.ndarray, final: np.ndarray) -> Model:
        """What `scores` needs to know, from the costs seen and those that the members would end on."""
        return {}

    def pick(self, costs: np.ndarray, model: Model) -> np.ndarray:
        order = np.array(model["order"])  # best on the training instances first, which settles ties
        return order[self.scores(costs, model)[:, order].argmin(axis=1)]

    def fit(self, training: Training) -> None:
        records = training.run({name: f"single:{name}" for name in training.members}, self.seeds)
        runs = list(zip(*([r for r in records if r.agent == name] for name in training.members), strict=True))
        times = np.arange(LOOKS + 1) * training.budget / LOOKS
        # A member's own looks begin after the construction. The limit counts from the start of the episode.
        seen = [[[r.cost_at(r.trace_time[0] + time) for time in times] for r in run] for run in runs]
        reached = [[[r.cost_at(time) for time in times] for r in run] for run in runs]
        self.learn(training.members, np.array(seen, float), np.array(reached, float))

    def learn(self, members: Sequence[str], seen: np.ndarray, reached: np.ndarray) -> None:
        end = round(self.limit * LOOKS)
        errors = relative_error(reached, reached[:, :, end].min(axis=1)[:, None, None])
        order = errors[:, :, end].mean(axis=0).argsort(kind="stable").tolist()
        candidates = []
        for looks in range(1, max(end // len(members), 1) + 1):
            costs, left = seen[:, :, : looks + 1], max(end - (len(members) - 1) * looks, 0)
            model = {"members": list(members), "order": order, "looks": looks, "left": max(left - looks, 0)}
            model |= self.train(costs, reached[:, :, left])
            candidates.append((errors[np.arange(len(costs)), self.pick(costs, model), left].mean(), model))
        self.model = min(candidates, key=lambda candidate: candidate[0])[1]

    def save(self, folder: Path) -> None:
        write_model(folder, self.model)

    def load(self, folder: Path) -> None:
        self.model = read_model(folder)
        require_integer("The model's looks", self.model["looks"], 1, LOOKS)
        if sorted(self.model["order"]) != list(range(len(self.model["members"]))):
            raise InputError("The model is damaged (its order does not list its members).")

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        if len(self.model.get("members", ())) != len(members):
            raise InputError(
                f"{type(self).__name__} has not been fitted to the members {', '.join(members)}."
            )
        self._costs = np.zeros((1, len(members), self.model["looks"] + 1))

    def act(self, observation: np.ndarray, info: Info) -> dict[str, float]:
        done, member = divmod(info["step"], len(self.members))
        if member == 0:
            self._costs[0, :, done] = info["member_best"]
        if done == self.model["looks"]:
            return {"member": int(self.pick(self._costs, self.model)[0]), "share": 1.0}
        owed = (done + 1) / LOOKS - info["member_time"][member] / self.budget
        return {"member": member, "share": max(owed, 0.0)}
