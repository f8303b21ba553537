"""SB3's algorithms: building one for a stage of training, and getting its state and its network out."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.utils import ConstantSchedule

from lkgym.agents.sb3.network import ACTIVATIONS, Network
from lkgym.agents.sb3.rounds import Rounds
from lkgym.agents.sb3.scaling import input_map
from lkgym.errors import InputError, unknown

_REPLAYED_ROUNDS = 20  # a reward compares rivals of one time, so old ones mislead
_BUFFER = ("observations", "next_observations", "actions", "rewards", "dones")
_OURS = {"policy", "env", "seed", "device", "n_steps", "train_freq", "tensorboard_log", "_init_setup_model"}


class _DQN(DQN):
    """The stock one explores in all environments at once or in none, so rivals would often play alike."""

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> Any:
        actions, state = self.policy.predict(observation, state, episode_start, deterministic)
        if not deterministic:
            explores = np.random.rand(*actions.shape) < self.exploration_rate
            actions = np.where(explores, np.random.randint(self.action_space.n, size=actions.shape), actions)  # type: ignore[attr-defined]
        return actions, state


_CLASSES: dict[str, Any] = {"ppo": PPO, "a2c": A2C, "dqn": _DQN, "sac": SAC}


def build(algorithm: str, rounds: Rounds, hidden: list[int], options: Mapping[str, Any]) -> Any:
    """A model that updates once a round, from whole episodes and without discounting."""
    steps = rounds.decisions * rounds.num_envs
    settings: dict[str, Any] = {"gamma": 1.0, "n_steps": rounds.decisions}
    if algorithm == "ppo":
        settings |= {"batch_size": steps}
    if algorithm in ("dqn", "sac"):
        settings |= {
            "train_freq": rounds.decisions,
            "learning_starts": 0,
            "buffer_size": _REPLAYED_ROUNDS * steps,
        }
    if algorithm == "dqn":  # it counts environment steps, where SAC counts gradient steps
        settings |= {"target_update_interval": rounds.num_envs}
    known = [name for name in inspect.signature(_CLASSES[algorithm]).parameters if name not in _OURS]
    for name in options:
        if name not in known:
            raise unknown(f"{algorithm} option", name, known)
    try:
        settings |= options
        settings["policy_kwargs"] = {"net_arch": hidden, **settings.get("policy_kwargs", {})}
        return _CLASSES[algorithm]("MlpPolicy", rounds, device="cpu", **settings)
    except (TypeError, ValueError, AssertionError) as error:
        raise InputError(f"Stable-Baselines3 refuses the options of {algorithm}: {error}") from error


def learn_round(model: Any, rounds: Rounds, done: float) -> None:
    """Play the planned round and update. `done` is the share of the whole training that lies behind."""
    # SB3 would run its schedules from start to end within this one call.
    schedules = {
        name: getattr(model, name)
        for name in ("lr_schedule", "clip_range", "exploration_schedule")
        if hasattr(model, name)
    }
    for name, schedule in schedules.items():
        setattr(model, name, ConstantSchedule(schedule(1 - done)))
    if isinstance(model, DQN):
        model.exploration_rate = model.exploration_schedule(0)
        model._n_calls = model.num_timesteps // model.n_envs  # a new stage must not restart the count
    model.action_space.seed(np.random.randint(2**31))  # it draws the actions before `learning_starts`
    model.set_env(rounds)  # so that it resets
    model.learn(rounds.decisions * rounds.num_envs, log_interval=None, reset_num_timesteps=False)
    vars(model).update(schedules)


def state_of(model: Any) -> dict[str, Any]:
    """All that the next round depends on, as tensors and plain values."""
    state = {"parameters": model.get_parameters(), "steps": model.num_timesteps}
    if getattr(model, "log_ent_coef", None) is not None:
        state["log_ent_coef"] = model.log_ent_coef.detach()
    if buffer := getattr(model, "replay_buffer", None):
        state["buffer"] = {name: torch.from_numpy(getattr(buffer, name)) for name in _BUFFER}
        state["place"] = buffer.pos, buffer.full
    return state


def restore(model: Any, state: Mapping[str, Any], same_stage: bool) -> None:
    """A new stage keeps the weights, but not what was played with fewer decisions."""
    model.set_parameters(state["parameters"])
    model.num_timesteps = state["steps"]
    if "log_ent_coef" in state:
        model.log_ent_coef.data.copy_(state["log_ent_coef"])
    if same_stage and "buffer" in state:
        for name, values in state["buffer"].items():
            getattr(model.replay_buffer, name)[:] = values.numpy()
        model.replay_buffer.pos, model.replay_buffer.full = state["place"]


def network_of(model: Any) -> Network:
    """The deterministic policy, on plain observations."""
    policy, head = model.policy, "greedy"
    if isinstance(model, DQN):
        modules = [*policy.q_net.q_net]
    elif isinstance(model, SAC):
        modules, head = [*policy.actor.latent_pi, policy.actor.mu], "squashed"
    else:
        modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    activation, linear = policy.activation_fn.__name__, modules[::2]
    plain = policy.features_extractor_class.__name__ == "FlattenExtractor"
    if not plain or activation not in ACTIVATIONS or any(type(one) is not torch.nn.Linear for one in linear):
        raise InputError(f"Only plain layers with {' or '.join(ACTIVATIONS)} can be saved as a model.")
    layers = [(one.weight.detach().double().numpy(), one.bias.detach().double().numpy()) for one in linear]
    rounds = model.get_env()
    (weights, biases), (scale, shift) = layers[0], input_map(rounds.limits)
    layers[0] = weights * scale, biases + weights @ shift
    return Network(layers, activation, head, rounds.decisions, rounds.limits)
