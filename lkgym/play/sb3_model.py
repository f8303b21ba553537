"""A user's own Stable-Baselines3 model as an agent."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
from gymnasium import ActionWrapper, ObservationWrapper, spaces
lazy import torch
lazy from stable_baselines3.common.base_class import BaseAlgorithm
lazy from stable_baselines3.common.vec_env import VecNormalize

from lkgym.core.agent import Agent
from lkgym.env.actions import ACTIONS
from lkgym.env.observers import OBSERVERS, centred_form, form_of
from lkgym.env.wrappers import CentredObservation
from lkgym.errors import InputError
from lkgym.play.card import Card
lazy from lkgym.learning.sb3.policy import MemberScores

_FORMS = {"Discrete": "select", "MultiDiscrete": "ladder", "Box": "weights"}


@runtime_checkable
class StableBaselinesModel(Protocol):
    def get_vec_normalize_env(self) -> Any: ...


class SB3Model(Agent):
    """A snapshot of a Stable-Baselines3 model's policy, as an agent.

    Args:
        model: The trained model, such as a `PPO`.
        normaliser: The `VecNormalize` that it was trained with. The default is the model's own, if any.
        deterministic: Whether it takes the likeliest action, or samples one.
        action: Its action form, for a loaded model that sets as many parameters as there are members.
    """

    def __init__(
        self,
        model: BaseAlgorithm,
        normaliser: VecNormalize | None = None,
        deterministic: bool = True,
        action: str | None = None,
    ) -> None:
        self.policy, self.deterministic = _snapshot(model.policy), deterministic
        form = form_of(model.observation_space, _members(model.action_space))
        is_centred = np.min(getattr(model.observation_space, "low", 0)) < 0
        self.observation_form: str = form.name if form else "compact" if is_centred else "plain"
        usual = _FORMS.get(type(model.action_space).__name__, "select")
        self.action = action or ("parameters" if usual == "weights" and not form else usual)
        normaliser = model.get_vec_normalize_env() if normaliser is None else normaliser
        if normaliser is not None and not hasattr(normaliser, "normalize_obs"):
            raise InputError(f"The normaliser must be a VecNormalize, not {normaliser!r}.")
        self.scaling = None
        if normaliser is not None and normaliser.norm_obs:
            moments: Any = normaliser.obs_rms
            self.scaling = moments.mean.copy(), np.sqrt(moments.var + normaliser.epsilon), normaliser.clip_obs
        self.treats_members_alike = not self.scaling and any(
            isinstance(part, MemberScores) for part in self.policy.modules()
        )
        self.card: Card | None = None
        self._remember_training(model.get_env(), type(model).__name__)

    def weights(self) -> tuple[Any, ...]:
        """All that decides how it plays, without the optimiser's state."""
        kinds = [type(module) for module in self.policy.modules()]
        return kinds, dict(self.policy.state_dict()), self.scaling, self.deterministic

    def _remember_training(self, env: Any, label: str) -> None:
        """A model that still has its environment is checked like a saved one."""
        if env is None or getattr(env.unwrapped, "closed", False) or not env.has_attr("member_names"):
            return
        # Only the outermost of these matters, since CentredObservation ignores what lies inside it.
        changes = env.get_attr("observation") if any(env.env_is_wrapped(ObservationWrapper)) else []
        is_centred = {type(change.__self__) for change in changes} == {CentredObservation}
        if any(env.env_is_wrapped(ActionWrapper)) or (changes and not is_centred):
            raise InputError(
                "The model was trained under a Gymnasium wrapper that changes observations or actions, and "
                "agents play without wrappers. Use VecNormalize or CentredObservation, or give a function "
                "that makes the same change around model.predict."
            )
        problem, settings = env.get_attr("problem", 0)[0], env.get_attr("settings", 0)[0]
        instances = {one.digest: one for each in env.get_attr("instances") for one in each}
        if is_centred:
            settings = replace(settings, observation=centred_form(settings.sharing))
        self.action, self.observation_form = settings.action, settings.observation
        self.card = Card.of(label, self, {}, problem, settings, list(instances.values()))

    def __deepcopy__(self, memo: Any) -> SB3Model:
        return copy.copy(self)  # playing changes no weight

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        seen = OBSERVERS[self.observation_form].space(members)
        shape, space = seen.shape, self.policy.action_space
        if self.action != "parameters":  # whose number the environment checks
            space = ACTIONS[self.action](len(members), 1).space()
        if self.treats_members_alike:  # so its weights suit any number of them
            self.policy = copy.copy(self.policy)
            self.policy.observation_space, self.policy.action_space = seen, space
        if self.policy.observation_space.shape != shape or self.policy.action_space != space:
            raise InputError(
                f"The model takes observations of shape {self.policy.observation_space.shape} and acts in "
                f"{self.policy.action_space}, but these {len(members)} members make that {shape} and {space}."
            )
        self._state = None  # of a recurrent policy

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> Any:
        if self.scaling:
            mean, spread, limit = self.scaling
            observation = np.clip((observation - mean) / spread, -limit, limit).astype(np.float32)
        with torch.random.fork_rng(devices=[], enabled=not self.deterministic):
            if not self.deterministic:  # SB3 samples from torch's global stream
                torch.default_generator.manual_seed(int(self.rng.integers(2**63)))
            first = np.array([info["step"] == 0])
            action, self._state = self.policy.predict(observation, self._state, first, self.deterministic)
        return action


def _members(actions: Any) -> int:
    """As many as the space has, unless it sets parameters."""
    if isinstance(actions, spaces.MultiDiscrete):
        return int(actions.nvec[0])
    return int(actions.n) if isinstance(actions, spaces.Discrete) else spaces.flatdim(actions)


def _snapshot(policy: Any) -> Any:
    """A copy on the CPU. The last action distribution is left behind, since torch cannot copy its graph."""
    last = [getattr(getattr(part, "action_dist", None), "distribution", None) for part in policy.modules()]
    return copy.deepcopy(policy, {id(distribution): None for distribution in last}).cpu()
