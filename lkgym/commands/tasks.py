"""The config group `task`, whose options set the keys of the suite's tasks."""

from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from lkgym.commands.overrides import Overrides, values_of
from lkgym.core.collection import SPLITS
from lkgym.env.suite import SuiteTask, task_names
from lkgym.errors import require_choice
from lkgym.experiment.evaluation import SPLIT
from lkgym.experiment.suite import keys_of

_KEYS = "problem instances seeds train_instances portfolio budget slices observation reward"


def add_task_group() -> None:
    OmegaConf.register_new_resolver("suite", _value, replace=True)
    keys = {key: f"${{suite:${{task}},${{split}},{key}}}" for key in _KEYS.split()}
    for name in task_names():
        ConfigStore.instance().store(name, keys | {"task": name, "split": SPLIT}, "task", "_global_")


def require_known_task(given: Overrides) -> None:
    """Hydra's own message would list its search path."""
    for key, known in ("task", task_names()), ("split", SPLITS):
        for value in values_of(given[key]) if key in given else ():
            if value is not None:
                require_choice(key, value, known)


def _value(task: str, split: str, key: str) -> Any:
    return keys_of(SuiteTask.named(task, split))[key]
