"""An `Experiment` as the flat keys of a config."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from lkgym.env.settings import Settings
from lkgym.experiment.evaluation import Experiment

_SETTINGS = [field for field in fields(Settings) if field.name != "action"]
_OWN = [field for field in fields(Experiment) if field.name not in ("agents", "settings")]
FIELDS = _OWN + _SETTINGS
DEFAULTS: dict[str, Any] = {field.name: field.default for field in FIELDS}


def experiment_of(agents: Any, config: Mapping[str, Any]) -> Experiment:
    config = DEFAULTS | dict(config)
    settings = Settings(**{field.name: config[field.name] for field in _SETTINGS})
    return Experiment(agents, **{field.name: config[field.name] for field in _OWN}, settings=settings)
