"""SB3's algorithms: building one for a stage of training, and getting its state and its network out."""

import inspect
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.utils import LinearSchedule, set_random_seed

from lkgym.core.drawing import DrawnPortfolio
from lkgym.env.centred import LIMIT
from lkgym.errors import InputError, require_choice
from lkgym.learning.network import ACTIVATIONS, Network
from lkgym.learning.sb3.groups import Groups
from lkgym.learning.sb3.policy import MemberPolicy, MemberQPolicy, MemberScores
from lkgym.learning.scaling import Scaling

_REPLAYED_ROUNDS = 20  # an advantage is relative to the policy of its time, so old ones mislead
_BATCH = 512
_BUFFER = ("observations", "next_observations", "actions", "rewards", "dones")
_OURS = {"policy", "env", "seed", "device", "n_steps", "train_freq", "tensorboard_log", "_init_setup_model"}

type Model = PPO | A2C | DQN | SAC


class _DQN(DQN):
    """The stock one explores in all environments at once or in none, so a group would often play alike."""

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> Any:
        actions, state = self.policy.predict(observation, state, episode_start, deterministic)
        if not deterministic:
            explores = np.random.rand(*actions.shape) < self.exploration_rate
            actions = np.where(explores, np.random.randint(self.action_space.n, size=actions.shape), actions)  # type: ignore[attr-defined]
        return actions, state


_CLASSES: dict[str, type[Model]] = {"ppo": PPO, "a2c": A2C, "dqn": _DQN, "sac": SAC}


def build(
    algorithm: str, env: Groups, hidden: list[int], options: Mapping[str, Any], anneal: bool = False
) -> Model:
    """A model that updates once a round, from whole episodes and without discounting."""
    steps = env.decisions * env.num_envs
    settings: dict[str, Any] = {"gamma": 1.0, "n_steps": env.decisions}
    if algorithm == "ppo":
        settings["batch_size"] = steps if steps % _BATCH else _BATCH
    if algorithm in ("dqn", "sac"):
        settings.update(train_freq=env.decisions, learning_starts=0, buffer_size=_REPLAYED_ROUNDS * steps)
    if algorithm == "dqn":  # it counts environment steps, where SAC counts gradient steps
        settings["target_update_interval"] = env.num_envs
    policy: dict[str, Any] = {"net_arch": hidden}
    if env.sets_parameters and algorithm != "sac":
        policy["log_std_init"] = -1.0  # with SB3's 0, a third of the draws are clipped to the box's edges
    known = {k: v for k, v in inspect.signature(_CLASSES[algorithm]).parameters.items() if k not in _OURS}
    for name in options:
        require_choice(f"{algorithm} option", name, known)
    try:
        settings |= options
        if anneal and not callable(rate := settings.get("learning_rate", known["learning_rate"].default)):
            settings["learning_rate"] = LinearSchedule(rate, 0.0, 1.0)
        settings["policy_kwargs"] = {**policy, **settings.get("policy_kwargs", {})}
        return _CLASSES[algorithm](_policy(algorithm, env), env, device="cpu", **settings)
    except (TypeError, ValueError, AssertionError) as error:
        raise InputError(f"Stable-Baselines3 refuses the options of {algorithm}: {error}") from error


def _policy(algorithm: str, env: Groups) -> Any:
    """Named members differ in ways that a weight for each can learn. Drawn ones do not."""
    if not isinstance(env.pool.env.settings.portfolio, DrawnPortfolio) or algorithm == "sac":
        return "MlpPolicy"
    return MemberQPolicy if algorithm == "dqn" else MemberPolicy


def learn_round(model: Model, env: Groups, done: float, seed: int) -> None:
    """Play the groups and update. `done` is the share of the whole training that lies behind."""
    set_random_seed(seed)
    model.action_space.seed(seed)  # it draws the actions before `learning_starts`
    # SB3 would run its schedules from start to end within this one call.
    vars(model).update(
        _current_progress_remaining=1 - done, _update_current_progress_remaining=lambda *_: None
    )
    if isinstance(model, DQN):
        model.exploration_rate = model.exploration_schedule(1 - done)
        model._n_calls = model.num_timesteps // model.n_envs  # a new stage must not restart the count
    model.set_env(env)  # so that it resets
    model.learn(env.decisions * env.num_envs, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]


def state_of(model: Model) -> np.ndarray:
    """All that the next round depends on, as bytes."""
    state: dict[str, Any] = {"parameters": model.get_parameters(), "steps": model.num_timesteps}
    if isinstance(model, SAC) and model.log_ent_coef is not None:
        state["log_ent_coef"] = model.log_ent_coef.detach()
    if isinstance(model, DQN | SAC) and (buffer := model.replay_buffer):
        state["buffer"] = {name: torch.from_numpy(getattr(buffer, name)) for name in _BUFFER}
        state["place"] = buffer.pos, buffer.full
    torch.save(state, content := io.BytesIO())
    return np.frombuffer(content.getvalue(), np.uint8)


def restore(model: Model, content: np.ndarray, same_stage: bool) -> None:
    """A new stage keeps the weights, but not what was played with fewer decisions."""
    state = torch.load(io.BytesIO(content.tobytes()), weights_only=True)  # tensors and plain values, no code
    model.set_parameters(state["parameters"])
    model.num_timesteps = state["steps"]
    if isinstance(model, SAC) and model.log_ent_coef is not None:
        model.log_ent_coef.data.copy_(state["log_ent_coef"])
    if same_stage and isinstance(model, DQN | SAC) and (buffer := model.replay_buffer):
        for name in _BUFFER:
            getattr(buffer, name)[:] = state["buffer"][name].numpy()
        buffer.pos, buffer.full = state["place"]


def network_of(model: Model, env: Groups) -> Network:
    """The deterministic policy."""
    policy: Any = model.policy
    pooled = next((part for part in policy.modules() if isinstance(part, MemberScores)), None)  # not a critic
    if pooled:
        linear: list[Any] = [pooled.first, *pooled.rest]
    elif isinstance(model, DQN):
        linear = [*policy.q_net.q_net][::2]
    elif isinstance(model, SAC):
        linear = [*policy.actor.latent_pi, policy.actor.mu][::2]
    else:
        linear = [*policy.mlp_extractor.policy_net, policy.action_net][::2]
    activation = policy.activation_fn.__name__
    plain = policy.features_extractor_class.__name__ == "FlattenExtractor"
    if not plain or activation not in ACTIVATIONS or any(type(one) is not torch.nn.Linear for one in linear):
        raise InputError(f"Only plain layers with {' or '.join(ACTIVATIONS)} can be saved as a model.")
    layers = [(one.weight.detach().double().numpy().T, one.bias.detach().double().numpy()) for one in linear]
    if env.sets_parameters:
        head = "squashed_positions" if isinstance(model, SAC) else "clipped_positions"
    else:
        head = "squashed" if isinstance(model, SAC) else "greedy"
    scaling = Scaling.none(len(layers[0][0]), LIMIT)
    return Network(
        scaling,
        layers,
        activation,
        head,
        env.decisions,
        observation=env.pool.env.settings.observation,
        pooled=bool(pooled),
    )
