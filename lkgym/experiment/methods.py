"""What a trained agent shares with the other training seeds of its method."""

import inspect
from numbers import Integral
from typing import Any

from lkgym.core.agent import Fits
from lkgym.hashing import digest
from lkgym.play.player import Player
from lkgym.usercode.identity import identify


def method_of(player: Player) -> tuple[str, int | None]:
    """A hash of how its model was trained and plays, but for the seed, and that seed. Others have neither."""
    spec, card, own = player.spec, player.spec.card, player.settings
    if not card or not isinstance(spec.agent, Fits):
        return "", None
    arguments = _arguments(spec.agent, card.agent)
    seed = arguments.pop("seed", None)
    if not isinstance(seed, Integral) or abs(int(seed)) >= 2**63:
        return "", None
    task = card.problem, card.revision, card.portfolio_digest, card.budget, card.instances
    conditions = card.observation_form, card.conditions
    settings = [(each.action, each.slices, each.sharing) for each in (card, own)]
    return digest(identify(spec.code, arguments), task, conditions, settings, own.clock), int(seed)


def _arguments(learner: Fits, recorded: dict[str, Any]) -> dict[str, Any]:
    """What it was built with, by its model's card or else by its attributes. Nothing if any is unknown."""
    parameters = inspect.signature(type(learner)).parameters
    if not recorded:
        known = all(hasattr(learner, name) for name in parameters)
        return {name: getattr(learner, name) for name in parameters} if known else {}
    defaults = {name: one.default for name, one in parameters.items() if one.default is not one.empty}
    return {"seed": getattr(learner, "seed", None)} | defaults | recorded
