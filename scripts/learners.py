"""Stock RL code, as its users would run it on an id. Each saves its model, and gives its returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.env_util import make_vec_env
from torch import nn


@dataclass
class Stock:
    algorithm: str
    policy: str = "MlpPolicy"
    options: dict[str, Any] = field(default_factory=dict)

    def build(self, env_id: str) -> Any:
        return resolve_name(self.algorithm)(
            self.policy, make_vec_env(env_id, 8, seed=0), seed=0, **self.options
        )

    def train(self, env_id: str, steps: int, file: Path) -> list[float]:
        model = self.build(env_id).learn(steps)
        model.save(file)
        each = model.get_env().env_method("get_episode_rewards")
        return [one for side_by_side in zip(*each, strict=False) for one in side_by_side]

    def load(self, env_id: str, file: Path) -> Any:
        return resolve_name(self.algorithm).load(file)


class Reinforce:
    """The plain policy gradient, with the batch's mean return from each step as the baseline."""

    def network(self, env_id: str) -> nn.Module:
        env: Any = gym.make(env_id)
        return nn.Sequential(
            nn.Linear(env.observation_space.shape[0], 32), nn.Tanh(), nn.Linear(32, env.action_space.n)
        )

    def train(self, env_id: str, steps: int, file: Path) -> list[float]:
        torch.manual_seed(0)
        envs: Any = gym.make_vec(env_id, 32, workers=1)
        network, returns, slices = self.network(env_id), [], envs.get_attr("settings")[0].slices
        optimiser = torch.optim.Adam(network.parameters(), 0.01)
        for batch in range(steps // (32 * slices)):
            observations, running, rewards, logs = envs.reset(seed=32 * batch)[0], np.ones(32, bool), [], []
            for _ in range(slices):
                policy = torch.distributions.Categorical(logits=network(torch.from_numpy(observations)))
                actions = policy.sample()
                observations, reward, ended, _, _ = envs.step(actions.numpy())
                logs.append(policy.log_prob(actions) * torch.from_numpy(running))
                rewards.append(reward * running)
                running = running & ~ended
            to_go = torch.tensor(np.array(rewards)).flip(0).cumsum(0).flip(0)
            optimiser.zero_grad()
            (-(to_go - to_go.mean(dim=1, keepdim=True)) * torch.stack(logs)).mean().backward()
            optimiser.step()
            returns += to_go[0].tolist()
        torch.save(network.state_dict(), file)
        return returns

    def load(self, env_id: str, file: Path) -> Callable[..., int]:
        network = self.network(env_id)
        network.load_state_dict(torch.load(file))
        return lambda observation, info: int(network(torch.from_numpy(observation)).argmax())


LEARNERS: dict[str, Stock | Reinforce] = {
    "stock-ppo": Stock("stable_baselines3.PPO"),
    "dqn": Stock(
        "stable_baselines3.DQN",
        options={"learning_rate": 5e-4, "batch_size": 128, "train_freq": 1, "target_update_interval": 2000},
    ),
    "recurrent-ppo": Stock(
        "sb3_contrib.RecurrentPPO",
        "MlpLstmPolicy",
        {"learning_rate": 1e-3, "n_epochs": 4, "batch_size": 512, "policy_kwargs": {"lstm_hidden_size": 32}},
    ),
    "reinforce": Reinforce(),
}
