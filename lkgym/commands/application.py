"""Being a Hydra application: from a command line to its jobs."""

import math
import secrets
import shlex
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.utils import _run_hydra, get_args_parser
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from joblib import effective_n_jobs
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from lkgym.commands.compiling import dying_at_once
from lkgym.commands.exits import message_of, one_message
from lkgym.commands.overrides import FOLDER_KEYS, as_typed, parse, with_agent_options
from lkgym.commands.resuming import COMMAND, command_text, resumed, sweep_above
from lkgym.commands.tasks import add_task_group, require_known_task
from lkgym.errors import InputError
from lkgym.files.writing import replace_file
from lkgym.play.workers import available_cores
from lkgym.store.folder import Destination, named_folder
from lkgym.store.plan import MODELS


@dataclass(frozen=True)
class Job:
    """One run: the whole command, or one job of a sweep."""

    config: dict[str, Any]  # resolved, without `output` and `resume`
    destination: Destination
    choices: dict[str, str]  # the option chosen in each config group
    in_sweep: bool


type Task = Callable[[Job], float | None]


def launch(name: str, task: Task, schema: DictConfig, arguments: Sequence[str] | None = None) -> None:
    """Be the application `conf/<name>.yaml`, whose keys `schema` types, on these arguments or the shell's."""
    version.setbase("1.3")
    parser = get_args_parser()
    flags = parser.parse_intermixed_args(arguments)
    launch_id = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(3)}"

    def folder_of(output: str | None, resume: str | None) -> Path:
        return named_folder(output, resume) or Path("runs", launch_id)

    ConfigStore.instance().store("schema", schema)
    add_task_group()
    OmegaConf.register_new_resolver("folder", lambda *named: str(folder_of(*named)), replace=True)
    OmegaConf.register_new_resolver("launch", lambda: launch_id, replace=True)
    with one_message():
        given = parse(flags.overrides, schema, flags.multirun)
        require_known_task(given)
        output, resume = (str(given[key].value() or "") if key in given else None for key in FOLDER_KEYS)
        folder = folder_of(output, resume)
        if resume:
            given, flags.multirun = resumed(name, folder, given, schema)
            flags.multirun &= not (flags.cfg or flags.info)
        flags.overrides = with_agent_options(given, flags.config_dir)
    with one_message(lambda: _how_to_resume(name, folder)), dying_at_once():
        # `hydra.main` makes the same call, but only with the arguments in `sys.argv`.
        _run_hydra(flags, parser, lambda config: _run(task, config, launch_id), "pkg://lkgym.conf", name)


def _run(task: Task, config: DictConfig, launch_id: str) -> float | None:
    hydra = HydraConfig.get()
    folder, in_sweep = Path(hydra.runtime.output_dir), hydra.mode == RunMode.MULTIRUN
    lines = as_typed(hydra)
    try:
        values = _resolved(config)
        _, resume = map(values.pop, FOLDER_KEYS)
        command = command_text(hydra.job.name, lines, sweep=False)
        files = {"config.yaml": OmegaConf.to_yaml(values), COMMAND: command}
        sweep = Path(hydra.sweep.dir) if in_sweep else sweep_above(folder) if resume else None
        if in_sweep and values["workers"] is None:
            values["workers"] = _share_of_cores(hydra.launcher)
        pairs = (line.partition("=") for line in lines)
        overrides = {key.lstrip("+~"): value.strip("'\"") for key, _, value in pairs}
        destination = Destination(folder, bool(resume), sweep and sweep / MODELS, launch_id, overrides, files)
        return task(Job(values, destination, dict(hydra.runtime.choices), in_sweep))
    except Exception as error:
        if not in_sweep:
            with suppress(OSError):
                folder.rmdir()  # only if nothing was written
            sys.exit(message_of(error))
        # The other jobs go on, and the sweep lists every failure at its end.
        message = f"Job {folder.name} ({' '.join(lines)}): {message_of(error)}"
        replace_file(folder / f"error-{launch_id}.txt", message)
        return math.inf


def _resolved(config: DictConfig) -> Any:
    try:
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        raise InputError(str(error).splitlines()[0]) from None


def _share_of_cores(launcher: DictConfig) -> int | None:
    if "Joblib" in launcher._target_:
        return max(available_cores() // effective_n_jobs(launcher.n_jobs), 1)
    if launcher._target_.endswith("LocalLauncher"):  # submitit starts all its jobs at once
        return launcher.cpus_per_task or 1
    return None  # jobs run in turn, or Slurm says how many cores each has


def _how_to_resume(name: str, folder: Path) -> str:
    if not (folder / COMMAND).exists():
        return "Stopped."
    command = f"python -m lkgym.{name} {shlex.quote(f'resume={folder}')}"
    return f"Stopped. Finished episodes are kept. Go on with: {command}"
