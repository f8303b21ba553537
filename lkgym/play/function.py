"""A plain function as an agent."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lkgym.core.agent import Agent
from lkgym.errors import InputError


class FunctionAgent(Agent):
    """Calls `policy(observation, info)`, with `rng` as a third argument if it has one."""

    def __init__(self, policy: Callable[..., Any], **parameters: Any) -> None:
        self.policy, self.parameters = policy, parameters
        try:
            signature = inspect.signature(policy)
            third = list(signature.parameters.values())[2:3]
            unfilled = [p.name for p in third if p.default is p.empty and p.kind == p.POSITIONAL_OR_KEYWORD]
            names = ["rng"] if "rng" in signature.parameters else unfilled
            self._rng_names = [name for name in names if name not in parameters]
            signature.bind(0, 1, **dict.fromkeys(self._rng_names), **parameters)
        except (TypeError, ValueError) as error:
            name = getattr(policy, "__name__", repr(policy))
            raise InputError(
                f"{name} must take (observation, info) or (observation, info, rng): {error}."
            ) from None

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> Any:
        return self.policy(observation, info, **dict.fromkeys(self._rng_names, self.rng), **self.parameters)
