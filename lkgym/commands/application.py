"""What the Hydra applications share: run folders, resuming, sweeps and errors."""

import os
import secrets
import shlex
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from joblib import effective_n_jobs
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from lkgym.commands import arguments as command_line
from lkgym.commands.exits import one_message
from lkgym.errors import LkgymError
from lkgym.experiment.evaluation import Destination
from lkgym.experiment.report.folders import SWEEP, holds_results, require_free
from lkgym.experiment.run_folder import named_folder
from lkgym.experiment.store import find_runs, read_manifest
from lkgym.files.writing import replace_file, writing
from lkgym.play.runner import available_cores

_LAUNCH = "LKGYM_LAUNCH"  # reaches every job of one command, also when Slurm runs it again
_FAILURE = "error.txt"


@dataclass(frozen=True)
class Job:
    """One run: the whole command, or one job of a sweep."""

    config: dict[str, Any]  # resolved, without `output` and `resume`
    destination: Destination
    choices: dict[str, str]  # the option chosen in each config group
    workers: int | None  # `workers=`, or else this job's share of the cores; None for all
    in_sweep: bool


class _Command:
    """The folder that this process's command writes to, once Hydra has resolved it."""

    folder: Path | None = None
    launch = ""
    sweep_text = ""
    is_sweep = False


class SweepStart(Callback):
    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        folder = Path(config.hydra.sweep.dir)
        try:
            with writing(folder):
                folder.mkdir(parents=True, exist_ok=True)
            if not config.resume:
                require_free(folder, sweep=True)
                replace_file(folder / command_line.COMMAND, _Command.sweep_text)
        except LkgymError as error:
            sys.exit(str(error))  # Hydra turns a callback's exceptions into warnings, but lets an exit pass
        _Command.folder, _Command.is_sweep = folder, True


def launch(
    name: str,
    run: Callable[[Job], None],
    defaults: Mapping[str, Any],
    after_sweep: Callable[[Path], None] | None = None,
) -> None:
    """Be the application `conf/<name>.yaml`, in which `defaults_from_python` stands for `defaults`."""
    ConfigStore.instance().store("defaults_from_python", dict(defaults))

    def task(config: DictConfig) -> None:
        _run_job(name, run, config)

    with one_message(lambda: _how_to_resume(name)):
        sys.argv[1:] = _prepared(name, sys.argv[1:], defaults)
        try:
            hydra.main(version_base="1.3", config_path="pkg://lkgym.conf", config_name=name)(task)()
        finally:
            _remember_sweep()
        if _Command.is_sweep and _Command.folder:
            _end_sweep(_Command.folder, after_sweep)


def _prepared(name: str, arguments: list[str], defaults: Mapping[str, Any]) -> list[str]:
    document = yaml.safe_load(resources.files("lkgym.conf").joinpath(f"{name}.yaml").read_bytes())
    groups = [group for entry in document.pop("defaults") if isinstance(entry, dict) for group in entry]
    keys = [*groups, *document, *defaults, *command_line.FOLDER_KEYS]
    arguments = command_line.checked(arguments, keys)
    output, resume = (command_line.value_of(arguments, key) for key in command_line.FOLDER_KEYS)
    named = named_folder(output and str(output), resume and str(resume))
    if named and resume:
        arguments = command_line.resumed(name, arguments, named, keys)
    _Command.sweep_text = command_line.command_text(name, arguments, sweep=True)

    launch_id = _Command.launch = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(3)}"
    folder = named or Path("runs", launch_id)
    given = {command_line.key_of(argument) for argument in arguments}
    places = [key for key in ("hydra.run.dir", "hydra.sweep.dir") if named or key not in given]
    if named:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
    added = [f"{key}={command_line.quoted(str(folder))}" for key in places]
    added.append(f"++hydra.job.env_set.{_LAUNCH}='{launch_id}'")
    # argparse takes the overrides only if they stand together.
    arguments = command_line.with_agent_options(arguments)
    overrides = [one for one in arguments if command_line.key_of(one)]
    return [*overrides, *added, *(one for one in arguments if not command_line.key_of(one))]


def _run_job(name: str, run: Callable[[Job], None], config: DictConfig) -> None:
    settings = HydraConfig.get()
    folder, in_sweep = Path(settings.runtime.output_dir), settings.mode == RunMode.MULTIRUN
    if not in_sweep:
        _Command.folder = folder
    (folder / _FAILURE).unlink(missing_ok=True)
    try:
        run(_job(name, config, settings, folder, in_sweep))
    except Exception as error:
        if isinstance(error, LkgymError | OmegaConfBaseException):
            message = str(error) if isinstance(error, LkgymError) else str(error).splitlines()[0]
        elif in_sweep:
            message = traceback.format_exc()
        else:
            raise  # a fault in a user's code, which its traceback helps to find
        if not in_sweep:
            with suppress(OSError):
                folder.rmdir()  # only if nothing was written
            sys.exit(message)
        # The other jobs go on, and the sweep lists every failure at its end.
        replace_file(folder / _FAILURE, f"Job {folder.name} ({' '.join(settings.overrides.task)}): {message}")


def _job(name: str, config: DictConfig, settings: Any, folder: Path, in_sweep: bool) -> Job:
    values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    resume = bool(values["resume"])
    del values["output"], values["resume"]
    arguments = [
        f"agent={command_line.quoted(unquote(one[6:]))}" if one.startswith("agent=") and "%" in one else one
        for one in settings.overrides.task
        if command_line.root_of(one) not in command_line.FOLDER_KEYS
    ]
    overrides = {str(command_line.key_of(one)): one.partition("=")[2].strip("'\"") for one in arguments}
    files = {
        "config.yaml": yaml.safe_dump(values, sort_keys=False, allow_unicode=True),
        command_line.COMMAND: command_line.command_text(name, arguments, sweep=False),
    }
    home = Path(settings.sweep.dir) if in_sweep else folder.parent
    models = home / "models" if (home / SWEEP).exists() else None
    destination = Destination(folder, resume, models, os.environ[_LAUNCH], overrides, files)
    workers = values.get("workers")
    if workers is None and in_sweep:
        workers = _share_of_cores(settings.launcher)
    return Job(values, destination, dict(settings.runtime.choices), workers, in_sweep)


def _share_of_cores(launcher: DictConfig) -> int | None:
    if "Joblib" in launcher._target_:
        return max(available_cores() // effective_n_jobs(launcher.n_jobs), 1)
    if launcher._target_.endswith("LocalLauncher"):  # submitit starts all its jobs at once
        return launcher.cpus_per_task or 1
    return None  # jobs run in turn, or Slurm says how many cores each has


def _remember_sweep() -> None:
    """Store the keys that a resumed sweep has gained, if a job has accepted them."""
    folder = _Command.folder
    if (
        _Command.is_sweep
        and folder
        and any(read_manifest(run).launch == _Command.launch for run in find_runs(folder))
    ):
        replace_file(folder / command_line.COMMAND, _Command.sweep_text)


def _end_sweep(folder: Path, after_sweep: Callable[[Path], None] | None) -> None:
    if after_sweep and holds_results(folder):
        after_sweep(folder)
    if failures := [path.read_text(encoding="utf-8") for path in sorted(folder.rglob(_FAILURE))]:
        raise LkgymError("\n".join(failures))


def _how_to_resume(name: str) -> str:
    folder = _Command.folder
    if folder is None or not (folder / command_line.COMMAND).exists():
        return "Stopped."
    argument = shlex.quote(f"resume={folder}")
    return f"Stopped. Finished episodes are kept. Go on with: python -m lkgym.{name} {argument}"
