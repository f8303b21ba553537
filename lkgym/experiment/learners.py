"""The models of a run's learners: fitted once, and found again by shards and resumed runs."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lkgym.env.settings import Settings
from lkgym.experiment.resuming import is_foreign
from lkgym.experiment.stage import Stage
from lkgym.play.card import model_at, read_card
from lkgym.play.display import console
from lkgym.play.player import Player, make_player
from lkgym.store.plan import Plan
from lkgym.training.fitting import Trainer


def fitted_player(player: Player, trainer: Trainer, stage: Stage, home: Path, settings: Settings) -> Player:
    """Even a new model is loaded from its files, so that every shard and resumed run plays the same."""
    if not player.spec.needs_fit:
        return player
    model = _played_before(player, trainer, stage) or trainer.fit_once(player, home)
    return make_player(player.spec.loaded(model), player.problem, settings)


def note_models(
    plan: Plan, pairs: Iterable[tuple[Player, Player]], trainer: Trainer, stage: Stage, show: bool
) -> None:
    """Enter in the plan where each model is. `pairs` hold each player before and after fitting."""
    for learner, fitted in pairs:
        if stage.folder and learner.spec.needs_fit and (model := fitted.spec.model):
            entry = plan.entries[learner.label]
            entry.model = Path(os.path.relpath(model, stage.folder.path)).as_posix()
            entry.training = trainer.key(learner)
            console(show).print(f"The model of {learner.label}: {os.path.relpath(model)}")


def _played_before(player: Player, trainer: Trainer, stage: Stage) -> Path | None:
    """The model that a resumed run has played, if this learner would give the same."""
    if not (stage.folder and stage.old and (entry := stage.old.entries.get(player.label))):
        return None
    if not (model := model_at(stage.folder.path, entry.model)) or not model.is_dir():
        return None
    if not is_foreign(stage.old, Plan()):
        return model if entry.training == trainer.key(player) else None
    # The hash of its training cannot be made again, so its card has to tell.
    card, recipe = read_card(model), json.loads(json.dumps(player.spec.recipe, default=str))
    is_same = _agrees(recipe, card.agent)
    return model if is_same and card.instances == [one.digest for one in trainer.instances] else None


def _agrees(given: Any, stored: Any) -> bool:
    """In the keys that both have."""
    if isinstance(given, dict) and isinstance(stored, dict):
        return all(_agrees(given[key], stored[key]) for key in given.keys() & stored.keys())
    return bool(given == stored)
