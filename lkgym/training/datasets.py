"""`record_dataset`: an agent's episodes as a Minari dataset, for offline learning."""

import copy
import json
import warnings
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from itertools import batched
from typing import Any, Unpack, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector.utils import concatenate, create_empty_array
lazy import minari
lazy from minari.data_collector import EpisodeBuffer
lazy from minari.dataset.minari_dataset import parse_dataset_id
lazy from minari.storage import get_dataset_path

from lkgym.catalog.problems import ProblemSpec
from lkgym.core.record import Record
from lkgym.env.control import MAX_SEED, ControlEnv, stands_for
from lkgym.env.normalising import Normaliser
from lkgym.env.observation import Observer
from lkgym.env.observers import OBSERVERS
from lkgym.env.registration import BUILT_IN
from lkgym.env.rewards import NORMALISED
from lkgym.env.settings import PortfolioSpec, SettingKeywords
from lkgym.env.wrappers import Env, NormalisedReward
from lkgym.errors import InputError, LkgymError, require_integer
from lkgym.instances.catalog import InstancesSpec
from lkgym.play.card import is_built_in
from lkgym.play.display import counting, prepare, shown
from lkgym.play.parsing import AgentLike, parse_agent
from lkgym.play.player import Player, make_player, refuse_action
from lkgym.play.playing import EpisodeSpec, play
from lkgym.play.runner import Runner

FIRST_SEED = 3_000_000
_BATCH = 1000  # episodes held at a time


def record_dataset(
    agent: AgentLike,
    env: ProblemSpec,
    dataset_id: str,
    *,
    episodes: int = 100,
    seed: int = FIRST_SEED,
    split: str | None = None,
    instances: InstancesSpec | None = None,
    workers: int | None = None,
    progress: bool | None = None,
    **settings: Unpack[SettingKeywords],
) -> minari.MinariDataset:
    """Play an agent, and store its episodes in Minari's folder of datasets.

    Args:
        agent: Any agent that needs no fitting, or a model's folder.
        env: A Gymnasium id, a problem or its name.
        dataset_id: A new name of Minari's form, such as "lkgym/qap/rl_double-v0".
        episodes: How many to play.
        seed: The first episode's seed. Each next one has one more. The default is far from an evaluation's.
        split: Of an id of the suite. The default is "train".
        instances: What episodes draw from, as in `gym.make`.
        workers: How many processes play. The default is one a core, and with 0 this process does.
        progress: Whether to show progress. The default is on a terminal.
        **settings: The environment's, such as `portfolio` and `budget`.
    """
    if not (find_spec("minari") and find_spec("pyarrow")):
        raise InputError('Recording a dataset needs Minari. Install it with: pip install ".[minari]"')
    refuse_action(settings)
    count = require_integer("episodes", episodes, 1, 10_000_000)
    first = require_integer("The seed", seed, 0, MAX_SEED - count)
    problem, source, given = stands_for(env, split, instances, record_dataset, settings)
    player, show = make_player(parse_agent(agent), problem, given), shown(progress)
    if player.spec.needs_fit:
        raise InputError(f"The agent {player.label!r} is not fitted. Give the folder from train_model.")
    _require_new(dataset_id)
    # The agent may look at another form of observation than the one that is recorded.
    recorded = replace(player, settings=replace(player.settings, observation=given.observation))
    twin, dataset = recorded.make_env(source), None
    # Its own slices or sharing must not change the reward either.
    task, is_drawn = given.resolved(problem), bool(twin.instance_function)
    normaliser = Normaliser(problem, task, is_drawn) if task.reward == NORMALISED else None
    own: dict[str, Any] = {"observation": task.observation, "normaliser": normaliser}
    with Runner(workers) as runner, counting("Episodes", count, show) as advance:
        prepare([player], [twin.instance_of(first)], show)
        for seeds in batched(range(first, first + count), _BATCH, strict=False):
            asked = [_Recording(player, twin.instance_of(one), one, observed=True, **own) for one in seeds]
            buffers = []
            for trajectory in runner.play(asked):
                buffers.append(_buffer(trajectory, twin.action_space))
                advance()
            if dataset is None:  # only now, so that an agent that fails leaves nothing behind
                dataset = _new_dataset(
                    dataset_id, player.label, twin, _spec(recorded, given.portfolio, source)
                )
            dataset.update_dataset_from_buffer(sorted(buffers, key=lambda buffer: buffer.seed))
    return dataset


@dataclass
class _Trajectory(Record):
    observations: list[np.ndarray] = field(default_factory=list)
    actions: list[Any] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class _Recording(EpisodeSpec):
    observation: str = "plain"
    normaliser: Normaliser | None = None

    def run(self) -> Record:
        trajectory = _Trajectory(**vars(self.blank_record()))
        env: Env = self.player.make_env(self.instance)
        env = NormalisedReward(env, self.normaliser) if self.normaliser else env
        play(self.player, _Recorder(env, OBSERVERS[self.observation], trajectory), self.seed)
        return trajectory


class _Recorder(gymnasium.Wrapper[np.ndarray, Any, np.ndarray, Any]):
    def __init__(self, env: Env, form: type[Observer], trajectory: _Trajectory) -> None:
        super().__init__(env)
        self._form, self._trajectory = form, trajectory

    def reset(self, **arguments: Any) -> Any:
        begun = self.env.reset(**arguments)
        self._episode = cast(ControlEnv, self.unwrapped).episode
        self._observer = self._form(self._episode)
        self._trajectory.observations.append(self._observer.observe(self._episode))
        return begun

    def step(self, action: Any) -> Any:
        outcome = self.env.step(action)
        if isinstance(self.action_space, spaces.Dict) and not isinstance(action, dict):
            action = dict(zip(("member", "share"), action, strict=True))
        self._trajectory.actions.append(copy.deepcopy(action))
        self._trajectory.rewards.append(float(outcome[1]))
        self._trajectory.observations.append(self._observer.observe(self._episode))
        return outcome


def _buffer(played: Record, space: spaces.Space[Any]) -> EpisodeBuffer:
    if not isinstance(played, _Trajectory):
        raise LkgymError(f"The episode of seed {played.seed} failed: {played.error}")
    steps = len(played.actions)
    blank: Any = create_empty_array(space, steps)
    return EpisodeBuffer(
        seed=played.seed,
        observations=np.array(played.observations),
        actions=concatenate(space, played.actions, blank),
        rewards=played.rewards,
        terminations=[False] * (steps - 1) + [True],
        truncations=[False] * steps,
    )


def _require_new(dataset_id: str) -> None:
    try:
        parse_dataset_id(dataset_id)
    except TypeError, ValueError:
        raise InputError(f"A dataset's id has the form 'lkgym/qap/mine-v0', not {dataset_id!r}.") from None
    if get_dataset_path(dataset_id).exists():
        raise InputError(f"The dataset {dataset_id} exists already. Choose another name or version.")


def _spec(player: Player, portfolio: PortfolioSpec, instances: InstancesSpec) -> EnvSpec | None:
    """What makes the environment again, if plain names and numbers can."""
    arguments = vars(player.settings) | {"portfolio": portfolio, "instances": instances}
    try:
        json.dumps(arguments)
    except TypeError:
        return None
    if player.expert or not is_built_in(player.problem):
        return None
    return replace(
        gymnasium.spec(BUILT_IN[player.problem.name][0]), kwargs=arguments | {"problem": player.problem.name}
    )


def _new_dataset(dataset_id: str, label: str, env: ControlEnv, spec: EnvSpec | None) -> minari.MinariDataset:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of an unnamed author and the like
        return minari.create_dataset_from_buffers(
            dataset_id,
            [],
            env=spec,
            algorithm_name=label,
            action_space=env.action_space,
            observation_space=env.observation_space,
            description=f"Episodes of {label} on {env.problem.name}, solver revision {env.problem.revision}.",
            data_format="arrow",
        )
