"""An `Experiment` as the flat keys of a config."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from lkgym.env.settings import Settings
from lkgym.experiment.evaluation import Experiment

_SETTINGS = {field.name: field.default for field in fields(Settings) if field.name != "action"}
_PLAN = {
    field.name: field.default for field in fields(Experiment) if field.name not in ("agents", "settings")
}
DEFAULTS = _PLAN | _SETTINGS


def experiment_of(agents: Any, config: Mapping[str, Any]) -> Experiment:
    settings = Settings(**{key: config[key] for key in _SETTINGS})
    return Experiment(agents, **{key: config[key] for key in _PLAN}, settings=settings)
