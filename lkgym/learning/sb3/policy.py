"""Stable-Baselines3 policies that treat members alike: reordering the members reorders their scores."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import nn

from lkgym.env.observers import form_of
from lkgym.errors import InputError

HIDDEN = [32, 32]


class MemberScores(nn.Module):
    """One network scores each member, from the global fields and the member's own.

    Each layer after the first also gets the mean of all the members' units, so that it can compare them.
    """

    def __init__(self, policy: Any, widths: Sequence[int]) -> None:
        super().__init__()
        actions = policy.action_space
        form = isinstance(actions, spaces.Discrete) and form_of(policy.observation_space, int(actions.n))
        if not form or not widths:
            raise InputError(
                f"{type(policy).__name__} needs a hidden layer, and an lkgym task with action='select'."
            )
        self.shared, self.own = len(form.global_fields), len(form.member_fields)
        self.first, self.activation = nn.Linear(self.shared + self.own, widths[0]), policy.activation_fn()
        self.rest = nn.ModuleList(nn.Linear(2 * before, after) for before, after in pairwise([*widths, 1]))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        """From [case, field] to [case, member]."""
        shared, own = observations[:, : self.shared], observations[:, self.shared :]
        units = _joined(self.first, shared[:, None], own.unflatten(1, (-1, self.own)))
        for layer in self.rest:
            units = self.activation(units)
            units = _joined(layer, units.mean(dim=1, keepdim=True), units)
        return units[..., 0]


def _joined(layer: Any, shared: torch.Tensor, own: torch.Tensor) -> torch.Tensor:
    """The layer on both, end to end. What all members share is multiplied only once."""
    first, second = layer.weight.split([shared.shape[-1], own.shape[-1]], dim=1)
    return nn.functional.linear(shared, first, layer.bias) + nn.functional.linear(own, second)


class _ActorAndCritic(nn.Module):
    latent_dim_vf = 1

    def __init__(self, policy: Any, actor: Sequence[int], critic: Sequence[int]) -> None:
        super().__init__()
        self.actor, self.critic = MemberScores(policy, actor), MemberScores(policy, critic)
        self.latent_dim_pi = int(policy.action_space.n)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self.actor(observations)

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self.critic(observations).mean(dim=1, keepdim=True)


class _Narrow:
    """A smaller default than SB3's, since the network runs once for each member."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.setdefault("net_arch", HIDDEN)
        super().__init__(*arguments, **options)


class MemberPolicy(_Narrow, ActorCriticPolicy):
    """The policy for `PPO` and `A2C` where members are anonymous, as in `PPO(MemberPolicy, env)`.

    `policy_kwargs` are as for "MlpPolicy", but `net_arch` is [32, 32] by default.
    """

    def _build_mlp_extractor(self) -> None:
        widths: Any = self.net_arch
        actor, critic = (widths["pi"], widths["vf"]) if isinstance(widths, dict) else (widths, widths)
        self.mlp_extractor: Any = _ActorAndCritic(self, actor, critic)

    def _build(self, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)
        self.action_net: Any = nn.Identity()  # a weight for each member would tell them apart
        with torch.no_grad():  # so that it begins near random choice, as the stock policy does
            self.mlp_extractor.actor.rest[-1].weight *= 0.01
        rate: Any = {"lr": lr_schedule(1)}
        self.optimizer = self.optimizer_class(self.parameters(), **rate, **self.optimizer_kwargs)


class MemberQPolicy(_Narrow, DQNPolicy):
    """The same for `DQN`."""

    def make_q_net(self) -> QNetwork:
        network: Any = super().make_q_net()
        network.q_net = MemberScores(self, self.net_arch).to(self.device)
        return network
