"""Writing a model folder."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lkgym.catalog.problems import get_problem
from lkgym.core.agent import Learner
from lkgym.core.instance import Instance
from lkgym.env.settings import given_settings
from lkgym.errors import InputError
from lkgym.files.writing import writing
from lkgym.instances.catalog import resolve
from lkgym.play.playing import Player, plain_player
from lkgym.play.saved import CARD, Curve, card_text, make_card
from lkgym.play.spec import make_agent, recipe_of


def save_model(
    agent: Any, env: Any, output: str | os.PathLike[str], *, instances: Any = "train", **settings: Any
) -> Path:
    """Save a fitted learner as the new model folder `output`. The rest says what it was trained on."""
    problem, agent, folder = get_problem(env), make_agent(agent), new_folder(output)
    label = recipe_of(agent).get("name", type(agent).__name__)
    player = plain_player(label, agent, problem, given_settings(save_model, settings), label)
    write_model(player, resolve(instances, problem), folder, {})
    return folder


def new_folder(output: str | os.PathLike[str]) -> Path:
    folder = Path(output).expanduser()
    with writing(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already holds something. Choose another folder for the model.")
        folder.parent.mkdir(parents=True, exist_ok=True)
    return folder


def require_learner(agent: Any, label: str) -> Any:
    if not isinstance(agent, Learner):
        raise InputError(f"To be trained, the agent {label!r} needs fit(), save(folder) and load(folder).")
    return agent


def write_model(player: Player, instances: Sequence[Instance], folder: Path, curve: Curve) -> None:
    """The folder appears whole or not at all."""
    agent = require_learner(player.agent, player.label)
    card = make_card(player.label, agent, recipe_of(agent), player.problem, player.settings, instances, curve)
    with writing(folder):
        partial = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
        try:
            agent.save(partial)
            if (partial / CARD).exists():
                raise InputError(f"The agent {player.label!r} saved a {CARD}, a name that lkgym needs.")
            (partial / CARD).write_text(card_text(card), encoding="utf-8")
            shutil.copymode(folder.parent, partial)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
