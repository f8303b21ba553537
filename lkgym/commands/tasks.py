"""The config group `task`, whose options set the keys of the suite's tasks."""

from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from lkgym.env.suite import SuiteTask, task_names
from lkgym.experiment.evaluation import SPLIT
from lkgym.experiment.suite import keys_of

_KEYS = "problem instances seeds train_instances portfolio budget slices observation reward"


def add_task_group() -> None:
    OmegaConf.register_new_resolver("suite", _value, replace=True)
    keys = {key: f"${{suite:${{task}},${{split}},{key}}}" for key in _KEYS.split()}
    for name in task_names():
        ConfigStore.instance().store(name, keys | {"task": name, "split": SPLIT}, "task", "_global_")


def _value(task: str, split: str, key: str) -> Any:
    return keys_of(SuiteTask.named(task, split))[key]
