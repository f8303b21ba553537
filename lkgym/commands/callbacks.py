"""What happens once for a whole command, before and after its jobs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from lkgym.commands.exits import exit_on_error
from lkgym.commands.overrides import as_typed
from lkgym.commands.report import show_report
from lkgym.commands.resuming import COMMAND, command_text
from lkgym.errors import InputError, LkgymError
from lkgym.files.owned import require_own, write_own
from lkgym.files.writing import make_folder
from lkgym.store.folder import Destination, claimed
from lkgym.store.plan import SWEEP, find_runs, plan_file, read_plan


@dataclass
class Folders(Callback):
    launch: str
    report: bool
    old_command: bytes = b""

    @exit_on_error()
    def on_run_start(self, config: DictConfig, **_: Any) -> None:
        make_folder(Path(config.hydra.run.dir))  # Hydra's own attempt would end in a traceback

    @exit_on_error()
    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        folder = Path(config.hydra.sweep.dir)
        if config.resume:
            self.old_command = (folder / COMMAND).read_bytes()
        elif not plan_file(folder):
            if find_runs(folder):
                raise InputError(f"{folder} already holds results. Choose another folder.")
            require_own(folder, [".submitit", *(job.name for job in folder.glob("*") if job.name.isdigit())])
        files = {
            COMMAND: command_text(config.hydra.job.name, as_typed(config.hydra), sweep=True),
            "multirun.yaml": OmegaConf.to_yaml(config),  # as Hydra will write it, without asking whose it is
        }
        destination = Destination(folder, bool(config.resume), launch=self.launch, files=files)
        with claimed(destination, SWEEP) as root:
            root.save()

    @exit_on_error()
    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        folder = Path(config.hydra.sweep.dir)
        plans = [read_plan(run) for run in find_runs(folder) if run != folder]
        if config.resume and all(plan.launch != self.launch for plan in plans):
            write_own(folder, {COMMAND: self.old_command})  # no job has accepted the new keys
        try:
            if self.report and any(plan.tasks for plan in plans):
                show_report([folder])
        finally:
            if failures := sorted(folder.rglob(f"error-{self.launch}.txt")):
                raise LkgymError("\n".join(path.read_text(encoding="utf-8") for path in failures))
