"""`train_model` and `save_model`: a model folder without an evaluation."""

import os
from pathlib import Path
from typing import Unpack

from lkgym.catalog.problems import ProblemSpec
from lkgym.env.control import stands_for
from lkgym.env.settings import SettingKeywords
from lkgym.errors import InputError
from lkgym.files.writing import make_folder, writing
from lkgym.instances.catalog import InstancesSpec
from lkgym.instances.drawn import training_instances
from lkgym.play.display import prepare, shown
from lkgym.play.parsing import AgentLike, parse_agent
from lkgym.play.player import Player
from lkgym.play.runner import Runner
from lkgym.training.fitting import Trainer, write_model


def train_model(
    agent: AgentLike,
    env: ProblemSpec,
    output: str | os.PathLike[str],
    *,
    instances: InstancesSpec | None = None,
    workers: int | None = None,
    progress: bool | None = None,
    **settings: Unpack[SettingKeywords],
) -> Path:
    """Fit an agent, even one that has a shipped model, and return the model's folder.

    If it is stopped, the same call goes on from its last checkpoint.

    Args:
        agent: A learner, or its name or config.
        env: A Gymnasium id, a problem or its name.
        output: A new or empty folder for the model.
        instances: What to train on. The default is the set or split `train`.
        workers: How many cores to use. The default is all.
        progress: Whether to show progress. The default is on a terminal.
        **settings: The environment's, such as `portfolio` and `budget`.
    """
    problem, instances, given = stands_for(env, None, instances, train_model, settings)
    folder = _new_folder(output)
    player, show = Player.of(parse_agent(agent), problem, given), shown(progress)
    with Runner(workers) as runner:
        trainer = Trainer(problem, given, instances, [], runner, show)
        prepare([player], trainer.instances, show)
        trainer.fit(player, folder, folder.with_name(f"{folder.name}.{trainer.key(player)[:8]}.checkpoints"))
    return folder


def save_model(
    agent: AgentLike,
    env: ProblemSpec,
    output: str | os.PathLike[str],
    *,
    instances: InstancesSpec | None = None,
    **settings: Unpack[SettingKeywords],
) -> Path:
    """Save a learner that is already fitted, and return the model's folder.

    Args:
        agent: The learner.
        env: The Gymnasium id, problem or problem's name that it was trained on.
        output: A new or empty folder for the model.
        instances: What it was trained on. The default is the set or split `train`.
        **settings: Those of the environment that it was trained in.
    """
    problem, instances, given = stands_for(env, None, instances, save_model, settings)
    spec, folder = parse_agent(agent), _new_folder(output)
    player = Player.of(spec, problem, given)
    label = spec.recipe.get("name", type(spec.agent).__name__)
    write_model(label, player, training_instances(instances, problem), folder, {})
    return folder


def _new_folder(output: str | os.PathLike[str]) -> Path:
    folder = Path(output).expanduser()
    with writing(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already holds something. Choose another folder for the model.")
    make_folder(folder.parent)
    return folder
